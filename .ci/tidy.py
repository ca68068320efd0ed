#!/usr/bin/env python3
"""Runs clang-tidy on each source of a finished Ninja build, except those that passed with the very same inputs."""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-19"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def inputs_by_source(build: Path) -> dict[Path, list[Path]]:
    """What the compiler read for each source, which Ninja lists first."""
    found = {}
    for block in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        if paths := [build / line.strip() for line in block.splitlines()[1:]]:
            found[paths[0].resolve()] = paths
    return found


def key_of(source: Path, command: str, inputs: list[Path], version: str) -> str:
    settings = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    key = hashlib.sha256((version + command.replace(str(ROOT), "")).encode())
    for path in [*filter(Path.exists, settings), *inputs]:
        key.update(digest_of(path))
    return key.hexdigest()


def passes(source: Path, build: Path, stamp: Path) -> bool:
    result = subprocess.run([TIDY, "--quiet", "-p", build, source], capture_output=True, text=True, check=False)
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
    inputs = inputs_by_source(build)
    stamps = {
        source: options.cache / key_of(source, entry["command"], inputs[source], version)
        for entry in json.loads((build / "compile_commands.json").read_text())
        if not (source := Path(entry["file"]).resolve()).is_relative_to(build)
    }
    due = [source for source, stamp in stamps.items() if not stamp.exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failed = list(pool.map(lambda source: passes(source, build, stamps[source]), due)).count(False)
    print(f"clang-tidy: {len(stamps)} sources, {len(due)} not in the cache, {failed} failed")
    return 1 if failed or not stamps else 0


if __name__ == "__main__":
    sys.exit(main())
