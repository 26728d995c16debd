// What has been typed and not saved. It stays in the tab, through a reload or a visit to another place.

import { Stored } from "./storage.js";

/** @typedef {{database: string, container: string}} Names */

/**
 * @param {Names} names
 * @param {unknown[]} subject
 */
export function draftOf({ database, container }, ...subject) {
  return new Stored("sessionStorage", "draft", database, container, ...subject);
}

/**
 * The draft of an item, or without an id that of a new item under the key prefix.
 * @param {Names} names
 * @param {{id?: string, key: Key}} item
 * @returns {Stored<{text: string, revision?: string}>}
 */
export function itemDraft(names, { id, key }) {
  return draftOf(names, "item", id, key);
}

/** @param {string[]} names A database, and perhaps one of its containers. */
export function dropDrafts(...names) {
  Stored.under("sessionStorage", "draft", ...names).forEach((draft) => draft.set(undefined));
}

/** Has the browser ask before the tab is left with drafts in it. */
export function guardDrafts() {
  addEventListener("beforeunload", (event) => {
    if (Stored.under("sessionStorage", "draft").length > 0) event.preventDefault();
  });
}
