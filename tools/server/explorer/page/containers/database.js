import { button, fill, h } from "../common/dom.js";
import { attempt, notice } from "../common/notice.js";
import { openCreateForm } from "./create.js";
import { deleteSection } from "./delete.js";
import { throughputField } from "./fields.js";
import { setThroughput } from "./throughput.js";
import { containerCards } from "./welcome.js";

/** @param {DatabaseSummary} database */
function sharedThroughputForm({ rid, throughput }) {
  const shared = throughputField(throughput);
  const outcome = h("div");
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const wanted = shared.value();
    if (wanted && (await attempt(outcome, () => setThroughput(rid, wanted)))) fill(outcome, notice("good", "Saved."));
  };
  return h("form", { class: "card", onsubmit }, shared.element, outcome, h("footer", {}, h("button", {}, "Save")));
}

/** A database's containers, and the throughput that they share. */
export class DatabaseView {
  /**
   * @param {Account} account
   * @param {DatabaseSummary} database
   */
  constructor(account, database) {
    this.element = h(
      "div",
      { class: "sheet" },
      h(
        "section",
        { class: "card" },
        h(
          "div",
          { class: "row" },
          h("h2", { class: "grow" }, "Containers"),
          button("New container", () => openCreateForm(account)),
        ),
        database.containers.length ? containerCards([database]) : h("p", { class: "soft" }, "There are none yet."),
      ),
      database.throughput && sharedThroughputForm(database),
      deleteSection({ database: database.id }),
    );
  }

  show() {}
}
