"""Times the queries of one set on every engine, and checks each answer against DuckDB's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .answers import difference
from .catalog import Query, digest
from .engines import Engine, Orrery
from .timing import Effort, Failure, Trial

PAGE_SIZE = 100
# The peers that are timed on each kind of query. For the other kinds, DuckDB only gives the answer.
RIVALS = {"varied": ("duckdb", "clickhouse"), "vector": ("duckdb", "clickhouse"), "file": ("duckdb",)}


@dataclass
class Result:
    query: Query
    rows: int = 0
    seconds: dict[str, float] = field(default_factory=dict)  # By engine, and "paged" for all of Orrery's pages.
    heap: int | None = None
    failures: list[str] = field(default_factory=list)


class Measurer:
    """A peer may hold the items in several forms, of which the fastest counts for each query.

    In `folder` are DuckDB's answers, the peers' times, and a mark for each answer that was found right.
    """

    def __init__(self, orrery: Orrery, peers: Mapping[str, Sequence[Engine]], folder: Path, effort: Effort,
                 reuse: bool) -> None:
        self.orrery, self.peers, self.folder, self.effort, self.reuse = orrery, peers, folder, effort, reuse
        folder.mkdir(exist_ok=True)

    def stored(self, query: Query, peer: str, suffix: str) -> Path:
        return self.folder / f"{peer}-{digest(query.sql[peer])}.{suffix}"

    def check(self, query: Query, trial: Trial) -> None:
        """Parsing a large answer takes far longer than computing it, so the same text is compared only once."""
        reference = self.stored(query, "duckdb", "jsonl").read_bytes()
        texts = (text if query.is_ordered else b"\n".join(sorted(text.splitlines()))
                 for text in (trial.answer, reference))
        mark = self.folder / f"{digest(str((query.is_ordered, query.tolerance)), *texts)}.right"
        if not mark.exists() and (fault := difference(query, trial.answer, reference)):
            raise Failure(f"wrong answer: {fault}")
        mark.touch()

    def run_peer(self, peer: str, result: Result) -> None:
        query = result.query
        time = self.stored(query, peer, "seconds")
        is_timed = peer in RIVALS.get(query.kind, ())
        if not (self.reuse and (time if is_timed else self.stored(query, peer, "jsonl")).exists()):
            first, *other_forms = self.peers[peer]
            trial = first.start(query)
            if peer == "duckdb":
                self.stored(query, peer, "jsonl").write_bytes(trial.answer)
            else:
                self.check(query, trial)
            if is_timed:
                medians = [self.effort.median(trial)]
                if query.kind != "file":
                    medians += [self.effort.median(form.start(query)) for form in other_forms]
                time.write_text(str(min(medians)))
        if is_timed:
            result.seconds[peer] = float(time.read_text())

    def run_orrery(self, result: Result) -> None:
        query = result.query
        trial = self.orrery.start(query)
        self.check(query, trial)
        result.rows, result.heap = trial.answer.count(b"\n"), trial.heap
        result.seconds["orrery"] = self.effort.median(trial)
        if query.kind == "pages":
            trial = self.orrery.start(query, PAGE_SIZE)
            self.check(query, trial)
            result.seconds["paged"] = self.effort.median(trial)

    def measure(self, query: Query) -> Result:
        """The engines take turns at each query, so that a busy spell of the machine falls on all of them."""
        result = Result(query)
        others = [peer for peer in RIVALS.get(query.kind, ()) if peer != "duckdb" and peer in self.peers]
        for engine in ("duckdb", "orrery", *others):
            try:
                if engine == "orrery":
                    self.run_orrery(result)
                else:
                    self.run_peer(engine, result)
            except Failure as failure:
                result.failures.append(f"{query.name} on {engine}: {failure}")
                if engine == "duckdb":
                    break
        return result
