// Every shape of query must give the same rows answered whole, and merged by the SDK from a query plan.

import assert from "node:assert/strict";
import { Server, SPREAD, ids, levels, make, refused, rows, same, times } from "./support.js";

/** @import { Container, FeedOptions } from "@azure/cosmos" */

const server = await Server.start();

const ORDERS = times(60, (i) => ({
  id: `o${i}`,
  pk: `p${i % 20}`,
  n: ((i * 17) % 60) + 1,
  colour: ["red", "red", "green", "blue"][i % 4],
  size: i % 3,
  paid: i % 5 === 0,
  tags: [`t${i % 7}`, `u${i}`],
  address: { city: `city${i % 6}`, "zip code": 1000 + i },
  vector: [Math.cos(i / 20), Math.sin(i / 20)],
  ...(i === 7 || i === 8 ? { rare: i } : {}),
}));

const INDEXED = {
  ...SPREAD,
  indexingPolicy: {
    compositeIndexes: [[{ path: "/colour", order: /** @type {const} */ ("ascending") },
                        { path: "/n", order: /** @type {const} */ ("descending") }]],
  },
};

const ORDERED = [
  "SELECT * FROM c ORDER BY c.n",
  "SELECT * FROM root r WHERE r.paid OR r.n < 9 ORDER BY r.id DESC",
  "SELECT * FROM c.address a ORDER BY a['zip code']",
  "SELECT * FROM c.address ORDER BY address['zip code'] DESC",
  "SELECT VALUE c.n FROM c ORDER BY c.n DESC",
  "SELECT VALUE c.rare FROM c ORDER BY c.n",
  "SELECT c.id, c.n + 1, c.address.city, c.tags[0], 'x' AS y FROM c ORDER BY c.n",
  "SELECT VALUE c.colour FROM c ORDER BY c.colour",
  "SELECT c.id FROM c ORDER BY c.colour, c.n DESC",
  "SELECT c.id FROM c ORDER BY c.colour DESC, c.n",
  "SELECT VALUE c.n FROM c JOIN t IN c.tags ORDER BY c.n",
  "SELECT VALUE t FROM c JOIN t IN c.tags WHERE STARTSWITH(t, 'u') ORDER BY c.n",
  "SELECT VALUE x.n FROM (SELECT c.n FROM c WHERE c.size = 1) AS x ORDER BY x.n",
  "SELECT c.id, (SELECT VALUE COUNT(1) FROM t IN c.tags) AS tags FROM c ORDER BY c.n",
  "SELECT c.id, '{documentdb-formattableorderbyquery-filter}' AS text FROM c ORDER BY c.n",
  "SELECT TOP 11 c.id FROM c ORDER BY c.n DESC",
  "SELECT TOP @count c.id FROM c WHERE c.colour = @colour ORDER BY c.n",
  "SELECT c.id FROM c ORDER BY c.n OFFSET 13 LIMIT 20",
  "SELECT c.id FROM c ORDER BY c.n OFFSET @count LIMIT @count",
  "SELECT c.id FROM c ORDER BY c.n OFFSET 100 LIMIT 5",
  "SELECT DISTINCT VALUE c.colour FROM c ORDER BY c.colour",
  "SELECT DISTINCT TOP 4 VALUE c.address.city FROM c ORDER BY c.address.city DESC",
  "SELECT DISTINCT c.pk FROM c ORDER BY c.pk OFFSET 3 LIMIT 9",
  "SELECT c.id FROM c WHERE c.pk IN ('p1', 'p2', 'p3', 'p11') ORDER BY c.n",
  "SELECT c.id FROM c WHERE c.pk = 'p1' ORDER BY c.n -- a comment",
];

