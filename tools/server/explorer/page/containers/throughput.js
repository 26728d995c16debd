// Asks the REST API for throughput.

import { rest } from "../common/api.js";

/**
 * @param {Throughput | undefined} throughput
 * @returns {Record<string, string>}
 */
export function throughputHeaders(throughput) {
  if (!throughput) return {};
  return throughput.autoscale
    ? { "x-ms-cosmos-offer-autopilot-settings": JSON.stringify({ maxThroughput: throughput.units }) }
    : { "x-ms-offer-throughput": String(throughput.units) };
}

/**
 * Changes the offer of a database or a container.
 * @param {string} rid
 * @param {Throughput} throughput
 */
export async function setThroughput(rid, { units, autoscale }) {
  const search = {
    query: "SELECT * FROM o WHERE o.offerResourceId = @rid",
    parameters: [{ name: "@rid", value: rid }],
  };
  const [offer] = (await rest("POST", ["offers"], search, { "x-ms-documentdb-isquery": "true" })).Offers;
  if (!offer) throw new Error("it has been deleted meanwhile");
  const content = autoscale
    ? { offerAutopilotSettings: { ...offer.content.offerAutopilotSettings, maxThroughput: units } }
    : { offerThroughput: units };
  await rest("PUT", ["offers", offer.id], { ...offer, content });
}
