// A picture of the physical partitions. Each is a tile whose area is its size, filled as far as it is to its limit.

import { fill, h } from "../common/dom.js";
import { counted, grouped, keyLabel, percent, size } from "../common/format.js";

/** An empty partition gets this share of the average area, so that it can be seen. */
const leastWeight = 0.15;

/**
 * How near something is to its limit, as the name of a colour.
 * @param {number} share
 */
export function toneOf(share) {
  return share >= 0.9 ? "bad" : share >= 0.7 ? "warn" : "";
}

export class PartitionMap {
  element = h("div", { class: "map", role: "listbox", tabindex: 0, "aria-label": "Physical partitions" });
  /** @type {Map<string, HTMLElement>} */
  #tiles = new Map();
  /** @type {Partition[]} */
  #partitions = [];
  #limit = 1;
  /** @type {string | undefined} */
  #chosen;

  /** @param {(id: string | undefined) => unknown} onChoose */
  constructor(onChoose) {
    new ResizeObserver(() => {
      this.#layOut();
      // Tiles that glide to their places overlap on the way, which only a split is worth.
      for (const animation of this.element.getAnimations({ subtree: true })) {
        if (animation instanceof CSSTransition) animation.finish();
      }
    }).observe(this.element);
    this.element.onclick = ({ target }) => {
      const id = target instanceof Element ? target.closest("[role=option]")?.getAttribute("data-id") : undefined;
      onChoose(id === this.#chosen ? undefined : (id ?? undefined));
    };
    this.element.onkeydown = (event) => {
      const at = this.#partitions.findIndex(({ id }) => id === this.#chosen);
      /** @type {Record<string, number>} */
      const steps = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: -1 };
      if (event.key === "Escape") return void onChoose(undefined);
      if (!(event.key in steps)) return;
      event.preventDefault();
      onChoose(this.#partitions.at(steps[event.key] % this.#partitions.length)?.id);
    };
  }

  /** @param {Census} census */
  draw({ partitions, physicalLimit }) {
    const earlier = this.#tiles;
    this.#partitions = partitions;
    this.#limit = physicalLimit;
    this.#tiles = new Map(
      partitions.map((partition) => [
        partition.id,
        earlier.get(partition.id) ??
          this.#newTile(partition, partition.parents.map((id) => earlier.get(id)).find(Boolean)),
      ]),
    );
    for (const [id, tile] of earlier) if (!this.#tiles.has(id)) tile.remove();
    // Tiles that stay are not moved in the document, because that would end their transitions.
    let next = this.element.firstElementChild;
    for (const tile of this.#tiles.values()) {
      if (tile === next) next = tile.nextElementSibling;
      else this.element.insertBefore(tile, next);
    }
    this.#layOut();
  }

  /** @param {string | undefined} chosen */
  choose(chosen) {
    this.#chosen = chosen;
    for (const [id, tile] of this.#tiles) tile.ariaSelected = String(id === chosen);
    this.element.setAttribute("aria-activedescendant", this.#tiles.get(chosen ?? "")?.id ?? "");
  }

  /**
   * Lights the partitions at these places and dims the others. Without places, all look as usual.
   * @param {number[] | undefined} places
   * @param {string} tone
   */
  light(places, tone) {
    const lit = new Set(places);
    this.element.className = places ? `map routed ${tone}` : "map";
    [...this.#tiles.values()].forEach((tile, place) => tile.classList.toggle("lit", lit.has(place)));
  }

  /**
   * The child of a split starts where its parent was.
   * @param {Partition} partition
   * @param {HTMLElement | undefined} parent
   */
  #newTile({ id }, parent) {
    const tile = h("div", { role: "option", id: `partition-${id}`, "data-id": id, class: parent && "born" });
    tile.onanimationend = () => tile.classList.remove("born");
    tile.style.cssText = parent?.style.cssText ?? "";
    return tile;
  }

  #layOut() {
    const { clientWidth, clientHeight } = this.element;
    const partitions = this.#partitions;
    if (clientWidth === 0 || partitions.length === 0) return;
    const least = Math.max(
      (leastWeight * partitions.reduce((sum, { bytes }) => sum + bytes, 0)) / partitions.length,
      1,
    );
    /** @type {{bytes?: number, children?: Partition[]}} */
    const all = { children: partitions };
    const root = d3.hierarchy(all).sum((node) => (node.children ? 0 : Math.max(node.bytes ?? 0, least)));
    // This tiling keeps the order of the hash ranges, so the partitions of one prefix lie together.
    const layout = /** @type {import("d3-hierarchy").TreemapLayout<typeof all>} */ (d3.treemap());
    const boxes = layout
      .tile(d3.treemapBinary)
      .size([clientWidth, clientHeight])
      .round(true)
      .paddingInner(partitions.length > 200 ? 1 : 4)(root)
      .leaves();

    [...this.#tiles.values()].forEach((tile, place) => {
      const { x0, y0, x1, y1 } = boxes[place];
      const partition = partitions[place];
      const share = partition.bytes / this.#limit;
      Object.assign(tile.style, { left: `${x0}px`, top: `${y0}px`, width: `${x1 - x0}px`, height: `${y1 - y0}px` });
      tile.style.setProperty("--level", `${Math.min(share, 1) * 100}%`);
      tile.title = tile.ariaLabel =
        `Partition ${partition.id}: ${counted(partition.items, "item")}, ` +
        `${size(partition.bytes)}, ${percent(share)} of its limit`;
      fill(tile, ...labels(partition, share, x1 - x0, y1 - y0));
    });
  }
}

/**
 * As much about a partition as its tile has room for.
 * @param {Partition} partition
 * @param {number} share
 * @param {number} width
 * @param {number} height
 */
function labels({ id, bytes, largest, firstLevelCount }, share, width, height) {
  if (width < 44 || height < 26) return [];
  const keys = largest ? keyLabel(largest) + (firstLevelCount > 1 ? ` +${grouped(firstLevelCount - 1)}` : "") : "";
  // A key that is cut short could pass for another, so it is shown whole or not at all.
  const keyLines = Math.ceil((7 * keys.length) / (width - 12));
  return [
    h(
      "b",
      {},
      id,
      width >= 20 + 8 * (id + percent(share)).length && h("small", { class: toneOf(share) }, percent(share)),
    ),
    width >= 60 && height >= 46 && h("span", {}, size(bytes)),
    width >= 60 && height >= 44 + 17 * keyLines && h("span", { class: "held" }, keys),
  ];
}
