#!/usr/bin/env python3
"""Runs clang-tidy on each unit of a finished Ninja build, except those that passed with the very same inputs.

A unit is what one run of the compiler read: in a unity build, the sources of a folder.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-22"
PRECOMPILED = re.compile(r" -include (\S+/cmake_pch\.hxx)")  # By GCC, so Clang cannot read it.


@dataclass
class Unit:
    file: Path
    command: str
    inputs: list[Path]
    sources: list[Path]  # Those of the inputs that are the project's own, and no headers.

    def settings(self) -> list[Path]:
        """The nearest first. They go by the sources, since a generated unit lies in the build folder."""
        files = (folder / ".clang-tidy" for folder in self.sources[0].parents if folder.is_relative_to(ROOT))
        return list(filter(Path.exists, files))

    def key(self, version: str) -> str:
        key = hashlib.sha256((version + self.command.replace(str(ROOT), "")).encode())
        for path in [*self.settings(), *self.inputs]:
            key.update(digest_of(path))
        return key.hexdigest()


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).digest()


def units_of(build: Path) -> list[Unit]:
    inputs = {}
    for block in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        if paths := [build / line.strip() for line in block.splitlines()[1:]]:
            inputs[paths[0].resolve()] = paths  # Ninja lists the unit first.
    units: list[Unit] = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if any(unit.file == file for unit in units):  # Built again, for another instruction set.
            continue
        read = {path.resolve() for path in inputs[file] if path.suffix == ".cpp"}
        if sources := sorted(path for path in read if path.is_relative_to(ROOT) and not path.is_relative_to(build)):
            headers = [path for pch in PRECOMPILED.findall(entry["command"]) for path in inputs[Path(pch + ".cxx")]]
            units.append(Unit(file, PRECOMPILED.sub("", entry["command"]), inputs[file] + headers, sources))
    return units


def passes(unit: Unit, build: Path, stamp: Path) -> bool:
    with tempfile.TemporaryDirectory() as database:  # Of this one command, since clang-tidy runs all that a file has.
        entry = {"directory": str(build), "command": unit.command, "file": str(unit.file)}
        Path(database, "compile_commands.json").write_text(json.dumps([entry]))
        command: list[str | Path] = [TIDY, "--quiet", "-p", database, f"--config-file={unit.settings()[0]}", unit.file]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("cache", type=Path)
    options = parser.parse_args()
    build = options.build.resolve()
    options.cache.mkdir(parents=True, exist_ok=True)

    version = output_of(TIDY, "--version")
    units = sorted(units_of(build), key=lambda unit: -len(unit.inputs))  # So that no core is left with a long one.
    due = [(unit, stamp) for unit in units if not (stamp := options.cache / unit.key(version)).exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failed = list(pool.map(lambda each: passes(each[0], build, each[1]), due)).count(False)
    sources = {source for unit in units for source in unit.sources}
    print(f"clang-tidy: {len(sources)} sources in {len(units)} units, {len(due)} not in the cache, {failed} failed")
    return 1 if failed or not units else 0


if __name__ == "__main__":
    sys.exit(main())
