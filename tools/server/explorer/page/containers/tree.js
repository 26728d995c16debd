import { button, fillList, h } from "../common/dom.js";
import { here, link } from "../common/place.js";
import { Stored } from "../common/storage.js";

/** The databases and their containers. */
export class Tree {
  element = h("nav", { class: "tree", "aria-label": "Databases and containers", "data-shortcut": "c" });
  /** @type {Stored<string[]>} */
  #folded = new Stored("localStorage", "folded");
  #drawn = "";

  /** @param {Account} account */
  draw(account) {
    const { database, container, view } = here();
    const folded = this.#folded.get() ?? [];
    const state = JSON.stringify([account.databases, database, container, view, folded]);
    if (state === this.#drawn) return;
    this.#drawn = state;

    /**
     * @param {string} label
     * @param {string} href
     * @param {boolean} isCurrent
     * @param {(event: KeyboardEvent) => unknown} [onkeydown]
     */
    const entry = (label, href, isCurrent, onkeydown) =>
      h("a", { href, title: label, "data-entry": true, "aria-current": isCurrent && "page", onkeydown }, label);

    const branches = account.databases.map(({ id, containers }) => {
      const isOpen = !folded.includes(id);
      const toggle = () => {
        this.#folded.set(isOpen ? [...folded, id] : folded.filter((each) => each !== id));
        this.draw(account);
      };
      const leaves = containers.map((each) =>
        h(
          "li",
          {},
          entry(
            each.id,
            link({ database: id, container: each.id, view: container && view }),
            id === database && each.id === container,
          ),
        ),
      );
      return h(
        "li",
        {},
        h(
          "div",
          {},
          button("", toggle, { class: "twist", tabindex: -1, "aria-label": id, "aria-expanded": String(isOpen) }),
          entry(
            id,
            link({ database: id }),
            id === database && !container,
            (event) => event.key === (isOpen ? "ArrowLeft" : "ArrowRight") && toggle(),
          ),
        ),
        isOpen && h("ul", {}, ...leaves),
      );
    });
    fillList(
      this.element,
      entry("All traffic", link({ view: "traffic" }), !database && view === "traffic"),
      h("h2", {}, "Databases"),
      branches.length ? h("ul", {}, ...branches) : h("p", { class: "soft" }, "None yet"),
    );
  }
}
