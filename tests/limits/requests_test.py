"""The limits of docs/limits.md that only the server has, as it is set up for users."""

import email.utils
import time
import unittest
from collections.abc import Callable

from inputs import KB, MB, item_of_size, padded, series
from server import WHOLE, Answer, Server, key_header


class Requests(unittest.TestCase):
    def setUp(self) -> None:
        self.server = Server(self, account=("--in-memory",))
        self.container = self.server.make_container(["/tenant"], [{"id": "a", "tenant": 1}])

    def check(self, allowed: int, refused: tuple[int, ...], status: int, send: Callable[[int], Answer]) -> None:
        for amount in refused:
            self.assertEqual(send(amount).status, status, amount)
        answer = send(allowed)
        self.assertLess(answer.status, 300, answer.body)

    def upsert(self, text: str) -> Answer:
        headers = key_header(1) | {"x-ms-documentdb-is-upsert": "true"}
        return self.server.send("POST", f"{self.container}/docs", text.encode(), headers)

    def procedure(self, body: str) -> Callable[[int], Answer]:
        self.server.send("POST", f"{self.container}/sprocs", {"id": "p", "body": f"function (n) {{ {body} }}"})
        headers = key_header(1) | {"x-ms-documentdb-script-enable-logging": "true"}
        return lambda amount: self.server.send("POST", f"{self.container}/sprocs/p", [amount], headers)

    def test_headers(self) -> None:
        self.check(63 * KB, (64 * KB, 10 * MB), 431, lambda size: self.server.send("GET", "/", None, {"x": "x" * size}))

    def test_body(self) -> None:
        self.check(2 * MB + KB, (2 * MB + KB + 1, 50 * MB), 413,
                   lambda size: self.upsert(padded('{"id":"a","tenant":1', "}", size, " ")))

    def test_item(self) -> None:
        self.check(2 * MB, (2 * MB + 1, 4 * MB), 413, lambda size: self.upsert(item_of_size(size)))

    def test_bulk_operations(self) -> None:
        headers = {"x-ms-cosmos-is-batch-request": "true", "x-ms-cosmos-batch-atomic": "false"}
        read = {"operationType": "Read", "id": "a", "partitionKey": "[1]"}
        self.check(100, (101, 30_000), 400,
                   lambda count: self.server.send("POST", f"{self.container}/docs", [read] * count, headers))

    def test_token_lifetime(self) -> None:
        users = self.container.removesuffix("/colls/c") + "/users"
        self.server.send("POST", users, {"id": "u"})
        permission = {"id": "p", "permissionMode": "Read", "resource": self.container[1:]}
        self.check(86_400, (86_401, 10**18), 400, lambda seconds: self.server.send(
            "POST", f"{users}/u/permissions", permission, {"x-ms-documentdb-expiry-seconds": str(seconds)}))

    def test_date(self) -> None:
        self.check(14, (16, -16, 10**6), 403, lambda minutes: self.server.send(
            "GET", "/", None, {"x-ms-date": email.utils.formatdate(time.time() + 60 * minutes, usegmt=True)}))

    def test_script_memory(self) -> None:
        self.check(100, (129, 2000), 400, self.procedure("new Uint8Array(n * 1024 * 1024).fill(1)"))

    def test_script_response(self) -> None:
        self.check(4 * MB - 2, (4 * MB, 8 * MB), 413,
                   self.procedure("getContext().getResponse().setBody('x'.repeat(n))"))

    def test_script_log(self) -> None:
        run = self.procedure("console.log('x'.repeat(n))")
        for size, kept in (4000, 4000), (MB, 4 * KB):
            self.assertEqual(run(size).headers["x-ms-documentdb-script-log-results"].count("x"), kept)

    def test_many_parameters(self) -> None:
        parameters = [{"name": f"@p{number}", "value": number % 10} for number in range(50_000)]
        sql = f"SELECT VALUE c.id FROM c WHERE c.tenant IN ({series('@p#', len(parameters))})"
        self.assertEqual(self.server.query(self.container, sql, WHOLE, parameters=parameters).body["Documents"], ["a"])

    def test_plans_of_wide_queries(self) -> None:
        asks = {"x-ms-cosmos-is-query-plan-request": "true",
                "x-ms-cosmos-supported-query-features": "Aggregate, MultipleAggregates, NonValueAggregate, GroupBy"}
        plan = self.server.query(self.container, f"SELECT {series('SUM(c.p#)', 10_000)} FROM c GROUP BY c.n", asks)
        self.assertEqual(len(plan.body["queryInfo"]["groupByAliases"]), 10_000)
        plan = self.server.query(self.container, f"SELECT * FROM c WHERE c.tenant IN ({series('#', 50_000)})", asks)
        self.assertEqual(len(plan.body["queryRanges"]), 50_000)
