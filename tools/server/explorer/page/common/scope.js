import { ask } from "./api.js";
import { link } from "./place.js";

/** @import { Place } from "./place.js" */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(place: Place) => Promise<unknown> | void} show Called once the element is in the page.
 * @property {() => Promise<unknown>} [tick] Fetches what is new. It is called about once a second while shown.
 */

/** Gets "change" when the page has changed the account, so that what is shown need not wait for its next tick. */
export const changes = new EventTarget();

export function announceChange() {
  changes.dispatchEvent(new Event("change"));
}

/** The container that the views work on. */
export class Scope {
  /**
   * @param {string} database
   * @param {string} container
   * @param {ContainerDetails} details
   */
  constructor(database, container, details) {
    this.names = { database, container };
    this.details = details;
  }

  /**
   * @param {string} database
   * @param {string} container
   */
  static describe(database, container) {
    return ask("container", { database, container });
  }

  /** @type {typeof ask} */
  ask = (name, given, more) => ask(name, { ...this.names, ...given }, more);

  /** @param {Place} place */
  link(place) {
    return link({ ...this.names, ...place });
  }

  async refresh() {
    this.details = await this.ask("container", {});
  }
}
