// The form for a new container. The server checks it while it is filled in.

import { ServerError, ask, latestOnly, rest } from "../common/api.js";
import { field, openForm, textInput } from "../common/dialog.js";
import { button, debounced, fill, h } from "../common/dom.js";
import { attempt, faultNotice, notice, sentence } from "../common/notice.js";
import { go, here } from "../common/place.js";
import { announceChange } from "../common/scope.js";
import { limitsField, throughputField, timeToLiveField } from "./fields.js";
import { throughputHeaders } from "./throughput.js";

/**
 * Creates the database too, if it is new.
 * @param {string} database
 * @param {Definition} definition
 * @param {Throughput} [throughput]
 */
export async function createContainer(database, definition, throughput) {
  if (!(await ask("account", {})).databases.some(({ id }) => id === database)) {
    await rest("POST", ["dbs"], { id: database }).catch((error) => {
      if (!(error instanceof ServerError && error.status === 409)) throw error;
    });
  }
  await rest("POST", ["dbs", database, "colls"], definition, throughputHeaders(throughput));
}

/**
 * A list of text boxes that the user can lengthen and shorten. Its values leave out the empty ones.
 * @param {{label: string, add: string, examples: string[], least: number, most?: number}} list
 */
function growingList({ label, add, examples, least, most = Infinity }) {
  const rows = h("div", { class: "stack" });
  const inputs = () => [...rows.querySelectorAll("input")];
  const renumber = () => {
    inputs().forEach((input, index) => {
      input.ariaLabel = `${label} ${index + 1}`;
      input.placeholder = `such as ${examples[index % examples.length]}`;
    });
    more.hidden = inputs().length >= most;
    rows.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const append = () => {
    const remove = () => {
      row.remove();
      renumber();
      more.focus();
    };
    const input = textInput(label, { class: "code" });
    const row = h(
      "div",
      { class: "row" },
      input,
      inputs().length >= least && button("Remove", remove, { class: "quiet" }),
    );
    rows.append(row);
    renumber();
    return input;
  };
  const more = button(add, () => append().focus(), { class: "quiet add" });
  while (inputs().length < least) append();
  return {
    element: h("div", { class: "stack" }, rows, more),
    values: () =>
      inputs()
        .map((input) => input.value.trim())
        .filter(Boolean),
  };
}

/** @param {Account} account */
export function openCreateForm(account) {
  const given = here().database;
  const database = textInput("Database", { list: "databases", value: given, autofocus: !given });
  const known = h("datalist", { id: "databases" }, ...account.databases.map(({ id }) => h("option", { value: id })));
  const id = textInput("Container", { autofocus: Boolean(given) });
  const levels = growingList({
    label: "Key level",
    add: "Add a level",
    examples: ["/TenantId", "/UserId", "/SessionId"],
    least: 1,
    most: account.maxKeyLevels,
  });
  const unique = growingList({ label: "Unique key", add: "Add a unique key", examples: ["/email, /year"], least: 0 });
  const timeToLive = timeToLiveField(undefined);
  const throughput = throughputField(undefined, "The database's, or else the least");
  const limits = limitsField(account.containerSettings);

  const filledIn = () => ({
    database: database.value,
    definition: { id: id.value, defaultTtl: timeToLive.value(), orrery: limits.value() },
    levels: levels.values(),
    uniqueKeys: unique.values(),
  });

  /** The field for each setting that the server may find fault with. */
  const fields = {
    database: field("Database", database, known, h("small", {}, "One that exists, or a new one.")),
    id: field("Container", id),
    partitionKey: field(
      "Partition key",
      levels.element,
      h("small", {}, "A query that fixes the first levels visits only their partitions. The key cannot be changed."),
    ),
    uniqueKeyPolicy: field(
      "Unique keys",
      unique.element,
      h("small", {}, "Paths whose values no two items of one logical partition may share. These cannot be changed."),
    ),
    defaultTtl: timeToLive.element,
    throughput: throughput.element,
    orrery: limits.element,
    all: h("div"),
  };
  const verdicts = new Map(Object.entries(fields).map(([name, each]) => [name, each.appendChild(h("div"))]));
  const failure = h("div");
  const latest = latestOnly();
  let isSubmitted = false;
  let isSending = false;

  /** Returns the definition if it is sound. A box that is still empty is at fault only once the form is sent. */
  const check = async () => {
    const { definition, problems, warnings } = await latest(
      ask("check", filledIn(), { headers: throughputHeaders(throughput.value()) }),
    );
    /** @type {Record<string, boolean>} */
    const isEmpty = { database: !database.value, id: !id.value, partitionKey: levels.values().length === 0 };
    for (const [name, slot] of verdicts) {
      fill(slot, problems[name] && (isSubmitted || !isEmpty[name]) && faultNotice(problems[name]));
    }
    verdicts.get("all")?.append(...warnings.map((warning) => notice("warn", sentence(warning))));
    if (problems.orrery) advanced.open = true;
    return Object.keys(problems).length === 0 ? definition : undefined;
  };
  const submit = async () => {
    isSubmitted = true;
    isSending = true;
    try {
      const definition = await check();
      if (!definition) throw new Error("the container has not been created: see above");
      await createContainer(database.value, definition, throughput.value());
    } finally {
      isSending = false;
    }
    go({ database: database.value, container: id.value });
    announceChange();
  };

  const advanced = h("details", {}, h("summary", {}, "Limits for experiments"), fields.orrery);
  const dialog = openForm(
    { title: "New container", action: "Create", submit },
    h("div", { class: "columns" }, fields.database, fields.id),
    fields.partitionKey,
    fields.uniqueKeyPolicy,
    fields.defaultTtl,
    fields.throughput,
    advanced,
    fields.all,
    failure,
  );
  dialog.classList.add("lasting");
  dialog.oninput = debounced(200, () => dialog.open && !isSending && attempt(failure, check));
}
