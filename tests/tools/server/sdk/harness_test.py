"""What `orrery serve` offers a test suite: a seed, a reset and a log of requests."""

import gzip
import json
import re
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from server import KEY, PATIENCE, PROGRAM, Server, key_header

MEMORY = ("--in-memory",)
ORDERS = "/dbs/shop/colls/orders"
DEFINITION = {"partitionKey": {"paths": ["/k"], "version": 2}, "uniqueKeyPolicy": {"uniqueKeys": [{"paths": ["/n"]}]}}
MANUAL = Path(__file__).parents[4] / "docs" / "rest-api.md"


class HarnessTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.seed = ("--seed", str(self.folder / "seed"))
        self.durable = ("--data", str(self.folder / "data"))
        self.write("README.md", "Not data.")
        self.write("shop/orders/container.json", DEFINITION)
        self.write("shop/orders/first.json", [{"id": "a", "k": "p", "n": 1}])
        self.write("shop/orders/more/second.csv.gz", gzip.compress(b"\xef\xbb\xbfid,k,n\r\nb,p,2\r\n"))
        self.write("shop/notes/container.json", {"id": "other", "partitionKey": {"paths": ["/id"]}})

    def write(self, name: str, content: Any) -> Path:
        path = self.folder / "seed" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def orrery(self, *words: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([PROGRAM, *words], capture_output=True, text=True, timeout=PATIENCE)

    def refused(self, message: str, *account: str) -> None:
        done = self.orrery("serve", "--port", "0", "--key", KEY, *self.seed, *(account or self.durable))
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn(message, done.stderr)

    def test_a_seed_creates_and_fills_containers(self) -> None:
        kind = "Microsoft.DocumentDB/databaseAccounts/sqlDatabases/containers"
        self.write("big/events/container.json", {"resources": [
            {"type": kind, "name": f"account/big/{name}", "properties": {
                "resource": {"id": name, "partitionKey": {"paths": [f"/{name}"]}}, "options": {"throughput": 30_000}}}
            for name in ("other", "events")]})
        server = Server(self, *self.seed, "--throttle", account=MEMORY)
        self.assertEqual(server.send("GET", f"{ORDERS}/docs").ids(), ["a", "b"])
        self.assertEqual(server.send("GET", ORDERS).body["orrery"], {"throttle": True})
        repeat = {"id": "c", "k": "p", "n": 2}
        self.assertEqual(server.send("POST", f"{ORDERS}/docs", repeat, key_header("p")).status, 409)
        self.assertEqual(server.send("GET", "/dbs/shop/colls/notes/docs").ids(), [])
        self.assertEqual(server.send("GET", "/dbs/big/colls/events").body["partitionKey"]["paths"], ["/events"])
        self.assertEqual(server.send("GET", "/dbs/big/colls/events/pkranges").body["_count"], 5)

    def test_a_fault_in_a_seed_is_named_and_leaves_no_account(self) -> None:
        for name, content, message in (
                ("shop/orders/third.jsonl", b'{"id":"c","k":"q"}\n{"id":"d","k":"p","n":1}\n', "third.jsonl:2"),
                ("shop/orders/deeper/container.json", {}, "deeper/container.json:1: this is the definition"),
                ("shop/orders/Container (1).json", DEFINITION, "Container (1).json:1: this is the definition"),
                ("shop/items.json", [], "items.json: this file is not in the folder of a container"),
                ("shop/z/items.json", [], "z: this folder has no container.json"),
                ("shop/z/container.json", {"partitionKey": {"paths": ["/a.b"]}}, "z/container.json: "),
                ("shop/z/container.json", b"{", "z/container.json: ")):
            path = self.write(name, content)
            self.refused(message)
            path.unlink()
        self.seed = ("--seed", str(self.folder / "none"))
        self.refused("none: No such file")
        self.assertFalse((self.folder / "data").exists())

    def warnings_of_a_start(self) -> tuple[Server, list[str]]:
        with open(self.folder / "log", "wb") as log:
            server = Server(self, *self.seed, account=MEMORY, errors=log)
        server.send("GET", "/")  # The link to the explorer comes last, before the first answer.
        *warnings, link = (self.folder / "log").read_text().replace(f"{self.folder}/seed/", "").splitlines()
        self.assertIn("/_explorer/", link)
        return server, warnings

    def test_a_backup_is_left_out_with_a_warning(self) -> None:
        self.assertEqual(self.warnings_of_a_start()[1], [])
        self.write("shop/orders/container.json.bak", DEFINITION)
        self.write("shop/orders/first.json.orig", [{"id": "old", "k": "p"}])
        server, warnings = self.warnings_of_a_start()
        self.assertEqual(server.send("GET", f"{ORDERS}/docs").ids(), ["a", "b"])
        self.assertEqual(re.findall(r"warning: shop/orders/(\S+) is left out", "\n".join(warnings)),
                         ["container.json.bak", "first.json.orig"])

    def test_a_key_that_no_item_has_gets_a_warning(self) -> None:
        key = {"paths": ["/a", "/b"], "kind": "MultiHash", "version": 2}
        self.write("shop/z/container.json", {"partitionKey": key})
        self.write("shop/z/items.json", [{"B": 1}, {"a": None, "B": 2}])
        [warning] = self.warnings_of_a_start()[1]
        self.assertIn("shop/z: no item has a value at /b", warning)

    def test_items_are_written_in_the_order_of_their_files(self) -> None:
        names = [str(n * 37 % 250) for n in range(250)]
        self.write("shop/z/container.json", {"partitionKey": {"paths": ["/k"]}, "orrery": {"throttle": True}})
        for part, start in ("part-2", 0), ("part-10", 125):
            self.write(f"shop/z/{part}.json", [{"id": name, "k": int(name) % 3} for name in names[start:start + 125]])
        server = Server(self, *self.seed, account=MEMORY)
        for _ in "start", "reset":
            changes = server.send("GET", "/dbs/shop/colls/z/docs", None,
                                  {"A-IM": "Incremental Feed", "x-ms-max-item-count": "-1"})
            self.assertEqual([item["id"] for item in changes.body["Documents"]], names)
            self.assertEqual(server.send("POST", "/reset").status, 204)

    def test_a_seed_is_held_to_the_quotas(self) -> None:
        path = self.write("shop/notes/container.json", {"resource": DEFINITION, "options": {"throughput": 1_000_100}})
        self.refused("notes/container.json: throughput can be at most 1000000 RU/s")
        Server(self, *self.seed, "--no-quotas", account=MEMORY)
        path.write_text(json.dumps(DEFINITION))
        for number in range(496):
            (self.folder / "seed" / f"d{number}").mkdir()
        self.orrery("create", "-c", "shop/other", "--partition-key", "/k", *self.durable).check_returncode()
        for _ in "start", "restart":
            Server(self, *self.seed, account=self.durable)
        self.write("shop/more/container.json", DEFINITION)
        self.refused("at most 500 databases and containers")
        Server(self, *self.seed, account=MEMORY)
        self.write("shop/yet/container.json", DEFINITION)
        self.refused("at most 500 databases and containers", *MEMORY)

    def test_a_restart_adds_only_the_containers_that_are_missing(self) -> None:
        first = Server(self, *self.seed, account=self.durable)
        for name in "ab":
            first.send("DELETE", f"{ORDERS}/docs/{name}", None, key_header("p"))
        self.write("shop/new/container.json", DEFINITION)
        self.write("shop/new/items.jsonl", {"id": "n", "k": "p"})
        second = Server(self, *self.seed, account=self.durable)
        self.assertEqual([second.send("GET", f"/dbs/shop/colls/{name}/docs").ids() for name in ("orders", "new")],
                         [[], ["n"]])
        self.assertEqual(second.send("POST", "/reset").status, 403)
        self.assertEqual(second.send("GET", "/dbs/shop/colls/new/docs").ids(), ["n"])
        self.write("shop/orders/container.json", {"partitionKey": {"paths": ["/other"]}})
        self.refused("exists with another partition key")

    def test_an_interrupted_seed_is_finished(self) -> None:
        left = self.folder / "left.json"
        left.write_text(json.dumps(DEFINITION | {"orrery": {"seeding": True}}))
        self.orrery("create", "-c", "shop/orders", "--definition", str(left), *self.durable).check_returncode()
        server = Server(self, *self.seed, account=self.durable)
        self.assertEqual(server.send("GET", f"{ORDERS}/docs").ids(), ["a", "b"])
        self.assertNotIn("orrery", server.send("GET", ORDERS).body)

    def test_finishing_a_seed_repeats_no_item_that_had_no_id(self) -> None:
        self.write("shop/orders/third.json", [{"k": "p", "n": 3}, {"k": "q"}, {"k": "r"}])
        first = Server(self, *self.seed, account=self.durable)
        ids = first.send("GET", f"{ORDERS}/docs").ids()
        unfinished = DEFINITION | {"id": "orders", "orrery": {"seeding": True}}
        self.assertEqual((len(ids), first.send("PUT", ORDERS, unfinished).status), (5, 200))
        second = Server(self, *self.seed, account=self.durable)
        self.assertNotIn("orrery", second.send("GET", ORDERS).body)
        self.assertEqual(second.send("GET", f"{ORDERS}/docs").ids(), ids)

    def test_a_reset_goes_back_to_the_seed_as_it_was_read(self) -> None:
        path = self.write("shop/notes/items.jsonl", {"text": "without an id"})
        server = Server(self, *self.seed, account=MEMORY)
        notes = server.send("GET", "/dbs/shop/colls/notes/docs").ids()
        path.write_text("{")
        server.send("POST", "/dbs", {"id": "extra"})
        token = server.send("DELETE", f"{ORDERS}/docs/a", None, key_header("p")).headers["x-ms-session-token"]
        server.send("POST", "/dbs/shop/users", {"id": "u"})
        guest = server.send("POST", "/dbs/shop/users/u/permissions",
                            {"id": "p", "permissionMode": "All", "resource": ORDERS}).body["_token"]
        self.assertEqual([server.send("POST", "/reset", None, {"authorization": each}).status for each in ("", guest)],
                         [401, 403])
        self.assertEqual(server.send("GET", "/reset").status, 405)
        self.assertEqual(server.send("GET", f"{ORDERS}/docs").ids(), ["b"])

        self.assertEqual(server.send("POST", "/reset").status, 204)
        self.assertEqual([each["id"] for each in server.send("GET", "/dbs").body["Databases"]], ["shop"])
        self.assertEqual(server.send("GET", f"{ORDERS}/docs", None, {"x-ms-session-token": token}).ids(), ["a", "b"])
        self.assertEqual(server.send("GET", "/dbs/shop/colls/notes/docs").ids(), notes)
        self.assertEqual(server.send("GET", "/dbs/shop/users").body["Users"], [])

    def test_the_reset_of_the_manual_empties_a_server_without_a_seed(self) -> None:
        server = Server(self, account=MEMORY)
        server.send("POST", "/dbs", {"id": "extra"})
        [snippet] = [code for code in re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S) if "/reset" in code]
        names: dict[str, Any] = {}
        exec(snippet, names)
        names["reset"](server.url, KEY)
        self.assertEqual(server.send("GET", "/dbs").body["Databases"], [])

    def test_the_log_has_a_line_for_each_request_and_no_secret(self) -> None:
        with open(self.folder / "log", "wb") as log:
            server = Server(self, *self.seed, "--log-requests", account=MEMORY, errors=log)
        server.send("POST", f"{ORDERS}/docs", {"id": "c", "k": "secret"})
        server.query(ORDERS, "SELECT * FROM c WHERE c.k = 'secret'")
        server.send("GET", "/dbs/a\n\x1b[2J")
        self.assertEqual(server.send("POST", "/_explorer/api/account", {}).status, 200)
        for text in (b"GET /dbs/\xc2\x9b\xe2\x80\xae\xff?sig=secret HTTP/1.1\r\nauthorization: secret\r\n\r\n",
                     b"GET http://me:secret@localhost/ HTTP/1.1\r\n\r\n", b"\x1b[2J secret\r\n\r\n"):
            with socket.create_connection(("127.0.0.1", int(server.url.split(":")[-1])), PATIENCE) as connection:
                connection.sendall(text)
                connection.recv(1)
        pattern = r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z (.*) [\d.]+ RU [\d.]+ [mµ]?s"
        self.assertEqual([re.sub(pattern, r"\1", line) for line in (self.folder / "log").read_text().splitlines()], [
            f"the data explorer is at {server.url}/_explorer/index.html",
            f"POST {ORDERS}/docs 400/1001", f"POST {ORDERS}/docs (query) 200", "GET /dbs/a%0A%1B%5B2J 404",
            "GET /dbs/\\u009b\\u202e\ufffd 400", "GET - 401", "- - 400"])
