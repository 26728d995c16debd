// Shows which partitions a query visits, and why.

import { h } from "../common/dom.js";
import { counted, grouped, keyLabel } from "../common/format.js";
import { notice, sentence } from "../common/notice.js";

const maxCells = 100;

/** @param {RouteKind} route */
export function routeTag(route) {
  return h("span", { class: `tag ${route}` }, route);
}

/**
 * The partitions in a row, with those on the route lit. If there are many, a cell stands for several.
 * @param {Explanation} explanation
 */
function strip({ route, visited = [], partitionCount }) {
  const count = Math.min(partitionCount, maxCells);
  const lit = new Set(visited.map((place) => Math.floor((place * count) / partitionCount)));
  const cells = Array.from({ length: count }, (_, cell) => h("i", { class: lit.has(cell) && "lit" }));
  return h("span", { class: `strip ${route}`, "aria-hidden": "true" }, ...cells);
}

/** @param {Explanation} explanation */
export function routeSummary(explanation) {
  const { route, pointRead, visited, partitionCount, prefixes, prefixCount, reason, suggestion } = explanation;
  const keys = route === "fan-out" || !visited ? [] : prefixes.slice(0, 3).map(keyLabel);
  if (keys.length > 0 && prefixCount > keys.length) keys.push(`and ${grouped(prefixCount - keys.length)} more`);
  return [
    h(
      "div",
      { class: "row" },
      routeTag(route),
      pointRead && h("span", { class: "tag single-partition" }, "point read"),
      visited
        ? h("b", {}, `${grouped(visited.length)} of ${counted(partitionCount, "partition")}`)
        : h("span", { class: "soft" }, "Give the parameters values to see the partitions"),
      strip(explanation),
      h("span", { class: "soft keys" }, keys.join(", ")),
    ),
    h("p", {}, sentence(reason), suggestion && h("span", { class: "suggestion" }, sentence(suggestion))),
    ...explanation.warnings.map(({ message }) => notice("warn", sentence(message))),
  ];
}

/**
 * A query is wrong for most of the time that it is typed, so this is quiet, and takes the room of a route.
 * @param {Fault} fault
 */
export function faultSummary({ message, hint }) {
  return [
    h(
      "div",
      { class: "row" },
      h("span", { class: "tag bad" }, "error"),
      h("span", { class: "grow" }, sentence(message)),
    ),
    hint && h("p", {}, `Hint: ${hint}`),
  ];
}
