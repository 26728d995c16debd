// Where the user is, which is kept in the URL's fragment.

import { parts } from "./json_text.js";

/**
 * @typedef {object} Place
 * @property {string} [database]
 * @property {string} [container]
 * @property {string} [view]
 * @property {Key} [key] The prefix that is browsed, or that a query is confined to.
 * @property {string} [id] With `at`, the item that is open.
 * @property {Key} [at]
 * @property {string} [new] Set while a new item is written.
 * @property {string} [query]
 * @property {Record<string, string>} [parameters]
 * @property {string} [partition]
 * @property {string} [show]
 */

/** Gets "move" when the user goes to another place, and "amend" when a view records its state. */
export const places = new EventTarget();
addEventListener("hashchange", () => places.dispatchEvent(new Event("move")));

/** @returns {Place} */
export function here() {
  const fields = [...new URLSearchParams(location.hash.slice(1))];
  const { key, at, ...texts } = Object.fromEntries(fields.filter(([name]) => !name.startsWith("@")));
  const parameters = Object.fromEntries(fields.filter(([name]) => name.startsWith("@")));
  return { ...texts, key: parts(key ?? ""), at: parts(at ?? ""), parameters };
}

/** @param {Place} place */
export function link({ database, container, view, parameters, ...others }) {
  const fields = new URLSearchParams();
  for (const [name, value] of Object.entries({ database, container, view, ...others, ...parameters })) {
    if (value?.length) fields.set(name, Array.isArray(value) ? `[${value.join(",")}]` : value);
  }
  return `#${fields}`;
}

/** @param {Place} place */
export function go(place) {
  location.hash = link(place);
}

/**
 * Changes the URL without adding to the history, and without having the view shown again.
 * @param {Place} changes
 */
export function amend(changes) {
  const next = link({ ...here(), ...changes });
  if (next === location.hash) return;
  history.replaceState(null, "", next);
  places.dispatchEvent(new Event("amend"));
}
