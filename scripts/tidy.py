"""Runs clang-tidy on C++ files, skipping those that have passed before. Run it from the project's root.

A pass is remembered under a digest of all that decides it: the file, the project headers that it includes, its
compile command, the configuration and the tool's version. The checkout's path is left out, so clones share passes.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
ROOT = Path.cwd()
QUOTED_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
INCLUDE_FOLDER = re.compile(r"-(?:I|isystem\n)(.+)")
# The compiler reports its own warnings, and some of its flags mean nothing to Clang.
OPTIONS = ["--quiet", "--extra-arg=-w", "--removed-arg=-fvect-cost-model=dynamic"]


class Unit:
    """A source file or a unity file of several, how it is compiled, and the project's files that it is made of."""

    def __init__(self, source: Path, command: str) -> None:
        self.source = source
        self.command = command
        folders = [Path(folder) for folder in INCLUDE_FOLDER.findall("\n".join(shlex.split(command)))]
        self.files: dict[Path, str] = {}
        self._read(source, [folder for folder in folders if folder.is_relative_to(ROOT)])

    def _read(self, file: Path, folders: list[Path]) -> None:
        if file in self.files:
            return
        self.files[file] = file.read_text(encoding="utf-8")
        for name in QUOTED_INCLUDE.findall(self.files[file]):
            candidates = (folder / name for folder in [file.parent, *folders])
            if header := next((path for path in candidates if path.is_file()), None):
                self._read(header.resolve(), folders)

    def digest(self, settings: str) -> str:
        inputs = "\0".join([settings, self.command, *self.files.values()])
        return hashlib.sha256(inputs.replace(str(ROOT), "").encode()).hexdigest()


def units_for(files: set[Path], build: Path) -> list[Unit]:
    """The units that have the sources among `files`, and for each header that they leave out, the smallest."""
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    units = [Unit(source, command) for source, command in commands.items()]
    chosen: list[Unit] = []
    for file in sorted(files, key=lambda file: (file.suffix == ".h", file)):
        if any(file in unit.files for unit in chosen):
            continue
        if users := [unit for unit in units if file in unit.files]:
            chosen.append(min(users, key=lambda unit: len(unit.files)))
        else:
            print(f"note: {file.relative_to(ROOT)} is no part of the build, so clang-tidy skips it", file=sys.stderr)
    return chosen


def passes(unit: Unit, build: Path, record: Path) -> bool:
    done = subprocess.run([CLANG_TIDY, "-p", build, *OPTIONS, unit.source], capture_output=True, text=True)
    if done.returncode == 0:
        record.touch()
    else:
        print(done.stdout + done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder of compile_commands.json")
    parser.add_argument("--cache", type=Path, required=True, help="where passes are remembered")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    build = options.build.resolve()
    options.cache.mkdir(parents=True, exist_ok=True)

    version = subprocess.run([CLANG_TIDY, "--version"], capture_output=True, text=True, check=True).stdout
    settings = "\0".join([version.splitlines()[0], *OPTIONS, (ROOT / ".clang-tidy").read_text(encoding="utf-8")])
    units = units_for({file.resolve() for file in options.files}, build)
    records = {unit: options.cache / unit.digest(settings) for unit in units}
    unchecked = [unit for unit in units if not records[unit].exists()]
    print(f"clang-tidy: {len(unchecked)} to check, {len(units) - len(unchecked)} unchanged", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: passes(unit, build, records[unit]), unchecked))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
