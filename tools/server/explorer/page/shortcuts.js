// The keys that work everywhere.

import { openDialog } from "./common/dialog.js";
import { button, h } from "./common/dom.js";

const shortcuts = [
  ["1 to 5", "Items, Query, Partitions, Traffic, Settings"],
  ["/", "Go to the view's search box or query"],
  ["c", "Go to the list of containers"],
  ["n", "Write a new item"],
  ["i", "Import files"],
  ["↑ ↓ Home End", "Move in a list, or among the partitions"],
  ["Ctrl+Enter", "Run the query, or save the item"],
  ["Ctrl+Space", "Complete a path, a function or a keyword"],
  ["Tab", "Take the completion"],
  ["Esc", "Cancel the query, or else leave the editor or the box"],
  ["?", "Show this list"],
];

export function showShortcuts() {
  const rows = shortcuts.flatMap(([keys, meaning]) => [h("dt", {}, h("kbd", {}, keys)), h("dd", {}, meaning)]);
  const dialog = openDialog(
    "Keyboard",
    h("dl", { class: "facts" }, ...rows),
    h(
      "footer",
      {},
      button("Close", () => dialog.close()),
    ),
  );
}

/** Outside a text box, a key presses the control that names it in `data-shortcut`, or moves the focus into it. */
export function listenForShortcuts() {
  addEventListener("keydown", (event) => {
    const name = event.ctrlKey || event.metaKey ? `Mod-${event.key}` : event.key;
    if (event.altKey || event.defaultPrevented) return;
    if (document.querySelector("dialog[open]") || !(event.target instanceof HTMLElement)) return;
    if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const owner = document.querySelector(`[data-shortcut="${CSS.escape(name)}"]`);
    if (!(owner instanceof HTMLElement) || owner.closest("[inert]")) return;
    event.preventDefault();
    if (owner.matches("a, button")) return owner.click();
    /** @type {HTMLElement} */ (owner.querySelector("textarea, [tabindex='0']") ?? owner).focus();
  });
}
