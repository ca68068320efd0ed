#!/usr/bin/env python3
"""Compiles the sources of a Linux build for macOS on Arm64 with Zig, which has Apple's C headers and libc++.

The other libraries' headers are those of that build. Nothing is linked, since Zig has none of them for macOS.
"""

import argparse
import json
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PRODUCT = [Path("engine"), Path("ui"), Path("app")]
ZIG = ["zig", "c++", "-target", "aarch64-macos.13.0", "-std=c++20", "-O0", "-g0", "-fno-sanitize=undefined", "-w"]
ZIG += ["-DQT_NO_OPENGL"]  # QCustomPlot includes all of Qt GUI, and Zig has none of Apple's frameworks.


def options_of(command: str, scratch: Path) -> list[str]:
    """Its definitions and include folders. Debian's headers come last, so that they hide none of Apple's."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    root = next((word.partition("=")[2] for word in words if word.startswith("--sysroot=")), "")
    # Without the folders beside them, in which libc++ would find glibc.
    for header in Path(f"{root}/usr/include").glob(f"{'aarch64' if root else platform.machine()}-linux-gnu/*.h"):
        (scratch / header.name).symlink_to(header)
    (scratch / "features.h").touch()  # Debian's build of HDF5 asks for glibc's.
    last = [f"-idirafter{scratch}", f"-idirafter{root}/usr/include"]
    return [word for word in words if word.startswith(("-D", "-I", "-isystem"))] + last


def compiles(entry: dict[str, str]) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        command = [*ZIG, *options_of(entry["command"], Path(scratch)), "-c", entry["file"], "-o", f"{scratch}/a.o"]
        return subprocess.run(command, cwd=entry["directory"], check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a finished build that is no unity build, such as build/debug")
    parser.add_argument("parts", nargs="*", type=Path, default=PRODUCT, help="files or folders")
    options = parser.parse_args()
    entries = [
        entry
        for entry in json.loads((options.build / "compile_commands.json").read_text())
        if any(Path(entry["file"]).is_relative_to(part.resolve()) for part in options.parts)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failed = list(pool.map(compiles, entries)).count(False)
    print(f"{len(entries)} sources, {failed} failed")
    return 1 if failed or not entries else 0


if __name__ == "__main__":
    sys.exit(main())
