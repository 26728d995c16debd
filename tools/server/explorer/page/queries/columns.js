import { members } from "../common/json_text.js";

/**
 * An object has a column for each member. Any other row is in the column "$1", as the service names a bare value.
 * @param {JsonText[]} rows
 */
export function tabulate(rows) {
  const records = rows.map((row) => members(row) ?? new Map([["$1", row]]));
  /** @type {Set<string>} */
  const columns = new Set();
  for (const record of records) record.forEach((_, name) => columns.add(name));
  return { records, columns: [...columns] };
}
