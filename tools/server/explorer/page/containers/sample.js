// The container of made-up events that an empty account offers.

import { Job } from "../common/api.js";
import { Scope } from "../common/scope.js";
import { createContainer } from "./create.js";

export const sampleNames = { database: "samples", container: "events" };
const paths = ["/TenantId", "/UserId", "/SessionId"];
const initialEvents = 20_000;

export async function createSample() {
  const { database, container } = sampleNames;
  // That much throughput starts with several partitions, which then fill unevenly.
  await createContainer(
    database,
    {
      id: container,
      partitionKey: { paths, kind: "MultiHash", version: 2 },
      uniqueKeyPolicy: { uniqueKeys: [{ paths: ["/receipt"] }] },
      orrery: { maxPhysicalPartitionBytes: 400 * 1024, maxLogicalPartitionBytes: 64 * 1024 },
    },
    { units: 30_000, autoscale: false },
  );
  await addSamples(new Scope(database, container, await Scope.describe(database, container)), 0, initialEvents);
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
