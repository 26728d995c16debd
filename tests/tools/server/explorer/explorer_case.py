"""What the explorer's tests share: a server with a container, and its endpoints."""

import json
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path
from typing import Any

from server import PROGRAM, WHOLE, Answer, Server, key_header

LARGE = 9007199254740993  # The first integer that a double cannot hold.

# Tenant t0 has half of the 120 items, t1 a third and t2 a sixth. Each has the users u0 to u3.
ORDERS = [{"id": f"o{n}", "tenant": f"t{(0, 0, 0, 1, 1, 2)[n % 6]}", "user": f"u{n // 6 % 4}", "receipt": n,
           "address": {"city": "Oslo"}, "lines": [{"unit price": n}]} for n in range(120)]


def key_texts(*values: Any) -> list[str]:
    return [json.dumps(value) for value in values]


def lines_of(items: list[Any]) -> bytes:
    return "".join(json.dumps(item) + "\n" for item in items).encode()


class ExplorerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.server = self.start()
        self.names: dict[str, str] = {}

    def account(self) -> tuple[str, ...]:
        return ("--in-memory",)

    def start(self, **options: Any) -> Server:
        quiet = self.enterContext(open(self.folder / "errors", "ab"))
        options.setdefault("account", self.account())
        return Server(self, errors=quiet, **options)

    def stop(self) -> None:
        self.server.process.terminate()
        self.server.process.wait()

    def make_orders(self, items: list[Any] = ORDERS, throughput: int = 30_000, **settings: Any) -> None:
        """The container has five partitions, unless it is given other throughput."""
        self.path = self.server.make_container(["/tenant", "/user"], [], throughput,
                                               uniqueKeyPolicy={"uniqueKeys": [{"paths": ["/receipt"]}]}, **settings)
        self.names = {"database": self.path.split("/")[2], "container": "c"}
        self.assertEqual(self.load({"items.jsonl": lines_of(items)}).status, 200)

    def call(self, name: str, payload: bytes = b"", **arguments: Any) -> Answer:
        line = json.dumps(self.names | arguments).encode()
        return self.server.send("POST", f"/_explorer/api/{name}", line + b"\n" + payload)

    def ask(self, name: str, payload: bytes = b"", /, **arguments: Any) -> Any:
        answer = self.call(name, payload, **arguments)
        self.assertEqual(answer.status, 200, answer.body)
        return answer.body

    def load(self, files: dict[str, bytes], part_size: int = 1 << 20, **options: Any) -> Answer:
        job = str(uuid.uuid4())
        content = b"".join(files.values())
        for offset in range(0, len(content), part_size):
            self.ask("upload", content[offset:offset + part_size], job=job, offset=offset)
        listed = [{"name": name, "size": len(each)} for name, each in files.items()]
        return self.call("import", job=job, files=listed, **options)

    def upsert(self, item: Any) -> None:
        headers = key_header(item["tenant"], item["user"]) | {"x-ms-documentdb-is-upsert": "true"}
        self.assertLess(self.server.send("POST", f"{self.path}/docs", item, headers).status, 300)

    def delete(self, id: str, *key: Any) -> None:
        self.assertEqual(self.server.send("DELETE", f"{self.path}/docs/{id}", None, key_header(*key)).status, 204)

    def stored(self, id: str) -> list[Any]:
        """The items that have this id, without their system properties."""
        found = self.server.query(self.path, "SELECT * FROM c WHERE c.id = @id", WHOLE,
                                  parameters=[{"name": "@id", "value": id}]).body["Documents"]
        return [{name: value for name, value in item.items() if not name.startswith("_")} for item in found]

    def orrery(self, *words: str | Path) -> str:
        return subprocess.run([PROGRAM, *words], cwd=self.folder, capture_output=True, encoding="utf-8",
                              check=True).stdout
