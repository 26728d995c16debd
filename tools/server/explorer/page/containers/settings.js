import { rest } from "../common/api.js";
import { field } from "../common/dialog.js";
import { button, fill, h } from "../common/dom.js";
import { jsonMode, makeEditor } from "../common/editor.js";
import { attempt, notice, sentence } from "../common/notice.js";
import { announceChange } from "../common/scope.js";
import { deleteSection } from "./delete.js";
import { limitsField, setThroughput, throughputField, timeToLiveField } from "./fields.js";

/** @import { Scope } from "../common/scope.js" */

/** What is fixed about a container, and a form for the rest. */
export class SettingsView {
  element = h("div", { class: "sheet" });
  #outcome = h("div");
  #isEdited = false;

  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
  }

  async show() {
    if (this.#isEdited) return;
    await this.scope.refresh();
    if (!this.#isEdited) this.#draw();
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
    const { names, details } = this.scope;
    const { id, partitionKey, uniqueKeyPolicy, defaultTtl, orrery, ...policies } = details.definition;
    const timeToLive = timeToLiveField(defaultTtl);
    timeToLive.element.append(
      h("small", {}, "It counts from an item's last write, and applies to existing items too."),
    );
    const throughput = details.throughput && throughputField(details.throughput);
    const limits = limitsField(orrery);
    const { element, editor } = makeEditor("Policies", { mode: jsonMode, value: JSON.stringify(policies, null, 2) });
    const markEdited = () => {
      this.#isEdited = true;
      fill(this.#outcome);
    };
    editor.on("change", markEdited);

    let etag = details.etag;
    const save = async () => {
      const definition = {
        ...JSON.parse(editor.getValue()),
        id,
        partitionKey,
        uniqueKeyPolicy,
        defaultTtl: timeToLive.value(),
        orrery: limits.value(),
      };
      const address = ["dbs", names.database, "colls", names.container];
      etag = (await rest("PUT", address, definition, { "if-match": etag }))._etag;
      const wanted = throughput?.value();
      if (wanted && JSON.stringify(wanted) !== JSON.stringify(details.throughput)) {
        await setThroughput(details.rid, wanted).catch((error) => {
          throw new Error(`all but the throughput has been saved: ${error.message}`);
        });
      }
      await reload();
      fill(this.#outcome, notice("good", "Saved."));
      announceChange();
    };
    const reload = () => {
      this.#isEdited = false;
      return this.show();
    };
    /** @param {SubmitEvent} event */
    const onsubmit = (event) => {
      event.preventDefault();
      attempt(this.#outcome, save);
    };
    return h(
      "form",
      { class: "card", onsubmit, oninput: markEdited },
      h("h2", {}, "Settings"),
      timeToLive.element,
      throughput?.element ?? field("Throughput", h("span", {}, "It shares that of its database.")),
      limits.element,
      field("Indexing and other policies", element),
      this.#outcome,
      h(
        "footer",
        {},
        button("Revert", () => attempt(this.#outcome, reload)),
        h("button", { class: "primary" }, "Save"),
      ),
    );
  }
}
