import { button, h } from "./dom.js";
import { attempt } from "./notice.js";
import { places } from "./place.js";

/** @import { Child } from "./dom.js" */

// A dialog must not act on a place that the user has left.
places.addEventListener("move", () => {
  for (const dialog of document.querySelectorAll("dialog")) if (!dialog.classList.contains("lasting")) dialog.close();
});

/**
 * Shows a modal dialog, which leaves the page when it is closed. A move to another place closes it, unless it has the
 * class "lasting".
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
  // The second click of a double click was meant for what opened the dialog.
  const onclick = (/** @type {MouseEvent} */ event) => event.detail > 1 && event.preventDefault();
  const confirm = h("button", { class: isDangerous ? "danger" : "primary", onclick }, action);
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
 * Asks before something that cannot be undone, and returns whether the user agrees.
 * @param {string} title
 * @param {string} action
 * @param {string} consequence
 * @returns {Promise<boolean>}
 */
export function isConfirmed(title, action, consequence) {
  let agrees = false;
  const submit = async () => (agrees = true);
  const dialog = openForm({ title, action, isDangerous: true, submit }, h("p", {}, consequence));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(agrees)));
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
