// Tells the user how something went.

import { ServerError, Superseded } from "./api.js";
import { button, fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * The server's messages are clauses.
 * @param {string} message
 */
export function sentence(message) {
  const capitalised = message.replace(/^[a-z]+(?=[\s,])/, (word) => word[0].toUpperCase() + word.slice(1));
  return /[.?!]$/.test(capitalised) ? capitalised : `${capitalised}.`;
}

/**
 * @param {"bad" | "warn" | "good" | "plain"} tone
 * @param {Child[]} children
 */
export function notice(tone, ...children) {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, ...children);
}

/**
 * @param {Fault} fault
 * @param {Child[]} actions
 */
export function faultNotice({ message, hint }, ...actions) {
  return notice("bad", h("span", {}, sentence(message), hint && h("small", {}, `Hint: ${hint}`)), ...actions);
}

/**
 * A way on that a notice offers. It may appear under the pointer, so it ignores the second click of a double click.
 * @param {string} label
 * @param {() => unknown} action
 */
export function offer(label, action) {
  return button(label, ({ detail }) => detail > 1 || action());
}

/**
 * Runs `task`, and shows in `slot` why it failed, or else empties the slot first. Returns whether it succeeded.
 * @param {HTMLElement} slot
 * @param {() => Promise<unknown>} task
 */
export async function attempt(slot, task) {
  fill(slot);
  try {
    await task();
    return true;
  } catch (error) {
    if (error instanceof Superseded) return false;
    const message = error instanceof Error ? error.message : String(error);
    fill(slot, faultNotice(error instanceof ServerError ? error.fault : { message }));
    return false;
  }
}
