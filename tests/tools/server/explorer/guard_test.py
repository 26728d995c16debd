"""Where the explorer is, and who is answered."""

import http.client
import json
import re
import urllib.parse
from typing import Any

from explorer_case import ExplorerTest
from server import EMULATOR_KEY, KEY, Answer, Headers

PAGE = "/_explorer/index.html"
HTML = {"accept": "text/html,*/*"}


class GuardTest(ExplorerTest):
    def unsigned(self, path: str, headers: Headers = {}, method: str = "GET") -> Answer:
        connection = http.client.HTTPConnection(urllib.parse.urlsplit(self.server.url).netloc)
        self.addCleanup(connection.close)
        connection.request(method, path, "{}" if method == "POST" else None, headers)
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read().decode())

    def test_the_link_is_printed_and_a_browser_is_sent_there(self) -> None:
        for path in ("/", "/_explorer", "/_explorer/"):
            answer = self.unsigned(path, HTML)
            self.assertEqual((answer.status, answer.headers["location"]), (302, PAGE))
        self.assertIn(self.server.url + PAGE, (self.folder / "errors").read_text())
        self.assertEqual(self.unsigned("/").status, 401)
        self.assertIn("writableLocations", self.server.send("GET", "/", None, HTML).body)

    def test_the_page_has_a_strict_policy_and_loads_only_its_own_files(self) -> None:
        page = self.unsigned(PAGE)
        policy = dict(rule.split(" ", 1) for rule in page.headers["content-security-policy"].split("; "))
        self.assertEqual(set(policy.values()), {"'none'", "'self'", "'script'"})
        for rule in ("default-src", "frame-ancestors", "base-uri", "form-action", "trusted-types"):
            self.assertEqual(policy[rule], "'none'")
        names = re.findall(r'(?:src|href)="([^"]*)"', page.body)
        self.assertIn("libraries.js", names)
        for name in names:
            file = self.unsigned(f"/_explorer/{name}")
            self.assertEqual((file.status, file.headers["x-content-type-options"]), (200, "nosniff"), name)
            self.assertEqual(self.unsigned(f"/_explorer/{name}", {"if-none-match": file.headers["etag"]}).status, 304)
        for name in ("package.json", "../main.cpp", "report/00"):
            self.assertEqual(self.unsigned(f"/_explorer/{name}").status, 404)

    def test_only_the_key_that_everybody_knows_is_handed_out(self) -> None:
        self.assertEqual(json.loads(self.unsigned("/_explorer/published-key").body), {"key": None})
        self.assertNotIn(KEY, (self.folder / "errors").read_text())
        self.server = self.start(key=EMULATOR_KEY)
        self.assertEqual(json.loads(self.unsigned("/_explorer/published-key").body), {"key": EMULATOR_KEY})

    def test_the_endpoints_need_the_master_key(self) -> None:
        self.make_orders()
        user = f"/dbs/{self.names['database']}/users"
        self.server.send("POST", user, {"id": "ann"})
        permission = {"id": "p", "permissionMode": "All", "resource": self.path[1:]}
        token = urllib.parse.quote(self.server.send("POST", f"{user}/ann/permissions", permission).body["_token"])
        self.assertEqual(self.unsigned(self.path, {"authorization": token}).status, 200)
        for path in ("api/account", "api/requests", "api/query", "api/upload", "api/unknown", "rest/dbs"):
            with self.subTest(path):
                self.assertEqual(self.unsigned(f"/_explorer/{path}", method="POST").status, 401)
                self.assertEqual(self.unsigned(f"/_explorer/{path}", {"authorization": token}, "POST").status, 403)
        self.server.key = EMULATOR_KEY
        self.assertEqual(self.call("account").status, 401)
        self.server.key = KEY

    def test_another_origin_or_a_foreign_host_gets_nothing(self) -> None:
        self.server = self.start(key=EMULATOR_KEY)
        port = urllib.parse.urlsplit(self.server.url).port
        strangers = [
            {"origin": "https://other.example"}, {"origin": "null"}, {"origin": "http://127.0.0.1:1"},
            {"origin": f"{self.server.url}.other.example"},
            {"host": f"other.example:{port}", "origin": f"http://other.example:{port}"},
            {"host": "localhost.other.example"}, {"host": "127.0.0.1.other.example"}, {"host": ""},
            {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
            {"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"}]
        for headers in strangers:
            with self.subTest(headers):
                answers = [self.unsigned(path, headers | HTML)
                           for path in ("/", PAGE, "/_explorer/main.js", "/_explorer/published-key")]
                answers += [self.unsigned("/_explorer/api/account", headers, "OPTIONS"),
                            self.server.send("POST", "/_explorer/api/account", {}, headers),
                            self.server.send("GET", "/_explorer/rest/dbs", None, headers, link="")]
                self.assertEqual({each.status for each in answers}, {403})
                self.assertEqual({each.headers["access-control-allow-origin"] for each in answers}, {None})
        friends = [{"origin": self.server.url}, {"host": "LocalHost:9000", "origin": "http://localhost:9000"},
                   {"host": f"[::1]:{port}"}, {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}]
        for headers in friends:
            with self.subTest(headers):
                self.assertEqual(self.unsigned(PAGE, headers).status, 200)
                self.assertEqual(self.server.send("GET", "/_explorer/rest/dbs", None, headers, link="").status, 200)

    def test_a_report_runs_nothing_and_can_be_loaded_once(self) -> None:
        self.make_orders()
        advice = self.ask("advice", job="a")
        report = self.unsigned(f"/_explorer/report/{advice['report']}")
        self.assertEqual(report.body, advice["page"])
        self.assertRegex(report.headers["content-security-policy"], "^sandbox; default-src 'none';")
        self.assertEqual(self.unsigned(f"/_explorer/report/{advice['report']}").status, 404)

    def test_a_malformed_request_is_refused_with_its_cause(self) -> None:
        self.make_orders()
        cases: tuple[tuple[str, dict[str, Any], int, str], ...] = (
            ("keys", {"key": "t0"}, 400, "key must be of type array"),
            ("keys", {"key": ["1", "2", "3"]}, 400, "3"),
            ("keys", {"limit": -1}, 400, "limit must be a whole number"),
            ("items", {"container": "c/docs/x"}, 404, "there is no"),
            ("items", {"continuation": "x"}, 400, "continuation"),
            ("upload", {"job": "j", "offset": 5}, 400, "missing"),
            ("import", {"job": "k", "files": [{"name": "a", "size": 9}]}, 400, "missing"),
            ("unknown", {}, 404, "no endpoint"))
        for name, arguments, status, cause in cases:
            with self.subTest(name=name, arguments=arguments):
                answer = self.call(name, b"", **arguments)
                self.assertEqual(answer.status, status)
                self.assertIn(cause, answer.body["message"])
        self.assertEqual(self.server.send("POST", "/_explorer/api/account", b"[]").status, 400)
