"""The requests of the .NET, Java and newer Python SDKs, in plain HTTP."""

import base64
import unittest

from server import PLAN, WHOLE, Answer, Headers, Server, key_header

# From the SDKs' published test data.
HASHES = {"t1": "3D48BB14DA9D090D22112C96695028B6", "redmond": "22E342F38A486A088463DFF7838A5963"}
RANGE_ID = "x-ms-documentdb-partitionkeyrangeid"
TENANTS = ["t1", "redmond", *(f"other{i}" for i in range(12))]
ITEMS = [{"id": f"{tenant}-{user}", "tenant": tenant, "user": user, "session": 1}
         for tenant in TENANTS for user in ("redmond", "t1")]


class WireTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = Server(self)
        self.container = self.server.make_container(["/tenant", "/user", "/session"], ITEMS)
        self.ranges = self.server.send("GET", f"{self.container}/pkranges").body["PartitionKeyRanges"]

    def bounds(self, *prefix: str) -> Headers:
        start = "".join(HASHES[value] for value in prefix)
        holder = next(each for each in self.ranges if each["minInclusive"] <= start < each["maxExclusive"])
        return {RANGE_ID: holder["id"], "x-ms-start-epk": start, "x-ms-end-epk": start + "FF",
                "x-ms-read-key-type": "EffectivePartitionKeyRange"}

    def reads(self, headers: Headers) -> list[Answer]:
        """Every way to read many items."""
        feed = f"{self.container}/docs"
        return [self.server.query(self.container, "SELECT * FROM c", headers),
                self.server.query(self.container, "SELECT * FROM c WHERE c.session = 1 ORDER BY c.id", headers),
                self.server.send("GET", feed, None, headers),
                self.server.send("GET", feed, None, headers | {"A-IM": "Incremental feed"})]

    def test_hash_bounds_select_a_prefix(self) -> None:
        for prefix, expected in {("t1",): ["t1-redmond", "t1-t1"], ("redmond", "t1"): ["redmond-t1"]}.items():
            bounds = self.bounds(*prefix)
            for headers in bounds, bounds | key_header(*prefix), {**bounds, RANGE_ID: ""}:
                self.assertEqual([answer.ids() for answer in self.reads(headers)], [expected] * 4)
        counted = self.server.query(self.container, "SELECT VALUE COUNT(1) FROM c", self.bounds("t1"))
        self.assertEqual((counted.body["Documents"], counted.headers["x-orrery-route"]), ([2], "targeted"))

    def test_a_prefix_is_no_key_but_a_plan_may_be_asked_for_one(self) -> None:
        for prefix in key_header("t1"), key_header("t1", "t1"):
            for headers in prefix, prefix | {RANGE_ID: self.bounds("t1")[RANGE_ID]}:
                answers = self.reads(headers)
                self.assertEqual([answer.fault() for answer in answers], [(400, 1001)] * 4)
                self.assertIn("put it in the query's filter", answers[0].body["message"])
            self.assertEqual(self.server.query(self.container, "SELECT * FROM c", prefix | PLAN).status, 200)

    def test_every_header_narrows(self) -> None:
        elsewhere = self.bounds("redmond")[RANGE_ID]
        for headers in (self.bounds("t1") | key_header("redmond"), self.bounds("t1") | {RANGE_ID: elsewhere},
                        key_header("t1", "t1", 1) | {RANGE_ID: elsewhere}):
            *feeds, changes = self.reads(headers)
            self.assertEqual(([feed.ids() for feed in feeds], changes.status), ([[]] * 3, 304))
        other = self.server.query(self.container, "SELECT * FROM c WHERE c.tenant = 'redmond'", self.bounds("t1"))
        self.assertEqual(other.ids(), [])

    def test_batch_and_bulk_stay_within_the_headers(self) -> None:
        def send(headers: Headers, *tenants: str) -> Answer:
            reads = [{"operationType": "Read", "id": f"{tenant}-t1", "partitionKey": f'["{tenant}", "t1", 1]'}
                     for tenant in tenants]
            marks = {"x-ms-cosmos-is-batch-request": "True", "x-ms-cosmos-batch-continue-on-error": "True"}
            return self.server.send("POST", f"{self.container}/docs", reads, marks | headers)

        bounds = self.bounds("t1")
        for headers in {RANGE_ID: bounds[RANGE_ID]}, {**bounds, RANGE_ID: ""}, key_header("t1", "t1", 1):
            bulk = send(headers | {"x-ms-cosmos-batch-atomic": "False"}, "redmond", "t1")
            self.assertEqual([result["statusCode"] for result in bulk.body], [400, 200])
        self.assertEqual(send(bounds | key_header("t1", "t1", 1), "t1").status, 200)
        self.assertEqual(send(bounds | key_header("redmond", "t1", 1), "redmond").fault(), (400, 1001))

    def test_a_token_does_not_widen_the_scope(self) -> None:
        for sql in "SELECT * FROM c", "SELECT * FROM c ORDER BY c.id":
            first = self.server.query(self.container, sql, WHOLE | {"x-ms-max-item-count": "1"})
            rest = self.bounds("t1") | {"x-ms-continuation": first.headers["x-ms-continuation"]}
            self.assertEqual(self.server.query(self.container, sql, rest).ids(), ["t1-redmond", "t1-t1"])

    def test_a_token_for_the_range_of_one_key_holds_under_that_key(self) -> None:
        container = self.server.make_container(["/k"], [{"id": name, "k": "t1"} for name in "abc"])
        bounds = {"x-ms-start-epk": HASHES["t1"], "x-ms-end-epk": f"{int(HASHES['t1'], 16) + 1:X}"}
        for first, then in (bounds, key_header("t1")), (key_header("t1"), bounds):
            page = self.server.query(container, "SELECT * FROM c", first | {"x-ms-max-item-count": "1"})
            token = {"x-ms-continuation": page.headers["x-ms-continuation"]}
            self.assertEqual(self.server.query(container, "SELECT * FROM c", then | token).ids(), ["b", "c"])
            self.assertEqual(self.server.query(container, "SELECT * FROM c", key_header("t2") | token).status, 400)

    def test_a_read_says_where_it_was_answered(self) -> None:
        path = f"{self.container}/docs/t1-t1"
        self.assertEqual(self.server.send("GET", path, None, key_header("t1", "t1", 1)).headers["content-location"],
                         self.server.url + path)

    def test_only_an_old_client_sees_the_kinds_of_index_on_a_path(self) -> None:
        path = {"path": "/*", "indexes": [{"kind": "Hash", "dataType": "String"}]}
        container = self.server.make_container(["/k"], [], indexingPolicy={"includedPaths": [path]})
        for version, seen in ("2018-09-17", path), ("2020-07-15", {"path": "/*"}):
            definition = self.server.send("GET", container, None, {"x-ms-version": version}).body
            self.assertEqual(definition["indexingPolicy"]["includedPaths"], [seen])

    def test_bad_bounds_are_refused(self) -> None:
        for bad in ({"x-ms-start-epk": "XY"}, {"x-ms-end-epk": "00"}, {RANGE_ID: "first"}, key_header(1, 2, 3, 4),
                    {"x-ms-documentdb-partitionkey": "t1"}, {"x-ms-max-item-count": "-2"}):
            self.assertEqual([answer.status for answer in self.reads(self.bounds("t1") | bad)], [400] * 4, bad)

    def test_ranges_divide_the_items(self) -> None:
        rid = self.server.send("GET", self.container).body["_rid"]
        found = [id for each in self.ranges for id in self.reads({RANGE_ID: f"{rid},{each['id']}"})[0].ids()]
        self.assertEqual(sorted(found), sorted(str(item["id"]) for item in ITEMS))
        self.assertEqual(self.reads({RANGE_ID: "AAAAAIAAAAA=,0"})[0].fault(), (410, 1000))

    def test_the_feed_ends_its_pages_between_transactions_and_counts_them(self) -> None:
        docs, key = f"{self.container}/docs", key_header("t1", "new", 1)

        def new(name: str) -> dict[str, object]:
            return {"id": name, "tenant": "t1", "user": "new", "session": 1}

        def read(etag: str, more: Headers | None = None) -> Answer:
            return self.server.send("GET", docs, None, key | (more or {}) | {
                "A-IM": "Incremental Feed", "If-None-Match": etag, "x-ms-max-item-count": "2"})

        start = int(read("*").headers["etag"].strip('"'))
        self.server.send("POST", docs, [{"operationType": "Create", "resourceBody": new(name)} for name in "abcde"],
                         key | {"x-ms-cosmos-is-batch-request": "True", "x-ms-cosmos-batch-atomic": "True"})
        self.server.send("POST", docs, new("elsewhere") | {"tenant": "redmond"}, key_header("redmond", "new", 1))
        written = self.server.send("POST", docs, new("f"), key)
        for answer in written, self.server.send("GET", f"{docs}/f", None, key), read(f'"{start}"'):
            self.assertEqual(answer.headers["lsn"], str(start + 2))
            self.assertRegex(answer.headers["x-ms-session-token"], f"#{start + 2}$")

        page = read(f'"{start}"')
        self.assertEqual((page.ids(), page.headers["etag"]), (list("abcde"), f'"{start + 1}"'))
        self.assertEqual(read(page.headers["etag"]).ids(), ["f"])

        later = read("", {"If-Modified-Since": "Fri, 01 Jan 2100 00:00:00 GMT"}).headers["etag"]
        self.assertRegex(later, r'^"\d+"$')
        self.server.send("POST", docs, new("g"), key)
        self.assertEqual(read(later).status, 304)

    def test_ranges_are_a_change_feed(self) -> None:
        resource = self.server.send("GET", self.container).body

        def read(etag: str) -> Answer:
            return self.server.send("GET", f"/{resource['_self']}pkranges", link=resource["_rid"].lower(), headers={
                "A-IM": "Incremental Feed", "If-None-Match": etag, "x-ms-max-item-count": "-1"})

        etag = read("").headers["etag"]
        self.assertEqual(read(etag).status, 304)
        sql = f"SELECT * FROM root r WHERE r.offerResourceId = '{resource['_rid']}'"
        offers = self.server.send("POST", "/offers", {"query": sql}, {"x-ms-documentdb-isquery": "True"})
        [offer] = offers.body["Offers"]
        self.server.send("PUT", f"/offers/{offer['id']}", offer | {"content": {"offerThroughput": 100_000}},
                         link=offer["id"].lower())
        self.assertEqual(read(etag).body["_count"], 10)
        self.assertEqual([answer.fault() for answer in self.reads({RANGE_ID: "0"})], [(410, 1002)] * 4)

    def test_rids_nest(self) -> None:
        _, database, _, container, _, item, _ = self.reads({})[0].body["Documents"][0]["_self"].split("/")
        rids = [base64.b64decode(text, b"+-") for text in (database, container, item)]
        self.assertEqual([len(rid) for rid in rids], [4, 8, 16])
        self.assertEqual((rids[1][:4], rids[2][:8], rids[1][4] >> 7, rids[2][15] >> 4), (rids[0], rids[1], 1, 0))

    def test_an_order_by_resumes_at_a_filter(self) -> None:
        sql = "SELECT c._rid, [{'item': c.id}] AS orderByItems, c.id FROM c ORDER BY c.id"
        for direction, exclude, expected in [("", False, ["t1-redmond", "t1-t1"]), ("", True, ["t1-t1"]),
                                             (" DESC", False, ["t1-redmond"])]:
            answer = self.server.query(self.container, sql + direction, self.bounds("t1"),
                                       resumeFilter={"value": ["t1-redmond"], "exclude": exclude})
            self.assertEqual(answer.ids(), expected)

    def test_a_write_may_leave_out_its_answer(self) -> None:
        headers = {"Prefer": "return=minimal", "x-ms-documentdb-is-upsert": "True"} | key_header("t1", "redmond", 1)
        answer = self.server.send("POST", f"/{self.container}//docs/", ITEMS[0], headers)
        self.assertEqual((answer.status, answer.body), (200, None))
        self.assertRegex(answer.headers["etag"], '^".+"$')

    def test_only_an_old_client_makes_and_sees_a_container_without_a_key(self) -> None:
        send, feed = self.server.send, self.container.removesuffix("/c")
        old, new = {"x-ms-version": "2018-08-31"}, {"x-ms-version": "2018-12-31"}
        self.assertEqual(send("POST", feed, {"id": "flat"}).status, 400)
        for headers in new, old | {"x-ms-offer-throughput": "10100"}:
            self.assertEqual(send("POST", feed, {"id": "flat"}, headers).status, 400)
        self.assertEqual(send("PUT", self.container, {"id": "c"}, old).status, 400)
        made, flat = send("POST", feed, {"id": "flat"}, old), f"{feed}/flat"
        self.assertEqual(made.status, 201)
        for seen in made.body, send("GET", flat, None, old).body, send("PUT", flat, made.body, old).body:
            self.assertEqual((seen["id"], "partitionKey" in seen), ("flat", False))
        listed = send("GET", feed, None, old).body["DocumentCollections"]
        self.assertEqual({each["id"]: "partitionKey" in each for each in listed}, {"c": True, "flat": False})
        self.assertEqual(send("GET", flat, None, new).body["partitionKey"],
                         {"paths": ["/_partitionKey"], "kind": "Hash", "systemKey": True})

        keyed = {"id": "keyed", "_partitionKey": "k"}
        self.assertEqual(send("POST", f"{flat}/docs", keyed, old).fault(), (400, 1001))
        self.assertEqual(send("POST", f"{flat}/docs", keyed, new | key_header("k")).status, 201)
        self.assertEqual(send("POST", f"{flat}/docs", {"id": "bare"}, old).status, 201)
        batch = {"x-ms-cosmos-is-batch-request": "True"}
        for headers in old, new, new | key_header(), new | key_header({}):
            self.assertEqual(send("GET", f"{flat}/docs/bare", None, headers).status, 200)
            read = [{"operationType": "Read", "id": "bare"}]
            self.assertEqual(send("POST", f"{flat}/docs", read, headers | batch).status, 200)
        self.assertEqual([send("GET", f"{flat}/docs", None, each).ids() for each in (old, new | key_header(), new)],
                         [["bare"], ["bare"], ["bare", "keyed"]])

    def test_what_is_not_supported_is_named(self) -> None:
        for name, answer in {
            "attachments": self.server.send("GET", f"{self.container}/docs/t1-t1/attachments"),
            "gateway mode": self.server.send("GET", "/addresses/", link="signed for a container"),
            "global secondary index": self.server.send("POST", self.container.removesuffix("/c"), {
                "id": "view", "partitionKey": {"paths": ["/k"]},
                "materializedViewDefinition": {"sourceCollectionId": "c", "definition": "SELECT c.k FROM c"}}),
            "change feed mode": self.server.send("GET", f"{self.container}/docs", None, {"A-IM": "Other"}),
        }.items():
            self.assertEqual((answer.status, answer.body["code"]), (400, "BadRequest"))
            self.assertIn(name, answer.body["message"])
