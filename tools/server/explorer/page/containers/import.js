// Sends files to the server in parts, has it import them, and shows how far it has come.

import { Job, ask } from "../common/api.js";
import { checkbox, field, openDialog } from "../common/dialog.js";
import { button, fill, h } from "../common/dom.js";
import { counted, grouped, size } from "../common/format.js";
import { attempt, notice, sentence } from "../common/notice.js";
import { announceChange } from "../common/scope.js";

/** @import { Scope } from "../common/scope.js" */
/** @typedef {(stage: string, share: number) => void} ShowProgress */

const partSize = 2 * 1024 * 1024;
const progressInterval = 150;

/**
 * @param {Job} job
 * @param {Blob} all
 * @param {ShowProgress} show
 */
async function upload(job, all, show) {
  for (let offset = 0; offset < all.size; offset += partSize) {
    show(`Sending ${size(offset)} of ${size(all.size)}`, offset / all.size / 3);
    await ask("upload", { job: job.name, offset }, { payload: all.slice(offset, offset + partSize) });
  }
}

/**
 * Shows the progress of an import until `work` ends.
 * @param {Job} job
 * @param {number} bytes
 * @param {Promise<unknown>} work
 * @param {ShowProgress} show
 */
async function watch(job, bytes, work, show) {
  let isOver = false;
  const end = work.catch(() => {}).then(() => (isOver = true));
  while (!(await Promise.race([end, new Promise((resolve) => setTimeout(resolve, progressInterval))]))) {
    const { bytesRead, itemsRead, itemsStored } = await ask("progress", { job: job.name });
    if (isOver || itemsRead === 0) continue;
    if (itemsStored === 0) show(`Reading: ${counted(itemsRead, "item")}`, (1 + bytesRead / bytes) / 3);
    else show(`Storing ${grouped(itemsStored)} of ${counted(itemsRead, "item")}`, (2 + itemsStored / itemsRead) / 3);
  }
}

/** @param {Loaded} result */
function summary({ created, replaced, skipped, reasons, warnings }) {
  const counts = [
    `Imported ${counted(created + replaced, "item")}`,
    replaced && `${grouped(replaced)} replaced`,
    skipped && `${grouped(skipped)} skipped`,
  ];
  const notes = [...warnings, ...reasons.map(({ message }) => message)];
  if (skipped > reasons.length) notes.push(`and ${grouped(skipped - reasons.length)} more`);
  return [
    notice("good", sentence(counts.filter(Boolean).join(", "))),
    notes.length > 0 && notice("warn", h("ul", {}, ...notes.map((note) => h("li", {}, note)))),
  ];
}

/** @param {Scope} scope */
export function openImport(scope) {
  const picker = h("input", { type: "file", multiple: true, required: true, "aria-label": "Files" });
  const upsert = checkbox("Replace items that have the same id and key");
  const skipErrors = checkbox("Store the good items, and list the others");
  const bar = h("progress", { max: 1, "aria-label": "Progress" });
  const stage = h("small");
  const progress = h("div", { class: "stack", hidden: true }, bar, stage);
  const outcome = h("div", { class: "stack" });
  const start = h("button", { class: "primary" }, "Import");
  /** @type {Job | undefined} */
  let running;
  const close = button("Close", () => (running ? running.cancel() : dialog.close()));

  /** @type {ShowProgress} */
  const show = (text, share) => {
    fill(stage, text);
    bar.value = share;
  };
  /** @param {Job} job */
  const run = async (job) => {
    const files = [...(picker.files ?? [])];
    const all = new Blob(files);
    await upload(job, all, show);
    const work = scope.ask("import", {
      job: job.name,
      files: files.map(({ name, size }) => ({ name, size })),
      upsert: upsert.input.checked,
      skipErrors: skipErrors.input.checked,
    });
    await watch(job, all.size, work, show);
    fill(outcome, ...summary(await work));
  };
  /** @param {Job | undefined} job */
  const setRunning = (job) => {
    running = job;
    start.disabled = Boolean(job);
    progress.hidden = !job;
    fill(close, job ? "Cancel" : "Close");
    close.focus();
  };
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const job = new Job();
    setRunning(job);
    await attempt(outcome, () => run(job));
    setRunning(undefined);
    announceChange();
  };

  const help = "JSON, JSON Lines or CSV, plain or in gzip. An item without an id is given one.";
  const dialog = openDialog(
    `Import into ${scope.names.container}`,
    h(
      "form",
      { onsubmit },
      field("Files", picker, h("small", {}, help)),
      h("div", { class: "stack" }, upsert.element, skipErrors.element),
      progress,
      outcome,
      h("footer", {}, close, start),
    ),
  );
  dialog.addEventListener("close", () => running?.cancel());
}
