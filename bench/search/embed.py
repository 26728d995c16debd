"""Embeds definitions from Princeton University's WordNet with a small public model, and writes them as floats."""

import argparse
import importlib
import random
from collections import defaultdict
from pathlib import Path

MODEL = "Xenova/all-MiniLM-L6-v2"
PADDING = 0
TEXTS_PER_ROUND = 1000


def definitions(count: int) -> list[str]:
    """A seeded sample of the glosses in Debian's wordnet-base, without their examples."""
    lines = [line for path in Path("/usr/share/wordnet").glob("data.*") for line in path.read_text().splitlines()]
    glosses = {line.partition(" | ")[2].partition('; "')[0].strip() for line in lines if " | " in line}
    return random.Random(1).sample(sorted(glosses), count)


def embed(texts: list[str]) -> bytes:
    """For each text the mean of the model's states for its tokens, scaled to length 1."""
    # These are installed only for this benchmark, so the type checker must not look for them.
    numpy, hub, runtime, tokenizers = map(importlib.import_module,
                                          ["numpy", "huggingface_hub", "onnxruntime", "tokenizers"])
    tokenizer = tokenizers.Tokenizer.from_file(hub.hf_hub_download(MODEL, "tokenizer.json")).compile()
    session = runtime.InferenceSession(hub.hf_hub_download(MODEL, "onnx/model.onnx"))

    # The texts of a batch have equally many tokens, so none needs padding.
    tokens = [[number for number in tokenizer.encode(text).ids if number != PADDING] for text in texts]
    batches: dict[tuple[int, int], list[int]] = defaultdict(list)
    for number, of_text in enumerate(tokens):
        batches[len(of_text), number // TEXTS_PER_ROUND].append(number)

    vectors = [b""] * len(texts)
    for numbers in batches.values():
        ids = numpy.array([tokens[number] for number in numbers], dtype="int64")
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        for number, total in zip(numbers, session.run(None, inputs)[0].sum(axis=1)):
            vectors[number] = (total / numpy.linalg.norm(total)).astype("float32").tobytes()
    return b"".join(vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    arguments.output.write_bytes(embed(definitions(arguments.count)))


if __name__ == "__main__":
    main()
