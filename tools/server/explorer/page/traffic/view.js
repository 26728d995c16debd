// The recent requests of applications, to one container or to the whole account.

import { checkbox, textInput } from "../common/dialog.js";
import { button, fill, fillList, h } from "../common/dom.js";
import { charge, counted, grouped, percent } from "../common/format.js";
import { attempt } from "../common/notice.js";
import { Advice } from "./advice.js";
import { log } from "./log.js";
import { fold, requestRow, requestsHeading } from "./rows.js";

/** @import { Place } from "../common/place.js" */
/** @import { Scope } from "../common/scope.js" */

const maxRows = 200;

export class TrafficView {
  element = h("div", { class: "traffic" });
  #find = textInput("Find in requests", { type: "search", placeholder: "Find", "data-shortcut": "/" });
  #fanOuts = checkbox("Fan-outs only");
  #failures = checkbox("Failures only");
  #paused = checkbox("Pause");
  #totals = h("span", { class: "grow totals" });
  #failure = h("div", { class: "outcome" });
  #table = h("div", { class: "result" });
  #showsAdvice = false;
  #drawn = "";
  /**
   * Rows are kept by their last request, so that the focus outlives the arrival of more.
   * @type {WeakMap<Exchange, {row: Element, count: number}>}
   */
  #rows = new WeakMap();

  /** @param {Scope} [scope] */
  constructor(scope) {
    this.scope = scope;
    this.advice = scope && new Advice(scope);
    const clear = () => {
      log.clear();
      this.#draw();
    };
    this.requests = h(
      "section",
      { class: "card results" },
      h(
        "div",
        { class: "toolbar", oninput: () => this.#draw() },
        this.#find,
        this.#fanOuts.element,
        this.#failures.element,
        this.#totals,
        this.#paused.element,
        button("Clear", clear, { class: "quiet" }),
      ),
      this.#failure,
      this.#table,
    );
  }

  /** @param {Place} place */
  async show({ show }) {
    const { scope, advice } = this;
    this.#showsAdvice = show === "advice" && Boolean(advice);
    advice?.clear();
    /**
     * @param {string} label
     * @param {string} [part]
     */
    const tab = (label, part) =>
      h(
        "a",
        {
          href: scope?.link({ view: "traffic", show: part }),
          "aria-current": Boolean(part) === this.#showsAdvice && "page",
        },
        label,
      );
    fill(
      this.element,
      scope && h("nav", { class: "switch" }, tab("Requests"), tab("Advice on the key", "advice")),
      this.#showsAdvice ? advice?.element : this.requests,
    );
    // Advice may take a while, and the page should not wait for it.
    if (this.#showsAdvice) advice?.run();
    else await attempt(this.#failure, () => this.tick());
  }

  async tick() {
    if (this.#showsAdvice || this.#paused.input.checked) return;
    await log.update();
    this.#draw();
  }

  #draw() {
    const names = this.scope?.names;
    const own = log.requests.filter(
      ({ database, container }) => !names || (database === names.database && container === names.container),
    );
    const sought = this.#find.value.toLowerCase();
    const found = own.filter(
      (request) =>
        (!this.#fanOuts.input.checked || request.route === "fan-out") &&
        (!this.#failures.input.checked || request.error) &&
        [request.operation, request.path, request.query, ...request.key, ...Object.values(request.parameters)]
          .join(" ")
          .toLowerCase()
          .includes(sought),
    );
    const state = [log.instance, own.length, own.at(-1)?.number, found.map(({ number }) => number)].join();
    if (state === this.#drawn) return;
    this.#drawn = state;

    /** @param {Exchange[]} requests */
    const chargeOf = (requests) => requests.reduce((sum, each) => sum + each.charge, 0);
    const fanOutShare = chargeOf(own.filter(({ route }) => route === "fan-out")) / chargeOf(own);
    fill(
      this.#totals,
      counted(own.length, "request"),
      " · ",
      charge(chargeOf(own)),
      fanOutShare > 0 && h("span", { class: "tag fan-out" }, `${percent(fanOutShare)} for fan-outs`),
    );
    const runs = fold(found);
    const rows = runs
      .slice(-maxRows)
      .reverse()
      .map((run) => {
        const last = run[run.length - 1];
        const known = this.#rows.get(last);
        const row = known?.count === run.length ? known.row : requestRow(run, !names);
        this.#rows.set(last, { row, count: run.length });
        return row;
      });
    fillList(
      this.#table,
      rows.length > 0 && h("table", { class: "requests" }, requestsHeading(!names), h("tbody", {}, ...rows)),
      runs.length > rows.length &&
        h("p", { class: "soft" }, `These are the latest ${maxRows} of ${grouped(runs.length)}.`),
      rows.length === 0 &&
        (own.length > 0
          ? h("p", { class: "blank" }, "No request fits.")
          : h(
              "p",
              { class: "blank" },
              "Point your application at ",
              h("code", {}, location.origin),
              ", and its requests appear here.",
            )),
    );
  }
}
