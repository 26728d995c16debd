// What the physical partitions hold, which of them a query visits, and their splits as they happen.

import { latestOnly } from "../common/api.js";
import { button, fill, h } from "../common/dom.js";
import { clock, counted, grouped, percent, size } from "../common/format.js";
import { attempt } from "../common/notice.js";
import { amend } from "../common/place.js";
import { addSamples, isSample } from "../containers/sample.js";
import { QueryBox } from "../queries/box.js";
import { largestKeys } from "./largest.js";
import { PartitionMap } from "./map.js";

/** @import { Place } from "../common/place.js" */
/** @import { Scope } from "../common/scope.js" */

const eventsAdded = 2000;
const maxSplitsListed = 4;
const listFormat = new Intl.ListFormat("en");

/**
 * @param {string} value
 * @param {string} label
 */
const figure = (value, label) => h("div", { class: "figure" }, h("b", {}, value), h("small", {}, label));

/**
 * A sentence for each of the `earlier` partitions that has split.
 * @param {Partition[]} earlier
 * @param {Partition[]} later
 */
function splitsBetween(earlier, later) {
  /** @type {Map<string, string[]>} */
  const children = new Map(earlier.map(({ id }) => [id, []]));
  for (const { id, parents } of later) parents.forEach((parent) => children.get(parent)?.push(id));
  return [...children]
    .filter(([, ids]) => ids.length > 0)
    .map(([id, ids]) => `Partition ${id} split into ${ids.length > 4 ? grouped(ids.length) : listFormat.format(ids)}`);
}

export class PartitionsView {
  #figures = h("div", { class: "figures" }, figure("…", "counting"));
  #failure = h("div");
  #caption = h("div", { class: "row caption" });
  #splits = h("ul", { class: "splits", role: "log", "aria-label": "Splits" });
  #largest = h("div", { class: "columns" });
  #map = new PartitionMap((id) => this.#choose(id));

  #latest = latestOnly();
  /** @type {Census | undefined} */
  #census;
  #drawn = "";
  /** @type {string | undefined} */
  #chosen;
  /** @type {Explanation | undefined} */
  #route;

  /** @param {Scope} scope */
  constructor(scope) {
    this.scope = scope;
    this.box = new QueryBox(scope, {
      placeholder: "Type a query, and the partitions that it visits light up",
      onExplained: (explanation) => {
        this.#route = explanation;
        this.#light(undefined);
      },
    });
    let growing = Promise.resolve(true);
    const addEvents = async () => {
      await addSamples(scope, (await scope.ask("keys", { key: [], find: "" })).items, eventsAdded);
      await this.tick();
    };
    const grow = () => (growing = growing.then(() => attempt(this.#failure, addEvents)));
    this.element = h(
      "div",
      { class: "partitions" },
      h(
        "div",
        { class: "row" },
        this.#figures,
        isSample(scope) && button(`Add ${counted(eventsAdded, "event")}`, grow),
      ),
      this.#failure,
      h("section", { class: "card" }, this.box.element, this.box.route, this.#map.element, this.#caption, this.#splits),
      this.#largest,
    );
  }

  /** @param {Place} place */
  show(place) {
    this.#chosen = place.partition;
    return Promise.all([this.box.show(place, ""), attempt(this.#failure, () => this.tick())]);
  }

  async tick() {
    const census = await this.#latest(this.scope.ask("partitions", { partition: this.#chosen }));
    const state = JSON.stringify([census, this.#chosen]);
    if (state === this.#drawn) return;
    const splits = splitsBetween(this.#census?.partitions ?? [], census.partitions);
    this.#drawn = state;
    this.#census = census;
    this.#draw(census);

    const news = splits.slice(0, maxSplitsListed - 1);
    if (splits.length > news.length) news.push(`${counted(splits.length - news.length, "other")} split too`);
    this.#splits.prepend(...news.map((text) => h("li", {}, h("time", {}, clock(Date.now())), text)));
    [...this.#splits.children].slice(maxSplitsListed).forEach((line) => line.remove());
    if (splits.length > 0) await this.box.explain();
  }

  /** @param {string | undefined} id */
  #choose(id) {
    amend({ partition: (this.#chosen = id) });
    this.#map.choose(id);
    attempt(this.#failure, () => this.tick());
  }

  /** @param {number[] | undefined} pointed The partitions of a key that is pointed at, in place of the query's. */
  #light(pointed) {
    // A route is for one set of partitions, so after a split it waits for the next.
    const route = this.#route?.partitionCount === this.#census?.partitions.length ? this.#route : undefined;
    this.#map.light(pointed ?? route?.visited, pointed || !route ? "targeted" : route.route);
  }

  /** @param {Census} census */
  #draw(census) {
    const { partitions, physicalLimit } = census;
    const fullest = partitions.reduce((most, { bytes }) => Math.max(most, bytes), 0);
    fill(
      this.#figures,
      figure(grouped(partitions.length), partitions.length === 1 ? "physical partition" : "physical partitions"),
      figure(grouped(census.keys), census.keys === 1 ? "logical partition" : "logical partitions"),
      figure(grouped(census.items), census.items === 1 ? "item" : "items"),
      figure(size(census.bytes), "of JSON"),
      figure(percent(fullest / physicalLimit), `of ${size(physicalLimit)} in the fullest`),
    );
    this.#map.draw(census);
    this.#map.choose(this.#chosen);
    this.#light(undefined);

    const chosen = partitions.find(({ id }) => id === this.#chosen);
    fill(
      this.#caption,
      ...(chosen
        ? [
            h("b", {}, `Partition ${chosen.id}`),
            h(
              "span",
              {},
              `${counted(chosen.items, "item")} · ${counted(chosen.keys, "key")} · ${size(chosen.bytes)} · ` +
                `${percent(chosen.bytes / physicalLimit)} of its limit`,
            ),
            h(
              "code",
              { class: "soft grow", title: `${chosen.min}-${chosen.max}` },
              `${chosen.min.slice(0, 8) || "00"} to ${chosen.max.slice(0, 8)}`,
            ),
            button("Show all keys", () => this.#choose(undefined), { class: "quiet" }),
          ]
        : [
            h(
              "span",
              { class: "soft" },
              "A tile's area is its size. It fills up as it nears the limit, where it splits. " +
                "Choose one to list only its keys.",
            ),
          ]),
    );
    fill(this.#largest, ...(census.items > 0 ? largestKeys(this.scope, census, (places) => this.#light(places)) : []));
  }
}
