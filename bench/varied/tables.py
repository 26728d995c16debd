"""Turns results into the tables of docs/performance.md."""

import statistics

from report import MISSING, divide, duration, megabytes, ratio, table

from .catalog import KINDS
from .engines import BUDGET
from .measure import PAGE_SIZE, Result

PEERS = {"duckdb": "DuckDB", "clickhouse": "ClickHouse"}


def speedup(result: Result, peer: str) -> float | None:
    return divide(result.seconds.get(peer), result.seconds.get("orrery"))


def cells(result: Result) -> dict[str, str]:
    """Every column that a table may show of a query."""
    seconds = result.seconds
    return {"Query": result.query.name,
            "Rows": f"{result.rows:,}" if "orrery" in seconds else MISSING,
            "Orrery": duration(seconds.get("orrery")),
            **{title: duration(seconds.get(peer)) for peer, title in PEERS.items()},
            **{f"Against {title}": ratio(speedup(result, peer)) for peer, title in PEERS.items()},
            f"In pages of {PAGE_SIZE}": duration(seconds.get("paged")),
            "Paged over unpaged": ratio(divide(seconds.get("paged"), seconds.get("orrery"))),
            f"Peak heap, with a budget of {BUDGET}" if result.query.kind == "budget" else "Orrery's peak heap":
                megabytes(result.heap)}


def progress(result: Result) -> str:
    times = "  ".join(f"{engine} {duration(seconds):>8}" for engine, seconds in sorted(result.seconds.items()))
    return "\n".join([f"{result.query.name:<36}{times}", *result.failures])


def query_table(results: list[Result]) -> str:
    rows = [cells(result) for result in results]
    return table(list(rows[0]), [list(row.values()) for row in rows]) if rows else ""


def summary_table(results: list[Result]) -> str:
    groups: dict[str, list[Result]] = {"All": results}
    for result in results:
        groups.setdefault(result.query.name.split("/")[0], []).append(result)
    rows = []
    for name, group in groups.items():
        row = [name, str(sum("orrery" in result.seconds for result in group))]
        for peer in PEERS:
            ratios = sorted((value, result.query.name) for result in group if (value := speedup(result, peer)))
            row += [ratio(statistics.geometric_mean(value for value, _ in ratios)),
                    f"{ratio(ratios[0][0])} ({ratios[0][1]})",
                    str(sum(value < 1 for value, _ in ratios))] if ratios else [MISSING] * 3
        rows.append(row)
    head = [column for title in PEERS.values()
            for column in (f"Against {title}: geometric mean", "Worst case", "Queries behind")]
    return table(["Set", "Queries", *head], rows) if results else ""


def sections(results: list[Result], setting: str) -> dict[str, str]:
    """By the name of their place in the page."""
    def of_kind(kind: str) -> list[Result]:
        return [result for result in results if result.query.kind == kind]

    tables = {kind: query_table(of_kind(kind)) for kind in KINDS}
    if tables["varied"]:
        tables["summary"] = f"{setting}\n\n{summary_table(of_kind('varied'))}"
    return {name: text for name, text in tables.items() if text}
