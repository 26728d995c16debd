// The main part of the page: the heading of the place, its tabs, and the view that is open.

import { latestOnly } from "./common/api.js";
import { button, fill, h, visible } from "./common/dom.js";
import { here, link, places } from "./common/place.js";
import { Scope } from "./common/scope.js";
import { DatabaseView } from "./containers/database.js";
import { openImport } from "./containers/import.js";
import { SettingsView } from "./containers/settings.js";
import { missingView, welcomeView } from "./containers/welcome.js";
import { ItemsView } from "./items/view.js";
import { PartitionsView } from "./partitions/view.js";
import { QueryView } from "./queries/view.js";
import { TrafficView } from "./traffic/view.js";

/** @import { Place } from "./common/place.js" */
/** @import { View } from "./common/scope.js" */

/** @type {{name: string, label: string, Made: new (scope: Scope) => View}[]} */
const tabs = [
  { name: "items", label: "Items", Made: ItemsView },
  { name: "query", label: "Query", Made: QueryView },
  { name: "partitions", label: "Partitions", Made: PartitionsView },
  { name: "traffic", label: "Traffic", Made: TrafficView },
  { name: "settings", label: "Settings", Made: SettingsView },
];

/** @param {Place} place */
const tabOf = (place) => tabs.find((tab) => tab.name === place.view) ?? tabs[0];

/**
 * @param {Account} account
 * @param {Place} place
 */
function locate(account, place) {
  const database = account.databases.find(({ id }) => id === place.database);
  const container = database?.containers.find(({ id }) => id === place.container);
  const isMissing = Boolean((place.database && !database) || (place.container && !container));
  // What is shown must be made again when this changes.
  const basis = JSON.stringify(
    container ??
      (database && [database.rid, database.containers]) ??
      (!place.database && place.view !== "traffic" && account),
  );
  return { database, container, isMissing, basis };
}

export class Workspace {
  #header = h("header");
  #stage = h("div", { class: "stage" });
  element = h("main", {}, this.#header, this.#stage);

  #latest = latestOnly();
  #basis = "";
  /** @type {View | undefined} */
  #view;
  /** @type {Scope | undefined} */
  #scope;
  /** The container's views stay as they were left, and so do their places. @type {Map<string, View>} */
  #views = new Map();
  /** @type {Map<string, Place>} */
  #lastPlaces = new Map();

  constructor() {
    places.addEventListener("amend", () => this.#scope && this.#linkTabs(this.#scope));
  }

  /**
   * Whether what is shown still goes with the account.
   * @param {Account} account
   */
  fits(account) {
    return locate(account, here()).basis === this.#basis;
  }

  async tick() {
    await this.#view?.tick?.();
  }

  /**
   * Shows the place that the URL names.
   * @param {Account} known
   * @param {() => Promise<Account>} readAccount
   */
  async show(known, readAccount) {
    const place = here();
    const account = await this.#latest(locate(known, place).isMissing ? readAccount() : Promise.resolve(known));
    const { database, container, isMissing, basis } = locate(account, place);
    if (database && container) {
      await this.#enter(database.id, container);
    } else {
      this.#scope = undefined;
      const title = place.database ?? (place.view === "traffic" ? "All traffic" : "");
      fill(this.#header, title && !isMissing && h("h1", {}, title));
      document.title = title ? `${visible(title)} · Orrery` : "Orrery";
      if (isMissing) this.#view = missingView(place);
      else if (database) this.#view = new DatabaseView(account, database);
      else this.#view = title ? new TrafficView() : welcomeView(account);
    }
    this.#basis = basis;
    if (!this.#view) return;
    if (!this.#view.element.isConnected) fill(this.#stage, this.#view.element);
    await this.#view.show(here());
  }

  /**
   * @param {string} database
   * @param {DatabaseSummary["containers"][0]} container
   */
  async #enter(database, { id, rid, etag }) {
    let scope = this.#scope;
    const isSame = scope?.names.database === database && scope.names.container === id && scope.details.rid === rid;
    if (!scope || !isSame) {
      // Meanwhile the page still shows another place, which must not be acted on.
      this.element.inert = true;
      const details = Scope.describe(database, id).finally(() => (this.element.inert = false));
      scope = new Scope(database, id, await this.#latest(details));
      this.#scope = scope;
      this.#views.clear();
      this.#lastPlaces.clear();
      this.#drawHeader(scope);
    } else if (scope.details.etag !== etag) {
      // A server in memory gives out the same `_rid`s after a restart, so even the key may be another.
      await this.#latest(scope.refresh());
      this.#drawHeader(scope);
    }
    const tab = tabOf(here());
    this.#view = this.#views.get(tab.name) ?? new tab.Made(scope);
    this.#views.set(tab.name, this.#view);
    this.#linkTabs(scope);
    document.title = visible(`${id} · ${tab.label} · Orrery`);
  }

  /**
   * Points each tab at the place where it was left.
   * @param {Scope} scope
   */
  #linkTabs(scope) {
    const place = here();
    const current = tabOf(place).name;
    this.#lastPlaces.set(current, place);
    // The two views that have a query share it.
    const other = { query: "partitions", partitions: "query" }[current];
    if (other && place.query) {
      const { query, parameters, key } = place;
      this.#lastPlaces.set(other, { ...this.#lastPlaces.get(other), query, parameters, key });
    }

    this.#header.querySelectorAll("nav a").forEach((tab, index) => {
      const { name } = tabs[index];
      tab.setAttribute("href", scope.link({ ...this.#lastPlaces.get(name), view: name }));
      if (name === current) tab.setAttribute("aria-current", "page");
      else tab.removeAttribute("aria-current");
    });
  }

  /** @param {Scope} scope */
  #drawHeader(scope) {
    const { database, container } = scope.names;
    const paths = scope.details.paths.map((path) => h("code", {}, path));
    fill(
      this.#header,
      h("h1", {}, h("a", { href: link({ database }) }, database), h("span", {}, "/"), container),
      h("span", { class: "paths", title: "The partition key" }, ...paths),
      button("Import", () => openImport(scope), { "data-shortcut": "i" }),
      h(
        "nav",
        { class: "tabs", "aria-label": "Views" },
        ...tabs.map(({ label }, index) => h("a", { "data-shortcut": index + 1 }, label)),
      ),
    );
  }
}
