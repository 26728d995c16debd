// The change feed, and clients that are under way while partitions split or throttle.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { ChangeFeedMode, ChangeFeedPolicy, ChangeFeedRetentionTimeSpan, ChangeFeedStartFrom } from "@azure/cosmos";
import {
  Server, SPREAD, add, changes, ids, levels, make, refused, rows, same, setThroughput, times,
} from "./support.js";

/** @import { Container, CreateOperationInput } from "@azure/cosmos" */

const server = await Server.start();

const ITEMS = times(80, (i) => ({ id: `${i}`, pk: `p${i % 40}`, n: (i * 17) % 80 }));
const HISTORY = { changeFeedPolicy: new ChangeFeedPolicy(ChangeFeedRetentionTimeSpan.fromMinutes(10)) };

/** @param {Container} container */
async function split(container) {
  const before = (await container.getFeedRanges()).length;
  await setThroughput(container, before * 30_000);
  same((await container.getFeedRanges()).length, before * 3);
}

/** @type {(resourceBody: {id: string, pk: string}) => CreateOperationInput} */
const create = (resourceBody) => ({ operationType: "Create", partitionKey: resourceBody.pk, resourceBody });

for (const forceQueryPlan of [false, true]) {
  server.test(`a query ${forceQueryPlan ? "with" : "without"} a plan pages on through splits`, async (db) => {
    for (const [i, query] of ["SELECT c.id FROM c", "SELECT c.id FROM c ORDER BY c.n",
                              "SELECT c.id FROM c ORDER BY c.n DESC OFFSET 3 LIMIT 50",
                              "SELECT DISTINCT c.pk AS id FROM c"].entries()) {
      const c = await make(db, { id: `c${i}`, throughput: 10_000 }, ITEMS);
      const pages = c.items.query(query, { forceQueryPlan, maxItemCount: 5 });
      const found = [];
      for (let page = 0; pages.hasMoreResults(); page++) {
        found.push(...(await pages.fetchNext()).resources ?? []);
        assert.ok(page < 200, "the pages never end");
        if (page === 1 || page === 4) await split(c);
      }
      const expected = await rows(c, query);
      same(query.includes("ORDER") ? found : ids(found), query.includes("ORDER") ? expected : ids(expected), query);
    }
  });
}

server.test("a range that has split is gone, and its children name it", async (db) => {
  const c = await make(db, { throughput: 400 });
  await setThroughput(c, 20_000);
  const { resources } = await c.readPartitionKeyRanges().fetchAll();
  same(resources.map(({ parents }) => parents), [["0"], ["0"]]);
  const initialHeaders = { "x-ms-documentdb-partitionkeyrangeid": "0" };
  await assert.rejects(c.items.readAll({ initialHeaders }).fetchNext(), { code: 410, substatus: 1002 });
});

server.test("the change feed goes on through splits", async (db) => {
  const c = await make(db, { throughput: 10_000 }, ITEMS.slice(0, 40));
  await c.items.batch(times(30, (i) => create({ id: `b${i}`, pk: "p1" })), "p1");
  const feed = c.items.getChangeFeedIterator({ changeFeedStartFrom: ChangeFeedStartFrom.Beginning(), maxItemCount: 7 });
  const found = [];
  for (let page = await feed.readNext(), n = 0; page.statusCode !== 304; page = await feed.readNext(), n++) {
    found.push(...page.result);
    if (n === 1 || n === 6) await split(c);
    if (n === 3) await add(c, ITEMS.slice(40));
  }
  same(ids(found), ids(await rows(c, "SELECT * FROM c")));
});

server.test("a token from before a split serves another client", async (db) => {
  const c = await make(db, { throughput: 10_000 }, ITEMS.slice(0, 40));
  const { token } = await changes(c, { changeFeedStartFrom: ChangeFeedStartFrom.Beginning() });
  await add(c, ITEMS.slice(40));
  await split(c);
  const other = server.connect().database(db.id).container(c.id);
  const { items } = await changes(other, { changeFeedStartFrom: ChangeFeedStartFrom.Continuation(token) });
  same(ids(items), ids(ITEMS.slice(40)));
});

server.test("bulk writes follow a split", async (db) => {
  const c = await make(db, { throughput: 10_000 }, ITEMS.slice(0, 10));
  await split(c);
  await add(c, ITEMS.slice(10, 40));
  await split(c);
  const results = await c.items.executeBulkOperations(ITEMS.slice(40).map(create));
  same(results.map(({ response }) => response?.statusCode), times(40, () => 201));
  same(ids(await rows(c, "SELECT * FROM c")), ids(ITEMS));
});

