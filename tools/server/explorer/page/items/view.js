// Browses a container by the levels of its key, beside the list of items and their editor.

import { button, fill, h } from "../common/dom.js";
import { counted, keyValue, size } from "../common/format.js";
import { go, here } from "../common/place.js";
import { ItemEditor } from "./editor.js";
import { ItemList } from "./item_list.js";
import { KeyList } from "./key_list.js";

/** @import { Place } from "../common/place.js" */
/** @import { Scope } from "../common/scope.js" */

export class ItemsView {
  #trail = h("nav", { class: "trail", "aria-label": "Key" });
  #totals = h("span", { class: "soft grow totals" });
  /** @type {Key} */
  #prefix = [];

  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
    this.keys = new KeyList(scope);
    this.items = new ItemList(scope);
    this.editor = new ItemEditor(scope, () => Promise.all([this.#count(), this.items.reload()]));
    const create = () => go({ ...scope.names, key: here().key, new: "item" });
    this.element = h(
      "div",
      { class: "items" },
      h("div", { class: "toolbar" }, this.#trail, this.#totals, button("New item", create, { "data-shortcut": "n" })),
      this.keys.element,
      this.items.element,
      this.editor.element,
    );
  }

  /** @param {Place} place */
  show(place) {
    const prefix = (place.key ?? []).slice(0, this.scope.details.paths.length);
    if (prefix.join() !== this.#prefix.join()) fill(this.#totals);
    this.#prefix = prefix;
    fill(
      this.#trail,
      ...["All items", ...prefix.map(keyValue)].map((label, depth) =>
        h(
          "a",
          {
            href: this.scope.link({ key: prefix.slice(0, depth) }),
            "aria-current": depth === prefix.length && "location",
          },
          label,
        ),
      ),
    );
    return Promise.all([this.#count(), this.items.show(prefix, place), this.editor.show(prefix, place)]);
  }

  /** Listing items has a request charge and counting has none, so the list is read again only if the counts change. */
  async tick() {
    if (await this.#count()) await this.items.reload();
  }

  /** Returns whether the totals have changed. */
  async #count() {
    const totals = await this.keys.show(this.#prefix);
    if (!totals) return false;
    const before = this.#totals.dataset.exact;
    this.#totals.dataset.exact = `${totals.items} ${totals.bytes}`;
    fill(this.#totals, `${counted(totals.items, "item")} · ${size(totals.bytes)}`);
    return before !== this.#totals.dataset.exact;
  }
}
