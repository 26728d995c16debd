import { fillList, h, meter } from "../common/dom.js";
import { counted, grouped, keyLabel, percent, size } from "../common/format.js";
import { toneOf } from "./map.js";

/** @import { Scope } from "../common/scope.js" */

/**
 * For each level of the key, its largest values. A full key is measured against its limit. A prefix has none, because
 * it can spread over physical partitions, so it is measured against the largest.
 * @param {Scope} scope
 * @param {Census} census
 * @param {(places: number[] | undefined) => unknown} onPoint Gets the partitions of the key that is pointed at.
 */
export function largestKeys(scope, { levels, logicalLimit }, onPoint) {
  return levels.map(({ count, largest }, level) => {
    const isFull = level === levels.length - 1;
    const list = h("div", { class: "list" });
    fillList(
      list,
      ...largest.map(({ key, items, bytes, firstPartition, partitionCount }) => {
        const share = bytes / (isFull ? logicalLimit : largest[0].bytes);
        const point = () => onPoint(Array.from({ length: partitionCount }, (_, index) => firstPartition + index));
        const leave = () => onPoint(undefined);
        return h(
          "a",
          {
            href: scope.link({ key }),
            title: `${keyLabel(key)}: ${counted(items, "item")}`,
            "data-entry": true,
            onpointerenter: point,
            onfocus: point,
            onpointerleave: leave,
            onblur: leave,
          },
          h("span", {}, keyLabel(key)),
          h(
            "small",
            {},
            size(bytes),
            isFull && ` · ${percent(share)} full`,
            partitionCount > 1 && ` · ${counted(partitionCount, "partition")}`,
          ),
          meter(share, isFull ? toneOf(share) : ""),
        );
      }),
    );
    return h(
      "section",
      { class: "card largest" },
      h("h2", {}, isFull ? "Largest keys" : "Largest prefixes", h("code", {}, scope.details.paths[level])),
      h(
        "small",
        {},
        isFull
          ? `Of ${grouped(count)}, each limited to ${size(logicalLimit)}`
          : `Of ${grouped(count)}, which can span partitions`,
      ),
      list,
    );
  });
}
