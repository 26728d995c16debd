// The controls for settings that a container has both when it is made and later. They check nothing: the server does.

import { checkbox, choice, field, textInput } from "../common/dialog.js";
import { h } from "../common/dom.js";
import { sizeInput } from "../common/size_input.js";

/** @param {number | undefined} seconds */
export function timeToLiveField(seconds) {
  const mode = choice(
    "Time to live",
    { off: "Off", own: "On, for items that have a ttl", on: "On, with a default" },
    seconds === undefined ? "off" : seconds === -1 ? "own" : "on",
  );
  const amount = textInput("Seconds to live", { type: "number", value: seconds === -1 ? 3600 : (seconds ?? 3600) });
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
