"""query, explain, format and locate."""

import json
import signal
import subprocess

from program import ENDLESS_ITEM, ENDLESS_QUERY, PATIENCE, PROGRAM, USERS, ProgramTest, lines_of

ITEMS = tuple({"id": f"u{n}", "tenant": f"t{n % 3}", "age": n} for n in range(10))
AGES = "SELECT VALUE c.age FROM c ORDER BY c.age"


class QueryTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.file = ("--file", self.write("users.json", json.dumps(ITEMS)))

    def test_a_file_and_a_container_give_the_same_rows(self) -> None:
        self.assertEqual(self.rows("query", *self.file, AGES), list(range(10)))
        self.assertEqual(self.rows("query", "--file", "-", AGES, stdin=lines_of(*ITEMS)), list(range(10)))
        self.assertFalse((self.folder / "orrery-data").exists())
        self.create_users("--partitions", "4", items=ITEMS)
        self.assertEqual(self.document("query", *USERS, "-", stdin="\ufeff" + AGES + "\r\n"), list(range(10)))
        self.assertEqual(self.document("query", *USERS, "SELECT * FROM c WHERE c.age < 0"), [])

    def test_any_file_of_objects_can_be_queried(self) -> None:
        items = [{"id": 7}, {"id": 7}, {"id": "a/b", "ttl": 0}, {"id": None}, {"name": "no id"}]
        name = self.write("any.json", json.dumps(items))
        self.assertEqual(self.rows("query", "--file", name, "SELECT c.id, c.ttl, c.name FROM c"), items)
        self.refused("any.json:1", "query", "--file", name, "--partition-key", "/name", "SELECT * FROM c")

    def test_parameters(self) -> None:
        self.assertEqual(
            self.rows("query", *self.file, "--param", "@a=[1]", "--param-json", '@b=[1,"x=y"]', "--param", "@c=",
                      "SELECT TOP 1 VALUE [@a, @b, @c] FROM c"),
            [["[1]", [1, "x=y"], ""]])
        self.refused("@b", "query", *self.file, "--param-json", "@b={", "SELECT VALUE @b")
        self.refused("@missing", "query", *self.file, "SELECT VALUE @missing")

    def test_key_and_statistics(self) -> None:
        self.create_users("--partitions", "4", items=ITEMS)
        done = self.orrery("query", *USERS, "--key", '["t1"]', "--stats", "--threads", "1", AGES)
        self.assertEqual(done.stdout, "1\n4\n7\n")
        self.assertRegex(done.stderr, r"^3 rows, .*, 1 of 4 partitions, 3 items read, .* RU\n$")

    def test_pages_join_up_across_processes(self) -> None:
        self.create_users("--partitions", "4", items=ITEMS)
        pages: list[list[int]] = []
        token = ""
        while token or not pages:
            done = self.orrery("query", *USERS, "--page-size", "4", "--continuation", token, "--format", "json", AGES)
            pages.append(json.loads(done.stdout))
            token = self.continuation(done)
        self.assertEqual(pages, [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]])
        self.refused("continuation", "query", *USERS, "--continuation", "nonsense", AGES)

    def test_a_syntax_error_has_a_position_a_caret_and_a_hint(self) -> None:
        self.refused(r'line 1, column 10.*\n {11}\^.*hint: .*c\["value"\]',
                     "query", *self.file, "SELECT c.value FROM c")

    def test_a_table_aligns_wide_characters_and_defuses_control_characters(self) -> None:
        name = self.write("odd.json", lines_of({"id": "1", "name": "日本", "n": 5},
                                               {"id": "2", "name": "e\u0301\x1b[2J\n\u202e", "n": 1234}))
        self.assertEqual(self.on_terminal("query", "--file", name, "SELECT c.name, c.n FROM c ORDER BY c.n").rest(),
                         "name                   n\n"
                         "──────────────────  ────\n"
                         "日本                   5\n"
                         "e\u0301\\u001b[2J\\n\\u202e  1234\n")

    def test_a_table_shows_system_properties_only_when_asked(self) -> None:
        item = {"id": "1", "age": 3, "_rid": "r", "_self": "s", "_etag": "e", "_attachments": "a", "_ts": 5}
        file = ("--file", self.write("exported.json", lines_of(item)))
        for columns, titles in [("*", ["id", "age"]), ("c.id, c._ts", ["id", "_ts"])]:
            table = self.orrery("query", *file, "--format", "table", f"SELECT {columns} FROM c").stdout
            self.assertEqual(table.splitlines()[0].split(), titles)

    def test_a_table_fits_the_terminal(self) -> None:
        query = "SELECT TOP 1 REPLICATE('a', 50) AS a, REPLICATE('b', 50) AS b FROM c"
        cut = self.on_terminal("query", *self.file, query, columns=42).rest()
        self.assertEqual(cut.splitlines()[2], "a" * 19 + "…  " + "b" * 19 + "…")
        blocks = self.on_terminal("query", *self.file, query, columns=20).rest()
        self.assertEqual(blocks.splitlines()[1:], ["a  " + "a" * 50, "b  " + "b" * 50])

    def test_a_closed_pipe_ends_quietly(self) -> None:
        process = self.start("query", "--file", self.write("wide.json", lines_of(ENDLESS_ITEM)),
                             "SELECT VALUE a FROM c JOIN a IN c.n JOIN b IN c.n JOIN d IN c.n")
        assert process.stdout and process.stderr
        self.assertEqual(process.stdout.readline(), "0\n")
        process.stdout.close()
        self.assertEqual((process.wait(PATIENCE), process.stderr.read()), (0, ""))

    def test_output_that_cannot_be_written_is_a_failure(self) -> None:
        with open("/dev/full", "w") as full:
            done = subprocess.run([PROGRAM, "format", "SELECT 1"], stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("No space left", done.stderr)

    def test_ctrl_c_cancels_and_leaves_no_complete_document(self) -> None:
        process = self.start("query", "--file", self.write("wide.json", lines_of(ENDLESS_ITEM)), "--format", "json",
                             "SELECT VALUE a FROM c JOIN a IN c.n JOIN b IN c.n JOIN d IN c.n")
        assert process.stdout and process.stderr
        output = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        output += process.stdout.read()
        self.assertEqual(process.wait(PATIENCE), 1)
        self.assertRegex(process.stderr.read(), "cancelled")
        self.assertRaises(json.JSONDecodeError, json.loads, output)

    def test_work_is_bounded(self) -> None:
        wide = ("--file", self.write("wide.json", lines_of(ENDLESS_ITEM)))
        self.refused("time", "query", *wide, "--timeout", "50ms", ENDLESS_QUERY)
        self.refused("memory", "query", *wide, "--memory-budget", "1MB",
                     "SELECT MAKELIST([a, b, d]) FROM c JOIN a IN c.n JOIN b IN c.n JOIN d IN c.n")

    def test_a_file_gives_its_items_as_they_are(self) -> None:
        text = '{"id":"b","k":2,"_ts":7,"_rid":"x"}\n{"k":1}\n{"id":"a","k":1,"_ts":5}\n'
        for key in (), ("--partition-key", "/k"):
            query = ("query", "--file", "-", *key)
            self.assertEqual(self.orrery(*query, "SELECT * FROM c", stdin=text).stdout, text)
            self.assertEqual(self.rows(*query, "SELECT VALUE c.id FROM c WHERE c._ts < 9 ORDER BY c._ts", stdin=text),
                             ["a", "b"])
            ranked = "SELECT TOP 1 VALUE c._ts FROM c ORDER BY RANK FullTextScore(c.id, 'b')"
            self.assertEqual(self.rows(*query, ranked, stdin=text), [7])

    def test_a_file_of_many_blocks_is_read_whole_in_any_layout(self) -> None:
        items = [{"id": str(n), "n": n, "text": "}\n{" * 30} for n in range(20_000)]
        lines = "".join(json.dumps(item) + "\r\n" for item in items)
        layouts = [lines, json.dumps(items), "\n".join(json.dumps(item, indent=0) for item in items),
                   json.dumps({"_rid": "r", "Documents": items, "_count": len(items)})]
        for text in layouts:
            file = ("query", "--file", self.write("many.json", text))
            self.assertEqual(self.rows(*file, "SELECT VALUE c.n FROM c"), list(range(20_000)))

        # The fault is in a property that the query does not read, past the rows that it needs.
        file = ("query", "--file", self.write("bad.json", lines + '{"id": "x", "other": tru}\n'))
        done = self.orrery(*file, "SELECT TOP 1 c.id FROM c", status=1)
        self.assertIn("bad.json:20001: invalid JSON", done.stderr)
        file = ("query", "--file", self.write("twice.json", lines + lines_of(items[5])))
        self.refused("twice.json:20001: an item with the id \"5\" already exists", *file, "--partition-key", "/n",
                     "SELECT VALUE COUNT(1) FROM c")

    def test_the_first_fault_of_a_file_is_the_one_reported(self) -> None:
        good = '{"id": "a", "text": "' + "x" * 100 + '"}\n'
        file = ("query", "--threads", "8", "--file", self.write("bad.json", good * 9000 + (good * 300 + "\0\0\n") * 99))
        for _ in range(5):
            done = self.orrery(*file, "SELECT VALUE COUNT(1) FROM c", status=1)
            self.assertIn("bad.json:9301: ", done.stderr)
            self.assertNotIn("UTF-16", done.stderr)

    def test_long_generated_queries_work(self) -> None:
        count = "SELECT VALUE COUNT(1) FROM c WHERE "
        for condition in (" OR ".join(f"c.age = {n}" for n in range(5, 5005)),
                          "c.age IN (" + ",".join(map(str, range(5, 20005))) + ")"):
            rows = self.rows("query", *self.file, "--partition-key", "/age", "-", stdin=count + condition)
            self.assertEqual(rows, [5])

    def test_queries_past_the_limits_are_refused(self) -> None:
        self.refused("512", "query", *self.file, "-", stdin="SELECT 1" + " " * 600_000)
        self.refused("nest|deep", "query", *self.file, "-", stdin="SELECT " + "(" * 100_000 + "1" + ")" * 100_000)
        self.refused("too large", "format", "-", stdin=" " * (33 << 20))


class ExplainTest(ProgramTest):
    def test_routes_need_no_data(self) -> None:
        for condition, route, prefixes in [
            ("c.a = 1 AND NOT IS_DEFINED(c.b)", "single-partition", [[1, {}]]),
            ("c.a = @a", "targeted", [[{"parameter": "@a"}]]),
            ("c.b = 2", "fan-out", [[]]),
            ("c.a = 1 AND c.a = 2", "empty", []),
        ]:
            with self.subTest(condition):
                plan = self.document("explain", "--partition-key", "/a,/b", "SELECT * FROM c WHERE " + condition)
                self.assertEqual((plan["route"], plan["prefixes"]), (route, prefixes))
                self.assertNotIn("partitions", plan)

    def test_text_says_what_would_narrow_a_route(self) -> None:
        text = self.orrery("explain", "--partition-key", "/a,/b", "SELECT * FROM c WHERE c.b = 2").stdout
        self.assertRegex(text, r"^Route +fan-out\nReason +.+\nTo narrow +.*\ba\b.*\nPlan ")

    def test_analyze(self) -> None:
        self.create_users("--partitions", "4", items=ITEMS)
        file = ("--file", self.write("users.json", lines_of(*ITEMS)), "--partition-key", "/tenant", "--partitions", "4")
        query = "SELECT * FROM c WHERE c.tenant = 't0' AND c.age > 0"
        for source in (USERS, file):
            plan = self.document("explain", *source, "--analyze", query)
            self.assertEqual(plan["partitions"], {"routed": 1, "total": 4})
            self.assertEqual((plan["stats"]["itemsRead"], plan["stats"]["rows"]), (4, 3))
        self.assertIn("1 of 4 physical partitions", self.orrery("explain", *USERS, "--analyze", query).stdout)

    def test_format(self) -> None:
        self.assertEqual(self.orrery("format", "select x.a from c where x.a>1").stdout,
                         "SELECT x.a\nFROM c\nWHERE x.a > 1\n")
        self.refused("line 2", "format", "-", stdin="SELECT *\nFROM")

    def test_locate(self) -> None:
        location = self.document("locate", "--partition-key", "/city", '["redmond"]')
        self.assertEqual(location["effectivePartitionKey"], "22E342F38A486A088463DFF7838A5963")
        self.create_users("--partitions", "4", items=ITEMS)
        self.assertRegex(self.orrery("locate", *USERS, '["t0"]').stdout, r"\nPartition +\d .*\nHolds +4 items")
        self.refused("has 2 values", "locate", *USERS, '["t0", "too long"]')