const UNORDERED = [
  "SELECT * FROM c",
  "SELECT VALUE c.paid FROM c",
  "SELECT VALUE t FROM t IN c.tags",
  "SELECT c.id FROM c WHERE c.pk IN ('p1', 'p2', 'p3', 'p4')",
  "SELECT c.id FROM c WHERE c.pk = 'p1' AND c.pk = 'p2'",
  "SELECT VALUE 1 + 1",
  "SELECT TOP 0 * FROM c",
  "SELECT TOP 9 VALUE 1 FROM c",
  "SELECT VALUE 1 FROM c OFFSET 50 LIMIT 20",
  "SELECT DISTINCT c.colour, c.size FROM c",
  "SELECT DISTINCT VALUE c.address.city FROM c",
  "SELECT DISTINCT TOP 9 VALUE c.colour FROM c",
  "SELECT DISTINCT VALUE c.colour FROM c ORDER BY c.n",
  ...["COUNT", "SUM", "AVG", "MIN", "MAX"].flatMap((aggregate) => [
    `SELECT VALUE ${aggregate}(c.n) FROM c`,
    `SELECT VALUE ${aggregate}(c.size) FROM c WHERE c.colour = @colour`,
    `SELECT VALUE ${aggregate}(c.rare) FROM c`,
    `SELECT VALUE ${aggregate}(c.absent) FROM c`,
    `SELECT VALUE ${aggregate}(c.n) FROM c WHERE false`,
    `SELECT VALUE ${aggregate}(c.n) FROM c WHERE c.pk = 'p3'`,
    `SELECT ${aggregate}(c.n) FROM c`,
    `SELECT ${aggregate}(c.rare) AS rare FROM c`,
    `SELECT VALUE ${aggregate}(c.n) FROM c GROUP BY c.colour`,
    `SELECT c.size, ${aggregate}(c.n) AS n FROM c GROUP BY c.size`,
  ]),
  "SELECT VALUE MAX(c.colour) FROM c",
  "SELECT VALUE COUNTIF(c.paid) FROM c",
  "SELECT VALUE COUNT(1) FROM c JOIN t IN c.tags",
  "SELECT VALUE COUNT(1) FROM c ORDER BY c.n",
  "SELECT TOP 1 VALUE COUNT(1) FROM c",
  "SELECT COUNT(1) AS orders, MIN(c.n), AVG(c.n) AS mean, 7 AS seven FROM c",
  "SELECT VALUE c.colour FROM c GROUP BY c.colour",
  "SELECT c.colour FROM c GROUP BY c.colour",
  "SELECT c.paid, c.size, COUNT(1) AS orders, MAX(c.n) AS most FROM c GROUP BY c.paid, c.size",
  "SELECT UPPER(c.colour) AS colour, SUM(c.n) FROM c GROUP BY UPPER(c.colour)",
  "SELECT c.rare, COUNT(1) AS orders FROM c GROUP BY c.rare",
  "SELECT t, COUNT(1) AS orders FROM c JOIN t IN c.tags GROUP BY t",
  "SELECT VALUE COUNT(1) FROM c GROUP BY c.size OFFSET 1 LIMIT 5",
  "SELECT DISTINCT VALUE COUNT(1) FROM c GROUP BY c.colour",
  "SELECT VALUE COUNT(1) * 2 FROM c WHERE c.pk = 'p1'",
];

const parameters = [{ name: "@count", value: 6 }, { name: "@colour", value: "red" }];

/** @param {unknown[]} found */
const inAnyOrder = (found) => found.map((row) => JSON.stringify(row, (_, value) => (
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value))).sort();

/**
 * The rows that the server gives when it merges all partitions itself, which it does within a range.
 * @param {Container} container
 * @param {string} query
 */
const wholeRows = (container, query) => (
  rows(container, { query, parameters }, { initialHeaders: { "x-ms-end-epk": "FF" } }));

/**
 * Reads each page with a new iterator, from the token of the one before.
 * @param {Container} container
 * @param {string} query
 * @param {FeedOptions} options
 */
async function resumedRows(container, query, options) {
  const all = [];
  let continuationToken;
  do {
    const page = await container.items.query({ query, parameters }, { ...options, continuationToken }).fetchNext();
    assert.ok((page.resources ?? []).length <= Number(options.maxItemCount), query);
    all.push(...page.resources ?? []);
    assert.ok(all.length <= ORDERS.length, query);
    continuationToken = page.continuationToken;
  } while (continuationToken);
  return all;
}

server.test("a query plan gives the rows of the whole query", async (db) => {
  const c = await make(db, INDEXED, ORDERS);
  for (const query of [...ORDERED, ...UNORDERED]) {
    const arrange = ORDERED.includes(query) ? (/** @type {unknown[]} */ found) => found : inAnyOrder;
    const whole = arrange(await wholeRows(c, query));
    same(arrange(await rows(c, { query, parameters }, { forceQueryPlan: true, maxItemCount: 7 })), whole, query);
    same(arrange(await rows(c, { query, parameters }, { maxItemCount: 7 })), whole, query);
  }
});

