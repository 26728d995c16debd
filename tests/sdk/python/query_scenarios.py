"""Queries across partitions, which the SDK merges by the server's plan, and the queries that the service refuses."""

from typing import Any

from scenario import Item, Scenario, across, count_ranges, ids, split

ORDERS: list[Item] = [{"id": f"o{n:02}", "k": f"p{n % 20}", "n": n * 17 % 60, "colour": ["red", "green", "blue"][n % 3],
                       "tags": [f"t{n % 4}", "all"]} for n in range(60)]
BY_COLOUR = {"compositeIndexes": [[{"path": "/colour", "order": "ascending"}, {"path": "/n", "order": "descending"}]]}
BY_COLOUR_THEN_N = sorted(ORDERS, key=lambda order: (order["colour"], -order["n"]))
NUMBERS = list(range(60))

ORDERED: dict[str, list[Any]] = {
    "SELECT VALUE c.n FROM c ORDER BY c.n": NUMBERS,
    "SELECT c.n FROM c WHERE c.n >= @count ORDER BY c.n DESC": [{"n": n} for n in range(59, 5, -1)],
    "SELECT VALUE c.id FROM c ORDER BY c.colour, c.n DESC": [order["id"] for order in BY_COLOUR_THEN_N],
    "SELECT TOP @count VALUE c.n FROM c ORDER BY c.n": NUMBERS[:6],
    "SELECT VALUE c.n FROM c ORDER BY c.n OFFSET 13 LIMIT 20": NUMBERS[13:33],
    "SELECT DISTINCT VALUE c.colour FROM c ORDER BY c.colour DESC": ["red", "green", "blue"],
    "SELECT VALUE c.n FROM c JOIN t IN c.tags WHERE t = 'all' ORDER BY c.n": NUMBERS,
    "SELECT VALUE c.id FROM c WHERE c.k IN ('p1', 'p2') ORDER BY c.id": ["o01", "o02", "o21", "o22", "o41", "o42"],
    "SELECT VALUE COUNT(1) FROM c": [60],
    "SELECT VALUE COUNT(1) FROM c WHERE false": [0],
    "SELECT VALUE COUNTIF(c.colour = 'red') FROM c": [20],
    "SELECT VALUE SUM(c.n) FROM c": [sum(NUMBERS)],
    "SELECT VALUE AVG(c.n) FROM c": [29.5],
    "SELECT VALUE MIN(c.colour) FROM c": ["blue"],
    "SELECT VALUE MAX(c.n) FROM c WHERE c.n < 2": [1],
    "SELECT TOP 9 VALUE 1 FROM c": [1] * 9,
    "SELECT VALUE 1 FROM c OFFSET 50 LIMIT 20": [1] * 10,
}
UNORDERED: dict[str, list[Any]] = {
    "SELECT VALUE c.n FROM c": NUMBERS,
    "SELECT VALUE t FROM c JOIN t IN c.tags WHERE t != 'all'": [f"t{n % 4}" for n in NUMBERS],
    "SELECT VALUE c.n FROM c WHERE EXISTS(SELECT 1 FROM t IN c.tags WHERE t = 'all')": NUMBERS,
    "SELECT DISTINCT VALUE c.colour FROM c": ["red", "green", "blue"],
}


def resumed(query: Any, between_pages: Any = lambda: None) -> list[Any]:
    """Reads each page from a new query, with the token of the page before."""
    rows: list[Any] = []
    token = None
    while True:
        pages = query().by_page(token)
        rows += next(pages, [])
        token = pages.continuation_token
        if not token:
            return rows
        between_pages()


