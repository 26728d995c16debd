import { button, h } from "./dom.js";
import { attempt } from "./notice.js";

/** @import { Child } from "./dom.js" */

/**
 * Shows a modal dialog, which leaves the page when it is closed.
 * @param {string} title
 * @param {Child[]} children
 */
export function openDialog(title, ...children) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), ...children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Shows a form. It closes when `submit` succeeds, and otherwise says why not and keeps what was typed.
 * @param {{title: string, action: string, isDangerous?: boolean, submit: () => Promise<unknown>}} form
 * @param {Child[]} children
 */
export function openForm({ title, action, isDangerous, submit }, ...children) {
  const failure = h("div");
  const confirm = h("button", { class: isDangerous ? "danger" : "primary" }, action);
  const cancel = button("Cancel", () => dialog.close(), { autofocus: isDangerous });
  let isBusy = false;
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    if (await attempt(failure, submit)) dialog.close();
    isBusy = false;
  };
  const dialog = openDialog(title, h("form", { onsubmit }, ...children, failure, h("footer", {}, cancel, confirm)));
  return dialog;
}

/**
 * A control with its label, and a line of help.
 * @param {string} label
 * @param {Child} control
 * @param {Child[]} notes
 */
export function field(label, control, ...notes) {
  return h("div", { class: "field", role: "group", "aria-label": label }, h("b", {}, label), control, ...notes);
}

/**
 * @param {string} label
 * @param {Parameters<typeof h>[1]} attributes
 */
export function textInput(label, attributes = {}) {
  return h("input", { "aria-label": label, autocomplete: "off", spellcheck: "false", ...attributes });
}

/**
 * @param {string} label
 * @param {Record<string, string>} options The text of each value.
 * @param {string} chosen
 */
export function choice(label, options, chosen) {
  const listed = Object.entries(options).map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  return h("select", { "aria-label": label }, ...listed);
}

/** @param {string} label */
export function checkbox(label, checked = false) {
  const input = h("input", { type: "checkbox", checked, "aria-label": label });
  return { input, element: h("label", { class: "check" }, input, label) };
}
