"""A server on loopback, and a client and a database for each scenario."""

import atexit
import contextlib
import functools
import importlib
import os
import subprocess
import unittest
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

# These are imported by name, so that the scenarios pass the type checker where the SDK is not installed.
cosmos: Any = importlib.import_module("azure.cosmos")
errors: Any = importlib.import_module("azure.cosmos.exceptions")
core: Any = importlib.import_module("azure.core")

EMULATOR_KEY = "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw=="
FIVE_PARTITIONS = 30_000

Item = dict[str, Any]

os.environ["no_proxy"] = "127.0.0.1"


@functools.cache
def endpoint(*flags: str) -> str:
    """Starts a server with these flags, unless one runs. It stops when this program does."""
    process = subprocess.Popen([os.environ["ORRERY"], "serve", "--in-memory", "--port", "0", "--key", EMULATOR_KEY,
                                *flags], stdout=subprocess.PIPE, text=True)
    atexit.register(process.wait)
    atexit.register(process.terminate)
    assert process.stdout
    url = process.stdout.readline().removeprefix("listening on ").strip()
    assert url.startswith(("http://127.0.0.1:", "https://127.0.0.1:")), url
    return url


def ids(items: Iterable[Item]) -> list[str]:
    return sorted(item["id"] for item in items)


def across(container: Any, sql: str, **options: Any) -> Any:
    return container.query_items(sql, enable_cross_partition_query=True, **options)


def count_ranges(container: Any) -> int:
    return len(list(container.read_feed_ranges(force_refresh=True)))


def split(container: Any) -> None:
    """Splits every physical partition by raising the throughput. The client's list of them is then out of date."""
    container.replace_throughput(20_000 * count_ranges(container))


class Scenario(unittest.TestCase):
    flags: tuple[str, ...] = ()

    def setUp(self) -> None:
        self.client = self.connect()
        self.database = self.client.create_database(f"db-{uuid.uuid4()}")
        self.addCleanup(self.client.delete_database, self.database)

    def connect(self, credential: Any = EMULATOR_KEY, **options: Any) -> Any:
        return self.enterContext(cosmos.CosmosClient(endpoint(*self.flags), credential, **options))

    def make(self, *paths: str, items: Iterable[Item] = (), throughput: Any = FIVE_PARTITIONS, **settings: Any) -> Any:
        key = cosmos.PartitionKey(list(paths), kind="MultiHash") if len(paths) > 1 else cosmos.PartitionKey(paths[0])
        container = self.database.create_container(f"c-{uuid.uuid4()}", key, offer_throughput=throughput, **settings)
        for item in items:
            container.create_item(item)
        return container

    def seen_by(self, client: Any, container: Any) -> Any:
        return client.get_database_client(self.database.id).get_container_client(container.id)

    @contextlib.contextmanager
    def refused(self, status: int, words: str = "") -> Iterator[None]:
        with self.assertRaises(errors.CosmosHttpResponseError) as caught:
            yield
        self.assertEqual(caught.exception.status_code, status, caught.exception)
        self.assertIn(words, str(caught.exception))
