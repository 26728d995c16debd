// A query with its parameters. While it is typed, the server says what is wrong with it or which route it takes.

import { latestOnly } from "../common/api.js";
import { textInput } from "../common/dialog.js";
import { button, debounced, fill, h } from "../common/dom.js";
import { makeEditor } from "../common/editor.js";
import { keyLabel } from "../common/format.js";
import { attempt } from "../common/notice.js";
import { amend } from "../common/place.js";
import { Stored } from "../common/storage.js";
import { completions, hasComment, queryMode } from "./language.js";
import { faultSummary, routeSummary } from "./route.js";

/** @import { Place } from "../common/place.js" */
/** @import { Scope } from "../common/scope.js" */

export class QueryBox {
  #inputs = h("div", { class: "parameters" });
  #confinement = h("div", { class: "parameters" });
  #failure = h("div");
  #formatFailure = h("div");
  route = h("div", { class: "route", "aria-live": "polite" });

  #latest = latestOnly();
  /** The values stay when a parameter leaves the text, since it may come back. @type {Record<string, string>} */
  #values = {};
  /** @type {Map<string, {element: HTMLElement, input: HTMLInputElement, type: HTMLElement}>} */
  #parameters = new Map();
  /** @type {Key} */
  #key = [];
  /** @type {PropertyPath[]} */
  #paths = [];
  #reading = Promise.resolve();
  #isEdited = false;
  /** The text for which the list of completions was made. */
  #listedFor = "";

