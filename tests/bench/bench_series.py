#!/usr/bin/env python3
"""Times `series` on 10 checkpoints of 500 MB beside `stats` on each of them. Needs PyTorch and safetensors."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from safetensors.torch import save_file


def write_run(folder, dtype):
    rows = 500_000_000 // 100 // 1024 // dtype.itemsize
    weights = {f"h.{layer}.weight": torch.randn(rows, 1024) for layer in range(100)}
    for step in range(1, 11):
        tensors = {name: (values * (1 + step / 100)).to(dtype) for name, values in weights.items()}
        save_file(tensors, folder / f"step_{step}.safetensors")


def timed(*commands, cache):
    """Seconds in all, and the most megabytes."""
    start, peak = time.perf_counter(), 0
    for command in commands:
        measured = ["/usr/bin/time", "--format=%M", *command]
        done = subprocess.run(measured, env=os.environ | {"XDG_CACHE_HOME": cache}, capture_output=True, check=True)
        peak = max(peak, int(done.stderr) / 1000)
    return time.perf_counter() - start, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the run, which is left there")
    parser.add_argument("--cli", default="build/release/bin/tensorloupe-cli")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    for dtype in (torch.bfloat16, torch.float32):
        write_run(options.folder, dtype)
        os.sync()
        rounds = []
        for _ in range(5):
            with tempfile.TemporaryDirectory() as cache:
                alone, _ = timed(*([options.cli, "stats", file] for file in options.folder.iterdir()), cache=cache)
                series = [options.cli, "series", options.folder]
                rounds.append((alone, *timed(series, cache=cache), timed(series, cache=cache)[0]))
        alone, first, peak, again = map(statistics.median, zip(*rounds, strict=True))
        print(f"{dtype}: stats {alone:.2f} s; series {first:.2f} s, {first / alone:.2f} times, ", end="")
        print(f"in {peak:.0f} MB; from the cache {again:.3f} s")


if __name__ == "__main__":
    main()
