import { choice, textInput } from "./dialog.js";
import { h } from "./dom.js";
import { sizeUnits } from "./format.js";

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
