// Rows as a table on the screen.

import { h } from "../common/dom.js";
import { plainValue } from "../common/format.js";
import { tabulate } from "./columns.js";

/** @import { Child } from "../common/dom.js" */

const maxColumnsShown = 60;
const maxCellLength = 200;

/** @param {JsonText | undefined} value */
function cell(value) {
  if (value === undefined) return h("td");
  const kind = /^"/.test(value) ? "string" : /^[-\d]/.test(value) ? "number" : /^[[{]/.test(value) ? "json" : "atom";
  const text = kind === "string" ? plainValue(value) : value;
  return h("td", { class: kind }, text.length > maxCellLength ? `${text.slice(0, maxCellLength)}…` : text);
}

/**
 * @param {JsonText[]} rows
 * @param {(index: number) => Child} label What stands before a row.
 */
export function rowsTable(rows, label) {
  const { records, columns } = tabulate(rows);
  const shown = columns.slice(0, maxColumnsShown);
  /** @param {string} name */
  const isNumeric = (name) => records.every((record) => /^[-\d]/.test(record.get(name) ?? "0"));
  return h(
    "table",
    { class: "rows" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        h("td"),
        ...shown.map((name) => h("th", { class: isNumeric(name) && "number" }, name)),
        h(
          "td",
          { class: "rest" },
          shown.length < columns.length && `${columns.length - shown.length} more in the JSON`,
        ),
      ),
    ),
    h(
      "tbody",
      {},
      ...records.map((record, index) =>
        h(
          "tr",
          {},
          h("th", {}, label(index)),
          ...shown.map((name) => cell(record.get(name))),
          h("td", { class: "rest" }),
        ),
      ),
    ),
  );
}
