"""`orrery serve` as a program: its options, what it reports, and its life beside the other commands."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path
from typing import Any

from server import EMULATOR_KEY, PLAN, WHOLE, KEY, PATIENCE, PROGRAM, SHARED_DATA, Headers, Server, key_header

ITEMS = [{"id": str(n), "tenant": f"t{n % 10}", "user": n} for n in range(30)]
# The server's checks do not know this spelling of 127.0.0.1, so the tests of those checks stay on loopback.
NOT_LOOPBACK = ("--host", "127.1")
FAN_OUT = "SELECT * FROM c WHERE c.user > 3 ORDER BY c.user"


class ServeTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(os.umask, os.umask(0o022))

    def orrery(self, *words: str, status: int = 0) -> "subprocess.CompletedProcess[str]":
        done = subprocess.run([PROGRAM, *words], capture_output=True, text=True, timeout=PATIENCE, cwd=self.folder,
                              env={**os.environ, "ORRERY_KEY": ""})
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_health_needs_no_key(self) -> None:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(Server(self).url + "/health") as answer:
            self.assertEqual(json.load(answer), {"status": "ok"})

    def test_the_account_names_the_endpoint_that_the_client_used(self) -> None:
        account = Server(self).send("GET", "/", None, {"Host": "localhost:1234"}).body
        self.assertEqual(account["writableLocations"][0]["databaseAccountEndpoint"], "http://localhost:1234/")
        self.assertGreater(json.loads(account["queryEngineConfiguration"])["maxSqlQueryInputLength"], 0)

    def test_under_the_emulators_key_a_name_that_a_site_could_own_is_refused(self) -> None:
        unprotected = Server(self, key=EMULATOR_KEY)
        for host in ("site.org", "site.org:8081", "site.org.:8081", "localhost.site.org", "127.0.0.1.SITE.ORG"):
            self.assertEqual(unprotected.send("GET", "/dbs", None, {"Host": host}).status, 403, host)
        for host in ("localhost.", "127.0.0.1:1", "[::1]:8081", "cosmos:8081", "host.docker.internal:8081", "db.TEST"):
            self.assertEqual(unprotected.send("GET", "/dbs", None, {"Host": host}).status, 200, host)
        self.assertEqual(Server(self, key=KEY).send("GET", "/dbs", None, {"Host": "site.org"}).status, 200)

    def test_bad_options_are_refused_before_anything_is_made(self) -> None:
        taken = Server(self).url.split(":")[-1]
        for words, cause, status in [(NOT_LOOPBACK, "key of your own", 2), (("--port", "70000"), "--port", 2),
                                     ((*NOT_LOOPBACK, "--key", KEY), "--allow-plain-http", 2),
                                     (("--data", f"mongodb://ann:pw@127.0.0.1:{taken}"), "key of your own", 2),
                                     (("--in-memory", "--data", "x"), "--in-memory", 2),
                                     (("--port", "0", "--key", "not base64"), "base64", 1),
                                     (("--port", taken), "in use", 1),
                                     (("--port", "0", "--certificate", "absent.pem"), "absent.pem", 1)]:
            self.assertIn(cause, self.orrery("serve", *words, status=status).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_beyond_loopback_it_serves_https_or_what_was_asked_for(self) -> None:
        self.assertRegex(Server(self, *NOT_LOOPBACK, "--https").url, "^https:")
        self.assertEqual(Server(self, *NOT_LOOPBACK, "--allow-plain-http").send("GET", "/").status, 200)

    def test_a_private_account_needs_a_key(self) -> None:
        data = self.folder / "orrery-data"
        os.umask(0o077)
        self.assertIn("key of your own", self.orrery("serve", "--port", "0", status=2).stderr)
        self.assertFalse(data.exists())
        self.orrery("create", "-d", "shop")
        for folder, file in (0o700, 0o644), (0o755, 0o600), (0o770, 0o660):
            data.chmod(folder)
            (data / "data.mdb").chmod(file)
            self.assertIn("key of your own", self.orrery("serve", "--port", "0", status=2).stderr)
        self.assertEqual(Server(self, account=("--data", str(data))).send("GET", "/dbs/shop").status, 200)

        data.chmod(0o755)
        (data / "data.mdb").chmod(0o644)
        with subprocess.Popen([PROGRAM, "serve", "--port", "0", "--data", data], stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, env={**os.environ, "ORRERY_KEY": ""}) as process:
            assert process.stdout
            said = process.stdout.readline() + process.stdout.readline()
            process.terminate()
        self.assertRegex(said, "^warning: .*every user.*\nlistening on ")

    def test_a_new_log_is_private_and_an_old_one_stays_as_it_is(self) -> None:
        log = self.folder / "queries.jsonl"
        Server(self, "--log-queries", str(log))
        self.assertEqual(log.stat().st_mode & 0o777, 0o600)
        log.write_text("earlier\n")
        log.chmod(0o640)
        Server(self, "--log-queries", str(log))
        self.assertEqual((log.stat().st_mode & 0o777, log.read_text()), (0o640, "earlier\n"))

    def test_servers_and_commands_share_an_account(self) -> None:
        account = ("--data", SHARED_DATA or str(self.folder / "data"))
        second, first = Server(self, account=account), Server(self, account=account)
        container = second.make_container(["/tenant"], ITEMS[:1])
        named = (*account, "-c", container.split("/")[2] + "/c")
        self.orrery("put", *named, json.dumps(ITEMS[1]))
        self.assertEqual(first.send("POST", f"{container}/docs", ITEMS[2], key_header(ITEMS[2]["tenant"])).status, 201)
        page = first.query(container, "SELECT * FROM c", WHOLE | {"x-ms-max-item-count": "2"})

        first.process.send_signal(signal.SIGTERM)
        self.assertEqual(first.process.wait(PATIENCE), 0)
        rest = second.query(container, "SELECT * FROM c",
                            WHOLE | {"x-ms-continuation": page.headers["x-ms-continuation"]})
        self.assertEqual(sorted(page.ids() + rest.ids()), ["0", "1", "2"])

        self.orrery("drop", *named)
        self.assertEqual(second.query(container, "SELECT * FROM c").status, 404)
        self.orrery("create", *named, "--partition-key", "/user")
        self.assertEqual(second.send("POST", f"{container}/docs", ITEMS[2], key_header(2)).status, 201)

    def test_each_query_reports_its_route(self) -> None:
        server = Server(self)
        container = server.make_container(["/tenant", "/user"], ITEMS)
        cases: list[tuple[str, Headers, str, str]] = [
            ("c.user = 1", {}, "fan-out", "5/5"), ("c.tenant = 't1'", {}, "targeted", "1/5"),
            ("c.tenant = 't1' AND c.user = 1", {}, "single-partition", "1/5"), ("false", {}, "empty", "0/5"),
            ("true", key_header("t1", 1), "single-partition", "1/5"),
        ]
        for where, headers, route, partitions in cases:
            answer = server.query(container, f"SELECT * FROM c WHERE {where}", headers)
            self.assertEqual((answer.headers["x-orrery-route"], answer.headers["x-orrery-partitions"]),
                             (route, partitions))

    def test_a_fan_out_can_be_made_to_fail(self) -> None:
        server = Server(self, "--fail-on-fan-out")
        container = server.make_container(["/tenant"], ITEMS, throughput=400)
        for range_id in "", "0":
            answer = server.query(container, FAN_OUT, {"x-ms-documentdb-partitionkeyrangeid": range_id})
            self.assertEqual(answer.status, 400)
            self.assertRegex(answer.body["message"], "fan-out.*tenant")
        self.assertEqual(server.query(container, FAN_OUT, key_header("t1")).ids(), ["11", "21"])

    def test_a_comment_allows_a_fan_out(self) -> None:
        server = Server(self, "--fail-on-fan-out")
        container = server.make_container(["/tenant"], ITEMS)
        for sql, status in [(f"-- orrery: allow fan-out, because it runs nightly\n{FAN_OUT}", 200),
                            (f"{FAN_OUT} -- Orrery: ALLOW prefix-gap, fan-out", 200),
                            (f"-- orrery: allow prefix-gap\n{FAN_OUT}", 400),
                            ("SELECT * FROM c WHERE c.note = '-- orrery: allow fan-out'", 400)]:
            self.assertEqual(server.query(container, sql, WHOLE).status, status, sql)
            # An SDK sends each partition the query that the plan has rewritten.
            plan = server.query(container, sql, PLAN).body
            sent = plan["queryInfo"]["rewrittenQuery"].replace("{documentdb-formattableorderbyquery-filter}", "true")
            self.assertEqual(server.query(container, sent, {"x-ms-documentdb-partitionkeyrangeid": "0"}).status, status)

    def test_the_log_has_each_query_once(self) -> None:
        log = self.folder / "queries.jsonl"
        server = Server(self, "--log-queries", str(log))
        container = server.make_container(["/tenant"], ITEMS)
        ranges = server.send("GET", f"{container}/pkranges").body["PartitionKeyRanges"]
        routed = "SELECT * FROM c WHERE c.tenant IN (@t, 't2', 't3')"
        parameters = [{"name": "@t", "value": "t1"}]

        def read_all_pages(sql: str, headers: Headers, **more: Any) -> None:
            token: str | None = ""
            while token is not None:
                paging = {"x-ms-max-item-count": "2", "x-ms-continuation": token}
                token = server.query(container, sql, headers | paging, **more).headers["x-ms-continuation"]

        read_all_pages(routed, {}, parameters=parameters)
        read_all_pages(FAN_OUT, key_header("t1"))
        plan = server.query(container, FAN_OUT, PLAN).body
        rewritten = plan["queryInfo"]["rewrittenQuery"].replace("{documentdb-formattableorderbyquery-filter}", "true")
        for each in ranges:
            read_all_pages(rewritten, {"x-ms-documentdb-partitionkeyrangeid": each["id"]})

        name = container.split("/")[2] + "/c"
        self.assertEqual([json.loads(line) for line in log.read_text().splitlines()[len(ITEMS):]], [
            {"query": routed, "parameters": parameters, "container": name, "route": "targeted"},
            {"query": FAN_OUT, "parameters": [], "container": name, "route": "single-partition",
             "partitionKey": {"/tenant": "t1"}},
            {"query": FAN_OUT, "parameters": [], "container": name, "route": "fan-out"},
        ])

    def test_new_containers_take_the_limits_of_the_server(self) -> None:
        server = Server(self, "--physical-limit", "500", "--logical-limit", "300")
        container = server.make_container(["/tenant"], ITEMS, throughput=400)
        self.assertGreater(server.send("GET", f"{container}/pkranges").body["_count"], 1)
        large = {"id": "large", "tenant": "t1", "pad": "x" * 300}
        self.assertEqual(server.send("POST", f"{container}/docs", large, key_header("t1")).fault(), (403, 1014))

    def test_a_query_has_a_time_limit(self) -> None:
        server = Server(self, "--timeout", "50ms")
        container = server.make_container(["/id"], [{"id": "wide", "n": list(range(1000))}])
        endless = "SELECT * FROM c WHERE EXISTS(SELECT 1 FROM a IN c.n JOIN b IN c.n JOIN d IN c.n WHERE a + b + d < 0)"
        self.assertEqual(server.query(container, endless, WHOLE).status, 408)
