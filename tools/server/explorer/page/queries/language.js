// Highlighting and completion, from the words that the server lists.

import { ask } from "../common/api.js";
import { h } from "../common/dom.js";

export const queryMode = "cosmos";

/** @type {Vocabulary} */
let vocabulary = { keywords: [], functions: [] };

export async function loadLanguage() {
  vocabulary = await ask("vocabulary", {});
  /** @param {string[]} words */
  const anyOf = (words, after = "") => new RegExp(`(?:${words.join("|")})\\b${after}`, "i");
  CodeMirror.defineSimpleMode(queryMode, {
    start: [
      { regex: /--.*/, token: "comment" },
      { regex: /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/, token: "string" },
      { regex: /@\w+/, token: "parameter" },
      { regex: /0x[\da-f]+|\d*\.?\d+(?:e[-+]?\d+)?/i, token: "number" },
      { regex: /\.\w+/, token: "property" },
      { regex: anyOf(["true", "false", "null", "undefined"]), token: "atom" },
      {
        regex: anyOf(
          vocabulary.functions.map(({ name }) => name),
          "(?=\\s*\\()",
        ),
        token: "builtin",
      },
      { regex: anyOf(vocabulary.keywords), token: "keyword" },
      { regex: /\w+/, token: "variable" },
    ],
  });
}

/** @param {string} query */
export function hasComment(query) {
  return [...query.matchAll(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|--/gs)].some(([token]) => token === "--");
}

const pathPattern = String.raw`([A-Za-z_]\w*)((?:\.\w+|\[\d+\]|\["(?:[^"\\]|\\.)*"\])*)`;

/**
 * Writes a path from the item down, as the server does. A name that JOIN or FROM gave to elements is followed.
 * @param {string} query
 * @param {string} name
 * @param {string} steps
 */
function fromItem(query, name, steps) {
  const sources = [...query.matchAll(new RegExp(String.raw`\b(?:JOIN|FROM)\s+(\w+)\s+IN\s+${pathPattern}`, "gi"))];
  let path = steps;
  let root = name;
  for (const [, alias, parent, parentSteps] of sources.reverse()) {
    if (alias !== root) continue;
    path = `${parentSteps}[]${path}`;
    root = parent;
  }
  return path.replace(/\[\d+\]/g, "[]");
}

/**
 * @param {string} text What is inserted.
 * @param {string} label
 * @param {string} note
 * @returns {CodeMirror.Hint}
 */
function hint(text, label, note, title = "") {
  return { text, render: (row) => row.append(h("span", { title }, label), h("small", {}, note)) };
}

/**
 * What may follow the text before the cursor: a property after a dot, and otherwise a keyword or a function.
 * @param {CodeMirror.Editor} editor
 * @param {PropertyPath[]} paths
 * @returns {CodeMirror.Hints & {isPath?: boolean}}
 */
export function completions(editor, paths) {
  const to = editor.getCursor();
  const before = editor.getLine(to.line).slice(Math.max(to.ch - 500, 0), to.ch);
  const typed = /@?\w*$/.exec(before)?.[0] ?? "";
  const from = { line: to.line, ch: to.ch - typed.length };
  /** @param {string} word */
  const fits = (word) => word.toLowerCase().startsWith(typed.toLowerCase());
  /** A word that is complete is not offered, so that Enter after it starts a new line. @param {string[]} words */
  const isComplete = (words) => words.includes(typed);
  if (/string|comment/.test(editor.getTokenTypeAt(to) ?? "")) return { list: [], from, to };

  const access = new RegExp(`${pathPattern}\\.\\w*$`).exec(before);
  if (access) {
    const parent = fromItem(editor.getValue(), access[1], access[2]);
    const found = paths.filter((path) => path.parent === parent && fits(path.name));
    const list = isComplete(found.map(({ name }) => name))
      ? []
      : found.map((each) => hint(each.step, each.name, each.type));
    return { list, from: { ...from, ch: from.ch - 1 }, to, isPath: true };
  }
  const isNaming = /\b(AS|FROM|JOIN)\s+\w*$/i.test(before);
  if (isNaming || vocabulary.keywords.includes(typed.toUpperCase())) return { list: [], from, to };
  const keywords = vocabulary.keywords.filter(fits).map((word) => hint(`${word} `, word, ""));
  const functions = vocabulary.functions
    .filter(({ name }) => fits(name))
    .map(({ name, parameters, summary }) => hint(`${name}(`, name, `(${parameters})`, summary));
  return { list: [...keywords, ...functions], from, to };
}
