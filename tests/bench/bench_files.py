#!/usr/bin/env python3
"""Times `stats` on Q4_K beside gguf-py, and `diff` beside `stats`, and reads off their memory and that of `convert`.

It needs NumPy, gguf, GNU time, and 8 GB of room in the folder given. The files are in the page cache when timed.
"""

import argparse
import json
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import gguf
import numpy as np

RANDOM = np.random.default_rng(0)
SHAPE = (4096, 4096)
RUNS = 5


def write_quantized(path):
    blocks = RANDOM.integers(0, 256, (SHAPE[0] * SHAPE[1] // 256, 144), dtype=np.uint8)
    blocks[:, :4] = RANDOM.uniform(1e-4, 1e-3, (len(blocks), 2)).astype(np.float16).view(np.uint8)
    writer = gguf.GGUFWriter(path, "llama")
    for number in range(10**9 // blocks.nbytes + 1):
        writer.add_tensor(f"w{number}", blocks.reshape(SHAPE[0], -1), raw_dtype=gguf.GGMLQuantizationType.Q4_K)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_safetensors(path, tag, data):
    count = 2 * 10**9 // len(data) + 1
    places = ([number * len(data), (number + 1) * len(data)] for number in range(count))
    header = json.dumps({f"w{at}": {"dtype": tag, "shape": SHAPE, "data_offsets": to} for at, to in enumerate(places)})
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header.encode())
        file.writelines(data for _ in range(count))


def peer_stats(path):
    start = time.perf_counter()
    for tensor in gguf.GGUFReader(path).tensors:
        x = gguf.dequantize(tensor.data, tensor.tensor_type)
        _ = x.min(), x.max(), x.mean(), x.std(), np.isnan(x).sum(), np.isinf(x).sum(), np.count_nonzero(x)
    return time.perf_counter() - start


def measure(cli, label, *arguments, runs=RUNS):
    times, peaks = [], []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", cli, *arguments], capture_output=True, text=True, check=False)
        times.append(time.perf_counter() - start)
        if done.returncode != (arguments[0] == "diff"):
            raise RuntimeError(done.stderr)
        peaks.append(int(done.stderr.split()[-1]) * 1024 / 1e6)
    print(f"{label}: {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f}), {max(peaks):.0f} MB")
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", default="build/release/bin/tensorloupe-cli")
    parser.add_argument("--folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        quantized, a, b, out = (Path(name, each) for each in ("q.gguf", "a.safetensors", "b.safetensors", "out.pt"))
        write_quantized(quantized)
        ours, theirs = measure(options.cli, "stats, 1 GB of Q4_K", "stats", quantized), peer_stats(quantized)
        print(f"  gguf-py and NumPy: {theirs:.1f} s, {theirs / ours:.1f} times as long")
        quantized.unlink()
        bits = RANDOM.normal(size=SHAPE).astype(np.float32).view(np.uint32)
        for tag, stored in (("BF16", (bits >> 16).astype(np.uint16)), ("F32", bits)):
            write_safetensors(a, tag, stored.tobytes())
            write_safetensors(b, tag, (stored ^ 1).tobytes())
            one = measure(options.cli, f"stats, 2 GB of {tag}", "stats", a)
            print(f"  {measure(options.cli, f'diff, 2 GB of {tag}', 'diff', a, b) / one:.1f} times stats")
        b.unlink()
        measure(options.cli, "convert, 2 GB to .pt", "convert", a, out, runs=1)
        measure(options.cli, "convert, 2 GB to .pt as bfloat16", "convert", a, out, "--dtype", "bfloat16", runs=1)


if __name__ == "__main__":
    main()
