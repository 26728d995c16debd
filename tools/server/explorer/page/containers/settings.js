import { rest } from "../common/api.js";
import { field, isConfirmed } from "../common/dialog.js";
import { button, fill, h } from "../common/dom.js";
import { draftOf } from "../common/drafts.js";
import { jsonMode, makeEditor } from "../common/editor.js";
import { counted } from "../common/format.js";
import { attempt, faultNotice, notice, offer, sentence } from "../common/notice.js";
import { announceChange } from "../common/scope.js";
import { deleteSection } from "./delete.js";
import { limitsField, throughputField, timeToLiveField } from "./fields.js";
import { setThroughput } from "./throughput.js";

/** @import { Scope } from "../common/scope.js" */
/** @import { Stored } from "../common/storage.js" */
/** @typedef {{defaultTtl?: number, throughput?: Throughput, orrery?: OwnSettings, policies: string}} Settings */

const labels = { defaultTtl: "Time to live", throughput: "Throughput", orrery: "Limits", policies: "Policies" };
const parts = /** @type {(keyof Settings)[]} */ (Object.keys(labels));
/** The members of a definition that are fixed, or that have a control of their own. */
const notPolicies = ["id", "partitionKey", "uniqueKeyPolicy", "defaultTtl", "orrery"];

/**
 * @param {ContainerDetails} details
 * @returns {Settings}
 */
function settingsOf({ definition, throughput }) {
  const policies = Object.fromEntries(Object.entries(definition).filter(([name]) => !notPolicies.includes(name)));
  const { defaultTtl, orrery } = definition;
  return { defaultTtl, throughput, orrery, policies: JSON.stringify(policies, null, 2) };
}

/**
 * The parts in which two sets of settings differ.
 * @param {Settings} left
 * @param {Settings} right
 */
function differences(left, right) {
  return parts.filter((part) => JSON.stringify(left[part]) !== JSON.stringify(right[part]));
}

/** @param {string} text */
function readPolicies(text) {
  const policies = JSON.parse(text);
  if (!text.trimStart().startsWith("{")) throw new Error("the policies must be a JSON object");
  const stray = notPolicies.find((name) => name in policies);
  if (stray) throw new Error(`nothing has been saved: ${stray} is not set among the policies, but above them`);
  return policies;
}

/**
 * Asks first if the new time to live lets items expire sooner.
 * @param {number | undefined} stored
 * @param {number | undefined} wanted
 */
function mayExpire(stored, wanted) {
  if (wanted === undefined) return true;
  const lifetime = (/** @type {number} */ seconds) => (seconds === -1 ? Infinity : seconds);
  if (stored !== undefined && lifetime(wanted) >= lifetime(stored)) return true;
  const age = wanted === -1 ? "their own ttl" : counted(wanted, "second");
  return isConfirmed(
    `${stored === undefined ? "Turn on" : "Shorten"} the time to live?`,
    "Let them expire",
    `Items whose last write is older than ${age} will expire at once. This cannot be undone.`,
  );
}

