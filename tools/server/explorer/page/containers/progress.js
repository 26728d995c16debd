import { ask } from "../common/api.js";
import { fill, h } from "../common/dom.js";
import { counted, grouped } from "../common/format.js";

/** @import { Job } from "../common/api.js" */

const interval = 150;

/** A bar for a load. Sending, reading and storing each have a third of it. */
export class Progress {
  #bar = h("progress", { max: 1, "aria-label": "Progress" });
  #stage = h("small");
  element = h("div", { class: "stack", hidden: true }, this.#bar, this.#stage);

  /**
   * @param {string} stage
   * @param {number} share
   */
  show(stage, share) {
    this.element.hidden = false;
    fill(this.#stage, stage);
    this.#bar.value = share;
  }

  /**
   * Shows how far the server has come, until `work` ends.
   * @param {Job} job
   * @param {Promise<Loaded>} work
   * @param {number} bytes The size of the input, if that is known.
   */
  async follow(job, work, bytes = Infinity) {
    const end = work.catch(() => {}).then(() => true);
    while (!(await Promise.race([end, new Promise((resolve) => setTimeout(resolve, interval))]))) {
      const { bytesRead, itemsRead, itemsStored } = await ask("progress", { job: job.name });
      const items = counted(itemsRead, "item");
      if (itemsStored > 0) this.show(`Storing ${grouped(itemsStored)} of ${items}`, (2 + itemsStored / itemsRead) / 3);
      else if (itemsRead > 0) this.show(`Reading: ${items}`, (1 + bytesRead / bytes) / 3);
    }
    return work;
  }
}
