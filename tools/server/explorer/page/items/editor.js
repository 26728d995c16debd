// Edits one item. What is typed is kept as a draft in the tab until it is saved or discarded, wherever the user goes.

import { latestOnly } from "../common/api.js";
import { openForm } from "../common/dialog.js";
import { button, fill, h } from "../common/dom.js";
import { jsonMode, makeEditor } from "../common/editor.js";
import { keyLabel, size } from "../common/format.js";
import { indented } from "../common/json_text.js";
import { attempt, faultNotice, notice } from "../common/notice.js";
import { amend, go } from "../common/place.js";
import { Stored } from "../common/storage.js";

/** @import { Place } from "../common/place.js" */
/** @import { Scope } from "../common/scope.js" */

/**
 * @typedef {object} Open
 * @property {ItemName} [name] A new item has none.
 * @property {string} [etag] That of the version which the typing started from.
 * @property {string} original
 * @property {Stored<{text: string, etag?: string}>} draft
 */

export class ItemEditor {
  #title = h("h2", { class: "grow" });
  #facts = h("footer");
  #outcome = h("div", { class: "outcome" });
  #text = makeEditor(
    "Item",
    { mode: jsonMode, lineNumbers: true },
    { "Mod-Enter": () => this.#save(), "Mod-S": () => this.#save() },
  );
  #stored = makeEditor("Stored version", { mode: jsonMode, lineNumbers: true, readOnly: true });
  #comparison = h(
    "div",
    { class: "comparison", hidden: true },
    h("h3", {}, "As it is stored now"),
    this.#stored.element,
  );
  #saveButton = button("Save", () => this.#save(), { class: "primary", title: "Ctrl+Enter" });
  #discardButton = button("Discard", () => this.#discard());
  #deleteButton = button("Delete", () => this.#confirmDelete());
  #form = h(
    "div",
    { class: "form", hidden: true },
    h("header", {}, this.#title, this.#deleteButton, this.#discardButton, this.#saveButton),
    this.#text.element,
    this.#comparison,
    this.#facts,
  );
  #hint = h("p", { class: "blank" }, "Choose an item to read or change it.");
  element = h("section", { class: "pane item" }, this.#outcome, this.#hint, this.#form);

  #latest = latestOnly();
  /** @type {Open | undefined} */
  #open;
  /** @type {Key} */
  #prefix = [];
  #isSaving = false;

  /**
   * @param {Scope} scope
   * @param {() => unknown} onChange Called after a write.
   */
  constructor(scope, onChange) {
    this.scope = scope;
    this.onChange = onChange;
    this.#text.editor.on("change", () => this.#keepDraft());
  }

  /**
   * @param {Key} prefix
   * @param {Place} place
   */
  async show(prefix, { id, at = [], new: isNew }) {
    this.#prefix = prefix;
    const name = id ? { id, key: at } : undefined;
    const isOpen = this.#open && (name || isNew) && this.#open.draft.name === this.#draftOf(name).name;
    if (isOpen && this.#open?.draft.get()) return;
    await attempt(this.#outcome, async () => {
      if (name) return this.#load(name);
      if (!isNew) return this.#latest(Promise.resolve()).then(() => this.#close());
      this.#begin(undefined, await this.#latest(this.scope.ask("blank", { key: prefix })));
      this.#text.editor.focus();
    });
  }

  /** @param {ItemName | undefined} name */
  #draftOf(name) {
    return /** @type {Open["draft"]} */ (new Stored("sessionStorage", "draft", this.scope.names, name?.id, name?.key));
  }

  /** @param {ItemName} name */
  async #load(name) {
    const item = await this.#latest(this.scope.ask("item", name).catch((error) => ({ error })));
    if (!("error" in item)) return this.#begin(name, item);
    // The draft of an item that has been deleted can still be saved.
    if (this.#draftOf(name).get()) this.#begin(name, { text: "" });
    else this.#close();
    throw item.error;
  }

  #close() {
    this.#open = undefined;
    this.#form.hidden = true;
    this.#hint.hidden = false;
  }

  /**
   * @param {ItemName | undefined} name
   * @param {Item | {text: JsonText}} item
   */
  #begin(name, item) {
    const draft = this.#draftOf(name);
    const typed = draft.get();
    const stored = "etag" in item ? item : undefined;
    const original = indented(item.text);
    const isSameItem = this.#open?.draft.name === draft.name;
    this.#open = { name, etag: typed ? typed.etag : stored?.etag, original, draft };
    this.#form.hidden = false;
    this.#hint.hidden = this.#comparison.hidden = true;
    this.#deleteButton.hidden = !stored;

    const { editor } = this.#text;
    const text = typed?.text ?? original;
    if (text !== editor.getValue()) editor.setValue(text);
    if (!isSameItem) editor.clearHistory();
    editor.refresh();
    this.#keepDraft();
    fill(
      this.#facts,
      ...(stored
        ? [
            h("span", { class: "grow" }, keyLabel(stored.key)),
            h(
              "a",
              { href: this.scope.link({ view: "partitions", partition: stored.partition }) },
              `Partition ${stored.partition}`,
            ),
            h("span", {}, size(stored.bytes)),
            h("span", { title: `ETag ${stored.etag}` }, new Date(stored.timestamp * 1000).toLocaleString("sv-SE")),
          ]
        : ["Not stored"]),
    );
  }

  #keepDraft() {
    if (!this.#open) return;
    const { name, etag, original, draft } = this.#open;
    const text = this.#text.editor.getValue();
    const isEdited = text !== original;
    draft.set(isEdited ? { text, etag } : undefined);
    fill(this.#title, name?.id ?? "New item", isEdited && h("span", { class: "tag warn" }, "unsaved"));
    this.#discardButton.textContent = isEdited || !name ? "Discard" : "Reload";
    this.#saveButton.disabled = !isEdited && Boolean(name);
    if (isEdited) this.#outcome.querySelector(".good")?.remove();
  }

  #discard() {
    const name = this.#open?.name;
    this.#open?.draft.set(undefined);
    if (name) attempt(this.#outcome, () => this.#load(name));
    else go({ ...this.scope.names, key: this.#prefix });
  }

  /** @param {Endpoints["save"][0]} replaced Empty to create an item. */
  async #save(replaced = { ...this.#open?.name, etag: this.#open?.etag }) {
    const open = this.#open;
    if (!open || this.#isSaving || this.#saveButton.disabled) return;
    this.#isSaving = true;
    await attempt(this.#outcome, async () => {
      const sent = this.#text.editor.getValue();
      // With its indentation, a large item might not fit a request.
      const answer = await this.scope.ask("save", replaced, { payload: sent.replace(/\n +/g, "\n") });
      if ("refused" in answer) return this.#explain(answer.refused, open);

      const { id, key, etag } = answer.saved;
      const typed = open.draft.get();
      open.draft.set(undefined);
      // What was typed while the request was under way is a draft of the new version.
      if (typed && typed.text !== sent) this.#draftOf({ id, key }).set({ text: typed.text, etag });
      if (this.#open === open && this.element.isConnected) {
        amend({ id, at: key, new: undefined });
        this.#begin({ id, key }, answer.saved);
        fill(this.#outcome, notice("good", "Saved."));
      }
      this.onChange();
    });
    this.#isSaving = false;
  }

  /**
   * Says why a write was refused, and offers the ways on.
   * @param {Refusal} refusal
   * @param {Open} open
   */
  async #explain(refusal, { name }) {
    const { status, rival, hasOtherKey } = refusal;
    if (status === 412 && name) {
      const stored = await this.scope.ask("item", name);
      if (this.#open?.name !== name) return;
      this.#compare(indented(stored.text));
      return fill(
        this.#outcome,
        faultNotice(
          { message: "the item has changed since you opened it. Your text is kept" },
          button("Overwrite it", () => this.#save({ ...name, etag: stored.etag })),
        ),
      );
    }
    const isElsewhere = status === 404 || hasOtherKey;
    fill(
      this.#outcome,
      faultNotice(
        refusal,
        rival &&
          h("a", { href: this.scope.link({ key: this.#prefix, id: rival.id, at: rival.key }) }, `Open ${rival.id}`),
        name && isElsewhere && this.#open?.name === name && button("Save as a new item", () => this.#save({})),
      ),
    );
    if (status === 400) this.#pointAtSyntaxError();
  }

  /**
   * Shows the stored version, and marks its lines that the user's text lacks.
   * @param {string} stored
   */
  #compare(stored) {
    const { editor } = this.#stored;
    /** @param {string} text */
    const linesOf = (text) => text.split("\n").map((line) => line.replace(/,$/, ""));
    const typed = new Set(linesOf(this.#text.editor.getValue()));
    const news = linesOf(stored).flatMap((line, number) => (typed.has(line) ? [] : [number]));
    this.#comparison.hidden = false;
    editor.setValue(stored);
    editor.refresh();
    editor.operation(() => news.forEach((number) => editor.addLineClass(number, "background", "differs")));
    editor.scrollIntoView({ line: news[0] ?? 0, ch: 0 }, 40);
  }

  /** The server says what is wrong, and the browser's parser may know where. */
  #pointAtSyntaxError() {
    const { editor } = this.#text;
    try {
      JSON.parse(editor.getValue());
    } catch (error) {
      const [, line, column] = /line (\d+) column (\d+)/.exec(String(error)) ?? [];
      if (!line) return;
      const at = { line: Number(line) - 1, ch: Number(column) - 1 };
      const mark = editor.markText(at, { ...at, ch: at.ch + 1 }, { className: "marked bad" });
      const unmark = () => {
        mark.clear();
        editor.off("change", unmark);
      };
      editor.on("change", unmark);
      editor.setCursor(at);
      editor.focus();
    }
  }

  #confirmDelete() {
    const { name, etag = "", draft } = this.#open ?? {};
    if (!name) return;
    const submit = async () => {
      await this.scope.ask("delete", { ...name, etag });
      draft?.set(undefined);
      go({ ...this.scope.names, key: this.#prefix });
      this.onChange();
    };
    openForm(
      { title: `Delete the item ${name.id}?`, action: "Delete", isDangerous: true, submit },
      h("p", {}, `Its key is ${keyLabel(name.key)}. This cannot be undone.`),
    );
  }
}
