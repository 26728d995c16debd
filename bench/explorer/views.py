"""Measures how long each view of the data explorer takes to open, prints a table, and fails if one takes a second."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import unittest
import urllib.parse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from explorer_tab import Tab
from server import EMULATOR_KEY, PROGRAM, Server

NAMES = {"database": "shop", "container": "events"}
GOAL = 1000  # Milliseconds.
RECENT_REQUESTS = 1000
TENANT_QUERY = "SELECT * FROM c WHERE c.TenantId = 'tenant-1'"


@dataclass
class View:
    title: str
    place: dict[str, str]
    is_drawn: str  # JavaScript, which is tried before each frame.
    has_goal: bool = True


def views(items: int, partitions: int) -> list[View]:
    listed = "all('.keys .list a').length && all('.listed .list a').length"
    return [
        View("Items", {}, f"{listed} && texts('.totals')[0]?.startsWith('{items:,} items')"),
        View("Items of the largest tenant", {"key": '["tenant-1"]'}, listed),
        View("Query, with its route and its first page", {"view": "query"},
             "all('.route .tag').length && (window.hasRun ??= !all('button', 'Run')[0].click()) && "
             "document.querySelector('.rows')"),
        View("Partitions, with a query's route lit", {"view": "partitions", "query": TENANT_QUERY},
             f"document.querySelectorAll('.map > div').length === {partitions} && all('.map .lit').length"),
        View(f"Traffic, with {RECENT_REQUESTS:,} requests", {"view": "traffic"},
             "document.querySelector('.requests')"),
        View("Settings", {"view": "settings"}, "editor('Policies')"),
        View("The advisor's report", {"view": "traffic", "show": "advice"}, "all('iframe').length", has_goal=False),
    ]


def await_view(tab: Tab, view: View, start: str) -> float:
    """The milliseconds from the time that `start` gives until the frame that has the view's data has been drawn."""
    return float(tab.run(f"""new Promise((resolve) => {{
        const start = {start};
        const finish = () => resolve(performance.now() - start);
        const look = () => ({view.is_drawn}) ? setTimeout(finish) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }})"""))


def follow_link(tab: Tab, server: Server, view: View) -> float:
    """From the list of containers, in a page that is open."""
    tab.visit(server.url, {})
    tab.until("all('.cards a').length")
    fragment = json.dumps(urllib.parse.urlencode(NAMES | view.place))
    return await_view(tab, view, f"[performance.now(), location.hash = {fragment}][0]")


def load_page(tab: Tab, server: Server, view: View) -> float:
    """From the start of the navigation, with an empty cache."""
    tab.call("Network.clearBrowserCache")
    tab.visit(server.url, NAMES | view.place)
    return await_view(tab, view, "0")


def measure(tab: Tab, data: Path, view: View, way: Callable[[Tab, Server, View], float]) -> float:
    """Each measurement has a new server, which has counted nothing yet."""
    owner = unittest.TestCase()
    try:
        server = Server(owner, account=("--data", str(data)), key=EMULATOR_KEY,
                        errors=owner.enterContext(open(os.devnull, "wb")))
        for number in range(RECENT_REQUESTS if view.place.get("view") == "traffic" else 0):
            server.query("/dbs/shop/colls/events", "SELECT c.id FROM c WHERE c.TenantId = @t AND c.UserId = 'user-1'",
                         parameters=[{"name": "@t", "value": f"tenant-{number}"}])
        return way(tab, server, view)
    finally:
        tab.load("about:blank")
        owner.doCleanups()


def load_events(data: Path, items: int, partitions: int) -> None:
    container = ["--data", str(data), "-c", "shop/events"]
    subprocess.run([PROGRAM, "create", *container, "--partition-key", "/TenantId,/UserId,/SessionId", "--partitions",
                    str(partitions)], check=True, stdout=sys.stderr)
    with subprocess.Popen([PROGRAM, "generate", str(items)], stdout=subprocess.PIPE) as events:
        subprocess.run([PROGRAM, "import", *container, "-"], stdin=events.stdout, check=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench-explorer", description=__doc__)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--partitions", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    os.umask(0o022)  # The server takes the emulator's key only for an account that everybody may read.
    is_met = True
    load_before = os.getloadavg()[0]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        data = Path(scratch, "data")
        load_events(data, options.items, options.partitions)
        tab = Tab(Path(scratch, "profile"))
        try:
            tab.call("Network.disable")  # Reporting each request to this script would slow the page.
            print("| View | From a link | With a fresh page | Worst of all |\n|---|--:|--:|--:|", flush=True)
            for view in views(options.items, options.partitions):
                rounds = range(options.rounds if view.has_goal else 1)
                times = [[measure(tab, data, view, way) for _ in rounds] for way in (follow_link, load_page)]
                medians = [statistics.median(each) for each in times]
                is_met &= not view.has_goal or max(medians) < GOAL
                figures = [*medians, max(max(each) for each in times)]
                print(f"| {view.title} | " + " | ".join(f"{each:,.0f} ms" for each in figures) + " |", flush=True)
        finally:
            tab.close()
    print(f"\n{options.items:,} items in {options.partitions:,} partitions, on {os.cpu_count()} cores. The load "
          f"average was {load_before:.1f} at the start and {os.getloadavg()[0]:.1f} at the end.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
