// The answers, grouped by class, with the least certain first.

import { $, counted, jpeg, make, scoreBar } from "./dom.js";
import { NONE } from "./job.js";

const UNREADABLE = Symbol("unreadable");
const FIRST = { text: 6, image: 12 }; // items a group, until the user asks for more
const sections = new Map();

function groupOf(job, item) {
  const { status, prediction } = item.answer;
  return job.correction(item) ?? (status === "error" ? UNREADABLE : status === "unknown" ? NONE : prediction);
}

function certainty(job, item, group) {
  if (job.correction(item) !== undefined) return 2;
  return group === NONE ? 1 - (item.answer.familiarity ?? 0) : (item.answer.score ?? 0);
}

function card(job, item, group, onOpen) {
  item.card ??= make("button", { type: "button", className: "card", onclick: () => onOpen(item) });
  const sure = certainty(job, item, group);
  const picture = item.thumbnail ? [(item.picture ??= jpeg(item.thumbnail))] : [];
  const words = make("span", { className: "words", dir: "auto" }, item.file?.name ?? (item.text.slice(0, 300) || "(blank)"));
  const verdict =
    group === UNREADABLE
      ? make("span", { className: "note" }, item.answer.error)
      : sure > 1
        ? make("span", { className: "badge" }, group ? "Your example" : "Your choice")
        : scoreBar(sure);
  item.card.disabled = group === UNREADABLE;
  item.card.replaceChildren(...picture, words, verdict);
  return item.card;
}

function section(job, group) {
  if (!sections.has(group)) {
    const title = group === NONE ? "None of these" : group === UNREADABLE ? "Could not be read" : group;
    const parts = { count: make("span", { className: "count" }), list: make("div", { className: `cards ${job.kind}` }) };
    parts.more = make("button", { type: "button", className: "quiet more" });
    const heading = make("h2", {}, make("bdi", {}, title), parts.count);
    const className = group === NONE || group === UNREADABLE ? "group apart" : "group";
    sections.set(group, { ...parts, shown: FIRST[job.kind], root: make("section", { className }, heading, parts.list, parts.more) });
  }
  return sections.get(group);
}

// Moving an element takes the keyboard's focus from it, so children are set only if they differ.
function place(parent, children) {
  const same = children.length === parent.children.length && children.every((child, i) => child === parent.children[i]);
  if (!same) parent.replaceChildren(...children);
}

export function show(job, onOpen) {
  const focused = document.activeElement;
  const groups = new Map([...job.names, NONE, UNREADABLE].map((group) => [group, []]));
  for (const item of job.items) if (item.answer) groups.get(groupOf(job, item))?.push(item);

  const roots = [];
  for (const [group, items] of groups) {
    if (!items.length && (group === NONE || group === UNREADABLE)) continue;
    const own = section(job, group);
    items.sort((a, b) => certainty(job, a, group) - certainty(job, b, group));
    place(own.list, items.slice(0, own.shown).map((item) => card(job, item, group, onOpen)));
    own.count.textContent = counted(items.length, job.kind === "text" ? "text" : "photo");
    own.more.hidden = items.length <= own.shown;
    own.more.textContent = `Show more (${(items.length - own.shown).toLocaleString()} left)`;
    own.more.onclick = () => {
      const next = own.shown;
      own.shown += 10 * FIRST[job.kind];
      show(job, onOpen);
      own.list.children[next]?.focus();
    };
    roots.push(own.root);
  }
  place($("groups"), roots);
  if (focused?.isConnected) focused.focus({ preventScroll: true });

  $("twins").hidden = !job.twins.length;
  const pairs = job.twins.map((pair) => pair.join(" and ")).join("; ");
  $("twins").textContent = `Hard to tell apart: ${pairs}. Descriptions or corrections would help.`;
}

export function clear() {
  sections.clear();
  $("groups").replaceChildren();
  $("twins").hidden = true;
}
