"""What a user of the program sees of a cluster."""

import json
import re
import socket
from urllib.parse import quote

from cluster_case import DATABASE, URI, ClusterTest
from program import lines_of, plain

AWKWARD = ('{"z":1,"id":"1","tenant":"$tenant","_id":2,"a.b":{"$gt":""},"$where":"true","":[{"$ne":null}],'
           '"a":{"b":9223372036854775807,"a\\u0000":-9007199254740993}}')
PASSWORD = "sw0rd@f1sh/:?%"


class ItemsTest(ClusterTest):
    def test_an_item_comes_back_exactly_as_stored(self) -> None:
        self.create()
        self.orrery("put", *self.items, AWKWARD)
        for words in (("get", *self.items, "--key", '["$tenant"]', "1"), ("export", *self.items)):
            self.assertEqual(self.orrery(*words).stdout.partition(',"_rid"')[0] + "}", AWKWARD)

    def test_values_and_names_never_become_operators(self) -> None:
        self.create(items=[json.loads(AWKWARD), {"id": "2", "tenant": "x", "a.b": "text", "a": {"b": 1}}])
        for condition, value, ids in (('c["a.b"] = @v', {"$gt": ""}, ["1"]), ("c.tenant = @v", {"$ne": None}, []),
                                      ("c.tenant = @v", "$tenant", ["1"]), ('c["$where"] = @v', "true", ["1"]),
                                      ("c.a.b = @v", "text", []), ("c._id = @v", 2, ["1"]),
                                      ('c.a["a\\u0000"] < @v', 0, ["1"]), ("c.a.b = @v", 1, ["2"])):
            parameter = ("--param-json", "@v=" + json.dumps(value))
            self.assertEqual(self.query("SELECT VALUE c.id FROM c WHERE " + condition, *parameter), ids, condition)

    def test_a_container_is_copied_to_the_cluster_and_back(self) -> None:
        items = [json.loads(AWKWARD), *({"id": str(n), "tenant": n % 7, "mail": n} for n in range(60))]
        embedded = ("--data", "here", "-c", "shop/users")
        self.orrery("create", *embedded, "--partition-key", "/tenant", "--unique-key", "/mail")
        self.orrery("import", *embedded, "-", stdin=lines_of(*items))
        self.orrery("copy", *embedded, "--to-data", URI, "--to", self.items[1])
        self.orrery("copy", *self.items, "--to-data", "there", "--to", "shop/users")

        def content(*source: str) -> list[str]:
            return [json.dumps(plain(item)) for item in self.rows("export", *source)]

        self.assertEqual(len(content(*embedded)), len(items))
        self.assertEqual(content(*self.items), content(*embedded))
        self.assertEqual(content("--data", "there", "-c", "shop/users"), content(*embedded))
        self.refused("unique", "put", *self.items, '{"id": "other", "tenant": 0, "mail": 0}')

    def test_an_import_that_fails_says_how_far_it_got_and_can_be_finished(self) -> None:
        items = [{"id": f"{n:04}", "tenant": "t"} for n in range(1200)]
        self.create(items=items[-1:])
        done = self.orrery("import", *self.items, "-", stdin=lines_of(*items), status=1)
        stored = re.findall(r":1200: .*\((\d+) items had been stored\)", done.stderr)
        self.assertEqual(stored, ["1000"], done.stderr)
        self.assertEqual(self.query("SELECT VALUE COUNT(1) FROM c"), [1001])
        self.orrery("import", *self.items, "--upsert", "-", stdin=lines_of(*items))
        self.assertEqual(self.query("SELECT VALUE COUNT(1) FROM c"), [1200])


class LocationTest(ClusterTest):
    def with_login(self, password: str, rest: str = "") -> str:
        return URI.replace("://", f"://ann:{password}@") + rest

    def test_a_database_without_an_account_is_left_alone(self) -> None:
        self.refused("there is no account in mongodb://127.0.0.1", "list", "--data", URI + "_absent")
        self.assertNotIn(DATABASE + "_absent", self.router.list_database_names())

    def test_the_password_is_in_no_message_and_no_log(self) -> None:
        self.create()
        self.router[DATABASE].command("createUser", "ann", pwd=PASSWORD, roles=["readWrite"])
        self.addCleanup(self.router[DATABASE].command, "dropUser", "ann")
        escaped = quote(PASSWORD, safe="")
        good = self.with_login(escaped)
        self.assertIn(self.database, self.orrery("list", "--data", good).stdout)

        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        for cause, words in (
                ("user or password", ("list", "--data", self.with_login(escaped + "x"))),
                ("malformed", ("list", "--data", self.with_login(PASSWORD))),
                ("malformed", ("list", "--data", self.with_login(escaped, "?connectTimeoutMS=sw0rd"))),
                ("cannot open", ("list", "--data", f"mongodb://ann:{escaped}@127.0.0.1:{closed.getsockname()[1]}")),
                ("begins with mongodb://", ("list", "--data", good.replace("mongodb://", "Mongo://"))),
                ("begins with mongodb://", ("list", "--data", good.replace("://", ":/"))),
                ("no account", ("list", "--data", good + f"_absent?authSource={DATABASE}")),
                ("backed up", ("backup", "--data", good, "copy")),
                ("cannot read", ("import", *self.items, good)),
                ("", ("list", good)),
                ("", ("list", "--dta=" + good)),
                ("", ("copy", *self.items, "--to", good)),
                ("", (good,))):
            process = self.start(*words)
            shown = "".join(process.communicate())
            self.assertNotEqual(process.returncode, 0, words)
            self.assertRegex(shown, f"error: .*{cause}")
            self.assertNotRegex(shown, "sw0rd|f1sh")
        self.assertEqual(list(self.folder.iterdir()), [])
        for log in self.cluster.folder.glob("*/log"):
            self.assertFalse(b"sw0rd" in log.read_bytes(), log)