  /**
   * @param {Scope} scope
   * @param {{placeholder?: string, keys?: Record<string, () => unknown>, lineNumbers?: boolean,
   *   onExplained?: (explanation: Explanation | undefined) => unknown}} options
   */
  constructor(scope, { placeholder, keys, lineNumbers, onExplained }) {
    this.scope = scope;
    this.onExplained = onExplained;
    /** @type {Stored<QueryText>} */
    this.lastRecorded = new Stored("sessionStorage", "query", scope.names);
    const { element, editor } = makeEditor(
      "Query",
      { mode: queryMode, placeholder, lineNumbers },
      { ...keys, "Ctrl-Space": () => this.#complete(true) },
    );
    this.editor = editor;
    element.dataset.shortcut = "/";
    this.element = h(
      "div",
      { class: "query-box" },
      element,
      this.#confinement,
      this.#inputs,
      this.#failure,
      this.#formatFailure,
    );

    const explainSoon = debounced(120, () => this.element.isConnected && this.record().explain());
    const edited = () => {
      this.#isEdited = true;
      explainSoon();
    };
    this.#inputs.oninput = edited;
    editor.on("change", (_, { origin }) => origin === "setValue" || edited());
    editor.on("change", () => fill(this.#formatFailure));
    editor.on("inputRead", (_, { origin, text }) => {
      const line = editor.getLine(editor.getCursor().line).slice(0, editor.getCursor().ch);
      if (origin === "+input" && text.length === 1 && /(\.\w*|[A-Za-z_]\w)$/.test(line.slice(-100))) this.#complete();
    });
    // After a change, CodeMirror's list ignores its keys until the next frame has updated it, which a key may beat.
    editor.on("keydown", () => {
      const list = editor.state.completionActive;
      if (list?.widget && this.#listedFor !== editor.getValue()) list.update();
    });
    editor.on("focus", () => (this.#reading = this.#readPaths()));
    this.element.addEventListener("focusout", () => this.record());
  }

  /** @returns {QueryText} */
  value() {
    const query = this.editor.getValue();
    const parameters = Object.fromEntries(Object.entries(this.#values).filter(([name]) => query.includes(name)));
    return { query, parameters, key: this.#key };
  }

  /**
   * @param {Place} place
   * @param {string} otherwise The query for a place that has none.
   */
  show({ query, parameters, key = [] }, otherwise) {
    // The URL lags behind what is being typed.
    if (this.#isEdited) return this.record().explain();
    const text = query ?? otherwise;
    if (text !== this.editor.getValue()) {
      this.editor.setValue(text);
      this.editor.execCommand("goDocEnd");
    }
    this.editor.refresh();
    this.#values = { ...parameters };
    for (const [name, { input }] of this.#parameters) input.value = this.#values[name] ?? "";
    this.#confine(key);
    return this.explain();
  }

  /** Puts what the user has typed in the URL. */
  record() {
    if (!this.#isEdited) return this;
    this.#isEdited = false;
    const given = this.value();
    amend(given);
    this.lastRecorded.set(given.query ? given : undefined);
    return this;
  }

  /** Lays the query out with a clause on each line, if it can be parsed. */
  format() {
    return attempt(this.#formatFailure, async () => {
      const given = this.record().value();
      if (hasComment(given.query))
        throw new Error("the query is left as it is, because Format would drop its comments");
      const { formatted } = await this.scope.ask("explain", given);
      if (!formatted || given.query !== this.editor.getValue()) return;
      this.editor.replaceRange(formatted, { line: 0, ch: 0 }, { line: this.editor.lineCount(), ch: 0 });
    });
  }

  explain() {
    return attempt(this.#failure, async () => {
      const given = this.value();
      const { parameters, explanation, error } = await this.#latest(
        given.query.trim() ? this.scope.ask("explain", given) : Promise.resolve(nothingToExplain),
      );
      if (given.query !== this.editor.getValue()) return;
      if (parameters) this.#listParameters(parameters);
      this.editor
        .getAllMarks()
        .filter((mark) => mark.className?.startsWith("marked"))
        .forEach((mark) => mark.clear());
      if (error) this.#mark(error, "bad");
      explanation?.warnings.forEach((warning) => this.#mark(warning, "warn"));
      fill(this.route, ...(error ? faultSummary(error) : explanation ? routeSummary(explanation) : []));
      this.onExplained?.(explanation);
    });
  }

  /**
   * @param {Fault} fault
   * @param {string} tone
   */
  #mark({ message, start, end = 0 }, tone) {
    if (start === undefined) return;
    const text = this.editor.getValue();
    const bytes = new TextEncoder().encode(text);
    const [first, last] = [start, end].map((offset) => new TextDecoder().decode(bytes.subarray(0, offset)).length);
    // A fault at the end of the text has no characters of its own.
    const from = Math.min(first, text.trimEnd().length - 1);
    this.editor.markText(this.editor.posFromIndex(from), this.editor.posFromIndex(Math.max(last, from + 1)), {
      className: `marked ${tone}`,
      attributes: { title: message },
    });
  }

  /** @param {{name: string, type?: string}[]} listed */
  #listParameters(listed) {
    const rows = listed.map(({ name, type }) => {
      let row = this.#parameters.get(name);
      if (!row) {
        const input = textInput(name, { class: "code", value: this.#values[name], placeholder: "text or JSON" });
        input.oninput = () => (this.#values[name] = input.value);
        const note = h("small");
        row = { element: h("label", {}, h("code", { class: "cm-parameter" }, name), input, note), input, type: note };
        this.#parameters.set(name, row);
      }
      fill(row.type, type);
      return row.element;
    });
    const shown = this.#inputs.children;
    if (rows.length !== shown.length || rows.some((row, index) => row !== shown[index])) fill(this.#inputs, ...rows);
  }

  /** @param {Key} key */
  #confine(key) {
    this.#key = key;
    const release = () => {
      this.#confine([]);
      this.#isEdited = true;
      this.record().explain();
    };
    fill(
      this.#confinement,
      key.length > 0 &&
        h(
          "span",
          { class: "row" },
          "Confined to the key",
          h("b", {}, keyLabel(key)),
          button("Remove", release, { class: "quiet" }),
        ),
    );
  }

  async #readPaths() {
    // Completion is a convenience, and a lost server is reported elsewhere.
    this.#paths = (await this.scope.ask("paths", {}).catch(() => ({ paths: this.#paths }))).paths;
  }

  /**
   * A word that is being typed may be a name of the user's own. So Enter takes a keyword or a function only if the user
   * has asked for the list or moved in it. Tab always takes it.
   */
  async #complete(isWanted = false) {
    if (this.#paths.length === 0) await this.#reading;
    if (this.editor.state.completionActive || !this.editor.hasFocus()) return;
    let isPath = false;
    const hint = () => {
      const found = completions(this.editor, this.#paths);
      isPath = Boolean(found.isPath);
      this.#listedFor = this.editor.getValue();
      return found;
    };
    /** @typedef {(editor: CodeMirror.Editor, list: CodeMirror.CompletionHandle) => void} Action */
    /** @type {(step: number) => Action} */
    const move = (step) => (_, list) => {
      isWanted = true;
      list.moveFocus(step, false);
    };
    /** @type {Action} */
    const enter = (editor, list) => {
      if (isWanted || isPath) return list.pick();
      list.close();
      editor.execCommand("newlineAndIndent");
    };
    this.editor.showHint({ hint, completeSingle: false, extraKeys: { Up: move(-1), Down: move(1), Enter: enter } });
  }
}

/** @type {Endpoints["explain"][1]} */
const nothingToExplain = { parameters: [] };
