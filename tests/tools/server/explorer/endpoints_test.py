"""The explorer's endpoints, on each backend."""

import gzip
import json
import os
import time
from collections import Counter
from typing import Any

from explorer_case import LARGE, ORDERS, ExplorerTest, key_texts, lines_of
from server import PATIENCE, PLAN, key_header


def size_of(item: Any) -> int:
    return len(json.dumps(item, separators=(",", ":")))


def counts(groups: list[Any]) -> dict[tuple[Any, ...], int]:
    return {tuple(group["key"]): group["items"] for group in groups}


class EndpointsTest(ExplorerTest):
    def account(self) -> tuple[str, ...]:
        cluster = os.environ.get("ORRERY_TEST_CLUSTER")
        return ("--data", cluster) if cluster else super().account()

    def test_each_level_of_the_key_is_counted(self) -> None:
        self.make_orders([*ORDERS, {"id": "x", "user": LARGE}])
        top = self.ask("keys")
        self.assertEqual((top["items"], top["count"]), (121, 4))
        self.assertEqual([(group["key"], group["items"]) for group in top["largest"]],
                         [(['"t0"'], 60), (['"t1"'], 40), (['"t2"'], 20), (["{}"], 1)])
        self.assertEqual(self.ask("keys", limit=2)["largest"], top["largest"][:2])
        self.assertEqual(counts(self.ask("keys", find="T1")["largest"]), {('"t1"',): 40})
        self.assertEqual(counts(self.ask("keys", key=['"t1"'])["largest"]),
                         {('"t1"', f'"u{n}"'): 10 for n in range(4)})
        self.assertEqual(counts(self.ask("keys", key=["{}"])["largest"]), {("{}", str(LARGE)): 1})
        self.assertEqual(self.ask("item", id="x", key=["{}", str(LARGE)])["text"], f'{{"id":"x","user":{LARGE}}}')

        first = self.ask("items", key=['"t0"'])
        rest = self.ask("items", key=['"t0"'], continuation=first["continuation"])
        self.assertNotIn("continuation", rest)
        self.assertCountEqual([item["id"] for item in first["items"] + rest["items"]],
                              [item["id"] for item in ORDERS if item["tenant"] == "t0"])
        self.assertCountEqual([item["id"] for item in self.ask("items", key=['"t2"'], find="O11")["items"]],
                              ["o11", "o113", "o119"])

    def test_the_partitions_agree_with_the_statistics_of_the_rest_api(self) -> None:
        self.make_orders(orrery={"maxPhysicalPartitionBytes": 2000})
        census = self.ask("partitions")
        statistics = self.server.send("GET", self.path, None, {"x-ms-documentdb-populatepartitionstatistics": "true"})
        self.assertEqual([(each["id"], each["items"]) for each in census["partitions"]],
                         [(each["id"], each["documentCount"]) for each in statistics.body["statistics"]])
        self.assertEqual((census["items"], census["keys"], census["bytes"], census["physicalLimit"]),
                         (120, 12, sum(map(size_of, ORDERS)), 2000))

        tenants, keys = census["levels"]
        self.assertEqual(counts(tenants["largest"]), {('"t0"',): 60, ('"t1"',): 40, ('"t2"',): 20})
        sizes: Counter[Any] = Counter()
        for item in ORDERS:
            sizes[item["tenant"], item["user"]] += size_of(item)
        self.assertEqual([each["bytes"] for each in keys["largest"]], [size for _, size in sizes.most_common(10)])

        largest = tenants["largest"][0]
        places = list(range(largest["firstPartition"], largest["firstPartition"] + largest["partitionCount"]))
        self.assertGreater(len(places), 2)
        route = self.ask("explain", query="SELECT * FROM c WHERE c.tenant = 't0'")["explanation"]
        self.assertEqual(route["visited"], places)
        parts = [self.ask("partitions", partition=census["partitions"][place]["id"]) for place in places]
        self.assertEqual(sum(counts(part["levels"][0]["largest"]).get(('"t0"',), 0) for part in parts), 60)

    def test_the_counts_follow_every_kind_of_change(self) -> None:
        self.make_orders()
        self.assertEqual(self.ask("partitions")["items"], 120)
        self.upsert({"id": "new", "tenant": "t9", "user": "u"})
        self.assertEqual(self.ask("partitions")["items"], 121)
        self.delete("new", "t9", "u")
        self.assertEqual(self.ask("partitions")["items"], 120)
        self.assertEqual(self.load({"more": lines_of([{"id": "y", "tenant": "t8"}])}).status, 200)
        self.assertEqual(self.ask("keys")["items"], 121)

        definition = self.ask("container")["definition"]
        self.assertEqual(self.server.send("PUT", self.path, definition | {"defaultTtl": 1}).status, 200)
        deadline = time.monotonic() + PATIENCE
        while self.ask("partitions")["items"] > 0:
            self.assertLess(time.monotonic(), deadline, "expired items are still counted")
            time.sleep(0.1)

    def test_a_refused_write_changes_nothing_and_names_the_other_item(self) -> None:
        self.make_orders()
        name: dict[str, Any] = {"id": "o0", "key": key_texts("t0", "u0")}
        opened = self.ask("item", **name)

        def save(changes: Any, **arguments: Any) -> Any:
            return self.ask("save", json.dumps(ORDERS[0] | changes).encode(), **arguments)

        replaced = name | {"revision": opened["revision"]}
        for changes, replaces, rival in (({"receipt": 1}, True, "o1"), ({"id": "o2", "receipt": -1}, False, "o2"),
                                         ({"id": "new"}, False, "o0"), ({"receipt": -1}, False, "o0")):
            refused = save(changes, **(replaced if replaces else {}))["refused"]
            self.assertEqual((refused["status"], refused["rival"]), (409, name | {"id": rival}))
        for other in ({"user": "u1"}, {"id": "new"}, {"id": "o2"}):
            self.assertTrue(save(other, **replaced)["refused"]["isOtherItem"])
        self.assertEqual(self.ask("save", b'{"id": ', **replaced)["refused"]["status"], 400)
        self.assertEqual(save({"n": 1}, **name)["refused"]["status"], 412)
        self.assertEqual(self.ask("item", **name), opened)

        self.assertIn("saved", save({"n": LARGE}, **replaced))
        self.assertEqual(save({}, **replaced)["refused"]["status"], 412)
        self.assertEqual(self.call("delete", b"", **replaced).status, 412)
        self.assertEqual(self.stored("o0"), [ORDERS[0] | {"n": LARGE}])
        self.assertEqual(save({"id": "..", "receipt": -1})["saved"]["id"], "..")
        self.assertEqual(len(self.stored("..")), 1)

    def test_a_number_is_rounded_only_on_request(self) -> None:
        self.make_orders([])
        kept = ["18446744073709551615", "-9223372036854775808", "100000000000000000000", "1.50", "15E2", "-0.0", "0.1",
                "1e-7", "true", '"\\"18446744073709551616"']
        rounded = ["18446744073709551616", "-9223372036854775809", "0.12345678901234567891", "9007199254740993.0"]
        for number in kept + rounded:
            text = f'{{"id": "a", "tenant": "{number.encode().hex()}\\\\", "n": [{number}]}}'
            answer = self.ask("save", text.encode())
            if number in rounded:
                self.assertIn(f"{number} would be stored as", answer["refused"]["message"])
                answer = self.ask("save", text.encode(), mayRound=True)
            self.assertIn("saved", answer)

    def test_a_blank_item_has_the_key_that_is_browsed(self) -> None:
        self.path = self.server.make_container(['/a/"b/c"', "/d", "/id"], [])
        self.names = {"database": self.path.split("/")[2], "container": "c"}
        for key, expected in (([], {"a": {"b/c": ""}, "d": ""}), (key_texts(LARGE, {}), {"a": {"b/c": LARGE}})):
            item = json.loads(self.ask("blank", key=key)["text"])
            self.assertEqual(len(item.pop("id")), 36)
            self.assertEqual(item, expected)

    def test_each_broken_rule_of_a_definition_is_put_to_its_setting(self) -> None:
        self.make_orders([])
        sound: dict[str, Any] = {"definition": {"id": "new"}, "levels": ["/id"]}
        checked = self.ask("check", **sound)
        self.assertEqual((checked["problems"], checked["warnings"], checked["definition"]["partitionKey"]),
                         ({}, [], {"paths": ["/id"], "kind": "Hash", "version": 2}))
        broken = self.ask("check", definition={"id": "c", "defaultTtl": 0}, levels=["/a", "/b", "/c", "/d"],
                          uniqueKeys=["/ok"])
        self.assertEqual(set(broken["problems"]), {"id", "partitionKey", "defaultTtl"})
        self.assertEqual(set(self.ask("check", database="a/b", **sound)["problems"]), {"database"})
        useless = self.ask("check", uniqueKeys=['/a, /"b, /c"'], **sound)
        self.assertEqual((len(useless["warnings"]), useless["definition"]["uniqueKeyPolicy"]),
                         (1, {"uniqueKeys": [{"paths": ["/a", '/"b, /c"']}]}))
        self.assertEqual(self.server.send("GET", self.path[:-1] + "new").status, 404)

    def test_a_query_is_explained_paged_and_cancelled(self) -> None:
        self.make_orders()
        query = "SELECT VALUE c.receipt FROM c WHERE c.tenant = @t AND c.receipt < @n ORDER BY c.receipt DESC"
        unbound = self.ask("explain", query=query, parameters={"@n": str(LARGE)})
        self.assertEqual(unbound["parameters"], [{"name": "@t"}, {"name": "@n", "type": "number"}])
        self.assertEqual(unbound["explanation"]["route"], "targeted")
        self.assertNotIn("visited", unbound["explanation"])
        self.assertIn("c.user", unbound["explanation"]["suggestion"])
        confined = self.ask("explain", query="SELECT * FROM c", key=key_texts("t0", "u0"))
        self.assertEqual(confined["explanation"]["route"], "single-partition")
        error = self.ask("explain", query="SELECT 'é', d.x FROM c")["error"]
        self.assertEqual((error["start"], error["end"]), (13, 14))

        given = {"query": query, "parameters": {"@t": "t2", "@n": "100"}, "rows": 10}
        first = self.ask("query", job="1", **given)
        second = self.ask("query", job="2", continuation=first["continuation"], **given)
        self.assertEqual(first["rows"] + second["rows"], [str(n) for n in range(95, 0, -6)])
        self.assertEqual(first["explanation"]["stats"]["rows"], 10)
        self.ask("cancel", job="3")
        self.assertEqual(self.call("query", b"", job="3", **given).status, 499)

        self.server.send("POST", f"{self.path}/udfs", {"id": "twice", "body": "function (n) { return 2 * n; }"})
        self.assertEqual(self.ask("query", job="4", query="SELECT VALUE udf.twice(21)")["rows"], ["42"])
        self.assertIn("tenant", self.ask("query", job="5", query="SELECT * FROM c WHERE c.Tenant = 't0'")["notes"][0])

    def test_an_import_gives_what_the_command_line_gives(self) -> None:
        table = "id;tenant;user;receipt;zip\r\n1;Zoë;u;1;00123\r\n\r\n2;Zoë;u;2;04500\r\n"
        files = {"a.csv": table.encode("utf-16"), "b.json.gz": gzip.compress(json.dumps(ORDERS[:3]).encode()),
                 "c.jsonl": b'\xef\xbb\xbf{"id": "big", "n": 18446744073709551615}'}
        for name, content in files.items():
            (self.folder / name).write_bytes(content)
        there = ("--data", "there", "-c", "a/b")
        self.orrery("create", *there, "--partition-key", "/tenant,/user")
        self.orrery("import", *there, *files)
        query = "SELECT c.id, c.tenant, c.zip, c.n, c.lines FROM c ORDER BY c.id"

        self.make_orders([])
        self.assertEqual(self.load(files, part_size=97).body["created"], 6)
        self.assertEqual(self.ask("query", job="q", query=query)["rows"],
                         self.orrery("query", *there, query).splitlines())

        self.assertEqual(self.load(files, upsert=True).body["replaced"], 6)
        bad = {"bad.jsonl": b'{"id": "fine", "tenant": "x"}\n{"id": 7}\n'}
        self.assertRegex(self.load(bad).body["message"], "^bad.jsonl:2: ")
        self.assertEqual(self.stored("fine"), [])
        result = self.load(bad, skipErrors=True).body
        self.assertEqual((result["created"], result["skipped"], len(result["reasons"])), (1, 1, 1))
        self.ask("cancel", job="s")
        self.assertEqual((self.call("samples", job="s", count=10).status, self.ask("keys")["items"]), (499, 7))

    def test_traffic_has_the_applications_requests_as_it_wrote_them(self) -> None:
        self.make_orders()
        seen = self.ask("requests")
        self.assertEqual([each["operation"] for each in seen["requests"]], ["POST", "POST"])

        written = "SELECT c.id FROM c WHERE c.receipt < @n ORDER BY c.receipt"
        given = {"parameters": [{"name": "@n", "value": LARGE}]}
        plan = self.server.query(self.path, written, PLAN, **given).body
        sent = plan["queryInfo"]["rewrittenQuery"].replace("{documentdb-formattableorderbyquery-filter}", "true")
        for _ in range(2):
            for partition in range(5):
                self.server.query(self.path, sent, {"x-ms-documentdb-partitionkeyrangeid": str(partition)}, **given)
        for _ in range(6):
            self.server.send("GET", f"{self.path}/docs/o0", None, key_header("t0", "u0"))
        self.server.query(self.path, "SELECT c.value FROM c")
        self.server.send("POST", f"{self.path}/docs", b"\xff", {"x-ms-documentdb-isquery": "true",
                                                                "x-ms-documentdb-partitionkey": "[\xff"})

        news = self.ask("requests", instance=seen["instance"], after=2)["requests"]
        self.assertEqual([(each["operation"], each.get("route"), each["status"]) for each in news], [
            ("query plan", None, 200), *[("query", "fan-out", 200)] * 10, *[("read", "single-partition", 200)] * 6,
            *[("query", None, 400)] * 2])
        self.assertEqual((news[1]["query"], news[1]["parameters"]), (written, {"@n": str(LARGE)}))
        self.assertEqual((news[11]["id"], news[11]["key"], news[11]["charge"]), ("o0", key_texts("t0", "u0"), 1))
        self.assertIn("reserved word", news[17]["error"])

        advice = self.ask("advice", job="a")["advice"]
        self.assertEqual([(each["query"], each["share"]) for each in advice["queries"]], [(written, 0.25)])
        self.assertEqual([(each["operation"], each["share"]) for each in advice["operations"]], [("read", 0.75)])
        self.assertEqual(advice["sample"]["items"], 120)
        bare = self.ask("advice", job="b", after=news[-1]["number"])
        self.assertEqual(bare["advice"]["queries"], [])
        self.assertNotRegex(bare["page"], "--queries|--write-rate")


class FolderTest(EndpointsTest):
    def account(self) -> tuple[str, ...]:
        return ("--data", str(self.folder / "data"))

    def test_no_request_keeps_the_traffic_from_being_listed(self) -> None:
        self.make_orders([])
        paths = ["/dbs/" + "x" * 3000 + "/colls/y/docs", "/dbs/\0/colls/\n", f"{self.path}/docs/a", f"{self.path}/docs"]
        for path in paths:
            self.server.send("GET", path, None, key_header([1], {"a": 2}, 3))
        self.assertEqual([each["path"] for each in self.ask("requests")["requests"][2:]], paths)

    def test_only_the_latest_requests_are_kept(self) -> None:
        for number in range(1005):
            self.server.send("GET", f"/dbs/{number}")
        self.assertEqual([each["path"] for each in self.ask("requests")["requests"]],
                         [f"/dbs/{number}" for number in range(5, 1005)])
