import { latestOnly } from "../common/api.js";
import { textInput } from "../common/dialog.js";
import { button, debounced, fill, fillList, h } from "../common/dom.js";
import { itemDraft } from "../common/drafts.js";
import { counted, keyLabel } from "../common/format.js";
import { attempt } from "../common/notice.js";
import { here } from "../common/place.js";

/** @import { Scope } from "../common/scope.js" */

/** The items under a key prefix, a page at a time. */
export class ItemList {
  #find = textInput("Find an id", { type: "search", placeholder: "Find an id", "data-shortcut": "/" });
  #list = h("div", { class: "list" });
  #footer = h("footer");
  #failure = h("div");
  element = h(
    "section",
    { class: "pane listed" },
    h("header", {}, h("h2", {}, "Items"), this.#find),
    this.#failure,
    this.#list,
    this.#footer,
  );

  #latest = latestOnly();
  /** @type {Key} */
  #prefix = [];
  #drawn = "";
  /** @type {Endpoints["items"][1][]} */
  #pages = [];

  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
    this.#find.oninput = debounced(200, () => this.#load([], 1));
  }

  /** @param {Key} prefix */
  async show(prefix) {
    const isSame = prefix.join() === this.#prefix.join() && this.#pages.length > 0;
    this.#prefix = prefix;
    if (isSame) return this.draw();
    this.#pages = [];
    this.#find.value = "";
    this.#list.ariaBusy = "true";
    await this.#load([], 1);
    this.#list.scrollTop = 0;
  }

  focus() {
    (this.#list.querySelector("a") ?? this.#find).focus();
  }

  reload() {
    return this.#load([], Math.max(this.#pages.length, 1));
  }

  /**
   * Adds to `kept` until there are `count` pages, or no more.
   * @param {Endpoints["items"][1][]} kept
   * @param {number} count
   */
  async #load(kept, count) {
    await attempt(this.#failure, async () => {
      const pages = [...kept];
      const wanted = { key: this.#prefix, find: this.#find.value };
      do {
        pages.push(
          await this.#latest(this.scope.ask("items", { ...wanted, continuation: pages.at(-1)?.continuation })),
        );
      } while (pages.length < count && pages.at(-1)?.continuation);
      this.#pages = pages;
      this.draw();
    });
  }

  draw() {
    if (this.#pages.length === 0) return;
    const items = this.#pages.flatMap((page) => page.items);
    const prefix = this.#prefix;
    const open = here();
    this.#list.ariaBusy = "false";
    const [hasNewDraft, ...hasDraft] = [{ key: prefix }, ...items].map((each) =>
      Boolean(itemDraft(this.scope.names, each).get()),
    );
    const state = JSON.stringify([this.#pages, this.#find.value, prefix, open, hasNewDraft, hasDraft]);
    if (state === this.#drawn) return;
    this.#drawn = state;

    const unsaved = () => h("span", { class: "tag warn" }, "unsaved");
    const hadFocus = this.#list.contains(document.activeElement);
    fillList(
      this.#list,
      hasNewDraft &&
        h(
          "a",
          {
            href: this.scope.link({ key: prefix, new: "item" }),
            "data-entry": true,
            "aria-current": Boolean(open.new) && "true",
          },
          h("b", {}, "New item", unsaved()),
        ),
      ...items.map(({ id, key, preview }, index) =>
        h(
          "a",
          {
            href: this.scope.link({ key: prefix, id, at: key }),
            "data-entry": true,
            "aria-current": id === open.id && key.join() === open.at?.join() && "true",
          },
          h("b", {}, id, hasDraft[index] && unsaved()),
          h("small", {}, keyLabel(key.slice(prefix.length))),
          h("code", {}, preview),
        ),
      ),
      items.length === 0 &&
        h(
          "p",
          { class: "soft" },
          this.#find.value ? "No id has that text." : "There are no items here. Write a new one, or import a file.",
        ),
    );
    if (hadFocus && !this.#list.contains(document.activeElement)) this.focus();
    const hasMore = Boolean(this.#pages.at(-1)?.continuation);
    fill(
      this.#footer,
      `${hasMore ? "The first " : ""}${counted(items.length, "item")}`,
      hasMore && button("More", () => this.#load(this.#pages, this.#pages.length + 1), { class: "quiet" }),
    );
  }
}
