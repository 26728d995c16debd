"""Embeds definitions from Princeton University's WordNet with a small public model, and writes them as floats."""

import argparse
import importlib
import random
from pathlib import Path

MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH_SIZE = 64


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
    tokenizer = tokenizers.Tokenizer.from_file(hub.hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_padding()
    session = runtime.InferenceSession(hub.hf_hub_download(MODEL, "onnx/model.onnx"))

    vectors = [b""] * len(texts)
    by_length = sorted(range(len(texts)), key=lambda number: len(texts[number]))
    for start in range(0, len(texts), BATCH_SIZE):
        numbers = by_length[start:start + BATCH_SIZE]
        encodings = tokenizer.encode_batch([texts[number] for number in numbers])
        ids = numpy.array([encoding.ids for encoding in encodings], dtype="int64")
        mask = numpy.array([encoding.attention_mask for encoding in encodings], dtype="int64")
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
        for number, total in zip(numbers, (states * mask[:, :, None]).sum(axis=1)):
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
