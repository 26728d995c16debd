// The requests that the server remembers. Every view of the traffic shares them.

import { ask, latestOnly } from "../common/api.js";

const latest = latestOnly();

export const log = {
  instance: "",
  /** Oldest first. @type {Exchange[]} */
  requests: [],
  kept: 0,
  /** The requests up to this number are hidden, and do not count for advice. */
  clearedAt: 0,

  async update() {
    const after = this.requests.at(-1)?.number ?? this.clearedAt;
    const { instance, kept, requests } = await latest(ask("requests", { instance: this.instance, after }));
    if (instance !== this.instance) Object.assign(this, { instance, kept, requests: [], clearedAt: 0 });
    this.requests = [...this.requests, ...requests].slice(-kept);
  },

  clear() {
    this.clearedAt = this.requests.at(-1)?.number ?? this.clearedAt;
    this.requests = [];
  },
};
