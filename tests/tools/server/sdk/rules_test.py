"""What live accounts check in headers, items, names and offers, in plain HTTP."""

import json
import unittest
from typing import Any

from server import WHOLE, Answer, Headers, Server, key_header

KEY = key_header("p")
KEY_DEFINITION = {"paths": ["/k"], "kind": "Hash", "version": 2}
LEVEL = "x-ms-consistency-level"
TOKEN = "x-ms-session-token"


class RulesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.start()

    def start(self, *flags: str) -> None:
        self.server = Server(self, *flags, account=("--in-memory",))
        self.send = self.server.send
        self.container = self.server.make_container(["/k"], [{"id": "a", "k": "p"}], throughput=400)
        self.database = self.container.removesuffix("/colls/c")
        self.docs = f"{self.container}/docs"

    def reads(self, headers: Headers) -> list[tuple[int, int]]:
        return [answer.fault() for answer in (self.send("GET", f"{self.docs}/a", None, KEY | headers),
                                              self.send("GET", self.docs, None, WHOLE | headers),
                                              self.server.query(self.container, "SELECT * FROM c", KEY | headers))]

    def offer_of(self, resource: Any) -> str:
        [offer] = [each for each in self.send("GET", "/offers").body["Offers"] if each["resource"] == resource["_self"]]
        return str(offer["id"])

    def offer(self, name: str, content: Any = None) -> Answer:
        body = content and {"content": content}
        return self.send("PUT" if content else "GET", f"/offers/{name}", body, link=name.lower())

    def test_a_request_cannot_raise_the_consistency_level(self) -> None:
        levels = ["Eventual", "ConsistentPrefix", "session", "BoundedStaleness", "Strong", "Firm"]
        for flags, offered, allowed in ((), "Session", 3), (("--consistency", "strong"), "Strong", 5):
            self.start(*flags)
            account = self.send("GET", "/", None, {LEVEL: "Strong"}).body
            self.assertEqual(account["userConsistencyPolicy"]["defaultConsistencyLevel"], offered)
            for place, level in enumerate(levels):
                self.assertEqual(self.reads({LEVEL: level}), [(200 if place < allowed else 400, 0)] * 3, level)

    def test_the_version_is_a_date(self) -> None:
        for version in "latest", "2020-7-15", "2020-13-01", "2020-02-30", "2020-07-15x", "0000-01-01":
            self.assertEqual(self.send("GET", "/dbs", None, {"x-ms-version": version}).status, 400, version)
        levels = {"id": "h", "partitionKey": {"paths": ["/a", "/b"], "kind": "MultiHash", "version": 2}}
        self.assertEqual([self.send("POST", f"{self.database}/colls", levels, {"x-ms-version": version}).status
                          for version in ("2018-09-17", "2018-12-31", "2020-07-15")], [400, 400, 201])

    def test_session_tokens(self) -> None:
        lsn = int(self.send("GET", f"{self.docs}/a", None, KEY).headers["lsn"])
        for token in f"0:-1#{lsn}", f"0:{lsn}", f"0:2#{lsn}#1=7#2=-1", f"7:-1#999, 0:-1#{lsn - 1}":
            self.assertEqual(self.reads({TOKEN: token}), [(200, 0)] * 3, token)
        for token in "x", "0:", "0:-1#", "0:-1#x", "0:-1#1#2", "0:-1#1;", "-1#1", f"0:-1#{10**30}":
            self.assertEqual(self.reads({TOKEN: token}), [(400, 0)] * 3, token)
            self.assertEqual(self.send("DELETE", f"{self.docs}/a", None, KEY | {TOKEN: token}).status, 400)
        self.assertEqual(self.send("GET", self.container, None, {TOKEN: "x"}).status, 200)

        ahead = {TOKEN: f"0:-1#{lsn + 1}"}
        self.assertEqual(self.reads(ahead), [(404, 1002)] * 3)
        self.assertEqual(self.send("GET", f"{self.docs}/none", None, KEY | ahead).fault(), (404, 1002))
        self.assertEqual(self.reads(ahead | {LEVEL: "Eventual"}), [(200, 0)] * 3)
        self.assertEqual(self.send("POST", self.docs, {"id": "b", "k": "p"}, KEY | ahead).status, 201)
        self.assertEqual(self.reads(ahead), [(200, 0)] * 3)

    def test_a_session_token_holds_across_a_split_and_a_new_container(self) -> None:
        token = {TOKEN: self.send("PUT", f"{self.docs}/a", {"id": "a", "k": "p"}, KEY).headers[TOKEN]}
        self.offer(self.offer_of(self.send("GET", self.container).body), {"offerThroughput": 30_000})
        self.assertEqual(self.reads(token), [(200, 0)] * 3)
        self.send("DELETE", self.container)
        self.send("POST", f"{self.database}/colls", {"id": "c", "partitionKey": KEY_DEFINITION})
        self.assertEqual(self.reads(token), [(404, 0), (200, 0), (200, 0)])

    def test_a_token_is_checked_by_the_change_feed_and_by_procedures(self) -> None:
        self.send("POST", f"{self.container}/sprocs", {"id": "s", "body": "function () {}"})
        for token, feed, procedure in (("0:-1#1", (200, 0), 200), ("0:-1#999", (404, 1002), 200), ("x", (400, 0), 400)):
            changes = self.send("GET", self.docs, None, {TOKEN: token, "A-IM": "Incremental Feed"})
            called = self.send("POST", f"{self.container}/sprocs/s", [], KEY | {TOKEN: token})
            self.assertEqual((changes.fault(), called.status), (feed, procedure))
        self.assertIn("The session token provided 'x' is invalid.", changes.body["message"])

    def test_the_token_of_a_parent_is_held_against_its_children(self) -> None:
        lsn = int(self.send("GET", f"{self.docs}/a", None, KEY).headers["lsn"])
        self.offer(self.offer_of(self.send("GET", self.container).body), {"offerThroughput": 30_000})
        ahead = KEY | {TOKEN: f"0:-1#{lsn + 1}"}
        self.assertEqual(self.reads(ahead), [(404, 1002)] * 3)
        self.send("POST", self.docs, {"id": "b", "k": "p"}, KEY)
        self.assertEqual(self.reads(ahead), [(200, 0)] * 3)

    def test_a_query_on_conflicts_needs_a_key_or_leave_to_cross_partitions(self) -> None:
        scopes: list[Headers] = [{}, KEY, {"x-ms-documentdb-query-enablecrosspartition": "True"}]
        self.assertEqual([self.send("POST", f"{self.container}/conflicts", {"query": "SELECT * FROM c"},
                                    scope | {"x-ms-documentdb-isquery": "True"}).status for scope in scopes],
                         [400, 200, 200])

    def test_a_query_in_a_script_is_refused_as_one_in_a_request_is(self) -> None:
        def calling(count: int) -> str:
            return "SELECT VALUE " + " + ".join(f"udf.f{n}()" for n in range(count)) + " FROM c"

        nearest = "SELECT TOP 1 c.id FROM c ORDER BY VectorDistance(c.v, [1, 2])"
        for flags, beyond in ((), 400), (("--no-quotas",), 200):
            self.start(*flags)
            for n in range(11):
                self.send("POST", f"{self.container}/udfs", {"id": f"f{n}", "body": "function () { return 1; }"})
            cases = {calling(10): 200, calling(11): beyond, nearest: 200, f"{nearest} ASC": 400,
                     "SELECT * FROM c ORDER BY c.a, c.b": 400}
            for number, (sql, status) in enumerate(cases.items()):
                script = {"id": str(number), "triggerType": "Pre", "triggerOperation": "All",
                          "body": f"function () {{ __.queryDocuments(__.getSelfLink(), {json.dumps(sql)}); }}"}
                for kind in "sprocs", "triggers":
                    self.send("POST", f"{self.container}/{kind}", script)
                answers = (self.server.query(self.container, sql, KEY),
                           self.send("POST", f"{self.container}/sprocs/{number}", [], KEY),
                           self.send("PUT", f"{self.docs}/a", {"id": "a", "k": "p"},
                                     KEY | {"x-ms-documentdb-pre-trigger-include": str(number)}))
                self.assertEqual([answer.status for answer in answers], [status] * 3, sql)

    def test_a_write_gives_its_partition_key(self) -> None:
        without_key: list[Headers] = [{}, key_header(), {"x-ms-documentdb-is-upsert": "true"}]
        for headers in without_key:
            self.assertEqual(self.send("POST", self.docs, {"id": "b", "k": "p"}, headers).fault(), (400, 1001))
        self.assertEqual(self.send("PUT", f"{self.docs}/a", {"id": "a", "k": "p"}).fault(), (400, 1001))
        self.assertEqual(self.send("GET", self.docs).ids(), ["a"])

    def test_a_replace_renames(self) -> None:
        rid = self.send("GET", f"{self.docs}/a", None, KEY).body["_rid"]
        self.send("POST", self.docs, {"id": "taken", "k": "p"}, KEY)
        for body, fault in (({"id": "taken", "k": "p"}, (409, 0)), ({"id": "b", "k": "q"}, (400, 1001)),
                            ({"k": "p"}, (400, 0))):
            self.assertEqual(self.send("PUT", f"{self.docs}/a", body, KEY).fault(), fault)
        renamed = self.send("PUT", f"{self.docs}/a", {"id": "b", "k": "p"}, KEY)
        self.assertEqual((renamed.status, renamed.body["id"], renamed.body["_rid"]), (200, "b", rid))
        self.assertEqual(self.send("GET", self.docs).ids(), ["b", "taken"])

        self.send("POST", f"{self.database}/users", {"id": "u"})
        token = self.send("POST", f"{self.database}/users/u/permissions",
                          {"id": "p", "permissionMode": "All", "resource": f"{self.docs}/b"}).body["_token"]
        guest = KEY | {"authorization": token}
        self.assertEqual([self.send("PUT", f"{self.docs}/b", {"id": name, "k": "p"}, guest).status
                          for name in "cb"], [403, 200])

    def test_a_patch_that_changes_nothing(self) -> None:
        etag = self.send("GET", f"{self.docs}/a", None, KEY).headers["etag"]
        empty = self.send("PATCH", f"{self.docs}/a", {"operations": []}, KEY)
        self.assertEqual((empty.status, empty.body, empty.headers["etag"]), (304, None, etag))
        self.assertEqual(self.send("PATCH", f"{self.docs}/none", {"operations": []}, KEY).status, 404)
        unmet = {"operations": [{"op": "set", "path": "/n", "value": 1}], "condition": "FROM c WHERE c.n = 5"}
        self.assertEqual(self.send("PATCH", f"{self.docs}/a", unmet, KEY).fault(), (412, 1110))

    def test_the_change_feed_forgives_odd_positions(self) -> None:
        for container in self.container, self.server.make_container(["/k"], [{"id": "a", "k": "p"}]):
            def read(name: str, value: str) -> Answer:
                return self.send("GET", f"{container}/docs", None, {"A-IM": "Incremental Feed", name: value})

            for ahead in '"999999"', f'"{2**52 + 999}"', f'"{10**30}"':
                answer = read("If-None-Match", ahead)
                self.assertEqual((answer.status, answer.headers["etag"]), (304, ahead))
            for name, value in ("If-None-Match", '"0"'), ("If-None-Match", "-5"), ("If-Modified-Since", "soon"):
                self.assertEqual(read(name, value).ids(), ["a"])
            self.assertEqual([read("If-None-Match", text).status for text in ('"x"', '"1.5"', '"-"')], [400] * 3)

    def test_ids_and_names(self) -> None:
        for name in "x/y", "x\\y":
            self.assertEqual(self.send("POST", self.docs, {"id": name, "k": "p"}, KEY).status, 201)
        self.assertEqual(self.server.query(self.container, "SELECT * FROM c", KEY).ids(), ["a", "x/y", "x\\y"])
        self.assertEqual(self.send("GET", f"{self.docs}/x\\y", None, KEY).status, 404)

        for feed in "/dbs", f"{self.database}/colls":
            for name, status in ("n" * 254, 201), ("n" * 255, 400), ("a#b?c ", 201), ("a\\b", 400):
                self.assertEqual(self.send("POST", feed, {"id": name, "partitionKey": KEY_DEFINITION}).status, status)
            self.assertEqual(self.send("GET", f"{feed}/a#b?c ").body["id"], "a#b?c ")
        self.assertEqual([self.send("POST", f"{self.database}/users", {"id": name}).status
                          for name in ("n" * 255, "a#")], [201, 400])

    def test_values_are_stored_as_the_service_stores_them(self) -> None:
        self.send("POST", self.docs, rb'{"id":"v","k":"p","s":"a\ud800","z":-0.0,"n":18446744073709551615}', KEY)
        item = self.send("GET", f"{self.docs}/v", None, KEY).body
        self.assertEqual((item["s"], repr(item["z"]), item["n"]), ("a\ufffd", "0", 2**64 - 1))

    def test_a_user_has_one_permission_for_each_resource(self) -> None:
        feed = f"{self.database}/users/u/permissions"
        self.send("POST", f"{self.database}/users", {"id": "u"})

        def grant(name: str, resource: str, method: str = "POST", path: str = feed, headers: Headers = {}) -> int:
            return self.send(method, path, {"id": name, "permissionMode": "Read", "resource": resource}, headers).status

        upsert = {"x-ms-documentdb-is-upsert": "true"}
        self.assertEqual((grant("p", self.container), grant("q", f"{self.docs}/a")), (201, 201))
        for link in self.container[1:] + "/", self.send("GET", self.container).body["_self"]:
            self.assertEqual((grant("r", link), grant("r", link, headers=upsert)), (409, 409))
            self.assertEqual(grant("q", link, "PUT", f"{feed}/q"), 409)
        self.assertEqual(grant("p", self.container, headers=upsert), 200)
        self.assertEqual(grant("renamed", self.container, "PUT", f"{feed}/p"), 200)

    def test_an_offer_keeps_its_upgrade_policy_until_a_replace_leaves_it_out(self) -> None:
        def settings(percent: Any) -> dict[str, Any]:
            return {"maxThroughput": 20_000, "autoUpgradePolicy": {"throughputPolicy": {"incrementPercent": percent}}}

        for feed in "/dbs", f"{self.database}/colls":
            def create(percent: Any) -> Answer:
                return self.send("POST", feed, {"id": "auto", "partitionKey": KEY_DEFINITION},
                                 {"x-ms-cosmos-offer-autopilot-settings": json.dumps(settings(percent))})

            self.assertEqual(create("ten").status, 400)
            name = self.offer_of(create(10).body)
            self.assertEqual(self.offer(name).body["content"]["offerAutopilotSettings"], settings(10))
            self.assertEqual(self.offer(name).headers["x-ms-cosmos-min-throughput"], "2000")
            etags = {self.offer(name).body["_etag"]}
            for wanted in settings(20), {"maxThroughput": 20_000}:
                etags.add(self.offer(name, {"offerAutopilotSettings": wanted}).body["_etag"])
                self.assertEqual(self.offer(name).body["content"]["offerAutopilotSettings"], wanted)
            self.assertEqual(len(etags), 3)

    def test_an_offer_has_a_minimum(self) -> None:
        name = self.offer_of(self.send("GET", self.container).body)
        self.assertEqual(self.offer(name).headers["x-ms-cosmos-min-throughput"], "400")
        self.offer(name, {"offerThroughput": 50_000})
        self.assertEqual([self.offer(name, {"offerThroughput": units}).status for units in (400, 500)], [400, 200])
        self.assertEqual(self.offer(name).headers["x-ms-cosmos-min-throughput"], "500")

    def test_partition_statistics(self) -> None:
        items = [{"id": str(n), "k": key, "text": "x" * 1000} for key in range(1, 6) for n in range(key)]
        asks = {"x-ms-documentdb-populatepartitionstatistics": "True"}
        container = self.server.make_container(["/k"], items, throughput=400)
        definition = self.send("GET", container, None, asks).body
        largest = [{"partitionKey": [key], "sizeInKB": key + 1} for key in (5, 4, 3)]
        self.assertEqual(definition["statistics"],
                         [{"id": "0", "sizeInKB": 16, "documentCount": 15, "partitionKeys": largest}])
        self.assertNotIn("statistics", self.send("PUT", container, definition).body)
        spread = self.send("GET", self.server.make_container(["/k"], items), None, asks).body["statistics"]
        self.assertEqual((len(spread), sum(each["documentCount"] for each in spread)), (5, 15))

    def test_quotas(self) -> None:
        for flags, beyond in ((), 403), (("--no-quotas",), 201):
            self.start(*flags)
            for kind, most in ("udfs", 50), ("sprocs", 0 if flags else 100):
                def store(name: int, headers: Headers = {}) -> int:
                    script = {"id": str(name), "body": "function () {}"}
                    return self.send("POST", f"{self.container}/{kind}", script, headers).status

                self.assertEqual([store(name) for name in range(most + 1)], [201] * most + [beyond])
                self.assertEqual(store(0, {"x-ms-documentdb-is-upsert": "true"}), 200)

            large = self.send("POST", "/dbs", {"id": "large"}, {"x-ms-offer-throughput": "1000100"})
            self.send("POST", f"{self.database}/users", {"id": "u"})
            brief = self.send("GET", f"{self.database}/users/u/permissions", None,
                              {"x-ms-documentdb-expiry-seconds": "599"})
            self.assertEqual((large.status, brief.status), (201, 200) if flags else (400, 400))

            feed = f"{self.database}/colls"
            made = [self.send("POST", feed, {"id": str(name), "partitionKey": KEY_DEFINITION}).status
                    for name in range(499)]
            self.assertEqual(made, [201] * 498 + [beyond])
            self.assertEqual(self.send("POST", "/dbs", {"id": "more"}).status, beyond)
            self.assertEqual(self.send("POST", "/dbs", {"id": self.database.split("/")[-1]}).status, 409)

    def test_other_limits(self) -> None:
        self.send("POST", f"{self.container}/sprocs", {"id": "s", "body": "function () {}"})
        self.assertEqual([self.send("POST", f"{self.container}/sprocs/s", ["x" * (size - 4)], KEY).status
                          for size in (2 << 20, (2 << 20) + 1)], [200, 413])
        for count, status in (101, 400), (100, 201):
            policy = {"compositeIndexes": [[{"path": "/a"}, {"path": f"/b{n}"}] for n in range(count)]}
            body = {"id": "i", "partitionKey": KEY_DEFINITION, "indexingPolicy": policy}
            self.assertEqual(self.send("POST", f"{self.database}/colls", body).status, status)
