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
  /** @type {string | undefined} */
  #version;

  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
    this.keys = new KeyList(scope);
    this.items = new ItemList(scope);
    this.editor = new ItemEditor(scope, {
      onWrite: () => Promise.all([this.#count(), this.items.reload()]),
      onDraft: () => this.items.draw(),
      onLeave: () => this.items.focus(),
    });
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
    const isSame = prefix.join() === this.#prefix.join() && this.#totals.hasChildNodes();
    if (!isSame) {
      fill(this.#totals);
      this.#version = undefined;
    }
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
    return Promise.all([
      isSame ? this.tick() : this.#count(),
      this.items.show(prefix),
      this.editor.show(prefix, place),
    ]);
  }

  /** Reading items has a request charge and counting has none, so they are read again only if they may have changed. */
  async tick() {
    const totals = await this.#count();
    if (!totals || (totals.version && totals.version === this.#version)) return;
    await Promise.all([this.items.reload(), this.editor.refresh()]);
    this.#version = totals.version;
  }

  async #count() {
    const totals = await this.keys.show(this.#prefix);
    if (totals) fill(this.#totals, `${counted(totals.items, "item")} · ${size(totals.bytes)}`);
    return totals;
  }
}
