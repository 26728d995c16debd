// Runs a query, and shows a page of its rows or its plan.

import { Job, ServerError, Superseded } from "../common/api.js";
import { button, download, fill, fillList, h } from "../common/dom.js";
import { jsonMode, makeEditor } from "../common/editor.js";
import { charge, counted, duration, grouped, size } from "../common/format.js";
import { indented } from "../common/json_text.js";
import { attempt, notice, sentence } from "../common/notice.js";
import { amend, link } from "../common/place.js";
import { QueryBox } from "./box.js";
import { csvLines } from "./csv.js";
import { History } from "./history.js";
import { planTree } from "./plan.js";
import { rowsTable } from "./table.js";

/** @import { Place } from "../common/place.js" */
/** @import { Scope } from "../common/scope.js" */
/** @typedef {{continuation?: string, rowsBefore: number}} PageStart */

const forms = { table: "Table", json: "JSON", plan: "Plan" };
const rowsPerDownloadPage = 10_000;
/** A download is put together in the browser's memory. */
const maxDownloadSize = 256 * 1024 * 1024;
const csvNote = "CSV is for spreadsheets, and marks text with apostrophes. To import the rows again, download JSON.";

const invitation = () => h("p", { class: "blank" }, "Press ", h("kbd", {}, "Ctrl+Enter"), " to run the query.");

