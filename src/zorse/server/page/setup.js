// The form: which items, and which classes.

import { ask } from "./api.js";
import { $, counted, make } from "./dom.js";
import { Job } from "./job.js";

const TABLES = ["csv", "tsv", "xlsx", "xls", "ods", "json", "jsonl"];
const suffix = (file) => file.name.split(".").pop().toLowerCase();

let photos = [];
let table = null;

function showLoaded(what) {
  $("loaded-what").textContent = what;
  $("loaded").hidden = !what;
  $("pasting").hidden = Boolean(what);
  $("columns").hidden = !table;
}

export function clearItems() {
  [photos, table] = [[], null];
  showLoaded("");
}

export async function addFiles(files) {
  const visible = files.filter((file) => !file.name.startsWith("."));
  const [first] = visible;
  if (visible.length === 1 && TABLES.includes(suffix(first))) {
    [photos, table] = [[], await ask(`tables/${suffix(first)}`, first)];
    const box = (name) => make("input", { type: "checkbox", checked: name === table.text_column });
    $("columns").lastChild.replaceChildren(...table.columns.map((name) => make("label", { className: "check" }, box(name), name)));
    showLoaded(`${first.name}: ${counted(table.rows.length, "row")}`);
  } else if (visible.length === 1 && suffix(first) === "txt") {
    clearItems();
    $("texts").value = await first.text();
  } else if (first) {
    [photos, table] = [[...photos, ...visible], null];
    showLoaded(counted(photos.length, "photo"));
  }
}

// Items that an earlier job had keep their vectors and corrections.
export function jobFrom(earlier) {
  let job;
  if (photos.length) {
    job = new Job("image", ["file"], photos.map((file) => ({ file, cells: [file.name] })));
  } else if (table) {
    const chosen = [...$("columns").querySelectorAll("input")].map((box) => box.checked);
    if (!chosen.includes(true)) throw new Error("Tick the column that holds the text.");
    const text = (cells) => cells.filter((cell, i) => chosen[i] && cell?.trim()).map((cell) => cell.trim()).join("\n");
    job = new Job("text", table.columns, table.rows.map((cells) => ({ text: text(cells), cells })));
  } else {
    const lines = $("texts").value.split("\n").filter((line) => line.trim());
    job = new Job("text", ["text"], lines.map((text) => ({ text, cells: [text] })));
  }
  if (!job.items.length) throw new Error("Add some photos or texts first.");
  const known = Map.groupBy(earlier?.items ?? [], (item) => item.file ?? item.text);
  for (const item of job.items) {
    const { encoded, thumbnail, label } = known.get(item.file ?? item.text)?.shift() ?? {};
    Object.assign(item, { encoded, thumbnail, label });
  }
  return job;
}

export function addClass(name = "", description = "") {
  const fields = [
    make("input", { value: name, placeholder: "Name", ariaLabel: "Class name", dir: "auto" }),
    make("input", { value: description, placeholder: "Description, if any", ariaLabel: "Description", dir: "auto" }),
  ];
  const remove = make("button", { type: "button", className: "quiet", ariaLabel: "Remove this class" }, "×");
  const row = make("div", { className: "class" }, ...fields, remove);
  remove.onclick = () => {
    row.remove();
    $("add-class").focus();
  };
  fields[0].onpaste = (event) => {
    const lines = event.clipboardData.getData("text").split(/\r?\n/).filter((line) => line.trim());
    if (lines.length < 2) return;
    event.preventDefault(); // a list, or two columns of a spreadsheet
    for (const line of lines) row.before(addClass(...line.split("\t")));
    if (!fields[0].value) row.remove();
  };
  $("classes").append(row);
  return row;
}

export function classes() {
  const rows = [...$("classes").children].map((row) => [...row.querySelectorAll("input")].map((field) => field.value.trim()));
  if (rows.some(([name, description]) => description && !name)) throw new Error("A class has a description but no name.");
  const named = rows.filter(([name]) => name);
  if (!named.length) throw new Error("Name at least one class.");
  return named.map(([name, description]) => ({ name, descriptions: description ? [description] : [] }));
}
