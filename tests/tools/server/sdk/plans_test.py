"""Which queries the server refuses as the service does, and the plans that it gives for them."""

import base64
import itertools
import json
import re
import unittest
import urllib.parse
from collections.abc import Callable
from typing import Any

from server import FEATURES, PLAN, WHOLE, Answer, Headers, Server, key_header

WORDS = ["red", "bicycles", "fast", "the", "river", "green"]
ITEMS = [{"id": str(n), "k": n % 7, "n": n % 4, "list": [n], "vector": [n, 20 - n * n % 17],
          "text": " ".join(WORDS[(n + i * i) % 6] for i in range(n % 5)) + " filler" * n} for n in range(21)]
DISABLED = {"x-ms-documentdb-query-enablecrosspartition": ""}
RANGE_ID = "x-ms-documentdb-partitionkeyrangeid"
COUNT_DISTINCT = "SELECT VALUE COUNT(1) FROM (SELECT DISTINCT VALUE c.n FROM c)"
TEXT = "FullTextScore(c.text, 'red bicycle', 'bicycle', 'the river', 'RED')"
NEAR = "VectorDistance(c.vector, [3.1, 4.7], false, {distanceFunction: 'euclidean'})"

# Each has a place for a filter, and the features that its plan needs.
MERGED = {
    "SELECT * FROM c {} ORDER BY c.n": {"OrderBy"},
    "SELECT * FROM c {} ORDER BY c.k, c.n DESC": {"MultipleOrderBy"},
    "SELECT TOP 2 * FROM c {}": {"Top"},
    "SELECT * FROM c {} OFFSET 1 LIMIT 1": {"OffsetAndLimit"},
    "SELECT DISTINCT c.n FROM c {}": {"Distinct"},
    "SELECT VALUE SUM(c.n) FROM c {}": {"Aggregate"},
    "SELECT VALUE COUNTIF(c.n > 1) FROM c {}": {"Aggregate", "CountIf"},
    "SELECT VALUE MakeSet(c.n) FROM c {}": {"Aggregate", "ListAndSetAggregate"},
    "SELECT c.n FROM c {} GROUP BY c.n": {"GroupBy"},
    "SELECT VALUE COUNT(1) FROM c {} GROUP BY c.n": {"Aggregate", "GroupBy"},
    "SELECT VALUE COUNT(1) FROM (SELECT DISTINCT c.n FROM c {})": {"DCount", "Distinct"},
    "SELECT TOP 2 * FROM c {} ORDER BY VectorDistance(c.vector, [1, 2])": {"Top", "OrderBy", "NonStreamingOrderBy"},
    "SELECT TOP 2 * FROM c {} ORDER BY RANK FullTextScore(c.text, 'red')": {"HybridSearch"},
    "SELECT TOP 2 * FROM c {} ORDER BY RANK RRF(FullTextScore(c.text, 'red'), FullTextScore(c.id, '1'), [2, 1])":
        {"HybridSearch", "WeightedRankFusion"},
}
WITHOUT_VALUE = {
    "SELECT COUNT(1) FROM c {}": {"NonValueAggregate"},
    "SELECT MIN(c.n) AS a, MAX(c.n) AS b FROM c {}": {"NonValueAggregate", "MultipleAggregates"},
    "SELECT c.n, COUNT(1) AS many FROM c {} GROUP BY c.n": {"NonValueAggregate", "GroupBy"},
}
GROUPING_IN_FROM = [
    "SELECT VALUE COUNT(1) FROM (SELECT DISTINCT c.n FROM c {}) x WHERE x.n >= 0",
    "SELECT VALUE COUNT(1) FROM (SELECT c.n FROM c {} GROUP BY c.n)",
    "SELECT * FROM (SELECT COUNT(1) AS many FROM c {}) x",
    "SELECT VALUE x.n FROM (SELECT * FROM (SELECT DISTINCT c.n FROM c {}) y) x",
    "SELECT VALUE x FROM x IN (SELECT VALUE MakeSet(c.n) FROM c {})",
]
PLAIN = ["SELECT * FROM c {}", "SELECT VALUE x FROM c JOIN x IN c.list {}",
         "SELECT (SELECT VALUE COUNT(1) FROM x IN c.list) AS many FROM c {}"]


def listing(*features: str) -> Headers:
    return PLAN | {"x-ms-cosmos-supported-query-features": ",".join(features)}


class PlansTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = Server(self)
        self.use()

    def use(self, throughput: int = 30_000, **policy: Any) -> None:
        composite = {"compositeIndexes": [[{"path": "/k"}, {"path": "/n", "order": "descending"}]]}
        self.container = self.server.make_container(["/k"], ITEMS, throughput, indexingPolicy=composite | policy)

    def query(self, sql: str, headers: Headers = {}, **more: Any) -> Answer:
        return self.server.query(self.container, sql, headers, **more)

    def rows(self, sql: str, headers: Headers = WHOLE) -> Any:
        answer = self.query(sql, headers)
        self.assertEqual(answer.status, 200, answer.body)
        return answer.body["Documents"]

    def rows_of_each_range(self, sql: str) -> list[Any]:
        ranges = self.server.send("GET", f"{self.container}/pkranges").body["PartitionKeyRanges"]
        return [row for each in ranges for row in self.rows(sql, {RANGE_ID: each["id"]})]

    def test_a_query_across_keys_has_to_be_enabled_even_with_one_physical_partition(self) -> None:
        self.use(throughput=400)
        for sql in *PLAIN, *MERGED, *WITHOUT_VALUE:
            for where in "", "WHERE c.k IN (1, 2)", "WHERE false":
                answer = self.query(sql.format(where), DISABLED)
                self.assertEqual(answer.fault(), (400, 0), sql)
                self.assertIn("Cross partition query is required but disabled", answer.body["message"])
            for scope in key_header(1), {RANGE_ID: "0"}, WHOLE:
                self.rows(sql.format(""), DISABLED | scope)
            self.rows(sql.format("WHERE c.k = 1"), DISABLED)
        never = [{"name": "@ids", "value": []}]
        sql = "SELECT * FROM c WHERE c.k = 1 AND ARRAY_CONTAINS(@ids, c.id)"
        self.assertEqual(self.query(sql, DISABLED, parameters=never).ids(), [])

    def test_what_has_to_be_merged_is_refused_with_its_plan(self) -> None:
        for throughput in 400, 30_000:
            self.use(throughput)
            for sql in MERGED:
                answer = self.query(sql.format(""), {"x-ms-continuation": "the client's own token"})
                self.assertEqual(answer.fault(), (400, 1004), sql)
                self.assertEqual(json.loads(answer.body["additionalErrorInfo"]), self.query(sql.format(""), PLAN).body)
            for sql in WITHOUT_VALUE:
                answer = self.query(sql.format(""))
                self.assertEqual((answer.fault(), "additionalErrorInfo" in answer.body), ((400, 0), False), sql)
                self.assertIn("Cross partition query only supports", answer.body["message"])
            for sql in PLAIN:
                self.assertEqual(len(self.server.all_rows(self.container, sql.format(""))), len(ITEMS))

    def test_a_plan_names_each_feature_that_the_client_lacks(self) -> None:
        def missing(sql: str, headers: Headers) -> set[str]:
            answer = self.query(sql.format(""), headers)
            named = set(re.findall(r"Query contained (\w+),", answer.body.get("message", "")))
            self.assertEqual(answer.status, 400 if named else 200, answer.body)
            return named

        for sql in *MERGED, *WITHOUT_VALUE, *PLAIN:
            needed = (MERGED | WITHOUT_VALUE).get(sql, set())
            self.assertEqual(missing(sql, {"x-ms-cosmos-is-query-plan-request": "True"}), needed)
            self.assertEqual(missing(sql, listing(*needed)), set())
            for feature in needed:
                self.assertEqual(missing(sql, listing(*set(FEATURES) - {feature})), {feature})

    def test_the_client_counts_distinct_rows(self) -> None:
        named = "SELECT COUNT(d) AS kinds FROM (SELECT DISTINCT c.n FROM c WHERE c.n > 0) d"
        for sql, alias, count in (COUNT_DISTINCT, "", 4), (named, "kinds", 3):
            info = self.query(sql, PLAN).body["queryInfo"]
            self.assertEqual((info["dCountInfo"], info["distinctType"], info["aggregates"]),
                             ({"dCountAlias": alias}, "Unordered", []))
            self.assertEqual(len({json.dumps(row) for row in self.rows_of_each_range(info["rewrittenQuery"])}), count)
        for other in COUNT_DISTINCT.replace("COUNT", "SUM"), named + " WHERE d.n > 1", named.replace("(d)", "(d.x)"):
            self.assertEqual(self.query(other, PLAN).status, 400, other)

    def test_a_subquery_in_from_that_groups_needs_one_key_whatever_the_client_and_the_partitions(self) -> None:
        clients = [{"User-Agent": name} for name in ("azure-cosmos-js/4.9.3", "azsdk-python-cosmos/4.17.1", "Java")]
        kinds: list[Headers] = [{}, PLAN]
        for throughput in 400, 30_000:
            self.use(throughput)
            for sql, client, kind in itertools.product(GROUPING_IN_FROM, clients, kinds):
                for where in "", "WHERE c.k IN (1, 2)":
                    answer = self.query(sql.format(where), client | kind)
                    self.assertEqual(answer.fault(), (400, 0), sql)
                    self.assertIn("in the subquery of FROM", answer.body["message"])
                self.assertEqual(self.query(sql.format("WHERE c.k = 1"), client | kind).status, 200, sql)
                self.assertEqual(self.query(sql.format(""), client | kind | key_header(1)).status, 200, sql)

    def test_a_subquery_in_from_whose_groups_lie_in_one_key_needs_no_merging(self) -> None:
        for sql in ("SELECT * FROM (SELECT c.k, COUNT(1) AS n FROM c GROUP BY c.k) d WHERE d.n > 1",
                    "SELECT VALUE d.id FROM (SELECT DISTINCT VALUE c FROM c) d",
                    "SELECT VALUE d.n FROM (SELECT DISTINCT c.n, c.k FROM c) d"):
            self.assertEqual(self.query(sql, PLAN | {"User-Agent": "Java"}).status, 200, sql)
            whole = sorted(map(json.dumps, self.query(sql).body["Documents"]))
            self.assertGreater(len(whole), 1)
            self.assertEqual(sorted(map(json.dumps, self.rows_of_each_range(sql))), whole)
            self.assertEqual(self.query(sql + " OFFSET 1 LIMIT 1", PLAN).status, 400, sql)

    def test_a_query_that_no_client_can_merge_has_no_plan_even_with_one_physical_partition(self) -> None:
        self.use(throughput=400)
        sql = "SELECT c.n FROM c GROUP BY c.n ORDER BY c.n"
        self.assertEqual([self.query(sql, headers).status for headers in (PLAN, PLAN | key_header(1))], [400, 200])

    def test_each_version_of_the_javascript_sdk_gets_distinct_rows_counted(self) -> None:
        for header in "x-ms-useragent", "User-Agent":
            client = {header: "Node.js/18.0.0 (linux; x64) azure-cosmos-js/3.17.3"}
            plan = self.query(COUNT_DISTINCT, client | listing("Aggregate", "Distinct")).body
            self.assertEqual(len(plan["queryRanges"]), 1)
            self.assertEqual(self.rows(plan["queryInfo"]["rewrittenQuery"], client | {RANGE_ID: "0"}), [4])

    def follow_hybrid_plan(self, sql: str) -> list[Any]:
        """Does what an SDK does."""
        info = self.query(sql, PLAN).body["hybridSearchQueryInfo"]
        parts = self.rows_of_each_range(info["globalStatisticsQuery"])
        values = {"totaldocumentcount": sum(part["documentCount"] for part in parts)}
        for n, texts in enumerate(zip(*(part["fullTextStatistics"] for part in parts))):
            values[f"totalwordcount-{n}"] = sum(text["totalWordCount"] for text in texts)
            values[f"hitcountsarray-{n}"] = [sum(hits) for hits in zip(*(text["hitCounts"] for text in texts))]
        self.assertEqual(info["requiresGlobalStatistics"], len(values) > 1)

        found: dict[str, Any] = {}
        for n, component in enumerate(info["componentQueryInfos"]):
            text = re.sub(r"{documentdb-formattablehybridsearchquery-(.*?)}", lambda name: str(values[name[1]]),
                          component["rewrittenQuery"])
            scores = [row["payload"]["componentScores"][n] for row in self.rows(text)]
            self.assertEqual(scores, sorted(scores, reverse=component["orderBy"] == ["Descending"]))
            found |= {row["_rid"]: row["payload"] for row in self.rows_of_each_range(text)}
        for given in info["componentWeights"] or []:
            self.assertIsInstance(given, float)  # The Java SDK needs the decimal point.
        fused = dict.fromkeys(found, 0.0)
        for n, component in enumerate(info["componentQueryInfos"]):
            ranks = sorted({row["componentScores"][n] for row in found.values()},
                           reverse=component["orderBy"] == ["Descending"])
            weight = info["componentWeights"][n] if info["componentWeights"] else 1
            for rid, row in found.items():
                fused[rid] += weight / (61 + ranks.index(row["componentScores"][n]))
        best = sorted(found, key=lambda rid: -fused[rid])
        return [found[rid]["payload"] for rid in best[info["skip"] or 0:][:info["take"]]]

    def test_a_hybrid_plan_ranks_as_the_whole_query_does(self) -> None:
        for rank in (TEXT, f"RRF({NEAR}, {TEXT}, [1.01, 1])", f"RRF({TEXT}, {NEAR}, [2.03, -1])",
                     f"RRF({NEAR}, VectorDistance(c.vector, [1, 0.1]), [1, 3.01])"):
            for sql in (f"SELECT TOP 5 VALUE c.id FROM c ORDER BY RANK {rank}",
                        f"SELECT d.id, d.n FROM root d WHERE d.n > 0 ORDER BY RANK {rank.replace('(c.', '(d.')} "
                        "OFFSET 1 LIMIT 3"):
                self.assertEqual(self.follow_hybrid_plan(sql), self.rows(sql), sql)

    def test_a_query_has_a_quota_of_functions(self) -> None:
        def calling(count: int) -> str:
            return "SELECT VALUE udf.f0(1) + " + " + ".join(f"udf.f{n}(1)" for n in range(count)) + " FROM c"

        self.assertEqual([self.query(calling(count), PLAN).status for count in (10, 11)], [200, 400])
        self.assertIn("--no-quotas", self.query(calling(11)).body["message"])

    def test_a_token_holds_only_under_its_key(self) -> None:
        reads: list[Callable[[Headers], Answer]] = [
            lambda headers: self.query("SELECT * FROM c", headers),
            lambda headers: self.query("SELECT * FROM c ORDER BY c.n", WHOLE | headers),
            lambda headers: self.server.send("GET", f"{self.container}/docs", None, headers)]
        keys: list[Headers] = [key_header(1), key_header(2), {}]
        for read in reads:
            for first, other in itertools.permutations(keys, 2):
                page = read(first | {"x-ms-max-item-count": "1"})
                token = {"x-ms-continuation": page.headers["x-ms-continuation"]}
                self.assertEqual([read(first | token).status, read(other | token).status], [200, 400])

    def test_the_servers_tokens_resume_a_query_of_any_shape(self) -> None:
        for sql in ("SELECT DISTINCT c.k FROM c", "SELECT c.k, COUNT(1) AS n FROM c GROUP BY c.k",
                    "SELECT VALUE c.id FROM c ORDER BY c.id OFFSET 5 LIMIT 9"):
            found, token = [], ""
            while token is not None:
                page = self.query(sql, WHOLE | {"x-ms-max-item-count": "2", "x-ms-continuation": token})
                found += page.body["Documents"]
                token = page.headers["x-ms-continuation"]
            self.assertEqual(found, self.rows(sql))

    def test_a_page_size_of_zero_is_the_default(self) -> None:
        sql = "SELECT VALUE x FROM c JOIN x IN (SELECT VALUE [1, 2, 3, 4, 5, 6])"
        self.assertEqual(len(self.rows(sql, WHOLE | {"x-ms-max-item-count": "0"})), 100)
        for path in "/dbs", f"{self.container}/docs", f"{self.container}/pkranges":
            statuses = [self.server.send("GET", path, None, {"x-ms-max-item-count": n}).status for n in ("0", "-2")]
            self.assertEqual(statuses, [200, 400])

    def test_index_metrics_tell_the_indexes_that_exist_from_those_that_would_help(self) -> None:
        self.use(includedPaths=[{"path": "/*"}], excludedPaths=[{"path": "/text/?"}])

        def metrics(sql: str, scope: Headers = WHOLE) -> list[list[Any]]:
            name = "x-ms-cosmos-index-utilization"
            self.assertIsNone(self.query(sql, scope).headers[name])
            first, second = (self.query(sql, scope | {f"x-ms-cosmos-populateindexmetrics{form}": "True"}).headers[name]
                             for form in ("", "-V2"))
            old, new = json.loads(base64.b64decode(first)), json.loads(urllib.parse.unquote(second))
            found = []
            for use in "Utilized", "Potential":
                for kind, member in ("Single", "IndexSpec"), ("Composite", "IndexSpecs"):
                    found.append([index[member] for index in old[f"{use}{kind}Indexes"]])
                    self.assertEqual([index[member] for index in new[f"{use}Indexes"][f"{kind}Indexes"]], found[-1])
            return found

        self.assertEqual(metrics("SELECT * FROM c"), [[], [], [], []])
        self.assertEqual(metrics("SELECT * FROM c", key_header(1)), [["/k/?"], [], [], []])
        self.assertEqual(metrics("SELECT c.id FROM c JOIN x IN c.list WHERE x = 1"), [["/list/[]/?"], [], [], []])
        self.assertEqual(metrics("SELECT * FROM c WHERE c.n > 1 AND c.text = 'a'"),
                         [["/n/?"], [], ["/text/?"], [["/text ASC", "/n ASC"]]])
        self.assertEqual(metrics("SELECT * FROM c ORDER BY c.k DESC, c.n"), [[], [["/k ASC", "/n DESC"]], [], []])
        wide = "SELECT * FROM c WHERE " + " OR ".join(f"c.property{n} = 1" for n in range(400))
        self.assertEqual(len(metrics(wide)[0]), 24)
