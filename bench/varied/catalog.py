"""The sets of items and their queries, as the files in sets/ define them.

NAME.sql makes a set in DuckDB: the typed table `items`, and the view `documents` with the JSON text of each item.
NAME.toml has Orrery's `container`, ClickHouse's `table`, and under `queries` each query, with these members:

    orrery, duckdb   The query. Columns are compared by position. With ORDER BY, the order must be total.
    clickhouse       The same for ClickHouse, if DuckDB's form does not suit it.
    kind             One of KINDS. The default is "varied".
    tolerance        The relative difference allowed between fractions.

In a query, $file stands for the set's JSON Lines and $vector for a fixed vector of 256 numbers.
"""

import hashlib
import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

SETS = Path(__file__).parent / "sets"
KINDS = ("varied", "vector", "file", "pages", "budget")


def digest(*parts: str | bytes) -> str:
    state = hashlib.sha1()
    for part in parts:
        state.update(part.encode() if isinstance(part, str) else part)
    return state.hexdigest()[:12]


@dataclass(frozen=True)
class Query:
    name: str
    kind: str
    sql: dict[str, str]  # By engine.
    tolerance: float

    @property
    def is_ordered(self) -> bool:
        return "ORDER BY" in self.sql["orrery"]


class ItemSet:
    """Its folder is named after its generator too, so that a changed generator never meets old files."""

    def __init__(self, name: str, items: int, work: Path) -> None:
        definition = tomllib.loads((SETS / f"{name}.toml").read_text())
        self.name = name
        self.items = items
        self.container: dict[str, object] = definition["container"]
        self.table: str = definition["table"]
        self.generator = (SETS / "common.sql").read_text() + (SETS / f"{name}.sql").read_text()
        self.folder = work / f"varied-{items}" / f"{name}-{digest(self.generator)}"
        self.file = self.folder / "items.jsonl"
        self.queries = [
            Query(f"{name}/{title}", entry.get("kind", "varied"),
                  {engine: self.expand(entry.get(engine, entry["duckdb"]))
                   for engine in ("orrery", "duckdb", "clickhouse")},
                  entry.get("tolerance", 1e-9))
            for title, entry in definition["queries"].items()]

    def expand(self, sql: str) -> str:
        numbers = random.Random(1)
        vector = [round(numbers.uniform(-0.108, 0.108), 9) for _ in range(256)]
        return sql.strip().replace("$file", str(self.file)).replace("$vector", str(vector))


def set_names() -> list[str]:
    return sorted(path.stem for path in SETS.glob("*.toml"))
