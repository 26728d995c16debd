// What the page shows where no database or container is open.

import { button, h } from "../common/dom.js";
import { link } from "../common/place.js";
import { openCreateForm } from "./create.js";
import { loadSample, sampleNames } from "./sample.js";

/** @import { Place } from "../common/place.js" */
/** @import { View } from "../common/scope.js" */

/** @param {DatabaseSummary[]} databases */
export function containerCards(databases) {
  return h(
    "div",
    { class: "cards" },
    ...databases.flatMap(({ id: database, containers }) =>
      containers.map(({ id }) =>
        h("a", { href: link({ database, container: id }) }, h("small", {}, database), h("b", {}, id)),
      ),
    ),
  );
}

/**
 * @param {Account} account
 * @returns {View}
 */
export function welcomeView(account) {
  const isEmpty = account.databases.every(({ containers }) => containers.length === 0);
  const hasSample = account.databases.some(
    ({ id, containers }) => id === sampleNames.database && containers.some((each) => each.id === sampleNames.container),
  );
  const sample = button("Load sample data", loadSample, { class: isEmpty && "primary" });

  const element = h(
    "section",
    { class: "welcome" },
    h("img", { src: "icon.svg", alt: "" }),
    h("h1", {}, isEmpty ? "This account is empty" : "Choose a container"),
    h(
      "p",
      {},
      isEmpty
        ? "The sample has events of many tenants, under a key of three levels. Its partitions are small, so you can " +
            "watch them split and see which of them a query visits."
        : "Browse its items by key, query it, and see what its partitions hold.",
    ),
    containerCards(account.databases),
    h(
      "div",
      { class: "row" },
      !hasSample && sample,
      button("New container", () => openCreateForm(account)),
    ),
    h(
      "p",
      { class: "soft" },
      "Point your application at ",
      h("code", {}, location.origin),
      " to see its ",
      h("a", { href: link({ view: "traffic" }) }, "traffic"),
      ".",
    ),
  );
  return { element, show() {} };
}

/**
 * @param {Place} place
 * @returns {View}
 */
export function missingView({ database, container }) {
  const element = h(
    "section",
    { class: "welcome" },
    h("h1", {}, container ? `There is no container ${database}/${container}` : `There is no database ${database}`),
    h("p", {}, "It may have been deleted, or the server may have been restarted. It opens here if it is made again."),
  );
  return { element, show() {} };
}
