"""How each engine loads a set and runs a query. What is loaded stays in the set's folder for later runs."""

import importlib
import json
import os
import shutil
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from .catalog import ItemSet, Query, digest
from .timing import TIME_LIMIT, Failure, Trial, command_trial, stopwatch

CORES = len(os.sched_getaffinity(0))
BUDGET = "16MB"

# The call that DuckDB suggests instead is slower for a prepared query.
warnings.filterwarnings("ignore", "Arrow output on a DB-API result")


def make_once(path: Path, title: str, make: Callable[[Path], object]) -> Path:
    """Has `make` fill a folder, which gets its name only once it is complete."""
    if not path.exists():
        partial = path.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        start = time.perf_counter()
        make(partial)
        partial.rename(path)
        print(f"{title} in {time.perf_counter() - start:.1f} s", file=sys.stderr)
    return path


@contextmanager
def as_failure(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise Failure(str(error)) from error


def generate(items: ItemSet, peers: Path) -> None:
    """Makes the set's folder, with its JSON Lines and DuckDB's database."""
    def make(folder: Path) -> None:
        with importlib.import_module("duckdb").connect(folder / "items.duckdb") as database:
            database.execute(f"""
                SET enable_progress_bar = false;
                SET VARIABLE items = {items.items};
                SET VARIABLE peers = '{peers}';
                {items.generator}
                COPY documents TO '{folder / items.file.name}' (FORMAT csv, HEADER false, QUOTE '', ESCAPE '');
                CHECKPOINT""")

    for outdated in set(items.folder.parent.glob(f"{items.name}-*")) - {items.folder}:
        shutil.rmtree(outdated)
    make_once(items.folder, f"Generated {items.name}", make)


class Engine(ExitStack):
    """It opens its data at the first query, and closes it on leaving the context."""

    def __init__(self, items: ItemSet) -> None:
        super().__init__()
        self.items = items

    def start(self, query: Query) -> Trial:
        """Raises Failure if the engine refuses the query."""
        raise NotImplementedError


class Orrery(Engine):
    """Each build has its own account, since their formats may differ."""

    def __init__(self, items: ItemSet, programs: Path) -> None:
        super().__init__(items)
        self.programs = programs
        self.folder = items.folder / f"orrery-{digest(str(programs), json.dumps(items.container))}"

    def command(self, verb: str, account: Path) -> list[str | Path]:
        return [self.programs / "orrery", verb, "--data", account, "-c", "bench/items"]

    def load(self, account: Path) -> None:
        definition = json.dumps({"id": "items", **self.items.container}).encode()
        subprocess.run([*self.command("create", account), "--definition", "-"], input=definition, check=True,
                       stdout=subprocess.DEVNULL)
        subprocess.run([*self.command("import", account), self.items.file], check=True, stdout=subprocess.DEVNULL)

    @cached_property
    def account(self) -> Path:
        return make_once(self.folder, f"Loaded {self.items.name} into {self.folder}", self.load)

    @cached_property
    def timer(self) -> "subprocess.Popen[str]":
        return self.enter_context(subprocess.Popen(
            [self.programs / "orrery_query_timer", self.account, "bench", "items"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))

    def run(self, **request: str | int) -> float:
        timer = self.timer
        assert timer.stdin and timer.stdout
        print(json.dumps({"seconds": TIME_LIMIT, **request}), file=timer.stdin, flush=True)
        line = timer.stdout.readline()
        if not line:
            del self.timer
            raise Failure(f"orrery_query_timer ended with status {timer.wait()}")
        reply = json.loads(line)
        if "error" in reply:
            raise Failure(reply["error"])
        return float(reply["seconds"])

    def start(self, query: Query, page_size: int = 0) -> Trial:
        sql = query.sql["orrery"]
        limit = ["--timeout", str(TIME_LIMIT)]
        if query.kind == "file":
            return command_trial([self.programs / "orrery", "query", "--file", self.items.file, *limit, sql])
        if query.kind == "budget":
            return command_trial([*self.command("query", self.account), "--memory-budget", BUDGET, *limit, sql])
        answer = self.items.folder / "answer.jsonl"
        self.run(sql=sql, pageSize=page_size, answer=str(answer))
        return Trial(answer.read_bytes(), lambda: self.run(sql=sql, pageSize=page_size))


class DuckDB(Engine):
    """Its rows become JSON inside the engine, and arrive as an Arrow column, so Python touches none of them."""

    @cached_property
    def database(self) -> Any:
        database = self.enter_context(importlib.import_module("duckdb").connect(
            self.items.folder / "items.duckdb", read_only=True, config={"threads": CORES}))
        return database.execute("SET enable_progress_bar = false")

    def start(self, query: Query) -> Trial:
        if query.kind == "file":
            # The `duckdb` on the path is a Python script that starts this program.
            program = Path(importlib.import_module("duckdb_cli").__path__[0]) / "duckdb"
            return command_trial([program, "-no-init", "-jsonlines", "-c", query.sql["duckdb"]])

        def fetch() -> Any:
            return self.database.execute("EXECUTE timed").to_arrow_table()

        with as_failure(importlib.import_module("duckdb").Error):
            self.database.execute(f"PREPARE timed AS SELECT to_json(answer) FROM ({query.sql['duckdb']}) answer")
            return Trial("\n".join(fetch().column(0).to_pylist()).encode(), stopwatch(fetch))


class UncompressedDuckDB(DuckDB):
    """A copy of the table in memory, which is faster for long strings and slower for those that repeat."""

    @cached_property
    def database(self) -> Any:
        database = self.enter_context(importlib.import_module("duckdb").connect(config={"threads": CORES}))
        return database.execute(f"""
            SET enable_progress_bar = false;
            ATTACH '{self.items.folder / "items.duckdb"}' AS stored (READ_ONLY);
            CREATE TABLE items AS FROM stored.items;
            DETACH stored""")


class ClickHouse(Engine):
    SETTINGS = (f"max_threads = {CORES}, use_query_cache = 0, use_query_condition_cache = 0, flatten_nested = 0, "
                "output_format_json_quote_64bit_integers = 0, session_timezone = 'UTC', enable_analyzer = 1")

    def connect(self, folder: Path) -> Any:
        session = importlib.import_module("chdb.session").Session(str(folder))
        session.query(f"SET {self.SETTINGS}")
        session.query("CREATE DATABASE IF NOT EXISTS bench")
        session.query("USE bench")
        return session

    def load(self, folder: Path) -> None:
        """It takes DuckDB's typed rows, in which no path has two types."""
        rows = folder / "rows.jsonl"
        with DuckDB(self.items) as source:
            source.database.execute(f"COPY items TO '{rows}' (FORMAT json)")
        with closing(self.connect(folder)) as session:
            session.query(f"CREATE TABLE items {self.items.table}")
            session.query(f"INSERT INTO items FROM INFILE '{rows}' FORMAT JSONEachRow")
            session.query("OPTIMIZE TABLE items FINAL")
        rows.unlink()

    @cached_property
    def session(self) -> Any:
        folder = make_once(self.items.folder / f"clickhouse-{digest(self.items.table)}",
                           f"Loaded {self.items.name} into ClickHouse", self.load)
        return self.enter_context(closing(self.connect(folder)))

    def start(self, query: Query) -> Trial:
        def fetch() -> Any:
            return self.session.query(query.sql["clickhouse"], "JSONEachRow")

        with as_failure(RuntimeError):
            return Trial(fetch().bytes(), stopwatch(fetch))
