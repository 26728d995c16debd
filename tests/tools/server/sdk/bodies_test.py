"""The sizes of requests and responses, and batches that are malformed."""

import json
import unittest
from typing import Any

from server import Answer, Headers, Server, key_header

MB = 1 << 20
KEY = key_header("p")
BATCH = {"x-ms-cosmos-is-batch-request": "True", "x-ms-cosmos-batch-atomic": "True"} | KEY
BULK = BATCH | {"x-ms-cosmos-batch-atomic": "False", "x-ms-cosmos-batch-continue-on-error": "True"}
TOO_LARGE = 413, 3402

CREATE = {"operationType": "Create", "resourceBody": {"id": "new", "k": "p"}}
READ = {"operationType": "Read", "id": "a"}
COUNT = {"operationType": "Patch", "id": "a", "resourceBody": [{"op": "incr", "path": "/n", "value": 1}]}


class BodiesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = Server(self)
        self.container = self.server.make_container(["/k"], [{"id": "a", "k": "p", "n": 0, "text": "x" * MB}], 400)
        self.docs = f"{self.container}/docs"

    def post(self, body: Any, headers: Headers) -> Answer:
        return self.server.send("POST", self.docs, body, headers)

    def outcomes(self, operations: list[Any], headers: Headers) -> list[tuple[int, int]]:
        return [(each["statusCode"], each.get("subStatusCode", 0)) for each in self.post(operations, headers).body]

    def stored(self) -> Any:
        return self.server.query(self.container, "SELECT VALUE [c.id, c.n] FROM c", KEY).body["Documents"]

    def test_a_request_is_measured_as_it_is_sent(self) -> None:
        item = {"id": "wide", "k": "p", "text": "\u65e5" * 400_000}
        upsert = {"operationType": "Upsert", "resourceBody": item}
        for body, headers in (item, KEY), ([upsert], BATCH), ([upsert], BULK):
            self.assertEqual(self.post(json.dumps(body).encode(), headers).status, 413)
            self.assertLess(self.post(json.dumps(body, ensure_ascii=False).encode(), headers).status, 207)

    def test_the_largest_item_can_be_sent_back_as_it_was_read(self) -> None:
        start = b'{"id":"b","k":"p","text":"'
        read = self.post(start + b"x" * (2 * MB - len(start) - 2) + b'"}', KEY).body
        self.assertEqual(self.server.send("PUT", f"{self.docs}/b", read, KEY).status, 200)

    def test_a_batch_whose_answer_is_too_large_is_undone(self) -> None:
        self.assertEqual(self.outcomes([CREATE, COUNT, READ, READ, READ, READ], BATCH),
                         [(424, 0)] * 4 + [TOO_LARGE] * 2)
        self.assertEqual(self.stored(), [["a", 0]])
        self.assertEqual(self.outcomes([READ] * 3, BATCH), [(200, 0)] * 3)
        self.assertEqual(self.outcomes([COUNT] * 9, BATCH | {"prefer": "return=minimal"}), [(200, 0)] * 9)

    def test_in_bulk_the_operations_that_do_not_fit_are_not_done(self) -> None:
        self.assertEqual(self.outcomes([COUNT] * 5 + [CREATE], BULK), [(200, 0)] * 3 + [TOO_LARGE] * 3)
        self.assertEqual(self.stored(), [["a", 3]])

    def test_a_row_has_to_fit_in_a_response(self) -> None:
        def joined(copies: int, more: str) -> Answer:
            sql = f"SELECT VALUE CONCAT({'c.text, ' * copies}{more}) FROM c"
            return self.server.query(self.container, sql, KEY)

        self.assertEqual([joined(3, f"LEFT(c.text, {MB - 2})").status, joined(4, "''").status], [200, 413])

    def test_a_malformed_operation_stops_the_whole_request(self) -> None:
        malformed: list[Any] = [
            5, {}, {"operationType": "Drop", "id": "a"}, {"operationType": "Read"}, READ | {"id": 1},
            READ | {"partitionKey": "["}, READ | {"partitionKey": '"p"'}, READ | {"ifNoneMatch": 1},
            {"operationType": "Create"}, CREATE | {"resourceBody": []}, COUNT | {"resourceBody": [{"op": "grow"}]}]
        for operation in malformed:
            for headers in BATCH, BULK:
                answer = self.post([CREATE, operation, COUNT], headers)
                self.assertEqual(answer.status, 400, operation)
                self.assertIn("operation 2: ", answer.body["message"])
        self.assertEqual(self.stored(), [["a", 0]])
