// Users, permissions, and what a resource token reaches by each route.

import assert from "node:assert/strict";
import { ChangeFeedStartFrom, PermissionMode } from "@azure/cosmos";
import { Server, SPREAD, changes, ids, levels, listed, make, refused, rows, same } from "./support.js";

/** @import { Container, Database, PermissionDefinition } from "@azure/cosmos" */

const server = await Server.start();
const { All, Read } = PermissionMode;

const ITEMS = [{ id: "mine", t: "a", u: "1" }, { id: "sibling", t: "a", u: "2" }, { id: "theirs", t: "b", u: "1" }];
const MINE = ["a", "1"];
const THEIRS = ["b", "1"];

/** @param {Database} db */
const makeTenants = (db) => make(db, { ...SPREAD, partitionKey: levels("/t", "/u") }, ITEMS);

/**
 * Gives a user a permission on the container, unless `terms` names another resource. The guest sends its token with
 * every request.
 * @param {Container} container
 * @param {Pick<PermissionDefinition, "permissionMode"> & Partial<PermissionDefinition>} terms
 */
async function grant(container, terms) {
  const { user } = await container.database.users.upsert({ id: "guest" });
  const { resource, permission } = await user.permissions.upsert({ id: "access", resource: container.url, ...terms });
  const client = server.connect({ tokenProvider: async () => resource?._token ?? "" });
  return { guest: client.database(container.database.id).container(container.id), user, permission };
}

/** @type {(container: Container, key: string[]) => Promise<unknown>} */
const batchCreate = (container, [t, u]) => container.items.batch(
  [{ operationType: "Create", resourceBody: { id: "batched", t, u } }], [t, u]);

server.test("users and permissions are created, listed, renamed and deleted", async (db) => {
  const c = await make(db);
  const { user } = await db.users.create({ id: "ann" });
  await refused(409, db.users.create({ id: "ann" }));
  const terms = { id: "p", permissionMode: Read, resource: c.url };
  const { permission } = await user.permissions.create(terms);
  await refused(409, user.permissions.create(terms));
  await refused(400, user.permissions.create({ ...terms, id: "q", permissionMode: /** @type {any} */ ("some") }));
  await refused(400, user.permissions.create({ ...terms, id: "q", resource: db.url }));
  same((await permission.replace({ ...terms, id: "q" })).resource?.id, "q");
  same((await user.replace({ id: "anne" })).resource?.id, "anne");
  same(await listed(db.users.query({ query: "SELECT * FROM u WHERE u.id > 'a'" })), ["anne"]);
  same(await listed(db.user("anne").permissions.readAll()), ["q"]);
  await db.user("anne").delete();
  await refused(404, db.user("anne").permission("q").read());
});

server.test("a feed of permissions serves as credentials", async (db) => {
  const c = await makeTenants(db);
  const { user } = await grant(c, { permissionMode: Read });
  const { resources: permissionFeed } = await user.permissions.readAll().fetchAll();
  const guest = server.connect({ permissionFeed }).database(db.id).container("c");
  same(ids(await rows(guest, "SELECT * FROM c")), ids(ITEMS));
});

server.test("a prefix cannot be granted", async (db) => {
  await refused(400, grant(await makeTenants(db), { permissionMode: All, resourcePartitionKey: ["a"] }), /prefix/);
});

server.test("a key that shares its logical partition with longer ones cannot be granted", async (db) => {
  const long = "k".repeat(100);
  const terms = { permissionMode: All, resourcePartitionKey: [long] };
  const { guest } = await grant(db.container("c"), terms);
  const c = await make(db, { partitionKey: "/pk" }, [{ id: "theirs", pk: `${long}-theirs` }]);
  await refused(403, rows(guest, "SELECT * FROM c", { partitionKey: long }), /first 100/);
  await refused(400, grant(c, terms), /first 100/);
  await grant(c, { ...terms, resourcePartitionKey: [long.slice(1)] });
  await grant(await make(db, { id: "version2" }), terms);
});

server.test("a key that shares its hash with other values cannot be granted", async (db) => {
  /** @type {(container: Container, key: any[]) => ReturnType<typeof grant>} */
  const grantKey = (container, key) => grant(container, { permissionMode: All, resourcePartitionKey: key });
  const { guest } = await grantKey(db.container("c"), ["a", 2 ** 60]);
  const c = await makeTenants(db);
  await refused(403, rows(guest, "SELECT * FROM c", { partitionKey: ["a", 2 ** 60] }), /2\^53/);
  for (const shared of [2 ** 53, -(2 ** 53), 2 ** 63, 1e300, [1], [], { org: 1 }]) {
    await refused(400, grantKey(c, [shared, "1"]), /one logical partition/);
    await refused(400, grantKey(c, ["a", shared]), /one logical partition/);
  }
  for (const own of [2 ** 53 - 1, 1 - 2 ** 53, 0.5, String(2 ** 60), {}]) await grantKey(c, ["a", own]);
});

server.test("a token for the items without a key reaches no others", async (db) => {
  const items = [{ id: "bare" }, { id: "keyed", _partitionKey: "k" }];
  const c = await make(db, { partitionKey: { paths: ["/_partitionKey"], systemKey: true } }, items);
  const { guest } = await grant(c, { permissionMode: Read, resourcePartitionKey: [] });
  same((await guest.item("bare").read()).resource?.id, "bare");
  await refused(403, guest.item("keyed", "k").read());
  await refused(403, rows(guest, "SELECT * FROM c"));
});

