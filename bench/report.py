"""Turns the output of the benchmark suite into the tables and the chart of docs/performance.md."""

import argparse
import json
import re
import statistics
from collections import defaultdict
from pathlib import Path

import chart
from publish import publish

ENGINES = {"orrery": "Orrery", "sqlite": "SQLite", "duckdb": "DuckDB", "postgres": "PostgreSQL"}
WORKLOADS = {
    "point-read": "Point read, as JSON text",
    "single-partition": "Single-partition query",
    "one-tenant": "One tenant: filter and aggregate",
    "nested-filter": "Filter on a nested property",
    "group-by": "GROUP BY with SUM",
    "top-10": "Top 10",
    "array-contains": "ARRAY_CONTAINS",
    "unique-property": "Equality on a unique property",
    "load": "Load",
    "write": "Durable single write",
    "command-single-partition": "Whole command: single partition",
    "command-one-tenant": "Whole command: one tenant",
    "command-group-by": "Whole command: GROUP BY",
}
ROUTES = {"single-partition": "Single-partition", "one-tenant": "Targeted", "group-by": "Fan-out"}
MISSING = "-"


class Results:
    """The median seconds and the counters of each benchmark, by workload and engine."""

    def __init__(self, path: Path) -> None:
        output = json.loads(path.read_text())
        self.context: dict[str, str] = output["context"]
        self.items = int(self.context["items"])
        self.counters: dict[tuple[str, str], dict[str, float]] = {}
        times = defaultdict(list)
        for run in output["benchmarks"]:
            if run["run_type"] == "iteration":
                workload, engine = run["name"].split("/")[:2]
                times[workload, engine].append(run["real_time"] / 1e6)
                self.counters[workload, engine] = run
        self.seconds = {name: statistics.median(values) for name, values in times.items()}

    def time(self, workload: str, engine: str = "orrery") -> float | None:
        return self.seconds.get((workload, engine))

    def counter(self, workload: str, engine: str, name: str) -> float | None:
        return self.counters.get((workload, engine), {}).get(name)


def divide(numerator: float | None, denominator: float | None) -> float | None:
    return numerator / denominator if numerator and denominator else None


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 9.95 else f"{number:.1f}" if number >= 1.95 else f"{number:.2f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{figure(seconds / size)} {unit}"


def megabytes(size: float | None) -> str:
    return MISSING if size is None else f"{figure(size / 1e6)} MB"


def ratio(value: float | None) -> str:
    return MISSING if value is None else f"{figure(value)}x"


def table(head: list[str], rows: list[list[str]]) -> str:
    """Without the rows and columns that were not measured."""
    rows = [row for row in rows if set(row[1:]) != {MISSING}]
    columns = [i for i in range(len(head)) if any(row[i] != MISSING for row in rows)]
    lines = [head, ["---"] + ["--:"] * (len(head) - 1), *rows] if rows else []
    return "".join("| " + " | ".join(line[i] for i in columns) + " |\n" for line in lines)


def peers_table(results: Results) -> str:
    rows = [[title, *(duration(results.time(name, engine)) for engine in ENGINES),
             *(ratio(divide(results.time(name, peer), results.time(name))) for peer in ("sqlite", "duckdb"))]
            for name, title in WORKLOADS.items()]
    rows.append(["Size on disk", *(megabytes(results.counter("load", engine, "disk")) for engine in ENGINES),
                 MISSING, MISSING])
    return table(["Work", *ENGINES.values(), "Against SQLite", "Against DuckDB"], rows)


def cores_table(results: Results) -> str:
    bandwidth = results.counter("bandwidth", "machine", "bytes_per_second")
    rows = []
    for name, title in WORKLOADS.items():
        limit = divide(results.counter("bandwidth", "machine", name), bandwidth)
        if limit or results.time(name, "orrery-1-core"):
            engines = ("orrery-1-core", "orrery", "duckdb-1-core", "duckdb")
            rows.append([title, *(duration(results.time(name, engine)) for engine in engines), duration(limit)])
    return table(["Work", "Orrery, one core", "Orrery, all", "DuckDB, one core", "DuckDB, all",
                  f"Limit at {figure((bandwidth or 0) / 1e9)} GB/s"], rows)


def updates_table(results: Results) -> str:
    rows = [[title, *(duration(results.time(name, engine)) for engine in ("orrery", "orrery-unsettled")),
             duration(settled), ratio(divide(settled, results.time(name)))]
            for name, title in WORKLOADS.items() if (settled := results.time(name, "orrery-updated"))]
    rows.append(["Time to settle", MISSING, MISSING, duration(results.time("settle", "orrery-updated")), MISSING])
    return table(["Work", "Fresh", "Just updated", "Settled", "Settled over fresh"], rows)


def routes_table(results: Results) -> str:
    engines = ("orrery", "orrery-100-partitions", "orrery-1000-partitions")
    rows = [[title, duration(results.time(f"parse-{name}")), duration(results.time(f"plan-{name}")),
             *(duration(results.time(name, engine)) for engine in engines)]
            for name, title in ROUTES.items() if results.time(f"plan-{name}") or results.time(name, engines[1])]
    return table(["Route", "Parse", "Parse and plan", "Run on 1 partition", "On 100", "On 1,000"], rows)


def scale_table(small: Results, large: Results) -> str:
    """A session, a tenant and the whole grow with the data, so their time is compared for each item."""
    rows = []
    for name, title in WORKLOADS.items():
        growth = 1 if name in ("point-read", "write") else large.items / small.items
        change = divide(divide(large.time(name), small.time(name)), growth)
        rows.append([title, duration(small.time(name)), duration(large.time(name)),
                     ratio(change) + (" for each item" if change and growth > 1 else "")])
    for title, counter in (("Heap during the load", "heap"), ("Size on disk", "disk")):
        rows.append([title, *(megabytes(run.counter("load", "orrery", counter)) for run in (small, large)), MISSING])
    return table(["Work", f"{small.items:,} items", f"{large.items:,} items", "Change"], rows)


def machine(cores: int | str) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{cores} cores{' of an ' + model[1] if model else ''}"


def setting(results: Results) -> str:
    versions = [f"{title} {results.context[engine].lstrip('v')}" for engine, title in ENGINES.items()
                if any(measured == engine for _, measured in results.seconds)]
    return f"{results.items:,} events on {machine(results.context['num_cpus'])}: {', '.join(versions)}.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="Google Benchmark's JSON")
    parser.add_argument("--larger", type=Path, help="compare with this run on more items")
    parser.add_argument("--publish", type=Path, metavar="PAGE", help="update this page, and the chart beside it")
    arguments = parser.parse_args()

    results = Results(arguments.results)
    if arguments.larger:
        sections = {"scale": scale_table(results, Results(arguments.larger))}
    else:
        sections = {"peers": setting(results) + "\n" + peers_table(results), "cores": cores_table(results),
                    "updates": updates_table(results), "routes": routes_table(results)}
    sections = {name: section for name, section in sections.items() if section}
    print("\n".join(sections.values()), end="")

    if arguments.publish:
        publish(arguments.publish, sections)
    if arguments.publish and not arguments.larger:
        rows = {title: {label: time for engine, label in ENGINES.items() if (time := results.time(name, engine))}
                for name, title in WORKLOADS.items() if not name.startswith("command")}
        arguments.publish.with_suffix(".svg").write_text(chart.draw(rows, list(ENGINES.values()), duration))


if __name__ == "__main__":
    main()
