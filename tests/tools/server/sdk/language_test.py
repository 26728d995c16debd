"""Where the server follows the service, and the library is stricter or more lenient."""

import unittest
from typing import Any

from server import PLAN, WHOLE, Answer, Headers, Server, key_header

ITEMS = [{"id": str(n), "k": n % 2, "n": n, "skip": n, "o": {"x": n}, "list": [n]} for n in range(4)]


class LanguageTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = Server(self)
        self.use()

    def use(self, **settings: Any) -> None:
        self.container = self.server.make_container(["/k"], ITEMS, **settings)

    def query(self, sql: str, headers: Headers = {}, **more: Any) -> Answer:
        return self.server.query(self.container, sql, headers, **more)

    def in_script(self, sql: str) -> Answer:
        body = "function (sql) { __.queryDocuments(__.getSelfLink(), sql); }"
        self.server.send("POST", f"{self.container}/sprocs", {"id": "ask", "body": body})
        return self.server.send("POST", f"{self.container}/sprocs/ask", [sql], key_header(0))

    def assert_refused(self, sql: str, words: str) -> None:
        for answer in self.query(sql), self.query(sql, PLAN), self.query(sql, key_header(0)), self.in_script(sql):
            self.assertEqual(answer.status, 400, sql)
            self.assertIn(words, answer.body["message"])

    def test_a_parameter_that_is_not_supplied_is_undefined(self) -> None:
        sql = "SELECT @absent AS v FROM c WHERE c.id = '0' OR c.k = @absent"
        self.assertEqual(self.query(sql, WHOLE, parameters=[{"name": "@ABSENT", "value": 1}]).body["Documents"], [{}])
        self.assertEqual(self.query(sql, PLAN).status, 200)
        self.assertEqual(self.in_script(sql).body, [{}])
        listing = {"query": "SELECT * FROM r WHERE r.id = @absent"}
        listed = self.server.send("POST", "/dbs", listing, {"x-ms-documentdb-isquery": "True"})
        self.assertEqual(listed.body["_count"], 0)
        self.assert_refused("SELECT TOP @n * FROM c", "SC2060")
        self.assert_refused("SELECT * FROM c OFFSET @n LIMIT 1", "SC2062")

    def test_what_the_library_only_warns_of_is_refused(self) -> None:
        self.assert_refused("SELECT VALUE c.list[c.n] FROM c", "SC2990")
        joins = "SELECT VALUE 1 FROM c " + " ".join(f"JOIN t{n} IN c.list" for n in range(10))
        self.assertEqual(self.query(joins).status, 200)
        self.assert_refused(joins + " WHERE EXISTS(SELECT 1 FROM a IN c.list JOIN b IN c.list)", "SC3002")

    def test_a_distance_takes_no_direction(self) -> None:
        sql = "SELECT TOP 1 * FROM c ORDER BY (VectorDistance(c.list, [1]))"
        for ending, status in (" -- asc", 200), (" Asc", 400), (" DESC", 400):
            self.assertEqual([self.query(sql + ending, headers).status for headers in (WHOLE, PLAN)], [status] * 2)

    def test_a_computed_property_is_refused_as_its_query_would_be(self) -> None:
        self.use(computedProperties=[{"name": "picked", "query": "SELECT VALUE c.list[c.n] FROM c"}])
        self.assert_refused("SELECT VALUE c.picked FROM c", "SC2990")
        self.assertEqual(self.query("SELECT VALUE c.n FROM c").status, 200)

    def test_order_by_a_computed_property_needs_an_index_by_its_name(self) -> None:
        computed = [{"name": "twice", "query": "SELECT VALUE c.n * 2 FROM c"}]
        sql = "SELECT VALUE c.twice FROM c ORDER BY c.twice DESC"
        self.use(computedProperties=computed)
        self.assert_refused(sql, "/twice/?")
        self.use(computedProperties=computed, indexingPolicy={"includedPaths": [{"path": "/*"}, {"path": "/twice/?"}]})
        self.assertEqual(self.query(sql, WHOLE).body["Documents"], [6, 4, 2, 0])

    def test_an_aggregate_in_an_expression_needs_a_key(self) -> None:
        sql = "SELECT VALUE COUNT(1) + 1 FROM c"
        self.assertEqual([self.query(sql).status, self.query(sql, PLAN).status], [400, 400])
        for answer in self.query(sql, key_header(0)), self.query(sql + " WHERE c.k = 0"):
            self.assertEqual(answer.body["Documents"], [3])

    def test_order_by_needs_an_index(self) -> None:
        self.use(indexingPolicy={"includedPaths": [{"path": "/n/?"}, {"path": "/o/?"}, {"path": "/list/[]/?"}],
                                 "excludedPaths": [{"path": "/*"}],
                                 "compositeIndexes": [[{"path": "/twice"}, {"path": "/skip"}]]},
                 computedProperties=[{"name": "twice", "query": "SELECT VALUE c.n * 2 FROM c"}])
        for keys in "c.n", "c.id", "c._ts", "c.list[0]", "c.twice, c.skip":
            self.assertEqual(len(self.query(f"SELECT * FROM c WHERE c.skip > 0 ORDER BY {keys}", WHOLE).ids()), 3)
        for key in "c.skip", "c.o.x":
            self.assert_refused(f"SELECT * FROM c ORDER BY {key}", "excluded")
        self.assert_refused("SELECT * FROM c ORDER BY c.n, c.id", "composite index")
        self.assertEqual(self.query("SELECT VALUE COUNT(1) FROM c ORDER BY c.skip", WHOLE).body["Documents"], [4])
        self.use(indexingPolicy={"indexingMode": "none"})
        self.assert_refused("SELECT * FROM c ORDER BY c.n", "indexingMode")

    def test_a_result_that_is_no_number_has_its_substatus(self) -> None:
        self.assertEqual(self.query("SELECT VALUE 1 / c.n FROM c", WHOLE).fault(), (400, 4001))
