// The queries that have been run on a container in this browser.

import { openDialog } from "../common/dialog.js";
import { button, fillList, h } from "../common/dom.js";
import { highlighted } from "../common/editor.js";
import { Stored } from "../common/storage.js";
import { queryMode } from "./language.js";
import { routeTag } from "./route.js";

/** @import { Scope } from "../common/scope.js" */

const maxEntries = 50;
const maxShownLength = 400;

export class History {
  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
    /** @type {Stored<{given: QueryText, route: RouteKind, time: number}[]>} */
    this.entries = new Stored("localStorage", "history", scope.names);
  }

  /**
   * @param {QueryText} given
   * @param {RouteKind} route
   */
  add(given, route) {
    const others = (this.entries.get() ?? []).filter((entry) => JSON.stringify(entry.given) !== JSON.stringify(given));
    this.entries.set([{ given, route, time: Date.now() }, ...others].slice(0, maxEntries));
  }

  open() {
    const entries = this.entries.get() ?? [];
    const list = h("div", { class: "list history" });
    fillList(
      list,
      ...entries.map(({ given, route, time }) =>
        h(
          "a",
          { href: this.scope.link({ view: "query", ...given }), "data-entry": true, onclick: () => dialog.close() },
          highlighted(given.query.slice(0, maxShownLength), queryMode),
          routeTag(route),
          h(
            "small",
            {},
            [
              new Date(time).toLocaleString("sv-SE"),
              ...Object.entries(given.parameters).map((pair) => pair.join(" = ").slice(0, 60)),
            ].join(" · "),
          ),
        ),
      ),
      entries.length === 0 && h("p", { class: "soft" }, "The queries that you run are listed here."),
    );
    const clear = () => {
      this.entries.set(undefined);
      dialog.close();
    };
    const dialog = openDialog(
      "History",
      list,
      h(
        "footer",
        {},
        entries.length > 0 && button("Clear", clear),
        button("Close", () => dialog.close()),
      ),
    );
  }
}
