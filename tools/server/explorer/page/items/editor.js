// Edits one item. What is typed is kept as a draft in the tab until it is saved or discarded, wherever the user goes.

import { ServerError, latestOnly } from "../common/api.js";
import { isConfirmed, openForm } from "../common/dialog.js";
import { button, fill, h } from "../common/dom.js";
import { itemDraft } from "../common/drafts.js";
import { jsonMode, makeEditor } from "../common/editor.js";
import { keyLabel, size } from "../common/format.js";
import { indented } from "../common/json_text.js";
import { attempt, faultNotice, notice, offer } from "../common/notice.js";
import { amend, go } from "../common/place.js";

/** @import { Place } from "../common/place.js" */
/** @import { Scope } from "../common/scope.js" */

/**
 * @typedef {object} Open
 * @property {ItemName} [name] A new item has none.
 * @property {string} [revision] That of the version which the typing started from.
 * @property {string} original
 * @property {ReturnType<typeof itemDraft>} draft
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
  #saveButton = button("Save", () => this.#save(), {
    class: "primary",
    title: "Ctrl+Enter",
    "data-shortcut": "Mod-Enter",
  });
  #discardButton = button("Discard", () => this.#discard());
  #deleteButton = button("Delete", () => this.#confirmDelete());
  #header = h("header", { hidden: true }, this.#title, this.#deleteButton, this.#discardButton, this.#saveButton);
  #form = h("div", { class: "form", hidden: true }, this.#text.element, this.#comparison, this.#facts);
  #hint = h("p", { class: "blank" }, "Choose an item to read or change it.");
  /** Notices are below the buttons, which must stay where the pointer is. */
  element = h("section", { class: "pane item" }, this.#header, this.#outcome, this.#hint, this.#form);

  #latest = latestOnly();
  /** @type {Open | undefined} */
  #open;
  /** @type {Key} */
  #prefix = [];
  #isSaving = false;

  /**
   * @param {Scope} scope
   * @param {{onWrite: () => unknown, onDraft: () => unknown, onLeave: () => unknown}} listeners `onLeave` takes the
   *   focus when the item is gone.
   */
  constructor(scope, listeners) {
    this.scope = scope;
    this.listeners = listeners;
    this.#text.editor.on("change", () => this.#keepDraft());
  }

  /**
   * @param {Key} prefix
   * @param {Place} place
   */
  async show(prefix, { id, at = [], new: isNew }) {
    this.#prefix = prefix;
    const name = id ? { id, key: at } : undefined;
    const wanted = name || isNew ? this.#draftOf(name) : undefined;
    const isOpen = wanted?.name === this.#open?.draft.name;
    // Until another item has arrived, the one that is still shown must not be acted on.
    this.#setInert(!isOpen);
    if (isOpen && wanted?.get()) return this.#latest(Promise.resolve());
    await attempt(this.#outcome, async () => {
      if (name) return this.#load(name);
      if (!isNew) return this.#latest(Promise.resolve()).then(() => this.#close());
      this.#begin(undefined, await this.#latest(this.scope.ask("blank", { key: prefix })));
      this.#text.editor.focus();
    });
  }

  /** Shows the stored version of the open item if that has changed, unless the user has typed. */
  async refresh() {
    const open = this.#open;
    if (!open?.name || open.draft.get()) return;
    const item = await this.scope.ask("item", open.name).catch((error) => {
      if (!(error instanceof ServerError && error.status === 404)) throw error;
    });
    if (this.#open !== open || open.draft.get() || this.#form.inert || item?.revision === open.revision) return;
    if (item) this.#begin(open.name, item);
    else this.#close();
    if (!item) fill(this.#outcome, notice("plain", `The item ${open.name.id} has been deleted.`));
    this.#outcome.querySelector(".good")?.remove();
  }

  /** @param {boolean} isInert */
  #setInert(isInert) {
    this.#header.inert = this.#form.inert = isInert;
  }

  /** @param {ItemName | undefined} name */
  #draftOf(name) {
    return itemDraft(this.scope.names, name ?? { key: this.#prefix });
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
    this.#header.hidden = this.#form.hidden = true;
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
    this.#open = { name, revision: typed ? typed.revision : stored?.revision, original, draft };
    this.#header.hidden = this.#form.hidden = false;
    this.#setInert(false);
    this.#hint.hidden = this.#comparison.hidden = true;
    this.#deleteButton.hidden = !stored;

    const { editor } = this.#text;
    const text = typed?.text ?? original;
    const [cursor, { left, top }] = [editor.getCursor(), editor.getScrollInfo()];
    if (text !== editor.getValue()) editor.setValue(text);
    editor.refresh();
    if (isSameItem) {
      editor.setCursor(cursor);
      editor.scrollTo(left, top);
    } else {
      editor.clearHistory();
    }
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
    const { name, revision, original, draft } = this.#open;
    const text = this.#text.editor.getValue();
    const isEdited = text !== original;
    draft.set(isEdited ? { text, revision } : undefined);
    fill(this.#title, name?.id ?? "New item", isEdited && h("span", { class: "tag warn" }, "unsaved"));
    this.#discardButton.textContent = isEdited || !name ? "Discard" : "Reload";
    this.#saveButton.disabled = !isEdited && Boolean(name);
    if (isEdited) this.#outcome.querySelector(".good")?.remove();
    this.listeners.onDraft();
  }

  async #discard() {
    const open = this.#open;
    if (!open) return;
    const { name, draft } = open;
    if (draft.get() && !(await isConfirmed("Discard what you have typed?", "Discard", "It has not been saved.")))
      return;
    draft.set(undefined);
    this.listeners.onDraft();
    if (name) return attempt(this.#outcome, () => this.#load(name));
    go({ ...this.scope.names, key: this.#prefix });
    this.listeners.onLeave();
  }

  /** @param {Endpoints["save"][0]} request It has no id to create an item. */
  async #save(request = { ...this.#open?.name, revision: this.#open?.revision }) {
    const open = this.#open;
    if (!open || this.#isSaving || this.#saveButton.disabled) return;
    this.#isSaving = true;
    await attempt(this.#outcome, async () => {
      const sent = this.#text.editor.getValue();
      // With its indentation, a large item might not fit a request.
      const answer = await this.scope.ask("save", request, { payload: sent.replace(/\n +/g, "\n") });
      if ("refused" in answer) return this.#explain(answer.refused, open, request);

      const { id, key, revision } = answer.saved;
      const typed = open.draft.get();
      open.draft.set(undefined);
      // What was typed while the request was under way is a draft of the new version.
      if (typed && typed.text !== sent) this.#draftOf({ id, key }).set({ text: typed.text, revision });
      if (this.#open === open && this.element.isConnected && !this.#form.inert) {
        amend({ id, at: key, new: undefined });
        this.#begin({ id, key }, answer.saved);
        fill(this.#outcome, notice("good", "Saved."));
      }
      this.listeners.onWrite();
    });
    this.#isSaving = false;
  }

  /**
   * Says why a write was refused, and offers the ways on.
   * @param {Refusal} refusal
   * @param {Open} open
   * @param {Endpoints["save"][0]} request
   */
  async #explain(refusal, open, request) {
    const { name } = open;
    const { status, rival, isOtherItem, wouldRound } = refusal;
    if (status === 412 && name) {
      return this.#showConflict(name, "Your text is kept", ({ revision }) =>
        offer("Overwrite it", () => this.#save({ ...request, revision })),
      );
    }
    const isShown = this.#open === open;
    const isElsewhere = status === 404 || isOtherItem;
    fill(
      this.#outcome,
      faultNotice(
        refusal,
        rival &&
          h("a", { href: this.scope.link({ key: this.#prefix, id: rival.id, at: rival.key }) }, `Open ${rival.id}`),
        isShown && name && isElsewhere && offer("Save as a new item", () => this.#save({ mayRound: request.mayRound })),
        isShown && wouldRound && offer("Save it rounded", () => this.#save({ ...request, mayRound: true })),
      ),
    );
    if (status === 400) this.#pointAtSyntaxError();
  }

  /**
   * @param {ItemName} name
   * @param {string} outcome
   * @param {(stored: Item) => HTMLElement} wayOn
   */
  async #showConflict(name, outcome, wayOn) {
    const stored = await this.scope.ask("item", name);
    if (this.#open?.draft.name !== this.#draftOf(name).name || this.#form.inert) return;
    if (this.#open.draft.get()) this.#compare(indented(stored.text));
    else this.#begin(name, stored);
    fill(
      this.#outcome,
      faultNotice({ message: `the item has changed since you opened it. ${outcome}` }, wayOn(stored)),
    );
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

  /** @param {string} revision The one that the user has seen. */
  #confirmDelete(revision = this.#open?.revision ?? "") {
    const { name, draft } = this.#open ?? {};
    if (!name) return;
    const submit = async () => {
      try {
        await this.scope.ask("delete", { ...name, revision });
      } catch (error) {
        if (!(error instanceof ServerError && error.status === 412)) throw error;
        return this.#showConflict(name, "It has not been deleted", (stored) =>
          offer("Delete it anyway", () => this.#confirmDelete(stored.revision)),
        );
      }
      draft?.set(undefined);
      dialog.close();
      go({ ...this.scope.names, key: this.#prefix });
      this.listeners.onWrite();
      this.listeners.onLeave();
    };
    const dialog = openForm(
      { title: `Delete the item ${name.id}?`, action: "Delete", isDangerous: true, submit },
      h("p", {}, `Its key is ${keyLabel(name.key)}. This cannot be undone.`),
    );
  }
}