/** What is fixed about a container, and a form for the rest. */
export class SettingsView {
  element = h("div", { class: "sheet" });
  #outcome = h("div");
  #drawn = "";
  #isSaving = false;

  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
    /** It has the parts that the user changed, and the settings that the typing started from.
     * @type {Stored<{base: Settings, typed: Settings, edited: (keyof Settings)[]}>} */
    this.draft = draftOf(scope.names, "settings");
  }

  async show() {
    await this.scope.refresh();
    const state = JSON.stringify(this.scope.details);
    if (state === this.#drawn || (this.#drawn && this.draft.get())) return;
    this.#drawn = state;
    this.#draw();
  }

  #revert() {
    this.draft.set(undefined);
    this.#drawn = "";
    return this.show();
  }

  #draw() {
    const { names, details } = this.scope;
    /** @param {string[]} paths */
    const listed = (paths) => h("div", { class: "paths" }, ...paths.map((path) => h("code", {}, path)));
    const fixed = h(
      "section",
      { class: "card" },
      h("h2", {}, "Fixed at creation"),
      h(
        "dl",
        { class: "facts" },
        h("dt", {}, "Partition key"),
        h("dd", {}, listed(details.paths)),
        h("dt", {}, "Unique keys"),
        h("dd", {}, ...(details.uniqueKeys.length ? details.uniqueKeys.map(listed) : ["None"])),
      ),
      ...details.warnings.map((warning) => notice("warn", sentence(warning))),
    );
    fill(this.element, fixed, this.#form(), deleteSection(names));
  }

  #form() {
    const earlier = this.draft.get();
    const base = earlier?.base ?? settingsOf(this.scope.details);
    const shown = earlier?.typed ?? base;
    const timeToLive = timeToLiveField(shown.defaultTtl);
    timeToLive.element.append(
      h("small", {}, "It counts from an item's last write, and applies to existing items too."),
    );
    const throughput = shown.throughput && throughputField(shown.throughput);
    const limits = limitsField(shown.orrery);
    const { element, editor } = makeEditor("Policies", { mode: jsonMode, value: shown.policies });
    const unsaved = h("span", { class: "tag warn", hidden: !earlier }, "unsaved");

    const read = () => ({
      defaultTtl: timeToLive.value(),
      throughput: throughput?.value(),
      orrery: limits.value(),
      policies: editor.getValue(),
    });
    const untouched = { ...base, orrery: limitsField(base.orrery).value() };
    const keepDraft = () => {
      const typed = read();
      const edited = differences(untouched, typed);
      this.draft.set(edited.length > 0 ? { base, typed, edited } : undefined);
      unsaved.hidden = edited.length === 0;
      fill(this.#outcome);
    };
    editor.on("change", keepDraft);

    /** @param {SubmitEvent} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.#save(base);
    };
    return h(
      "form",
      { class: "card", onsubmit, oninput: keepDraft },
      h("h2", { class: "row" }, "Settings", unsaved),
      timeToLive.element,
      throughput?.element ?? field("Throughput", h("span", {}, "It shares that of its database.")),
      limits.element,
      field("Indexing and other policies", element),
      h(
        "footer",
        {},
        this.#outcome,
        button("Revert", () => attempt(this.#outcome, () => this.#revert())),
        h("button", { class: "primary" }, "Save"),
      ),
    );
  }

  /**
   * Saves the parts that the user changed, and leaves the others as they are stored.
   * @param {Settings} known What the user has seen stored.
   */
  async #save(known) {
    if (this.#isSaving) return;
    this.#isSaving = true;
    await attempt(this.#outcome, async () => {
      await this.scope.refresh();
      const { details } = this.scope;
      const stored = settingsOf(details);
      const { typed = stored, edited = [] } = this.draft.get() ?? {};
      const wanted = { ...stored, ...Object.fromEntries(edited.map((part) => [part, typed[part]])) };
      const changed = differences(stored, wanted);
      const contested = differences(known, stored).filter((part) => changed.includes(part));
      if (contested.length > 0) return this.#explainConflict(stored, contested);
      if (!(await mayExpire(stored.defaultTtl, wanted.defaultTtl))) return;
      await this.#write(details, wanted, changed);
      await this.#revert();
      fill(this.#outcome, notice("good", "Saved."));
      announceChange();
    });
    this.#isSaving = false;
  }

  /**
   * @param {Settings} stored
   * @param {(keyof Settings)[]} contested
   */
  #explainConflict(stored, contested) {
    const values = contested.map((part) => {
      const text = part === "policies" ? stored.policies.replace(/\n */g, " ") : JSON.stringify(stored[part]);
      return h("li", {}, `${labels[part]} is now `, h("code", {}, text ?? "off"));
    });
    fill(
      this.#outcome,
      faultNotice(
        { message: "the same settings have been changed elsewhere since you began. Your typing is kept" },
        h("ul", {}, ...values),
        offer("Overwrite them", () => this.#save(stored)),
      ),
    );
  }

  /**
   * @param {ContainerDetails} details
   * @param {Settings} wanted
   * @param {(keyof Settings)[]} changed
   */
  async #write({ definition, etag, rid }, { defaultTtl, orrery, policies, throughput }, changed) {
    const { id, partitionKey, uniqueKeyPolicy } = definition;
    const replacement = { ...readPolicies(policies), id, partitionKey, uniqueKeyPolicy, defaultTtl, orrery };
    await rest("PUT", ["dbs", this.scope.names.database, "colls", id], replacement, { "if-match": etag });
    if (!throughput || !changed.includes("throughput")) return;
    await setThroughput(rid, throughput).catch((error) => {
      throw new Error(`all but the throughput has been saved: ${error.message}`);
    });
  }
}
