// CodeMirror, set up alike for items, queries and results.

import { h } from "./dom.js";

export const jsonMode = { name: "javascript", json: true };

/**
 * The editor has to be refreshed once its element is in the page. Tab and Esc are left to the page.
 * @param {string} label
 * @param {CodeMirror.EditorConfiguration} options
 * @param {Record<string, () => unknown>} keys A "Mod-" stands for Ctrl and for Cmd.
 */
export function makeEditor(label, options, keys = {}) {
  const element = h("div", { class: "editor" });
  /** @type {CodeMirror.KeyMap} */
  const extraKeys = { Tab: false, "Shift-Tab": false, Esc: false };
  for (const [name, action] of Object.entries(keys)) {
    for (const modifier of ["Ctrl", "Cmd"]) extraKeys[name.replace("Mod", modifier)] = () => void action();
  }
  const editor = CodeMirror(element, {
    screenReaderLabel: label,
    lineWrapping: true,
    matchBrackets: true,
    autoCloseBrackets: true,
    // Characters that change the direction of text are shown as marks too.
    specialChars: new RegExp(`${CodeMirror.defaults.specialChars.source}|[\\u202a-\\u202e\\u2066-\\u2069]`),
    extraKeys,
    ...options,
  });
  // A large editor draws only the lines in sight, so it has to know of every change of size.
  new ResizeObserver(() => editor.refresh()).observe(element);
  return { element, editor };
}

/**
 * Highlighted text that cannot be edited.
 * @param {string} text
 * @param {string} mode
 */
export function highlighted(text, mode) {
  const code = h("code");
  CodeMirror.runMode(text, mode, (token, style) =>
    code.append(h("span", { class: style ? `cm-${style}` : "" }, token)),
  );
  return code;
}