server.test("the SDK's own tokens resume a planned query", async (db) => {
  const c = await make(db, INDEXED, ORDERS);
  const planned = { forceQueryPlan: true, enableQueryControl: true, maxItemCount: 4 };
  for (const query of ["SELECT c.id FROM c ORDER BY c.n", "SELECT c.id FROM c WHERE c.size > 0 ORDER BY c.n DESC"]) {
    same(await resumedRows(c, query, planned), await wholeRows(c, query), query);
  }
  for (const query of ["SELECT c.id FROM c", "SELECT c.id FROM c ORDER BY c.colour",
                       "SELECT c.id FROM c ORDER BY c.colour DESC"]) {
    same(ids(await resumedRows(c, query, planned)), ids(ORDERS), query);
  }
});

server.test("a token of another query is refused", async (db) => {
  const c = await make(db, INDEXED, ORDERS);
  const { continuationToken } = await c.items.query("SELECT * FROM c", { maxItemCount: 1 }).fetchNext();
  await refused(400, c.items.query("SELECT c.id FROM c", { continuationToken }).fetchNext(), /another query/);
  await refused(400, c.items.query("SELECT * FROM c", { continuationToken: "junk" }).fetchNext(), /damaged/);
});

server.test("a page has 100 rows unless the client says otherwise", async (db) => {
  const c = await make(db, {}, times(150, (i) => ({ id: `${i}`, pk: "p" })));
  same((await c.items.readAll().fetchNext()).resources.length, 100);
  same((await c.items.readAll({ maxItemCount: -1 }).fetchNext()).resources.length, 150);
});

server.test("a vector search finds the nearest items in all partitions", async (db) => {
  const c = await make(db, SPREAD, ORDERS);
  for (const distanceFunction of ["cosine", "euclidean"]) {
    const distance = `VectorDistance(c.vector, [1, 0.01], false, {distanceFunction: '${distanceFunction}'})`;
    for (const order of [distance, `RANK ${distance}`]) {
      const query = `SELECT TOP 3 VALUE c.id FROM c ORDER BY ${order}`;
      same(await rows(c, query, { forceQueryPlan: true }), ["o0", "o1", "o2"], query);
    }
  }
});

server.test("a plan heeds computed properties and the container's distance function", async (db) => {
  const c = await make(db, /** @type {any} */ ({
    ...SPREAD,
    computedProperties: [{ name: "down", query: "SELECT VALUE -c.n FROM c" }],
    indexingPolicy: { includedPaths: [{ path: "/*" }, { path: "/down/?" }] },
    vectorEmbeddingPolicy: {
      vectorEmbeddings: [{ path: "/vector", dataType: "float32", dimensions: 2, distanceFunction: "euclidean" }],
    },
  }), ORDERS);
  const nearest = "SELECT TOP 2 VALUE c.id FROM c ORDER BY VectorDistance(c.vector, [1, 0])";
  const planned = { forceQueryPlan: true };
  same(await rows(c, "SELECT TOP 2 VALUE c.down FROM c ORDER BY c.down", planned), [-60, -59]);
  same(await rows(c, nearest, planned), ["o0", "o1"]);
});

server.test("the plan of a hybrid search or of a distinct count gives the rows of the whole query", async (db) => {
  const c = await make(db, SPREAD, ORDERS);
  const fused = "RRF(FullTextScore(c.colour, 'red'), VectorDistance(c.vector, [1, 0]), [1.01, 1])";
  for (const [query, count] of Object.entries({
    "SELECT VALUE COUNT(1) FROM (SELECT DISTINCT c.colour FROM c)": 1,
    "SELECT TOP 9 c.colour FROM c ORDER BY RANK FullTextScore(c.colour, 'red')": 9,
    [`SELECT c.id FROM c ORDER BY RANK ${fused} OFFSET 2 LIMIT 7`]: 7,
  })) {
    const whole = await wholeRows(c, query);
    same(whole.length, count);
    same(await rows(c, query, { forceQueryPlan: true, maxItemCount: 2 }), whole, query);
  }
});

server.test("an aggregate inside an expression needs a key, as in the service", async (db) => {
  const c = await make(db, SPREAD, ORDERS);
  const query = "SELECT VALUE COUNT(1) + 1 FROM c";
  for (const forceQueryPlan of [false, true]) await refused(400, rows(c, query, { forceQueryPlan }), /partition key/);
});

