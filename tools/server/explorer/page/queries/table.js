// Rows as columns and cells, for the screen and for a spreadsheet.

import { h } from "../common/dom.js";
import { keyValue } from "../common/format.js";
import { members } from "../common/json_text.js";

/** @import { Child } from "../common/dom.js" */

const maxColumnsShown = 60;
const maxCellLength = 200;

/**
 * An object has a column for each member. Any other row is in the column "$1", as the service names a bare value.
 * @param {JsonText[]} rows
 */
function tabulate(rows) {
  const records = rows.map((row) => members(row) ?? new Map([["$1", row]]));
  /** @type {Set<string>} */
  const columns = new Set();
  for (const record of records) record.forEach((_, name) => columns.add(name));
  return { records, columns: [...columns] };
}

/** @param {JsonText | undefined} value */
function cell(value) {
  if (value === undefined) return h("td");
  const kind = /^"/.test(value) ? "string" : /^[-\d]/.test(value) ? "number" : /^[[{]/.test(value) ? "json" : "atom";
  const text = kind === "string" ? keyValue(value) : value;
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

/**
 * A spreadsheet takes some text for a formula, a number, a date or a truth value. A leading apostrophe prevents that.
 * @param {string} text
 */
function csvText(text) {
  const isFormula = /^[\s\p{C}]*[=+\-@＝＋－＠]|^[\t\r\n']/u.test(text);
  const isValue = /^[\s\p{Sc}(.,]*\d[\d\s.,:/%)+-]*(e[-+]?\d+|[ap]m)?\s*$|^\s*(true|false)\s*$/iu.test(text);
  return `"${isFormula || isValue ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** @param {JsonText | undefined} value */
function csvField(value) {
  if (value === undefined || value === "null") return "";
  if (value.startsWith('"')) return csvText(JSON.parse(value));
  return /^[[{]/.test(value) ? csvText(value) : value;
}

/**
 * The lines of a CSV file. The byte-order mark tells a spreadsheet that it is UTF-8.
 * @param {JsonText[]} rows
 */
export function csvLines(rows) {
  const { records, columns } = tabulate(rows);
  const lines = records.map((record) => `${columns.map((name) => csvField(record.get(name))).join(",")}\r\n`);
  return [`\ufeff${columns.map(csvText).join(",")}\r\n`, ...lines];
}
