"""Where the pages of a query end, and what their metrics say."""

import unittest
from collections.abc import Callable
from typing import Any

from server import WHOLE, Answer, Headers, Server, key_header

ITEMS = [{"id": f"i{n:02}", "k": n, "n": n % 4, "list": [1, 2], "text": "x" * 1000} for n in range(40)]
RANGE_ID = "x-ms-documentdb-partitionkeyrangeid"


class PagesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = Server(self)
        policy = {"includedPaths": [{"path": "/*"}], "excludedPaths": [{"path": "/text/?"}]}
        self.container = self.server.make_container(["/k"], ITEMS, indexingPolicy=policy)
        self.ranges = self.server.send("GET", f"{self.container}/pkranges").body["PartitionKeyRanges"]

    def query(self, sql: str) -> Callable[[Headers], Answer]:
        return lambda headers: self.server.query(self.container, sql, headers)

    def feed(self, headers: Headers) -> Answer:
        return self.server.send("GET", f"{self.container}/docs", None, headers)

    def pages(self, read: Callable[[Headers], Answer], headers: Headers = {}, token: str | None = "") -> list[Any]:
        found = []
        while token is not None:
            page = read(headers | {"x-ms-continuation": token})
            found.append(page.body["Documents"])
            token = page.headers["x-ms-continuation"]
        return found

    def test_without_a_scope_a_page_ends_with_its_physical_partition(self) -> None:
        for read in (self.feed, self.query("SELECT c.id FROM c"), self.query("SELECT c.id FROM c WHERE c.id = 'i07'"),
                     self.query("SELECT c.id, x FROM c JOIN x IN c.list")):
            parts = [read({RANGE_ID: each["id"]}).body["Documents"] for each in self.ranges]
            self.assertEqual((len(parts), self.pages(read)), (5, parts))
            self.assertEqual(self.pages(read, WHOLE), [sum(parts, [])])
            for size in 1, 3:
                cut = [part[start:start + size] for part in parts for start in range(0, len(part), size)]
                self.assertEqual([page for page in self.pages(read, {"x-ms-max-item-count": str(size)}) if page], cut)

    def test_only_the_partitions_on_the_route_have_a_page(self) -> None:
        self.assertEqual(self.pages(self.query("SELECT VALUE c.id FROM c WHERE c.k = 7")), [["i07"]])
        self.assertEqual(self.pages(self.query("SELECT VALUE c.id FROM c WHERE false")), [[]])
        pair = self.pages(self.query("SELECT VALUE c.id FROM c WHERE c.k IN (1, 2)"))
        self.assertEqual((sorted(sum(pair, [])), all(pair)), (["i01", "i02"], True))

    def test_the_token_between_two_partitions_outlasts_their_split(self) -> None:
        read = self.query("SELECT VALUE c.id FROM c")
        first = read({})
        own = self.server.send("GET", self.container).body["_self"]
        [offer] = [each for each in self.server.send("GET", "/offers").body["Offers"] if each["resource"] == own]
        self.server.send("PUT", f"/offers/{offer['id']}", {"content": {"offerThroughput": 100_000}},
                         link=offer["id"].lower())
        rest = self.pages(read, token=first.headers["x-ms-continuation"])
        self.assertEqual((len(rest), sorted(sum(rest, first.body["Documents"]))), (8, [item["id"] for item in ITEMS]))

    def metrics(self, sql: str, scope: Headers = WHOLE) -> dict[str, float]:
        answer = self.query(sql)(scope | {"x-ms-documentdb-populatequerymetrics": "True"})
        pairs = (each.split("=") for each in answer.headers["x-ms-documentdb-query-metrics"].split(";"))
        return {name: float(value) for name, value in pairs}

    def test_metrics_count_the_items_that_the_service_would_load(self) -> None:
        for sql, retrieved, ratio in (
                ("SELECT * FROM c", 40, 1),
                ("SELECT c.id FROM c WHERE c.n = 1", 10, 1),
                ("SELECT c.id FROM c WHERE c.n = 9", 0, 1),
                ("SELECT c.id FROM c WHERE LOWER(c.id) = 'i07'", 40, 1 / 40),
                ("SELECT VALUE SUM(c.k) FROM c WHERE c.n = 1", 10, 1),
                ("SELECT VALUE COUNT(1) FROM c", 0, 1),
                ("SELECT VALUE [{item: COUNT(1)}] FROM c WHERE c.n > 1", 0, 1),
                ("SELECT VALUE COUNT(1) FROM c WHERE c.text = 'y'", 40, 0)):
            metrics = self.metrics(sql)
            self.assertEqual(metrics["retrievedDocumentCount"], retrieved, sql)
            self.assertAlmostEqual(metrics["indexUtilizationRatio"], ratio, delta=0.01, msg=sql)
            self.assertTrue(1000 * retrieved <= metrics["retrievedDocumentSize"] <= 1300 * retrieved, (sql, metrics))
        self.assertEqual(self.metrics("SELECT VALUE COUNT(1) FROM c", key_header(1))["retrievedDocumentCount"], 0)
