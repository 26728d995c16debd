"""The service's sentences in refusals, as the Python SDK's tests expect them of live accounts."""

import unittest
from typing import Any

from server import Answer, Server, key_header

KEY = {"paths": ["/k"], "version": 2}
EMBEDDING = {"path": "/v", "dataType": "float32", "dimensions": 256, "distanceFunction": "cosine"}
INDEX = {"path": "/v", "type": "diskANN"}


def vectors(embedding: dict[str, Any] = {}, **index: Any) -> dict[str, Any]:
    return {"vectorEmbeddingPolicy": {"vectorEmbeddings": [EMBEDDING | embedding]},
            "indexingPolicy": {"vectorIndexes": [INDEX | index]}}


class WordingTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = Server(self)
        self.container = self.server.make_container(["/k"], [], 400, **vectors())
        self.feed = self.container.removesuffix("/c")

    def check(self, answer: Answer, words: str) -> None:
        self.assertEqual(answer.status, 400, words)
        self.assertIn(words, answer.body["message"])

    def test_definitions(self) -> None:
        cases: list[tuple[dict[str, Any], str]] = [
            ({"id": "n" * 255}, "non-empty string less than '255' characters. Cause: the id of a container"),
            ({"partitionKey": {"paths": ["/a", "/b", "/c", "/d"], "kind": "MultiHash"}}, "Too many partition key"),
            ({"computedProperties": {}}, "One of the specified inputs is invalid"),
            ({"fullTextPolicy": {"fullTextPaths": [{"path": "text"}]}}, "contains an invalid path: text."),
            (vectors({"dataType": "float33"}), "has an invalid DataType"),
            (vectors({"distanceFunction": "far"}), "has an invalid DistanceFunction:far."),
            (vectors({"dimensions": -1}), "has Dimensions:-1."),
            (vectors({"dimensions": 8000}), "has Dimensions:8000 which is more than the maximum"),
            (vectors(path="/w"), "path::/w not matching in Embedding's path."),
            (vectors(type="round"), "Index Type::round is invalid"),
            (vectors(quantizationByteSize=0), "value :: 0 is out of range. The allowed range is between 1 and 256."),
            (vectors(indexingSearchListSize=5), "ListSize value :: 5 is out of range."),
            (vectors(vectorIndexShardKey=["a"]), "invalid Shard Path: a."),
            (vectors(vectorIndexShardKey=["/a", "/b"]), "Policy: 2 exceeds the maximum: 1.")]
        for more, words in cases:
            self.check(self.server.send("POST", self.feed, {"id": "d", "partitionKey": KEY} | more), words)
        scaled = {"x-ms-cosmos-offer-autopilot-settings": '{"maxThroughput": -200}'}
        self.check(self.server.send("POST", self.feed, {"id": "d", "partitionKey": KEY}, scaled),
                   "Requested throughput -200 is less than required minimum throughput 1000.")

    def test_items_batches_and_queries(self) -> None:
        docs, key = f"{self.container}/docs", key_header(1)
        self.check(self.server.send("POST", docs, {"id": "n" * 1024, "k": 1}, key), "less than '1024' characters.")
        self.check(self.server.send("GET", f"{docs}/a", None, key_header(1, 2)), "doesn't correspond to definition")
        batch = key | {"x-ms-cosmos-is-batch-request": "True"}
        for count, words in (0, "Batch request has no operations."), (101, "more operations than what is supported."):
            self.check(self.server.send("POST", docs, [{}] * count, batch), words)
        self.check(self.server.query(self.container, "SELECT ABS(1 FROM c"), "incorrect syntax near 'FROM'.")
        self.check(self.server.query(self.container, "SELECT * FROM c ORDER BY RANK FullTextScore(c.t, 'a') DESC"),
                   "in the ORDER BY RANK clause is not allowed.")

    def test_a_vector_policy_is_added_to_or_cut_but_not_changed(self) -> None:
        def replace(policies: dict[str, Any]) -> Answer:
            return self.server.send("PUT", self.container, {"id": "c", "partitionKey": KEY} | policies)

        self.check(replace(vectors({"dimensions": 384})), "existing embedding policy cannot be modified")
        self.check(replace(vectors(type="flat")), "existing vector indexing policy cannot be modified")
        respelt = vectors({"distanceFunction": "Cosine"}, quantizerType="product")
        allowed: list[dict[str, Any]] = [respelt, {}, vectors(type="flat")]
        for policies in allowed:
            self.assertEqual(replace(policies).status, 200)
