#!/usr/bin/env python3
"""Runs `check` on seeded mutations of HDF5, Keras and MATLAB files, and fails on a crash, a hang or too much memory.

It runs on Linux, and needs NumPy, h5py and SciPy. The memory is that of the program and its reader together.
"""

import argparse
import collections
import contextlib
import io
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import scipy.io
import scipy.sparse

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures/formats"
MOST_BYTES = 512e6
MOST_SECONDS = 20
ENDINGS = ("crashed on it", "of memory, the limit", "seconds, the limit")


def weights(**options):
    stream = io.BytesIO()
    with h5py.File(stream, "w", **options) as file:
        file.attrs["backend"] = "tensorflow"
        file["layers/dense/vars/0"] = np.ones((3, 4), np.float32)
        file.create_dataset("layers/conv/vars/0", data=np.ones((9, 4)), chunks=(2, 2), compression="gzip")
        file.create_dataset("log", data=np.arange(40), chunks=(8,), maxshape=(None,))
    return stream.getvalue()


def matlab(compressed):
    stream = io.BytesIO()
    nested = {"name": "text", "cell": np.array([np.eye(2), "a"], object), "sparse": scipy.sparse.eye(4).tocsc()}
    scipy.io.savemat(stream, {"s": nested, "z": np.arange(6) * 1j}, do_compression=compressed)
    return b"MATLAB".ljust(116) + stream.getvalue()[116:]  # Without the date, so that each run has the same bytes.


def originals():
    found = {path.name: path.read_bytes() for path in sorted([*FIXTURES.glob("*.h5"), *FIXTURES.glob("*.mat")])}
    found |= {"old.h5": weights(), "new.h5": weights(libver="latest"), "model.keras": weights()}
    return found | {"plain.mat": matlab(False), "compressed.mat": matlab(True)}


def mutated(name, sound, draws):
    data = bytearray(sound)
    written = [at for at in range(len(data)) if any(data[max(at - 4, 0) : at + 4])]  # Much of a small file is padding.
    for at in draws.sample(written, draws.choice([1, 1, 2, 4])):
        data[at] = draws.choice([0, 0x7F, 0xFF, data[at] ^ 1 << draws.randrange(8), draws.randrange(256)])
    if not name.endswith(".keras"):
        return data
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("config.json", "{}")
        archive.writestr("model.weights.h5", data)
    return stream.getvalue()


def resident_bytes(process):
    with contextlib.suppress(OSError, IndexError):
        own = int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        lists = Path(f"/proc/{process}/task").glob("*/children")
        return own + sum(resident_bytes(child) for each in lists for child in each.read_text().split())
    return 0


def outcome_of(cli, path):
    start, peak = time.monotonic(), 0
    with subprocess.Popen([cli, "check", path], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        while True:
            try:
                said = process.communicate(timeout=0.01)[0].decode(errors="replace")
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, resident_bytes(process.pid))
                if time.monotonic() - start > MOST_SECONDS:
                    process.kill()
    seconds = time.monotonic() - start
    refused = process.returncode == 2
    if process.returncode not in (0, 1, 2) or peak > MOST_BYTES or (refused and path.name not in said):
        return f"FAILED with {process.returncode}", seconds, peak
    return next((end for end in ENDINGS if end in said), "refused" if refused else "read"), seconds, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", default="build/release/bin/tensorloupe-cli")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sound = list(originals().items())
    folder = Path(tempfile.mkdtemp(prefix="mutations-"))

    def attempt(number):
        name, data = sound[number % len(sound)]
        path = folder / f"{number}-{name}"
        path.write_bytes(mutated(name, data, random.Random(f"{options.seed} {number}")))
        result = outcome_of(options.cli, path)
        if result[0].startswith("FAILED"):
            print(path, *result, flush=True)
        else:
            path.unlink()
        return result

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes, seconds, peaks = zip(*pool.map(attempt, range(options.count)), strict=True)
    print(dict(collections.Counter(outcomes)), f"at most {max(seconds):.1f} s and {max(peaks) / 1e6:.0f} MB")
    if any(folder.iterdir()):
        return 1
    folder.rmdir()
    return 0


if __name__ == "__main__":
    sys.exit(main())
