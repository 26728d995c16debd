// The container of made-up events that an empty account offers.

import { Job, ask, rest } from "../common/api.js";
import { openDialog } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { attempt } from "../common/notice.js";
import { go } from "../common/place.js";
import { announceChange } from "../common/scope.js";
import { createContainer } from "./create.js";
import { Progress } from "./progress.js";

/** @import { Scope } from "../common/scope.js" */

export const sampleNames = { database: "samples", container: "events" };
const paths = ["/TenantId", "/UserId", "/SessionId"];
const initialEvents = 20_000;

/**
 * @param {Job} job
 * @param {Progress} progress
 */
async function createSample(job, progress) {
  const { database, container } = sampleNames;
  // That much throughput starts with several partitions, which then fill unevenly.
  await createContainer(
    database,
    {
      id: container,
      partitionKey: { paths },
      uniqueKeyPolicy: { uniqueKeys: [{ paths: ["/receipt"] }] },
      orrery: { maxPhysicalPartitionBytes: 400 * 1024, maxLogicalPartitionBytes: 64 * 1024 },
    },
    { units: 30_000, autoscale: false },
  );
  try {
    await progress.follow(job, ask("samples", { ...sampleNames, job: job.name, first: 0, count: initialEvents }));
  } catch (error) {
    // An empty container would be taken for the sample, which would then not be offered again.
    await rest("DELETE", ["dbs", database, "colls", container]);
    announceChange();
    throw error;
  }
}

/** Creates and fills the container, and then shows its partitions. */
export async function loadSample() {
  const job = new Job();
  const progress = new Progress();
  const failure = h("div");
  const dialog = openDialog(
    "Loading the sample",
    progress.element,
    failure,
    h(
      "footer",
      {},
      button("Cancel", () => dialog.close()),
    ),
  );
  const cancel = () => job.cancel();
  dialog.classList.add("lasting");
  dialog.addEventListener("close", cancel);
  progress.show("Creating the container", 0);
  if (!(await attempt(failure, () => createSample(job, progress))) || job.isCancelled) return;
  dialog.removeEventListener("close", cancel);
  dialog.close();
  go({ ...sampleNames, view: "partitions" });
  announceChange();
}

/** @param {Scope} scope */
export function isSample({ names, details }) {
  return (
    names.database === sampleNames.database &&
    names.container === sampleNames.container &&
    details.paths.join() === paths.join()
  );
}

/**
 * @param {Scope} scope
 * @param {number} first
 * @param {number} count
 */
export function addSamples(scope, first, count) {
  return scope.ask("samples", { job: new Job().name, first, count });
}
