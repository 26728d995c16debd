"""orrery bench. The times themselves are not judged."""

import os
from typing import Any

from program import ENDLESS_ITEM, ENDLESS_QUERY, USERS, ProgramTest, lines_of

ITEMS = tuple({"id": str(n), "tenant": f"t{n % 4}", "age": n} for n in range(20))
BRIEFLY = ("--time", "2ms")


class BenchTest(ProgramTest):
    def outline(self, report: Any) -> list[tuple[str, str, int]]:
        return [(each["name"], each["route"], each["rows"]) for each in report["measurements"]]

    def test_times_point_reads_and_each_query_of_a_container(self) -> None:
        self.create_users(items=ITEMS)
        before = self.rows("export", *USERS)
        self.write("queries.sql", "-- name: by tenant\nSELECT * FROM c WHERE c.tenant = @t;\n"
                                  "SELECT c.id FROM c WHERE c.age < 3;")
        report = self.document("bench", *USERS, *BRIEFLY, "--queries", "queries.sql", "--param", "@t=t1",
                               "SELECT VALUE COUNT(1) FROM c")
        self.assertEqual(self.outline(report), [
            ("point read", "single-partition", 1), ("SELECT VALUE COUNT(1) FROM c", "fan-out", 1),
            ("by tenant", "single-partition", 5), ("SELECT c.id FROM c WHERE c.age < 3", "fan-out", 3)])
        for each in report["measurements"]:
            self.assertGreaterEqual(each["runs"], 1)
            self.assertTrue(0 < each["medianMs"] <= each["p95Ms"])
            self.assertEqual("fullScanMs" in each, each["name"] != "point read")
        self.assertNotIn("load", report)
        self.assertEqual(self.rows("export", *USERS), before)

    def test_a_log_brings_its_own_parameters(self) -> None:
        self.create_users(items=ITEMS)
        sql = "SELECT * FROM c WHERE c.age < @n"
        log = lines_of(*({"query": sql, "parameters": [{"name": "@n", "value": n}]} for n in (7, 2)))
        report = self.document("bench", *USERS, *BRIEFLY, "--queries", "-", stdin=log)
        self.assertEqual(self.outline(report)[1:], [(sql, "fan-out", 7)])

    def test_loads_a_file_and_leaves_nothing_behind(self) -> None:
        self.environment["TMPDIR"] = str(self.folder)
        self.write("items.json", lines_of(*ITEMS, {"id": "no key"}, {"id": "odd key", "tenant": [1]}))
        words = ("bench", "--file", "items.json", "--partition-key", "/tenant", *BRIEFLY, "SELECT *\nFROM c")
        report = self.document(*words)
        self.assertEqual(report["load"]["items"], 22)
        self.assertGreater(report["load"]["bytesOnDisk"], 0)
        text = self.orrery(*words).stdout
        self.assertRegex(text, r"^Loaded 22 items in .* on disk\.\nwork +route +rows +median +p95 +full scan\n")
        self.assertRegex(text, r"\nSELECT \* FROM c +fan-out +22 ")
        self.assertEqual(os.listdir(self.folder), ["items.json"])

    def test_an_empty_container_has_no_point_reads(self) -> None:
        self.create_users()
        self.assertEqual(self.outline(self.document("bench", *USERS, *BRIEFLY, "SELECT * FROM c")),
                         [("SELECT * FROM c", "fan-out", 0)])

    def test_a_query_that_runs_out_of_time(self) -> None:
        self.create_users(items=(ENDLESS_ITEM,))
        self.refused("time limit", "bench", *USERS, *BRIEFLY, "--timeout", "50ms", ENDLESS_QUERY)

    def test_names_the_query_at_fault(self) -> None:
        self.write("bad.sql", "SELECT 1;\nSELECT FROM;")
        self.refused("bad.sql:2:1", "bench", "--file", "absent.json", "--partition-key", "/a", "--queries", "bad.sql")
        self.create_users(items=ITEMS)
        self.write("unbound.sql", "SELECT 1;\n\nSELECT @x;")
        self.refused("unbound.sql:3:1.*'@x' has no value", "bench", *USERS, *BRIEFLY, "--queries", "unbound.sql")

    def test_a_file_without_a_query(self) -> None:
        self.create_users(items=ITEMS)
        self.refused("empty.sql has no query", "bench", *USERS, "--queries", self.write("empty.sql", "-- none\n"))

    def test_bad_usage(self) -> None:
        self.refused("--container or --file", "bench", "SELECT 1", status=2)
        self.refused("--partition-key", "bench", "--file", "items.json", status=2)
        self.refused("--time", "bench", *USERS, "--time", "0", status=2)
