// Wires the form, the job and the results together.

import { ask } from "./api.js";
import * as detail from "./detail.js";
import { $, counted, download } from "./dom.js";
import * as results from "./results.js";
import * as setup from "./setup.js";

const DEMO = {
  classes: [["billing", "payments, invoices"], ["bug report", "a crash or an error"], ["delivery"], ["feature request"]],
  texts: [
    "I was charged twice for my March order.",
    "The app closes whenever I attach a photo.",
    "My parcel was due on Monday, and it still has not come.",
    "It would be great to have a dark mode.",
    "Exporting a report gives error 500.",
    "Could you send me last year's invoices?",
    "The courier left the box in the rain.",
    "Please let us share a list with a colleague.",
    "The total looks wrong since the update.",
    "xkcd qwfp zzzt 0451",
  ],
};

let job = null;

const guarded = (action) => async (event) => {
  $("problem").textContent = "";
  try {
    await action(event);
  } catch (error) {
    $("problem").textContent = error.message;
    $("problem").scrollIntoView({ block: "nearest" });
  }
};

function showState(done, running) {
  const total = counted(job.items.length, job.kind === "text" ? "text" : "photo");
  const finished = done === job.items.length;
  const taught = job.examples.length ? `, with ${counted(job.examples.length, "example")}` : "";
  $("status").textContent = finished ? `${total} sorted${taught}` : `${running ? "Sorting" : "Stopped"}: ${done.toLocaleString()} of ${total}`;
  Object.assign($("progress"), { max: job.items.length, value: done, hidden: finished });
  $("stop").hidden = finished || !running;
  $("save-results").disabled = $("save-classifier").disabled = !finished;
}

async function sort(classes, unknown) {
  const own = job;
  const round = own.round + 1;
  const again = guarded(() => sort(classes, unknown));
  try {
    await own.sort(classes, unknown, (done) => {
      showState(done, true);
      results.show(own, (item) => detail.open(own, item, again));
    });
  } finally {
    if (own.round === round) showState($("progress").value, false);
  }
}

$("setup").onsubmit = guarded((event) => {
  event.preventDefault();
  const [next, classes] = [setup.jobFrom(job), setup.classes()];
  job?.stop();
  job = next;
  results.clear();
  $("welcome").hidden = true;
  $("toolbar").hidden = false;
  $("toolbar").scrollIntoView({ block: "nearest" });
  return sort(classes, $("unknown").checked);
});

$("stop").onclick = () => {
  job.stop();
  showState($("progress").value, false);
};
$("save-results").onclick = guarded(async () => download(await job.results(), "results.csv"));
$("save-classifier").onclick = guarded(async () => download(await job.classifier(), "classifier.zorse"));
$("add-class").onclick = () => setup.addClass().firstChild.focus();
$("clear").onclick = setup.clearItems;
$("files").onchange = guarded(() => {
  const files = [...$("files").files];
  $("files").value = ""; // or choosing the same file again would go unnoticed
  return setup.addFiles(files);
});
$("demo").onclick = () => {
  setup.clearItems();
  $("texts").value = DEMO.texts.join("\n");
  $("classes").replaceChildren();
  for (const each of DEMO.classes) setup.addClass(...each);
  $("setup").requestSubmit();
};

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((...settle) => entry.file(...settle))];
  const [reader, found] = [entry.createReader(), []];
  for (let more; (more = await new Promise((...settle) => reader.readEntries(...settle))).length; ) found.push(...more);
  return (await Promise.all(found.map(filesIn))).flat();
}

document.ondragover = (event) => event.preventDefault();
document.ondrop = guarded(async (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
  const folders = entries.some((entry) => entry?.isDirectory);
  await setup.addFiles(folders ? (await Promise.all(entries.map(filesIn))).flat() : [...event.dataTransfer.files]);
});
window.onbeforeunload = (event) => {
  if (job?.examples.length) event.preventDefault(); // corrections live in this page alone
};

for (let row = 0; row < 3; row++) setup.addClass();
guarded(async () => {
  $("demo").hidden = !(await ask("offer")).kinds.includes("text");
})();