server.test("a distinct subquery in FROM needs a key, since the service does not merge it", async (db) => {
  const c = await make(db, SPREAD, ORDERS);
  const query = "SELECT * FROM (SELECT DISTINCT c.colour FROM c) d";
  for (const forceQueryPlan of [false, true]) await refused(400, rows(c, query, { forceQueryPlan }), /partition key/);
});

server.test("groups are sorted across partitions", async (db) => {
  const c = await make(db, SPREAD, ORDERS);
  const query = "SELECT c.paid, COUNT(1) AS n FROM c WHERE IS_BOOL(c.paid) GROUP BY c.paid ORDER BY c.paid DESC";
  for (const forceQueryPlan of [false, true]) {
    same(await rows(c, query, { forceQueryPlan }), [{ paid: true, n: 12 }, { paid: false, n: 48 }]);
  }
});

server.test("pages may end at keys that are longer than a header", async (db) => {
  const items = times(12, (i) => ({ id: `${i}`, pk: i, text: `${"t".repeat(20_000)}${100 + i}` }));
  const c = await make(db, SPREAD, items);
  for (const forceQueryPlan of [false, true]) {
    const options = { forceQueryPlan, maxItemCount: 1 };
    same(await rows(c, "SELECT VALUE c.pk FROM c ORDER BY c.text", options), times(12, (i) => i));
    same((await rows(c, "SELECT COUNT(1) AS n FROM c GROUP BY c.text", options)).length, 12);
  }
});

server.test("sorting by several properties needs a composite index", async (db) => {
  const c = await make(db, {}, ORDERS);
  const query = "SELECT TOP 1 VALUE c.n FROM c ORDER BY c.colour, c.n DESC";
  await refused(400, rows(c, query), /composite index/);
  await refused(400, rows(c, query, { forceQueryPlan: true }), /composite index/);
  await c.replace({ ...(await c.read()).resource, indexingPolicy: INDEXED.indexingPolicy });
  same(await rows(c, query), [60]);
});

server.test("plans route on every kind of key", async (db) => {
  const keys = ["text", "", "日本", "x".repeat(100), 0, 2, -1.5, true, false, null];
  for (const version of [1, 2]) {
    const c = await make(db, { ...SPREAD, id: `v${version}`, partitionKey: { paths: ["/pk"], version } });
    for (const [i, pk] of [...keys, undefined].entries()) await c.items.create({ id: `${i}`, pk });
    for (const [i, value] of keys.entries()) {
      const query = { query: "SELECT VALUE c.id FROM c WHERE c.pk = @k", parameters: [{ name: "@k", value }] };
      same(await rows(c, query, { forceQueryPlan: true }), [`${i}`]);
      same(await rows(c, "SELECT VALUE c.id FROM c", { partitionKey: [value] }), [`${i}`]);
    }
    same(await rows(c, "SELECT VALUE c.id FROM c WHERE NOT IS_DEFINED(c.pk)", { forceQueryPlan: true }), ["10"]);
  }
});

server.test("plans route on prefixes and full keys together", async (db) => {
  const c = await make(db, { ...SPREAD, partitionKey: levels("/colour", "/size", "/pk") }, ORDERS);
  const query = `SELECT c.id FROM c WHERE c.colour = 'blue' OR (c.colour = 'red' AND c.size = 1)
                 OR (c.colour = 'green' AND c.size = 2 AND c.pk = 'p2') ORDER BY c.n`;
  const whole = await wholeRows(c, query);
  same(whole.length, 26);
  same(await rows(c, query, { forceQueryPlan: true }), whole);
});

server.test("a refused query is reported with its position", async (db) => {
  const c = await make(db);
  const error = await rows(c, "SELECT d.id FROM c").catch((thrown) => thrown);
  const [{ severity, location, code }] = JSON.parse(error.body.message).errors;
  same([error.body.code, severity, location, code], ["BadRequest", "Error", { start: 7, end: 8 }, "SC2001"]);
});

server.test("metrics come when they are asked for", async (db) => {
  const c = await make(db, {}, ORDERS);
  const options = { populateQueryMetrics: true, populateIndexMetrics: true };
  const page = await c.items.query("SELECT c.id FROM c WHERE c.paid", options).fetchNext();
  same(Object.values(page.queryMetrics).map((/** @type {any} */ metrics) => metrics.outputDocumentCount), [12]);
  same(JSON.parse(page.indexMetrics).UtilizedIndexes.SingleIndexes, [{ IndexSpec: "/paid/?" }]);
});