class Queries(Scenario):
    def test_every_shape_across_partitions_in_small_and_large_pages(self) -> None:
        c = self.make("/k", items=ORDERS, indexing_policy=BY_COLOUR)
        for sql, expected in (ORDERED | UNORDERED).items():
            for size in 7, None:
                with self.subTest(sql=sql, size=size):
                    rows = list(across(c, sql, parameters=[{"name": "@count", "value": 6}], max_item_count=size))
                    (self.assertEqual if sql in ORDERED else self.assertCountEqual)(rows, expected)

    def test_a_page_is_no_larger_than_was_asked(self) -> None:
        c = self.make("/k", items=ORDERS)

        def sizes(sql: str, most: int) -> list[int]:
            return [len(list(page)) for page in across(c, sql, max_item_count=most).by_page()]

        self.assertEqual(sizes("SELECT * FROM c ORDER BY c.n", 25), [25, 25, 10])
        # Without a plan, a page also ends with its physical partition.
        held = [len(list(c.query_items("SELECT * FROM c", feed_range=each))) for each in c.read_feed_ranges()]
        self.assertEqual(sizes("SELECT * FROM c", 7), [min(7, count - n) for count in held for n in range(0, count, 7)])

    def test_tokens_resume_a_query(self) -> None:
        c = self.make("/k", items=ORDERS)
        self.assertEqual(ids(resumed(lambda: across(c, "SELECT * FROM c", max_item_count=7))), ids(ORDERS))
        sql = "SELECT VALUE c.id FROM c ORDER BY c.id DESC"
        self.assertEqual(resumed(lambda: c.query_items(sql, partition_key="p1", max_item_count=1)),
                         ["o41", "o21", "o01"])
        pages = c.query_items(sql, partition_key="p1", max_item_count=1).by_page()
        next(pages)
        with self.refused(400, "continuation token"):
            next(c.query_items(sql, partition_key="p2").by_page(pages.continuation_token))

    def test_feed_ranges_divide_a_query(self) -> None:
        c = self.make("/k", items=ORDERS)
        parts = [ids(c.query_items("SELECT * FROM c", feed_range=each)) for each in c.read_feed_ranges()]
        self.assertEqual((len(parts), sorted(sum(parts, []))), (5, ids(ORDERS)))

    def test_what_the_service_refuses_this_sdk_is_refused(self) -> None:
        c = self.make("/k", items=ORDERS, throughput=400)
        with self.refused(400, "Cross partition query is required but disabled"):
            list(c.query_items("SELECT * FROM c"))
        for sql, words, count in [
            ("SELECT COUNT(1) AS n FROM c", "only supports 'VALUE", 1),
            ("SELECT SUM(c.n) FROM c WHERE c.k = 'p1'", "only supports 'VALUE", 1),
            ("SELECT c.k, COUNT(1) AS n FROM c GROUP BY c.k", "only supports 'VALUE", 1),
            ("SELECT VALUE COUNT(1) FROM c GROUP BY c.colour", "Query contained GroupBy", 3),
            ("SELECT VALUE COUNT(1) FROM (SELECT DISTINCT c.colour FROM c)", "Query contained DCount", 1),
            ("SELECT VALUE SUM(d) FROM (SELECT DISTINCT VALUE c.n % 4 FROM c) d", "subquery of FROM", 1),
            ("SELECT VALUE COUNT(1) FROM (SELECT DISTINCT c.n FROM c) x WHERE x.n >= 0", "subquery of FROM", 1),
            ("SELECT VALUE COUNT(1) + 1 FROM c", "partition key", 1),
        ]:
            with self.subTest(sql=sql), self.refused(400, words):
                list(across(c, sql))
            self.assertEqual(len(list(c.query_items(sql, partition_key="p1"))), count)
        with self.refused(400, "composite index"):
            list(across(c, "SELECT * FROM c ORDER BY c.colour, c.n"))

    def test_index_metrics_name_the_index(self) -> None:
        c = self.make("/k", items=ORDERS[:1])
        list(across(c, "SELECT * FROM c WHERE c.n = 0", populate_index_metrics=True))
        metrics = c.client_connection.last_response_headers["x-ms-cosmos-index-utilization"]
        self.assertEqual([index["IndexSpec"] for index in metrics["UtilizedSingleIndexes"]], ["/n/?"])

    def test_a_client_with_old_ranges_sorts_after_a_split(self) -> None:
        c = self.make("/k", items=ORDERS, throughput=400)
        sql = "SELECT VALUE c.n FROM c ORDER BY c.n"
        self.assertEqual(list(across(c, sql)), NUMBERS)
        split(c)
        self.assertEqual(list(across(c, sql, max_item_count=3)), NUMBERS)


EVENTS: list[Item] = [
    {"id": f"{tenant}-{user}-{n}", "tenant": tenant, "user": f"u{user}", "session": n, "pad": "x" * 200}
    for tenant, users in (("large", 30), ("small", 2), ("other", 3)) for user in range(users) for n in range(2)]
LEVELS = "/tenant", "/user", "/session"


class Prefixes(Scenario):
    flags = ("--physical-limit", "8KB")

    def check(self, c: Any, events: list[Item]) -> None:
        prefixes: list[list[Any]] = [["large"], ["small"], ["large", "u1"], ["large", "u1", 0], ["absent"]]
        for prefix in prefixes:
            under = [event for event in events if [event[level[1:]] for level in LEVELS][:len(prefix)] == prefix]
            self.assertEqual(ids(c.query_items("SELECT * FROM c", partition_key=prefix)), ids(under), prefix)
            where = " AND ".join(f"c.{level[1:]} = {value!r}" for level, value in zip(LEVELS, prefix))
            self.assertEqual(list(across(c, f"SELECT VALUE c.id FROM c WHERE {where} ORDER BY c.id")), ids(under))
            self.assertEqual(list(across(c, f"SELECT VALUE COUNT(1) FROM c WHERE {where}")), [len(under)])

    def test_a_prefix_before_and_after_its_tenant_outgrows_a_partition(self) -> None:
        c = self.make(*LEVELS, items=EVENTS[:4], throughput=400)
        self.check(c, EVENTS[:4])
        for event in EVENTS[4:]:
            c.create_item(event)
        self.check(c, EVENTS)
        self.assertGreater(count_ranges(c), 1)
        self.check(c, EVENTS)

    def test_a_small_prefix_is_paged_while_its_partition_splits(self) -> None:
        c = self.make(*LEVELS, items=EVENTS[:6] + EVENTS[-10:], throughput=400)
        rows = resumed(lambda: c.query_items("SELECT * FROM c", partition_key=["large"], max_item_count=2),
                       lambda: split(c))
        self.assertEqual(ids(rows), ids(EVENTS[:6]))
        self.assertGreater(count_ranges(c), 2)

    def test_a_large_prefix_is_paged_while_its_partitions_split(self) -> None:
        c = self.make(*LEVELS, items=EVENTS[:60], throughput=400)
        before = count_ranges(c)
        self.assertGreater(before, 1)
        pages = c.query_items("SELECT * FROM c WHERE c.session < 2", partition_key=["large"],
                              max_item_count=5).by_page()
        first = list(next(pages))
        for event in EVENTS[:60]:
            c.create_item(event | {"session": event["session"] + 2, "pad": "x" * 600})
        self.assertEqual(ids(first + [row for page in pages for row in page]), ids(EVENTS[:60]))
        self.assertGreater(count_ranges(c), before)
