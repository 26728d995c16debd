"""The binary batch and bulk requests of the .NET SDK, laid out here byte by byte. The SDK itself is not run."""

import json
import struct
import unittest
import zlib
from dataclasses import dataclass
from typing import Any

from server import Answer, Headers, Server, key_header

CREATE, PATCH, READ, DELETE, REPLACE, UPSERT = 0, 1, 2, 4, 5, 20
SEGMENT = bytes.fromhex("81f0d8ff7f010a000000")
RECORD = bytes.fromhex("81f1d8ff7f")
MINIMAL = b"\x03\x0c"
BATCH = {"x-ms-cosmos-is-batch-request": "True", "x-ms-cosmos-batch-atomic": "True",
         "x-ms-cosmos-batch-ordered": "True"} | key_header("p")
BULK = {"x-ms-cosmos-is-batch-request": "True", "x-ms-cosmos-batch-atomic": "False",
        "x-ms-cosmos-batch-continue-on-error": "True", "x-ms-documentdb-partitionkeyrangeid": "0"}


def counted(content: bytes) -> bytes:
    groups = [len(content) >> shift & 0x7F for shift in range(0, max(len(content).bit_length(), 1), 7)]
    return bytes(group | 0x80 for group in groups[:-1]) + bytes(groups[-1:]) + content


def operation(kind: int, id: str | None = None, body: Any = None, key: str | None = None, sparse: bytes = b"") -> bytes:
    text = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    variable = {4: key and json.dumps([key]).encode(), 16: id and id.encode(), 64: text}
    present = {bit: value for bit, value in variable.items() if isinstance(value, bytes)}
    return (struct.pack("<BiBii", 0x81, 2145473648, 3 + sum(present), kind, 2) +
            b"".join(map(counted, present.values())) + sparse)


def stream(*rows: bytes) -> bytes:
    return SEGMENT + b"".join(RECORD + struct.pack("<iI", len(row), zlib.crc32(row)) + row for row in rows)


@dataclass
class Result:
    status: int
    substatus: int
    etag: bytes
    body: Any
    retry_after: int | None
    charge: float


def read_result(row: bytes) -> Result:
    version, schema, present, status, substatus = struct.unpack_from("<BiBii", row)
    assert (version, schema, present & 3) == (0x81, 2145473649, 3)
    rest, texts = row[14:], []
    for bit in 4, 8:
        length = next(place for place, byte in enumerate(rest) if byte < 0x80) + 1 if present & bit else 0
        size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(rest[:length]))
        texts.append(rest[length:length + size])
        rest = rest[length + size:]
    retry_after = None
    if rest.startswith(b"\x0b\x05"):
        retry_after, rest = int.from_bytes(rest[2:6], "little"), rest[6:]
    marker, charge = struct.unpack("<2sd", rest)
    assert marker == b"\x10\x06"
    return Result(status, substatus, texts[0], json.loads(texts[1] or b"null"), retry_after, charge)


def results(answer: Answer) -> list[Result]:
    rows, rest = [], answer.body[len(SEGMENT):]
    while rest:
        end = 13 + int.from_bytes(rest[5:9], "little")
        rows.append(rest[13:end])
        rest = rest[end:]
    assert stream(*rows) == answer.body
    return [read_result(row) for row in rows]


def item(id: str, key: str = "p", **more: Any) -> dict[str, Any]:
    return {"id": id, "k": key, **more}


class DotNetTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = Server(self)
        self.docs = self.server.make_container(["/k"], [item("a")], throughput=400) + "/docs"

    def send(self, headers: Headers, *rows: bytes) -> Answer:
        return self.server.send("POST", self.docs, stream(*rows), headers)

    def test_a_batch_has_every_kind_of_operation(self) -> None:
        etag = self.server.send("GET", f"{self.docs}/a", None, key_header("p")).headers["etag"].encode()
        answer = self.send(
            BATCH,
            operation(READ, "a", sparse=b"\x14\x0a" + counted(etag)),
            operation(REPLACE, "a", item("a", n=1),
                      sparse=b"\x14\x08" + counted(b"Include") + b"\x14\x09" + counted(etag)),
            operation(CREATE, body=item("é", text="x" * 20_000)),
            operation(UPSERT, body=item("c"), sparse=MINIMAL),
            operation(PATCH, "a", {"operations": [{"op": "incr", "path": "/n", "value": 2}]}, sparse=b"\x02\x0c"),
            operation(READ, "é"),
            operation(DELETE, "c"))
        known, replaced, created, upserted, patched, read, _ = found = results(answer)
        self.assertEqual((answer.status, [each.status for each in found]), (200, [304, 200, 201, 201, 200, 200, 204]))
        self.assertEqual((known.body, upserted.body, patched.body["n"], read.body), (None, None, 3, created.body))
        self.assertEqual(replaced.etag.decode(), replaced.body["_etag"])
        self.assertAlmostEqual(sum(each.charge for each in found), float(answer.headers["x-ms-request-charge"]), 1)
        self.assertEqual(self.server.send("GET", self.docs).ids(), ["a", "é"])

    def test_a_batch_that_fails_stores_nothing(self) -> None:
        for culprit, fault in ((operation(CREATE, body=item("a")), (409, 0)),
                               (operation(CREATE, body=item("c", "q")), (400, 1001)),
                               (operation(CREATE, body={"k": "p"}), (400, 0)),
                               (operation(DELETE, "a", sparse=b"\x14\x09" + counted(b'"stale"')), (412, 0))):
            answer = self.send(BATCH, operation(CREATE, body=item("b")), culprit, operation(READ, "a"))
            self.assertEqual((answer.status, [(each.status, each.substatus) for each in results(answer)]),
                             (207, [(424, 0), fault, (424, 0)]))
            self.assertEqual(list(results(answer)[1].body), ["code", "message"])
        self.assertEqual(self.server.send("GET", self.docs).ids(), ["a"])

    def test_in_bulk_each_operation_has_its_own_outcome(self) -> None:
        answer = self.send(BULK, operation(CREATE, body=item("b", "q"), key="q"), operation(READ, "a", key="q"),
                           operation(PATCH, "a", [{"op": "remove", "path": "/none"}], key="p"),
                           operation(DELETE, "a", key="p"))
        self.assertEqual((answer.status, [each.status for each in results(answer)]), (207, [201, 404, 400, 204]))
        self.assertEqual(self.server.send("GET", self.docs).ids(), ["b"])

    def test_a_throttled_operation_says_how_long_to_wait(self) -> None:
        self.docs = self.server.make_container(["/k"], [], throughput=400, orrery={"throttle": True}) + "/docs"
        writes = [operation(CREATE, body=item(str(n), text="x" * 600_000), key="p", sparse=MINIMAL) for n in range(3)]
        last = results(self.send(BULK, *writes))[-1]
        self.assertEqual((last.status, last.substatus, last.charge), (429, 3200, 0))
        self.assertTrue(last.retry_after)

    def test_a_malformed_body_changes_nothing(self) -> None:
        good, read = operation(CREATE, body=item("b"), key="p"), operation(READ, "a", key="p")
        whole = stream(good, read)
        bad_rows = [*(read[:size] for size in range(len(read))), b"\x82" + read[1:], read[:1] + b"\0" + read[2:],
                    read[:10] + b"\3" + read[11:], read[:5] + b"\x16" + read[6:], read[:-1] + b"\xff",
                    operation(3, "a"), operation(READ), operation(CREATE), operation(CREATE, body=b"\x80\xe8"),
                    operation(CREATE, body=b"{"), operation(CREATE, body=[]), operation(PATCH, "a", b"{"),
                    *(read + tail for tail in (b"\x14", b"\x14\x09\x05a", b"\x07\x09\0\0\0\0", b"\x14\x05\x01a",
                                               b"\x1e\x0ex", b"\x14\x09" + b"\xff" * 11, b"\x07\x0b\1\0\0\0",
                                               b"\x14\x09" + b"\xff" * 9 + b"\x01"))]
        bodies = [*(whole[:size] for size in range(1, len(whole)) if size != len(stream(good))),
                  whole[len(SEGMENT):], whole + b"\0", whole[:-1] + b"b", whole[:6] + b"\1" + whole[7:],
                  stream(*[read] * 101), *(stream(good, row) for row in bad_rows)]
        for body in bodies:
            for headers in BATCH, BULK:
                answer = self.server.send("POST", self.docs, body, headers)
                self.assertEqual((answer.status, answer.body["code"]), (400, "BadRequest"), body)
        self.assertEqual(self.server.send("GET", self.docs).ids(), ["a"])
