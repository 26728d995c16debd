import { latestOnly } from "../common/api.js";
import { textInput } from "../common/dialog.js";
import { button, debounced, fill, fillList, h, meter } from "../common/dom.js";
import { counted, grouped, keyValue, size } from "../common/format.js";
import { attempt } from "../common/notice.js";

/** @import { Scope } from "../common/scope.js" */

const longList = 1000;

/** The values of the next level of the key, with their counts. Under a full key it lists that key's siblings. */
export class KeyList {
  #title = h("h2");
  #find = textInput("Find a key", { type: "search", placeholder: "Find a key" });
  #list = h("div", { class: "list" });
  #footer = h("footer");
  #failure = h("div");
  element = h(
    "section",
    { class: "pane keys" },
    h("header", {}, this.#title, this.#find),
    this.#failure,
    this.#list,
    this.#footer,
  );

  #latest = latestOnly();
  /** @type {Key} */
  #prefix = [];
  /** @type {string | undefined} */
  #parent;
  #isLong = false;
  #drawn = "";

  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
    this.#find.oninput = debounced(150, () => this.show(this.#prefix));
  }

  /**
   * Returns what lies under `prefix`, or nothing if that could not be counted.
   * @param {Key} prefix
   */
  async show(prefix) {
    const { paths } = this.scope.details;
    const parent = prefix.slice(0, paths.length - 1);
    this.#prefix = prefix;
    if (parent.join() !== this.#parent) {
      this.#parent = parent.join();
      this.#find.value = "";
      this.#isLong = false;
      this.#list.ariaBusy = "true";
      fill(
        this.#title,
        h("code", {}, paths[parent.length]),
        paths.length > 1 && h("small", {}, `level ${parent.length + 1} of ${paths.length}`),
      );
    }
    /** @type {Endpoints["keys"][1] | undefined} */
    let totals;
    await attempt(this.#failure, async () => {
      const [listed, chosen] = await this.#latest(
        Promise.all([
          this.scope.ask("keys", { key: parent, find: this.#find.value, limit: this.#isLong ? longList : undefined }),
          parent.length < prefix.length ? this.scope.ask("keys", { key: prefix, find: "" }) : undefined,
        ]),
      );
      this.#draw(listed);
      totals = chosen ?? listed;
    });
    return totals;
  }

  /** @param {Endpoints["keys"][1]} answer */
  #draw({ count, largest }) {
    const state = JSON.stringify([this.#prefix, count, largest, this.#find.value]);
    const isNewLevel = this.#list.ariaBusy === "true";
    this.#list.ariaBusy = "false";
    if (state === this.#drawn) return;
    this.#drawn = state;

    const hadFocus = this.#list.contains(document.activeElement);
    const groups = largest.toSorted((left, right) => right.items - left.items);
    fillList(
      this.#list,
      ...groups.map(({ key, items, bytes }) =>
        h(
          "a",
          {
            href: this.scope.link({ key }),
            title: `${counted(items, "item")}, ${size(bytes)}`,
            "data-entry": true,
            "aria-current": key.join() === this.#prefix.join() && "true",
          },
          h("span", {}, keyValue(key[key.length - 1])),
          h("small", {}, grouped(items)),
          meter(items / groups[0].items),
        ),
      ),
      count === 0 && h("p", { class: "soft" }, this.#find.value ? "No key has that text." : "There are no keys."),
    );
    if (isNewLevel) this.#list.scrollTop = 0;
    if (isNewLevel && hadFocus) this.#list.querySelector("a")?.focus();

    const lengthen = () => {
      this.#isLong = true;
      this.show(this.#prefix);
    };
    const isCut = count > groups.length;
    fill(
      this.#footer,
      isCut ? `The largest ${grouped(groups.length)} of ${grouped(count)}` : counted(count, "value"),
      isCut && !this.#isLong && button("More", lengthen, { class: "quiet" }),
    );
  }
}
