"""Compares the answers of two engines, each given as JSON Lines."""

import json
import math
import re

from .catalog import Query

TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d*?)0*)?Z?")
SYSTEM_PROPERTIES = {"_rid", "_self", "_etag", "_attachments", "_ts"}


def plain(value: object) -> object:
    """Drops what engines spell differently: names, missing members, and the layout of times and whole numbers."""
    if isinstance(value, dict):
        return [plain(member) for name, member in value.items() if member is not None and name not in SYSTEM_PROPERTIES]
    if isinstance(value, list):
        return [plain(element) for element in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and (time := TIME.fullmatch(value)):
        return f"{time[1]} {time[2]}.{time[3] or 0}"
    return value


def read_rows(text: bytes, is_ordered: bool) -> list[object]:
    """A bare value counts as a row of one column. Unordered rows are sorted, so their keys must come first."""
    rows = [plain(row if isinstance(row, dict) else [row])
            for row in json.loads(b"[" + b",".join(text.splitlines()) + b"]")]
    return rows if is_ordered else sorted(rows, key=repr)


def agree(left: object, right: object, tolerance: float) -> bool:
    if left == right:
        return True
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(agree(a, b, tolerance) for a, b in zip(left, right))
    if isinstance(left, int | float) and isinstance(right, int | float) and float in (type(left), type(right)):
        return math.isclose(left, right, rel_tol=tolerance)
    return False


def difference(query: Query, answer: bytes, reference: bytes) -> str | None:
    """How `answer` differs from DuckDB's, if it does."""
    rows, expected = read_rows(answer, query.is_ordered), read_rows(reference, query.is_ordered)
    if len(rows) != len(expected):
        return f"{len(rows):,} rows, where DuckDB has {len(expected):,}"
    for number, (row, wanted) in enumerate(zip(rows, expected), start=1):
        if not agree(row, wanted, query.tolerance):
            return f"row {number:,} is {row!r:.300}, where DuckDB has {wanted!r:.300}"
    return None
