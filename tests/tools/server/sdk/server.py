"""Runs `orrery serve` for a test, and speaks to it in plain HTTP."""

import base64
import email.utils
import hmac
import http.client
import json
import os
import ssl
import subprocess
import unittest
import urllib.parse
import uuid
from dataclasses import dataclass
from email.message import Message
from typing import IO, Any

PROGRAM = os.path.abspath(os.environ["ORRERY_PROGRAM"])
PATIENCE = 60  # Seconds after which the program is taken to hang.
KEY = base64.b64encode(b"the key of the SDK tests").decode()
EMULATOR_KEY = "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw=="
SHARED_DATA = os.environ.get("ORRERY_TEST_DATA")
ACCOUNT = ("--data", SHARED_DATA) if SHARED_DATA else ("--in-memory",)

Headers = dict[str, str]

# A range that holds every key, within which any query is answered whole.
WHOLE = {"x-ms-end-epk": "FF"}
FEATURES = ("Aggregate", "CompositeAggregate", "CountIf", "DCount", "Distinct", "GroupBy", "HybridSearch",
            "ListAndSetAggregate", "MultipleAggregates", "MultipleOrderBy", "NonStreamingOrderBy", "NonValueAggregate",
            "OffsetAndLimit", "OrderBy", "Top", "WeightedRankFusion")
PLAN = {"x-ms-cosmos-is-query-plan-request": "True", "x-ms-cosmos-supported-query-features": ", ".join(FEATURES)}


@dataclass
class Answer:
    status: int
    headers: Message
    body: Any

    def ids(self) -> list[str]:
        assert self.status == 200, self.body
        return sorted(item["id"] for item in self.body["Documents"])

    def fault(self) -> tuple[int, int]:
        return self.status, int(self.headers.get("x-ms-substatus", 0))


def key_header(*values: Any) -> Headers:
    return {"x-ms-documentdb-partitionkey": json.dumps(values)}


class Server:
    """Stops when the test ends."""

    def __init__(self, test: unittest.TestCase, *flags: str, account: tuple[str, ...] = ACCOUNT,
                 errors: IO[bytes] | None = None, key: str = KEY, port: int = 0) -> None:
        self.test = test
        self.key = key
        self.trust: ssl.SSLContext | None = None
        self.process = test.enterContext(subprocess.Popen(
            [PROGRAM, "serve", "--port", str(port), "--key", key, *account, *flags], stdout=subprocess.PIPE,
            stderr=errors, text=True))
        test.addCleanup(self.process.terminate)
        assert self.process.stdout
        line = self.process.stdout.readline()
        test.assertRegex(line, r"^listening on https?://127\.0\.0\.1:\d+\n$")
        self.url = line.split()[-1]

    def send(self, method: str, path: str, body: Any = None, headers: Headers = {}, link: str | None = None) -> Answer:
        """Signs the request for `link`, which by default is what a request by name signs."""
        segments = [segment for segment in path.split("/") if segment]
        is_feed = len(segments) % 2 == 1
        kind = segments[-1 if is_feed else -2] if segments else ""
        link = "/".join(segments[:-1] if is_feed else segments) if link is None else link
        date = headers.get("x-ms-date", email.utils.formatdate(usegmt=True))
        text = f"{method.lower()}\n{kind}\n{link}\n{date.lower()}\n\n"
        signature = base64.b64encode(hmac.digest(base64.b64decode(self.key), text.encode(), "sha256")).decode()
        signed = {"x-ms-date": date, "authorization": urllib.parse.quote(f"type=master&ver=1.0&sig={signature}", "")}

        host = urllib.parse.urlsplit(self.url).netloc
        connection = (http.client.HTTPSConnection(host, timeout=PATIENCE, context=self.trust) if self.trust else
                      http.client.HTTPConnection(host, timeout=PATIENCE))
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request(method, urllib.parse.quote(path), content, signed | headers)
        with connection.getresponse() as response:
            is_binary = response.headers["content-type"] == "application/octet-stream"
            answer = Answer(response.status, response.headers,
                            response.read() if is_binary else json.loads(response.read() or "null"))
        connection.close()
        return answer

    def query(self, container: str, sql: str, headers: Headers = {}, **more: Any) -> Answer:
        marks = {"content-type": "application/query+json", "x-ms-documentdb-isquery": "True",
                 "x-ms-documentdb-query-enablecrosspartition": "True"}
        return self.send("POST", f"{container}/docs", {"query": sql, **more}, marks | headers)

    def all_rows(self, container: str, sql: str) -> list[Any]:
        """Follows the continuations of a query that has no scope."""
        rows, token = [], ""
        while token is not None:
            page = self.query(container, sql, {"x-ms-continuation": token})
            self.test.assertEqual(page.status, 200, page.body)
            rows += page.body["Documents"]
            token = page.headers["x-ms-continuation"]
        return rows

    def make_container(self, paths: list[str], items: list[Any], throughput: int = 30_000, **settings: Any) -> str:
        """Returns the path of a container in a new database. The default throughput gives five partitions."""
        database = f"/dbs/test-{uuid.uuid4()}"
        self.send("POST", "/dbs", {"id": database.split("/")[-1]})
        self.test.addCleanup(lambda: self.process.poll() is None and self.send("DELETE", database))
        key = {"paths": paths, "kind": "MultiHash" if len(paths) > 1 else "Hash", "version": 2}
        made = self.send("POST", f"{database}/colls", {"id": "c", "partitionKey": key, **settings},
                         {"x-ms-offer-throughput": str(throughput)})
        self.test.assertEqual(made.status, 201, made.body)
        for item in items:
            own_key = key_header(*(item.get(path[1:], {}) for path in paths))
            self.test.assertEqual(self.send("POST", f"{database}/colls/c/docs", item, own_key).status, 201)
        return f"{database}/colls/c"
