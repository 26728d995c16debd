// Sends files to the server in parts, has it import them, and shows how far it has come.

import { Job, ServerError, ask } from "../common/api.js";
import { checkbox, field, openDialog } from "../common/dialog.js";
import { button, fill, h } from "../common/dom.js";
import { counted, grouped, size } from "../common/format.js";
import { attempt, notice, sentence } from "../common/notice.js";
import { announceChange } from "../common/scope.js";
import { Progress } from "./progress.js";

/** @import { Scope } from "../common/scope.js" */

const partSize = 2 * 1024 * 1024;
const cancelledStatus = 499;

/**
 * @param {Job} job
 * @param {Blob} all
 * @param {Progress} progress
 */
async function upload(job, all, progress) {
  for (let offset = 0; offset < all.size; offset += partSize) {
    progress.show(`Sending ${size(offset)} of ${size(all.size)}`, offset / all.size / 3);
    await ask("upload", { job: job.name, offset }, { payload: all.slice(offset, offset + partSize) });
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
  const progress = new Progress();
  const outcome = h("div", { class: "stack" });
  const start = h("button", { class: "primary" }, "Import");
  /** @type {Job | undefined} */
  let running;
  const close = button("Close", () => (running ? running.cancel() : dialog.close()));

  /** @param {Job} job */
  const run = async (job) => {
    const files = [...(picker.files ?? [])];
    const all = new Blob(files);
    await upload(job, all, progress);
    const work = scope.ask("import", {
      job: job.name,
      files: files.map(({ name, size }) => ({ name, size })),
      upsert: upsert.input.checked,
      skipErrors: skipErrors.input.checked,
    });
    fill(outcome, ...summary(await progress.follow(job, work, all.size)));
  };
  /** @param {Job | undefined} job */
  const setRunning = (job) => {
    running = job;
    dialog.classList.toggle("lasting", Boolean(job));
    start.disabled = Boolean(job);
    progress.element.hidden = !job;
    fill(close, job ? "Cancel" : "Close");
    close.focus();
  };
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const job = new Job();
    setRunning(job);
    await attempt(outcome, () =>
      run(job).catch((error) => {
        if (!(error instanceof ServerError && error.status === cancelledStatus)) throw error;
        fill(outcome, notice("plain", "Cancelled. Nothing has been stored, unless the account is on a cluster."));
      }),
    );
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
      progress.element,
      outcome,
      h("footer", {}, close, start),
    ),
  );
  dialog.addEventListener("close", () => running?.cancel());
}
