"""Sessions, throughput, throttling, permissions and scripts."""

import os
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

from scenario import EMULATOR_KEY, Scenario, across, cosmos, count_ranges, endpoint, ids


class Sessions(Scenario):
    def test_another_client_reads_a_write_by_its_token(self) -> None:
        c = self.make("/k")
        tokens = [c.upsert_item({"id": "a", "k": 1, "n": n}).get_response_headers()["x-ms-session-token"]
                  for n in (1, 2)]
        first, second = (int(token.split("#")[1]) for token in tokens)
        self.assertEqual(second, first + 1)
        key = c.feed_range_from_partition_key(1)
        latest = c.get_latest_session_token([(key, token) for token in tokens], key)
        self.assertEqual(latest, tokens[1])
        reader = self.seen_by(self.connect(consistency_level="Session"), c)
        self.assertEqual(reader.read_item("a", 1, session_token=latest)["n"], 2)
        self.assertEqual(list(across(reader, "SELECT VALUE MAX(c.n) FROM c", session_token=latest)), [2])

    def test_a_client_outlasts_a_container_that_is_made_again(self) -> None:
        c = self.make("/k", items=[{"id": str(n), "k": 1} for n in range(5)])
        self.assertEqual(list(across(c, "SELECT VALUE COUNT(1) FROM c")), [5])
        other = self.connect().get_database_client(self.database.id)
        other.delete_container(c.id)
        other.create_container(c.id, cosmos.PartitionKey("/k")).create_item({"id": "new", "k": 1})
        self.assertEqual(c.read_item("new", 1)["id"], "new")
        self.assertEqual(list(across(c, "SELECT VALUE COUNT(1) FROM c")), [1])


class Throughput(Scenario):
    def test_manual_throughput_is_read_and_raised(self) -> None:
        c = self.make("/k", throughput=400)
        self.assertEqual(c.get_throughput().offer_throughput, 400)
        self.assertEqual(c.replace_throughput(25_000).offer_throughput, 25_000)
        self.assertEqual(count_ranges(c), 3)
        with self.refused(400):
            c.replace_throughput(100)

    def test_autoscale(self) -> None:
        c = self.make("/k", throughput=cosmos.ThroughputProperties(auto_scale_max_throughput=4000))
        c.replace_throughput(cosmos.ThroughputProperties(auto_scale_max_throughput=6000))
        self.assertEqual(c.get_throughput().auto_scale_max_throughput, 6000)

    def test_containers_share_the_throughput_of_a_database(self) -> None:
        shared = self.client.create_database(self.database.id + "-shared", offer_throughput=800)
        self.addCleanup(self.client.delete_database, shared)
        c = shared.create_container("c", cosmos.PartitionKey("/k"))
        self.assertEqual(shared.get_throughput().offer_throughput, 800)
        c.create_item({"id": "a", "k": 1})
        self.assertEqual(shared.replace_throughput(1200).offer_throughput, 1200)


class Throttling(Scenario):
    flags = ("--throttle",)

    def test_the_sdk_waits_and_retries_until_every_write_is_done(self) -> None:
        c = self.make("/k", throughput=400)
        statuses: list[int] = []
        written = 0
        while 429 not in statuses and written < 200:
            c.create_item({"id": str(written), "k": 1, "pad": "x" * 100_000},
                          raw_response_hook=lambda answer: statuses.append(answer.http_response.status_code))
            written += 1
        self.assertIn(429, statuses)
        self.assertEqual(list(across(c, "SELECT VALUE COUNT(1) FROM c")), [written])


class Permissions(Scenario):
    def restricted(self, c: Any, **terms: Any) -> Any:
        permission = self.database.create_user({"id": "ann"}).create_permission(
            {"id": "p", "resource": c.container_link, **terms})
        return self.seen_by(self.connect({c.container_link: permission.properties["_token"]}), c)

    def test_a_token_to_read_cannot_write(self) -> None:
        c = self.restricted(self.make("/k", items=[{"id": str(n), "k": n} for n in range(9)]), permissionMode="Read")
        self.assertEqual(c.read_item("1", 1)["id"], "1")
        self.assertEqual(list(across(c, "SELECT TOP 2 VALUE c.k FROM c ORDER BY c.k DESC")), [8, 7])
        with self.refused(403):
            c.create_item({"id": "b", "k": 1})

    def test_a_token_for_a_key_reaches_no_other(self) -> None:
        c = self.restricted(self.make("/k", items=[{"id": "theirs", "k": 2}]), permissionMode="All",
                            resourcePartitionKey=[1])
        c.create_item({"id": "mine", "k": 1})
        self.assertEqual(ids(c.query_items("SELECT * FROM c", partition_key=1)), ["mine"])
        with self.refused(403):
            c.read_item("theirs", 2)
        with self.refused(403):
            list(across(c, "SELECT * FROM c"))


class Scripts(Scenario):
    def test_a_procedure_that_throws_leaves_nothing(self) -> None:
        c = self.make("/k")
        c.scripts.create_stored_procedure({"id": "add", "body": """function (id, fails) {
            __.createDocument(__.getSelfLink(), {id, k: 1}, (error, item) => {
                if (error || fails) throw new Error("undone");
                getContext().getResponse().setBody(item.id);
            });
        }"""})
        self.assertEqual(c.scripts.execute_stored_procedure("add", partition_key=1, params=["a", False]), "a")
        with self.refused(400, "undone"):
            c.scripts.execute_stored_procedure("add", partition_key=1, params=["b", True])
        self.assertEqual(ids(c.read_all_items()), ["a"])

    def test_a_trigger_and_a_function(self) -> None:
        c = self.make("/k")
        c.scripts.create_trigger({"id": "stamp", "triggerType": "Pre", "triggerOperation": "Create", "body": """
            function () {
                const request = getContext().getRequest();
                request.setBody({...request.getBody(), n: 21});
            }"""})
        c.scripts.create_user_defined_function({"id": "twice", "body": "function (n) { return 2 * n; }"})
        c.create_item({"id": "a", "k": 1}, pre_trigger_include="stamp")
        self.assertEqual(list(across(c, "SELECT VALUE udf.twice(c.n) FROM c ORDER BY c.n")), [42])


class Manual(Scenario):
    def test_the_snippet_runs(self) -> None:
        page = (Path(__file__).parents[3] / "docs" / "rest-api.md").read_text()
        [snippet] = re.findall(r"```python\n(from azure.cosmos import .*?)```", page, re.DOTALL)
        self.assertIn("http://127.0.0.1:8081", snippet)
        printed: list[Any] = []
        exec(snippet.replace("http://127.0.0.1:8081", endpoint()), {"print": printed.append})
        self.assertEqual([f"# {value}" for value in printed], re.findall(r"print\(.*\)  (# .*)", snippet))
        self.assertEqual(len(printed), 1)

    def test_only_ssl_config_makes_the_sdk_check_the_certificate_and_not_warn(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        with mock.patch.dict(os.environ, XDG_STATE_HOME=folder):
            url = endpoint("--https")
        trust = cosmos.SSLConfiguration()
        trust.SSLCaCerts = f"{folder}/orrery/localhost.pem"
        for options, expected in (({"ssl_config": trust}, set()),
                                  ({"connection_verify": trust.SSLCaCerts}, {"InsecureRequestWarning"})):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                with cosmos.CosmosClient(url, EMULATOR_KEY, **options) as client:
                    self.assertEqual(list(client.list_databases()), [])
            self.assertEqual({each.category.__name__ for each in caught}, expected)
