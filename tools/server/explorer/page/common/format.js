// Numbers and keys as people read them.

/** @param {number} number */
export function grouped(number) {
  return number.toLocaleString("en-US");
}

/**
 * "1 item", "2,000 items"
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

export const sizeUnits = ["B", "KB", "MB", "GB", "TB"];

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), sizeUnits.length - 1);
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 100 ? 1 : 0))} ${sizeUnits[power]}`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (milliseconds < 0.1) return `${(milliseconds * 1000).toFixed(milliseconds < 0.01 ? 1 : 0)} µs`;
  if (milliseconds < 1000) return `${milliseconds.toFixed(milliseconds < 10 ? 2 : 0)} ms`;
  return `${(milliseconds / 1000).toFixed(2)} s`;
}

/** @param {number} units */
export function charge(units) {
  return `${units.toLocaleString("en-US", { maximumFractionDigits: units < 1000 ? 2 : 0 })} RU`;
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.001 ? "<0.1%" : `${Number((share * 100).toFixed(share < 0.1 ? 1 : 0))}%`;
}

/** @param {number} time Milliseconds since 1970. */
export function clock(time) {
  return new Date(time).toTimeString().slice(0, 8);
}

/**
 * A string goes without quotes, unless it could then be taken for something else.
 * @param {JsonText} value
 */
export function plainValue(value) {
  const isAmbiguous = /^"(|true|false|null|-?\d+(\.\d+)?(e[-+]?\d+)?|\(missing\))"$|^"\s|\s"$|\\/i.test(value);
  return value.startsWith('"') && !isAmbiguous ? value.slice(1, -1) : value;
}

/** @param {JsonText} value One value of a key. */
export function keyValue(value) {
  return value === "{}" ? "(missing)" : plainValue(value);
}

/** @param {Key} key */
export function keyLabel(key) {
  return key.map(keyValue).join(" › ");
}
