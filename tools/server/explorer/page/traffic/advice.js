import { Job } from "../common/api.js";
import { textInput } from "../common/dialog.js";
import { button, download, fill, h } from "../common/dom.js";
import { attempt } from "../common/notice.js";
import { sizeInput } from "../common/size_input.js";
import { log } from "./log.js";

/** @import { Scope } from "../common/scope.js" */

/** The advisor's report on a container's items and on the requests that it has had. */
export class Advice {
  #size = sizeInput("Expected size", 500 * 1024 ** 3);
  #rate = textInput("Writes per second", { type: "number", placeholder: "unknown" });
  #actions = h("span", { class: "row" });
  #failure = h("div", { class: "outcome" });
  #report = h("div", { class: "report" });
  /** @type {Job | undefined} */
  #job;

  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
    /** @param {SubmitEvent} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.run();
    };
    this.element = h(
      "section",
      { class: "card results" },
      h(
        "form",
        { class: "toolbar", onsubmit },
        h("span", { class: "row" }, "Expected size", this.#size.element),
        h("label", {}, "Writes per second", this.#rate),
        h("button", {}, "Advise again"),
        h("span", { class: "grow" }),
        this.#actions,
      ),
      this.#failure,
      this.#report,
    );
  }

  async run() {
    this.#job?.cancel();
    const job = (this.#job = new Job());
    fill(
      this.#actions,
      button("Cancel", () => job.cancel()),
    );
    fill(this.#report, h("p", { class: "blank", role: "status" }, "Weighing keys against the items and the requests…"));
    const work = this.scope.ask("advice", {
      job: job.name,
      after: log.clearedAt,
      expectedBytes: this.#size.value(),
      writesPerSecond: this.#rate.value ? Number(this.#rate.value) : undefined,
    });
    await work.catch(() => {});
    if (this.#job !== job) return;
    this.#job = undefined;
    fill(this.#actions);
    fill(this.#report);
    await attempt(this.#failure, async () => {
      const { advice, page, report } = await work;
      fill(
        this.#actions,
        button("Download report", () => download("advice.html", "text/html", [page]), { class: "quiet" }),
      );
      // A report can be loaded once, so a frame that is put back into the page would find nothing.
      if (!this.element.isConnected) return;
      fill(this.#report, h("iframe", { src: `report/${report}`, sandbox: "", title: advice.recommendation }));
    });
  }

  /** Call this when the element leaves the page. */
  clear() {
    fill(this.#report);
  }
}