server.test("a token for a key reaches no other key", async (db) => {
  const c = await makeTenants(db);
  const { guest } = await grant(c, { permissionMode: All, resourcePartitionKey: MINE });
  same(ids(await rows(guest, "SELECT * FROM c", { partitionKey: MINE })), ["mine"]);
  same(ids((await changes(guest, { changeFeedStartFrom: ChangeFeedStartFrom.Beginning(MINE) })).items), ["mine"]);

  for (const options of [{}, { forceQueryPlan: true }, { partitionKey: THEIRS }]) {
    await refused(403, rows(guest, "SELECT * FROM c", options));
  }
  await refused(400, rows(guest, "SELECT * FROM c", { partitionKey: ["a"] }), /no prefix/);
  for (const scope of [undefined, ["a"], THEIRS, ...await c.getFeedRanges()]) {
    await refused(403, changes(guest, { changeFeedStartFrom: ChangeFeedStartFrom.Beginning(scope) }));
  }
  await refused(403, guest.items.create({ id: "new", t: "b", u: "1" }));
  await refused(403, guest.item("theirs", THEIRS).patch([{ op: "add", path: "/n", value: 1 }]));
  await refused(400, guest.item("mine", MINE).replace({ ...ITEMS[0], t: "b" }));
  await refused(403, guest.deleteAllItemsForPartitionKey(THEIRS));
  await refused(403, guest.read({ populateQuotaInfo: true }));
  await refused(403, guest.conflicts.readAll().fetchAll());
  await refused(403, guest.delete());
  await assert.rejects(batchCreate(guest, THEIRS), /one full partition key/);
  await assert.rejects(guest.items.batch([{ operationType: "Read", id: "theirs", partitionKey: THEIRS }], MINE));
  const bulk = await guest.items.bulk(
    ITEMS.map(({ id, t, u }) => ({ operationType: "Read", id, partitionKey: [t, u] })));
  same(bulk.map(({ statusCode }) => statusCode), [200, 403, 403]);
  same(ids(await rows(c, "SELECT * FROM c")), ids(ITEMS));
});

server.test("a token for reading writes by no route", async (db) => {
  const c = await makeTenants(db);
  const { guest } = await grant(c, { permissionMode: Read });
  same(await rows(guest, "SELECT VALUE COUNT(1) FROM c", { forceQueryPlan: true }), [3]);
  await refused(403, guest.items.upsert(ITEMS[0]));
  await refused(403, guest.item("mine", MINE).patch([{ op: "add", path: "/n", value: 1 }]));
  await refused(403, guest.deleteAllItemsForPartitionKey(MINE));
  await refused(403, guest.replace({ ...(await c.read()).resource, defaultTtl: 1 }));
  await assert.rejects(batchCreate(guest, MINE), /for reading/);
  same((await guest.items.bulk([{ operationType: "Delete", id: "mine", partitionKey: MINE }]))[0].statusCode, 403);
  same(ids(await rows(c, "SELECT * FROM c")), ids(ITEMS));
});

server.test("a token for a container reaches nothing around it", async (db) => {
  const c = await make(db);
  await make(db, { id: "c2" });
  const { guest } = await grant(c, { permissionMode: All, resource: (await c.read()).resource?._self ?? "" });
  same((await guest.items.create({ id: "a", pk: "p" })).statusCode, 201);
  const { database } = guest;
  await refused(403, rows(database.container("c2"), "SELECT * FROM c"));
  await refused(403, database.container("absent").read());
  await refused(403, database.delete());
  await refused(403, make(database, { id: "new" }));
  await refused(403, database.user("guest").permission("access").read());
  await refused(403, database.client.databases.readAll().fetchAll());
  await refused(403, database.client.offers.readAll().fetchAll());
});

server.test("a token for an item reaches no other item", async (db) => {
  const c = await make(db, {}, [{ id: "a", pk: "p" }, { id: "b", pk: "p" }]);
  for (const resource of [c.item("a").url, (await c.item("a", "p").read()).resource._self]) {
    const { guest } = await grant(c, { permissionMode: All, resource, resourcePartitionKey: ["p"] });
    same((await guest.item("a", "p").replace({ id: "a", pk: "p", n: 1 })).statusCode, 200);
    await refused(403, guest.item("b", "p").read());
    await refused(403, guest.item("a", "p").replace({ id: "b", pk: "p" }));
    await refused(403, rows(guest, "SELECT * FROM c", { partitionKey: "p" }));
  }
});

server.test("a token ends with its permission", async (db) => {
  const c = await makeTenants(db);
  const first = await grant(c, { permissionMode: All });
  const second = await grant(c, { permissionMode: Read });
  await refused(403, first.guest.item("mine", MINE).delete());
  same((await second.guest.item("mine", MINE).read()).statusCode, 200);
  await second.user.delete();
  await refused(403, second.guest.item("mine", MINE).read());
});

server.test("scripts give a token nothing more", async (db) => {
  const c = await makeTenants(db);
  const body = "() => { __.queryDocuments(__.getSelfLink(), 'SELECT VALUE c.id FROM c', (_, found) => "
    + "getContext().getResponse().setBody(found)); }";
  await c.scripts.storedProcedures.create({ id: "list", body });
  const { guest } = await grant(c, { permissionMode: All, resourcePartitionKey: MINE });
  same((await guest.scripts.storedProcedure("list").execute(MINE)).resource, ["mine"]);
  await refused(403, guest.scripts.storedProcedure("list").execute(THEIRS));
  await refused(403, guest.scripts.storedProcedure("list").replace({ id: "list", body }));
  await refused(403, guest.scripts.userDefinedFunctions.create({ id: "f", body: "() => 1" }));
  const reader = await grant(c, { permissionMode: Read });
  await refused(403, reader.guest.scripts.storedProcedure("list").execute(MINE));
});
