// Takes JSON apart as text, so that every number keeps its digits and every object the order of its members.

/** @param {JsonText} text */
function tokens(text) {
  return text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}:,]|[^\s"[\]{}:,]+/g);
}

/**
 * The elements of an array, or the names and values of an object in turn.
 * @param {JsonText} text
 */
export function parts(text) {
  const found = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of tokens(text)) {
    if (token === "[" || token === "{") {
      if (depth++ === 0) start = index + 1;
    } else if (token === "]" || token === "}" ? --depth === 0 : depth === 1 && (token === "," || token === ":")) {
      found.push(text.slice(start, index).trim());
      start = index + 1;
    }
  }
  return found.filter(Boolean);
}

/**
 * The members of an object, or nothing for any other value.
 * @param {JsonText} text
 */
export function members(text) {
  if (!text.startsWith("{")) return undefined;
  /** @type {Map<string, JsonText>} */
  const found = new Map();
  const list = parts(text);
  for (let i = 0; i < list.length; i += 2) found.set(JSON.parse(list[i]), list[i + 1]);
  return found;
}

/**
 * The same value with an entry on each line.
 * @param {JsonText} text
 */
export function indented(text) {
  let out = "";
  let depth = 0;
  let previous = "";
  for (const [token] of tokens(text)) {
    const closes = token === "]" || token === "}";
    const opened = previous === "[" || previous === "{";
    depth += Number(opened) - Number(closes);
    if (opened !== closes || previous === ",") out += `\n${"  ".repeat(depth)}`;
    out += token === ":" ? ": " : token;
    previous = token;
  }
  return out;
}
