// `console.log`.

const maxLogLength = 8192;
let log = "";

/** @param {unknown} value */
function show(value) {
  return value instanceof Object && !(value instanceof Error) ? JSON.stringify(value) : String(value);
}

/**
 * Fills `%s`, `%d` and `%j` with values that it takes off the front of `values`.
 * @param {string} pattern
 * @param {unknown[]} values
 */
function fill(pattern, values) {
  return pattern.replace(/%[sdj%]/g, (field) => {
    if (field === "%%") return "%";
    if (values.length === 0) return field;
    const value = values.shift();
    return field === "%j" ? JSON.stringify(value) : show(field === "%d" ? Number(value) : value);
  });
}

/**
 * Adds to the log, with nothing between the texts of two calls, as in the service.
 * @param {unknown} first
 * @param {unknown[]} rest
 */
function writeLog(first = "", ...rest) {
  if (log.length >= maxLogLength) return;
  const start = typeof first === "string" && rest.length > 0 ? fill(first, rest) : show(first);
  log += [start, ...rest.map(show)].join(" ");
}