server.test("a tenant that outgrows its partition is still read alone", async (db) => {
  const events = times(120, (i) => ({ id: `${i}`, tenant: i % 4 ? "big" : `t${i}`, user: i, pad: "x".repeat(200) }));
  const c = await make(db, { partitionKey: levels("/tenant", "/user"), orrery: { maxPhysicalPartitionBytes: 8000 } });
  for (const event of events) await c.items.create(event);
  assert.ok((await c.getFeedRanges()).length > 3);
  const expected = ids(events.filter(({ tenant }) => tenant === "big"));
  same(ids((await changes(c, { changeFeedStartFrom: ChangeFeedStartFrom.Beginning(["big"]) })).items), expected);
  same(ids(await rows(c, "SELECT * FROM c WHERE c.tenant = 'big'", { forceQueryPlan: true })), expected);
  same(ids(await rows(c, "SELECT * FROM c WHERE c.tenant = 'big'")), expected);
  await refused(400, rows(c, "SELECT * FROM c", { partitionKey: ["big"] }), /filter/);
});

server.test("the change feed starts at a time, and leaves out what has expired", async (db) => {
  const c = await make(db, { ...SPREAD, defaultTtl: -1 }, [{ id: "old", pk: "p" }, { id: "brief", pk: "p", ttl: 1 }]);
  await sleep(2050 - (Date.now() % 1000));
  const start = new Date();
  await add(c, [{ id: "new", pk: "q" }]);
  same(ids((await changes(c, { changeFeedStartFrom: ChangeFeedStartFrom.Time(start) })).items), ["new"]);
  same(ids((await changes(c, { changeFeedStartFrom: ChangeFeedStartFrom.Beginning() })).items), ["new", "old"]);
  same((await c.item("brief", "p").read()).statusCode, 404);
});

server.test("the older change feed iterator reads a key", async (db) => {
  const c = await make(db, SPREAD, ITEMS);
  const feed = c.items.changeFeed("p3", { startFromBeginning: true });
  same(ids((await feed.fetchNext()).result), ["3", "43"]);
  same((await feed.fetchNext()).statusCode, 304);
});

server.test("all versions and deletes", async (db) => {
  const c = await make(db, { ...HISTORY, throughput: 10_000 });
  const changeFeedMode = ChangeFeedMode.AllVersionsAndDeletes;
  const { token } = await changes(c, { changeFeedMode, changeFeedStartFrom: ChangeFeedStartFrom.Now() });
  await c.items.create({ id: "a", pk: "p", n: 1 });
  await split(c);
  await c.items.upsert({ id: "a", pk: "p", n: 2 });
  await c.item("a", "p").delete();
  const { items } = await changes(c, { changeFeedMode, changeFeedStartFrom: ChangeFeedStartFrom.Continuation(token) });
  same(items.map(({ current, metadata }) => [metadata.operationType, current.n]),
       [["create", 1], ["replace", 2], ["delete", undefined]]);
  await refused(400, changes(c, { changeFeedMode, changeFeedStartFrom: ChangeFeedStartFrom.Beginning() }));
  const plain = await make(db, { id: "plain" });
  await refused(400, changes(plain, { changeFeedMode, changeFeedStartFrom: ChangeFeedStartFrom.Now() }), /retention/);
});

server.test("a throttled request changes nothing, and the SDK's retries get through", async (db) => {
  const c = await make(db, { throughput: 400, orrery: { throttle: true } });
  const connectionPolicy = { retryOptions: { maxRetryAttemptCount: 0 } };
  const impatient = server.connect({ connectionPolicy }).database(db.id).container(c.id);
  await impatient.read();
  await c.items.create({ id: "large", pk: "p", pad: "x".repeat(1_100_000) });
  const error = await impatient.items.create({ id: "a", pk: "p" }).catch((thrown) => thrown);
  same([error.code, error.substatus], [429, 3200]);
  assert.ok(error.retryAfterInMs > 0);
  same((await c.items.create({ id: "a", pk: "p" })).statusCode, 201);
  const results = await c.items.executeBulkOperations(ITEMS.slice(0, 20).map(create));
  same(results.map(({ response }) => response?.statusCode), times(20, () => 201));
});
