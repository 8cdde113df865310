// One item: why it got its answer, and the means to correct it.

import { $, jpeg, make, scoreBar } from "./dom.js";
import { NONE } from "./job.js";

let current = null;

export function open(job, item, onCorrect) {
  current = item;
  const { prediction, status, top } = item.answer;
  const label = job.correction(item) ?? (status === "unknown" ? NONE : prediction);
  $("detail-title").textContent = label || "None of these";
  const content = item.file ? [jpeg(item.thumbnail, item.file.name), make("p", {}, item.file.name)] : [make("blockquote", {}, item.text)];
  $("detail-item").replaceChildren(...content);
  $("scores").replaceChildren(...top.flatMap((each) => [make("bdi", {}, each.label), scoreBar(each.score)]));
  $("right").replaceChildren(...job.names.map((name) => new Option(name, name)), new Option("None of these", NONE));
  $("right").value = label;

  const correct = (value) => {
    item.label = value;
    $("detail").close();
    onCorrect();
  };
  $("correction").onsubmit = (event) => {
    event.preventDefault();
    correct($("right").value);
  };
  $("undo").hidden = job.correction(item) === undefined;
  $("undo").onclick = () => correct(undefined);
  $("heat").hidden = !item.file;
  $("heat").onclick = () => explain(job, item, true);
  $("detail").showModal();
  explain(job, item, false);
}

async function explain(job, item, heatMap) {
  $("why").textContent = heatMap ? "Hiding each part of the photo in turn…" : "Working out why…";
  const found = await job.explain(item, heatMap).catch((error) => ({ sentence: error.message }));
  if (item !== current) return;
  $("why").textContent = [found.sentence, found.why_not].filter(Boolean).join(" ");
  if (found.heat_map) $("detail-item").firstChild.replaceWith(jpeg(found.heat_map, "The parts that decided are bright."));
}
