// The controls for settings that a container has both when it is made and later. They check nothing: the server does.

import { rest } from "../common/api.js";
import { checkbox, choice, field, textInput } from "../common/dialog.js";
import { h } from "../common/dom.js";
import { sizeUnits } from "../common/format.js";

/** @param {number | undefined} seconds */
export function timeToLiveField(seconds) {
  const mode = choice(
    "Time to live",
    { off: "Off", own: "On, for items that have a ttl", on: "On, with a default" },
    seconds === undefined ? "off" : seconds === -1 ? "own" : "on",
  );
  const amount = textInput("Seconds to live", { type: "number", value: seconds && seconds > 0 ? seconds : 3600 });
  const sized = h("label", {}, amount, "seconds");
  (mode.onchange = () => (sized.hidden = mode.value !== "on"))();
  return {
    element: field("Time to live", h("div", { class: "row" }, mode, sized)),
    value: () => (mode.value === "off" ? undefined : mode.value === "own" ? -1 : Number(amount.value)),
  };
}

/**
 * @param {Throughput | undefined} throughput
 * @param {string} [otherwise] The label of a choice to give none.
 */
export function throughputField(throughput, otherwise) {
  const modes = { ...(otherwise && { none: otherwise }), manual: "Manual", autoscale: "Autoscale, up to" };
  const mode = choice("Throughput", modes, !throughput ? "none" : throughput.autoscale ? "autoscale" : "manual");
  const amount = textInput("Request units per second", { type: "number", value: throughput?.units ?? 1000 });
  const sized = h("label", {}, amount, "RU/s");
  (mode.onchange = () => (sized.hidden = mode.value === "none"))();
  return {
    element: field("Throughput", h("div", { class: "row" }, mode, sized)),
    value: () =>
      mode.value === "none" ? undefined : { units: Number(amount.value), autoscale: mode.value !== "manual" },
  };
}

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

/**
 * A size with its unit. Its value is undefined while the box is empty.
 * @param {string} label
 * @param {number | undefined} bytes
 */
export function sizeInput(label, bytes, { placeholder = "", unit = "GB" } = {}) {
  const power = bytes ? sizeUnits.findLastIndex((_, each) => bytes % 1024 ** each === 0) : sizeUnits.indexOf(unit);
  const amount = textInput(label, { type: "number", step: "any", placeholder, value: bytes && bytes / 1024 ** power });
  const units = choice(`${label}: unit`, Object.fromEntries(sizeUnits.entries()), String(power));
  return {
    element: h("span", { class: "row" }, amount, units),
    value: () => (amount.value ? Math.round(Number(amount.value) * 1024 ** Number(units.value)) : undefined),
  };
}

/** @param {OwnSettings | undefined} settings */
export function limitsField(settings) {
  const unset = { placeholder: "default", unit: "MB" };
  const physical = sizeInput("Physical limit", settings?.maxPhysicalPartitionBytes, unset);
  const logical = sizeInput("Logical limit", settings?.maxLogicalPartitionBytes, unset);
  const throttle = checkbox("Answer 429 beyond the throughput", settings?.throttle);
  return {
    element: field(
      "Limits",
      h(
        "div",
        { class: "pairs" },
        "A physical partition splits at",
        physical.element,
        "A logical partition is full at",
        logical.element,
      ),
      throttle.element,
      h("small", {}, "Only Orrery has these. Lower the limits to see splits and full keys with little data."),
    ),
    value: () => ({
      maxPhysicalPartitionBytes: physical.value(),
      maxLogicalPartitionBytes: logical.value(),
      throttle: throttle.input.checked || undefined,
    }),
  };
}
