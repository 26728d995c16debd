// Rows as a file for a spreadsheet.

import { tabulate } from "./columns.js";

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
  // A spreadsheet keeps only 15 digits of a number.
  return /^[[{]|^-?\d{16,}$/.test(value) ? csvText(value) : value;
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
