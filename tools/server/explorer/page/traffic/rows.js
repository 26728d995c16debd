import { h } from "../common/dom.js";
import { highlighted } from "../common/editor.js";
import { charge, clock, duration, grouped, keyLabel } from "../common/format.js";
import { sentence } from "../common/notice.js";
import { link } from "../common/place.js";
import { queryMode } from "../queries/language.js";
import { routeTag } from "../queries/route.js";

const maxShownLength = 240;

/**
 * Leaves out comments, which would otherwise swallow the lines after them.
 * @param {string} query
 */
function onOneLine(query) {
  return query.replace(/("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(?:--.*|\s)+/g, (_, string) => string ?? " ").trim();
}

/**
 * What was asked for. A query leads to the editor, and an item or a key to the items.
 * @param {Exchange} request
 */
function subject({ database, container, operation, query, parameters, id, key, path }) {
  /** @param {import("../common/place.js").Place} place */
  const to = (place) => ({ href: link({ database, container, ...place }), "data-entry": true });
  if (query) {
    const values = [keyLabel(key), ...Object.entries(parameters).map((pair) => pair.join(" = "))].filter(Boolean);
    return h(
      "a",
      { ...to({ view: "query", query, parameters, key }), title: "Open in the editor" },
      highlighted(onOneLine(query).slice(0, maxShownLength), queryMode),
      h("span", { class: "soft" }, values.join(", ").slice(0, maxShownLength)),
    );
  }
  if (key.length === 0) return h("span", { class: "soft" }, id ?? path);
  const opensItem = id && operation !== "procedure" && operation !== "delete";
  return h(
    "a",
    to(opensItem ? { key, id, at: key } : { key }),
    id && h("span", {}, id),
    h("span", { class: "soft" }, keyLabel(key)),
  );
}

/** @param {boolean} namesContainer */
export function requestsHeading(namesContainer) {
  return h(
    "thead",
    {},
    h(
      "tr",
      {},
      h("th", {}, "Time"),
      namesContainer && h("th", {}, "Container"),
      ...["Operation", "Request", "Route"].map((name) => h("th", {}, name)),
      ...["Partitions", "Status", "Charge", "Took"].map((name) => h("th", { class: "number" }, name)),
    ),
  );
}

/**
 * Groups neighbouring requests that are alike, such as those that an SDK sends to each partition for one query.
 * @param {Exchange[]} requests
 */
export function fold(requests) {
  /** @type {Exchange[][]} */
  const runs = [];
  let previous = "";
  for (const request of requests) {
    const { operation, path, query, parameters, key, route, partitions, status, error } = request;
    const shown = JSON.stringify([operation, path, query, parameters, key, route, partitions, status, error]);
    if (shown !== previous) runs.push([]);
    runs[runs.length - 1].push(request);
    previous = shown;
  }
  return runs;
}

/**
 * One row for requests that are alike, with the sums of their charges and times.
 * @param {Exchange[]} run
 * @param {boolean} namesContainer
 */
export function requestRow(run, namesContainer) {
  const request = run[run.length - 1];
  /** @param {"charge" | "milliseconds"} figure */
  const total = (figure) => run.reduce((sum, each) => sum + each[figure], 0);
  const { database, container, route, error } = request;
  return h(
    "tr",
    { class: route === "fan-out" && "fans-out" },
    h("td", { class: "soft" }, clock(request.time)),
    namesContainer &&
      h(
        "td",
        {},
        container &&
          h("a", { href: link({ database, container, view: "traffic" }), tabindex: -1 }, `${database}/${container}`),
      ),
    h("td", {}, request.operation, run.length > 1 && h("span", { class: "soft" }, ` ×${grouped(run.length)}`)),
    h(
      "td",
      { class: "subject" },
      subject(request),
      error && h("small", { class: "bad", title: error }, sentence(error)),
    ),
    h("td", {}, route && routeTag(route)),
    h("td", { class: "number" }, request.partitions?.replace("/", " of ")),
    h("td", { class: error ? "number bad" : "number" }, String(request.status)),
    h("td", { class: "number" }, charge(total("charge"))),
    h("td", { class: "number" }, duration(total("milliseconds"))),
  );
}