export class QueryView {
  #runButton = button("Run", () => this.#run(), {
    class: "primary",
    title: "Ctrl+Enter",
    "data-shortcut": "Mod-Enter",
  });
  #cancelButton = button("Cancel", () => this.#job?.cancel(), {
    hidden: true,
    title: "Esc",
    "data-shortcut": "Escape",
  });
  #activity = h("span", { class: "soft grow", role: "status" });
  #outcome = h("div", { class: "outcome" });
  #bar = h("div", { class: "toolbar" });
  #body = h("div", { class: "result", tabindex: 0, role: "region", "aria-label": "Result" }, invitation());
  #cost = h("footer");
  #outdated = h("span", { class: "tag warn", hidden: true }, "of an earlier query");
  #json = makeEditor("Rows", { mode: jsonMode, readOnly: true, lineNumbers: true });

  #form = "table";
  /** @type {Job | undefined} */
  #job;
  /** The page that is shown, and where it and those before it start.
   * @type {{given: QueryText, starts: PageStart[], page: Page} | undefined} */
  #result;
  /** The query that was run last, which may still be running. @type {QueryText | undefined} */
  #lastRun;

  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
    this.history = new History(scope);
    this.box = new QueryBox(scope, {
      lineNumbers: true,
      keys: { "Mod-Enter": () => this.#run() },
      onExplained: () => this.#markOutdated(),
    });
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      if (event.defaultPrevented) return;
      if (event.key === "Escape" && this.#job) this.#job.cancel();
      else if (event.key === "Enter" && (event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement))
        this.#run();
      else return;
      event.preventDefault();
    };
    this.element = h(
      "div",
      { class: "query", onkeydown },
      h(
        "section",
        { class: "card" },
        this.box.element,
        this.box.route,
        h(
          "div",
          { class: "row" },
          this.#runButton,
          this.#cancelButton,
          this.#activity,
          button("Format", () => this.box.format(), { class: "quiet" }),
          button("History", () => this.history.open(), { class: "quiet" }),
        ),
      ),
      h("section", { class: "card results" }, this.#bar, this.#outcome, this.#body, this.#cost),
    );
  }

  /** @param {Place} place */
  async show(place) {
    this.#form = place.show && place.show in forms ? place.show : "table";
    // A container's query outlives a visit to another container.
    const earlier = place.query ? undefined : this.box.lastRecorded.get();
    if (earlier) amend(earlier);
    const explained = this.box.show(earlier ?? place, "SELECT * FROM c");
    if (this.#lastRun && !this.#isInBox(this.#lastRun)) {
      this.#lastRun = undefined;
      this.#job?.cancel();
      this.#forget();
      fill(this.#outcome);
    }
    this.#draw();
    if (document.activeElement?.matches("body, .tabs a")) this.box.editor.focus();
    await explained;
  }

  /** @param {QueryText} given */
  #isInBox(given) {
    return link(given) === link(this.box.value());
  }

  #markOutdated() {
    this.#outdated.hidden = !this.#result || this.#isInBox(this.#result.given);
  }

  /**
   * Runs `task` in place of any that is under way, with a way to cancel it.
   * @param {string} activity
   * @param {(ask: (given: Omit<Endpoints["query"][0], "job">) => Promise<Page>) => Promise<unknown>} task
   */
  async #work(activity, task) {
    this.#job?.cancel();
    const job = (this.#job = new Job());
    this.#cancelButton.hidden = false;
    this.#body.ariaBusy = "true";
    fill(this.#activity, activity);
    await attempt(this.#outcome, () =>
      task(async (given) => {
        const page = await this.scope.ask("query", { ...given, job: job.name }).catch((error) => {
          if (!job.isCancelled || !(error instanceof ServerError)) throw error;
        });
        if (!page || job.isCancelled) throw new Superseded();
        return page;
      }),
    );
    if (this.#job !== job) return;
    this.#job = undefined;
    if (document.activeElement === this.#cancelButton) this.#runButton.focus();
    this.#cancelButton.hidden = true;
    this.#body.ariaBusy = "false";
    fill(this.#activity, job.isCancelled && "Cancelled.");
  }

  #run() {
    const given = (this.#lastRun = this.box.record().value());
    return this.#work("Running…", async (ask) => {
      const page = await ask({ ...given, namesItems: true }).catch((error) => {
        // The rows of an earlier query must not pass for those of this one.
        if (!(error instanceof Superseded)) this.#forget();
        throw error;
      });
      this.history.add(given, page.explanation.route);
      this.#result = { given, starts: [{ rowsBefore: 0 }], page };
      this.#draw();
    });
  }

  #forget() {
    this.#result = undefined;
    fill(this.#bar);
    fill(this.#body, invitation());
    fill(this.#cost);
  }

  /**
   * Shows the page at the last of `starts`.
   * @param {QueryText} given
   * @param {PageStart[]} starts
   */
  #turnTo(given, starts) {
    return this.#work("Running…", async (ask) => {
      this.#result = {
        given,
        starts,
        page: await ask({ ...given, namesItems: true, continuation: starts.at(-1)?.continuation }),
      };
      this.#draw();
    });
  }

  /**
   * Saves the rows of all pages.
   * @param {QueryText} given
   * @param {"json" | "csv"} format
   */
  #download(given, format) {
    return this.#work("Downloading…", async (ask) => {
      /** @type {JsonText[]} */
      const rows = [];
      let length = 0;
      let continuation;
      do {
        /** @type {Page} */
        const page = await ask({ ...given, rows: rowsPerDownloadPage, continuation });
        continuation = page.continuation;
        rows.push(...page.rows);
        length += page.rows.reduce((sum, row) => sum + row.length, 0);
        if (length > maxDownloadSize) throw new Error(`the rows take over ${size(maxDownloadSize)}: use orrery query`);
        fill(this.#activity, `Downloading: ${counted(rows.length, "row")}`);
      } while (continuation);
      const name = `${this.scope.names.container}.${format}`;
      if (format === "csv") {
        fill(this.#outcome, notice("plain", csvNote));
        return download(name, "text/csv", csvLines(rows));
      }
      download(name, "application/json", ["[", ...rows.map((row, index) => (index ? ",\n" : "\n") + row), "\n]\n"]);
    });
  }

  #draw() {
    if (!this.#result) return;
    const { given, starts, page } = this.#result;
    const { rowsBefore } = starts[starts.length - 1];
    const rowsSoFar = rowsBefore + page.rows.length;
    const { stats, partitionCount } = page.explanation;
    const isOnlyPage = starts.length === 1 && !page.continuation;

    this.#markOutdated();
    const switches = Object.entries(forms).map(([form, label]) =>
      button(
        label,
        () => {
          amend({ show: (this.#form = form) });
          this.#draw();
        },
        { "aria-pressed": String(form === this.#form) },
      ),
    );
    const next = () => this.#turnTo(given, [...starts, { continuation: page.continuation, rowsBefore: rowsSoFar }]);
    fill(
      this.#bar,
      h("span", { class: "switch" }, ...switches),
      h(
        "b",
        { class: "count" },
        isOnlyPage || !page.rows.length
          ? counted(page.rows.length, "row")
          : `Rows ${grouped(rowsBefore + 1)}–${grouped(rowsSoFar)}`,
      ),
      !isOnlyPage &&
        h(
          "span",
          { class: "switch" },
          button("Previous", () => this.#turnTo(given, starts.slice(0, -1)), { disabled: starts.length === 1 }),
          button("Next", next, { disabled: !page.continuation }),
        ),
      this.#outdated,
      h("span", { class: "grow" }),
      button("Download JSON", () => this.#download(given, "json"), { class: "quiet" }),
      button("Download CSV", () => this.#download(given, "csv"), { class: "quiet", title: csvNote }),
    );

    fill(
      this.#cost,
      stats &&
        [
          duration(stats.elapsedMs),
          `about ${charge(stats.requestCharge)}`,
          `${counted(stats.itemsRead, "item")} read`,
          `${grouped(stats.partitionsVisited)} of ${counted(partitionCount, "partition")}`,
        ].join(" · "),
    );
    fillList(
      this.#body,
      ...page.notes.map((note) => notice("warn", sentence(note))),
      this.#content(page, rowsBefore),
      this.#form === "plan" &&
        page.continuation &&
        h("p", { class: "soft" }, "Operators read past the end of the page, to learn whether another follows."),
    );
    this.#body.scrollTop = 0;
  }

  /**
   * @param {Page} page
   * @param {number} rowsBefore
   */
  #content({ rows, items, explanation }, rowsBefore) {
    if (this.#form === "plan") return planTree(explanation.plan);
    if (rows.length === 0) return h("p", { class: "blank" }, "The query gave no rows.");
    /** @param {number} index */
    const label = (index) => {
      const number = grouped(rowsBefore + index + 1);
      const item = items[index];
      if (!item) return number;
      const href = this.scope.link({ key: item.key, id: item.id, at: item.key });
      return h("a", { href, title: "Open the item", "data-entry": true }, number);
    };
    if (this.#form === "table") return rowsTable(rows, label);
    this.#json.editor.setValue(indented(`[${rows.join(",")}]`));
    return this.#json.element;
  }
}
