"""The one way in which every engine is timed."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT = 120  # Seconds for one run.

Command = Sequence[str | Path]


class Failure(Exception):
    """An engine did not answer, or answered wrongly."""


@dataclass(frozen=True)
class Trial:
    """A query that has run once, which warmed it up."""
    answer: bytes  # JSON Lines.
    run: Callable[[], float]  # Runs it again, and returns the seconds.
    heap: int | None = None  # The peak in bytes, for a whole command.


@dataclass(frozen=True)
class Effort:
    """A query is repeated for `runs` and for `seconds`, whichever takes longer, but not once `patience` has passed."""
    runs: int
    seconds: float
    patience: float

    def median(self, trial: Trial) -> float:
        times = [trial.run()]
        while (len(times) < self.runs or sum(times) < self.seconds) and sum(times) < self.patience:
            times.append(trial.run())
        return statistics.median(times)


THOROUGH = Effort(runs=5, seconds=0.3, patience=10)
QUICK = Effort(runs=3, seconds=0.05, patience=0.5)


def stopwatch(work: Callable[[], object]) -> Callable[[], float]:
    def run() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start
    return run


def command_trial(command: Command) -> Trial:
    """The heap is resident memory that no file backs. It is sampled in the first run alone, which is not timed."""
    peak_pages = 0
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors) as process:
            while process.poll() is None:
                _, resident, of_files, *_ = map(int, Path(f"/proc/{process.pid}/statm").read_text().split())
                peak_pages = max(peak_pages, resident - of_files)
                time.sleep(0.002)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise Failure(errors.read().decode().strip() or f"exit status {process.returncode}")
        return Trial(output.read(),
                     stopwatch(lambda: subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                                      check=True)),
                     peak_pages * os.sysconf("SC_PAGE_SIZE"))
