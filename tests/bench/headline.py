#!/usr/bin/env python3
"""Measures the README's figures for the command line, each beside its peer, in turn, and checks that both agree.

It needs NumPy, PyTorch, safetensors, GNU time, and 2 GB of room. The files are in the page cache when they are timed.
Our time is the whole process. A peer's leaves out its start-up. Each is the best of its rounds.
"""

import argparse
import json
import math
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open

SIDE = 4096
ROUNDS = 3
TAGS = {
    torch.bfloat16: "BF16",
    torch.float16: "F16",
    torch.float32: "F32",
    torch.float8_e4m3fn: "F8_E4M3",
    torch.int32: "I32",
    torch.uint8: "U8",
}

SETUP = """
import time
import numpy as np
import torch
import torch.nn.functional as F
x = (np.arange(4096 * 4096) * 48271 % 65521 / 32760 - 1).astype(np.float32).reshape(4096, 4096)
y = x[::-1].copy()
rows = np.arange(4096) * 1021 % 4096
m = x[:2048, :2048].copy()
"""
AS_TENSORS = "x, y, rows, m = [torch.tensor(each) for each in (x, y, rows, m)]\n"
TIMED = """
times = []
for attempt in range(7):
    result = None
    begun = time.perf_counter()
    result = {}
    times.append(time.perf_counter() - begun)
print(min(times), float((result.reshape(-1)[::101] * 1.0).max()))
"""
# In NumPy and in PyTorch. The console runs the second, if there is one.
KERNELS = {
    "add": ("x + y", "x + y"),
    "add a row": ("x + y[0]", "x + y[0]"),
    "add a transpose": ("x + y.T", "x + y.T"),
    "exp": ("np.exp(x)", "x.exp()"),
    "tanh": ("np.tanh(x)", "x.tanh()"),
    "to float16": ("x.astype(np.float16)", "x.half()"),
    "softmax": (None, "x.softmax(1)"),
    "sum of each row": ("x.sum(1)", "x.sum(1)"),
    "sum of each column": ("x.sum(0)", "x.sum(0)"),
    "min of each column": ("x.min(0)", "x.amin(0)"),
    "argmax of each row": ("x.argmax(1)", "x.argmax(1)"),
    "argmax of each column": ("x.argmax(0)", "x.argmax(0)"),
    "transpose": ("x.T.copy()", "x.T.contiguous()"),
    "take rows": ("x[rows]", "x.index_select(0, rows)"),
    "sort rows": ("np.sort(x, 1)", None),
    "matmul": ("m @ m", "m @ m"),
    "conv2d": (None, "F.conv2d(x.view(16, 64, 128, 128), y[:9].view(64, 64, 3, 3), padding=1)"),
}


def write_model(path, size, layers, settings=None):
    """`layers` gives the parts of each weight in turn. Only one is in memory at a time."""
    header, end = {}, 0
    parts = layers(0)
    count = math.ceil(size / sum(part.nbytes for part in parts.values()))
    for layer in range(count):
        for name, part in parts.items():
            places = [end, end := end + part.nbytes]
            header[f"layers.{layer}.{name}"] = {"dtype": TAGS[part.dtype], "shape": part.shape, "data_offsets": places}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for layer in range(count):
            file.writelines(part.contiguous().view(torch.uint8).numpy().data for part in layers(layer).values())
    path.with_name("config.json").write_text(json.dumps({"quantization_config": settings}))
    return count


def words(*shape):
    return torch.randint(-(2**31), 2**31 - 1, shape, dtype=torch.int32)


def plain():
    weight = (torch.randn(SIDE, SIDE) / 50).bfloat16()
    return (lambda layer: {"weight": weight * (1 + layer / 64)}), None, lambda part: part("weight")


def fp8():
    parts = {"weight": (torch.randn(SIDE, SIDE) * 50).to(torch.float8_e4m3fn), "weight_scale_inv": torch.rand(32, 32)}

    def decode(part):
        return part("weight").float().view(32, 128, 32, 128).mul_(part("weight_scale_inv").view(32, 1, 32, 1))

    return (lambda _: parts), {"quant_method": "fp8", "weight_block_size": [128, 128]}, decode


def gptq():
    groups = SIDE // 128
    parts = {
        "qweight": words(SIDE // 8, SIDE),
        "qzeros": words(groups, SIDE // 8) & 0x77777777,
        "scales": torch.rand(groups, SIDE).half(),
        "g_idx": torch.arange(SIDE, dtype=torch.int32) // 128,
    }
    shifts = torch.arange(0, 32, 4, dtype=torch.int32)

    def decode(part):
        codes = (part("qweight")[:, None] >> shifts[:, None]).bitwise_and_(15).view(groups, 128, SIDE)
        zeros = (part("qzeros")[..., None] >> shifts & 15).view(groups, 1, SIDE) + 1
        return codes.sub_(zeros) * part("scales").float()[:, None]

    return (lambda _: parts), {"quant_method": "gptq", "bits": 4, "group_size": 128}, decode


def nf4():
    state = json.dumps({"shape": [SIDE, SIDE], "blocksize": 64}).ljust(64).encode()
    parts = {
        "weight": words(SIDE * SIDE // 8, 1).view(torch.uint8).view(-1, 1),
        "weight.absmax": torch.rand(SIDE * SIDE // 64),
        "weight.quant_map": torch.linspace(-1, 1, 16),
        "weight.quant_state.bitsandbytes__nf4": torch.tensor(list(state), dtype=torch.uint8),
    }

    def decode(part):  # One lookup gives both values of a byte.
        pairs = torch.cartesian_prod(part("weight.quant_map"), part("weight.quant_map")).view(torch.int64).view(-1)
        levels = pairs.index_select(0, part("weight").view(-1).int()).view(torch.float32)
        return levels.view(-1, 64).mul_(part("weight.absmax")[:, None])

    return (lambda _: parts), {"quant_method": "bitsandbytes"}, decode


def counted(values):
    """For 16 bits, counting each pattern is faster than converting the values."""
    pieces = values.view(torch.uint16).view(-1).split(1 << 19)
    counts = sum(torch.bincount(piece.int(), minlength=1 << 16) for piece in pieces)
    levels = torch.arange(1 << 16).to(torch.uint16).view(values.dtype).double()[counts > 0]
    counts = counts[counts > 0]
    shares = counts.double() / values.numel()
    spread = shares.dot((levels - shares.dot(levels)) ** 2).sqrt()
    return {"min": levels.min(), "max": levels.max(), "zeros": counts[levels == 0].sum(), "std": spread}


def measured(values):
    """What `stats` gives, in pieces that stay in the cache. Finite extremes rule out NaN and infinities."""
    if values.itemsize == 2:
        return counted(values)
    low, high, total, squares, zeros = math.inf, -math.inf, 0.0, 0.0, 0
    for piece in values.view(-1).split(1 << 18):
        least, most = (each.item() for each in piece.aminmax())
        if not math.isfinite(most - least):
            raise ValueError("these files have only finite values")
        low, high = min(low, least), max(high, most)
        total += piece.sum().item()
        squares += piece.dot(piece).item()
        zeros += np.count_nonzero(piece.numpy() == 0)
    mean = total / values.numel()
    return {"min": low, "max": high, "zeros": zeros, "std": math.sqrt(squares / values.numel() - mean * mean)}


def run_peer(path, count, decode):
    begun = time.perf_counter()
    with safe_open(path, "pt") as file, ThreadPoolExecutor(os.cpu_count()) as pool:
        found = list(
            pool.map(lambda at: measured(decode(lambda name: file.get_tensor(f"layers.{at}.{name}"))), range(count))
        )
    return time.perf_counter() - begun, found


def run_ours(*command):
    begun = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return time.perf_counter() - begun, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout


def require_close(ours, theirs, what):
    if not math.isclose(ours, theirs, rel_tol=1e-3):
        raise SystemExit(f"{what}: {ours} against the peer's {theirs}")


def time_scans(cli, folder, chosen):
    path = folder / "model.safetensors"
    for label, size, scheme in (("bfloat16", 2e9, plain), ("FP8", 1e9, fp8), ("GPTQ", 1e9, gptq), ("NF4", 1e9, nf4)):
        if chosen and label not in chosen:
            continue
        layers, settings, decode = scheme()
        count = write_model(path, size, layers, settings)
        rounds = [(run_ours(cli, "stats", "--json", path), run_peer(path, count, decode)) for _ in range(ROUNDS)]
        (ours, memory, printed), (theirs, wanted) = (
            min(each, key=lambda run: run[0]) for each in zip(*rounds, strict=True)
        )
        for record, figures in zip(json.loads(printed)["tensors"], wanted, strict=True):
            for name, figure in figures.items():
                require_close(record[name], figure, f"{name} of {record['name']}")
        print(f"stats, {size / 1e9:.0f} GB of {label}: {ours:.2f} s, {memory:.0f} MB; ", end="")
        print(f"PyTorch {theirs:.2f} s, {theirs / ours:.1f} times as long", flush=True)
        if scheme is plain:
            checked, memory, _ = min(run_ours(cli, "check", path) for _ in range(ROUNDS))
            print(f"check, the same: {checked:.2f} s, {memory:.0f} MB; {checked / ours:.2f} times stats", flush=True)


def time_kernels(cli, folder):
    def figures(names, printed):
        return dict(zip(names, ([float(word) for word in line.split()] for line in printed.splitlines()), strict=True))

    ours, theirs = {}, {name: [] for name in KERNELS}
    for library, setup in enumerate((SETUP, SETUP + AS_TENSORS)):
        names = [name for name, spellings in KERNELS.items() if spellings[library]]
        script = folder / "kernels.py"
        script.write_text(setup + "".join(TIMED.format(KERNELS[name][library]) for name in names))
        ours |= figures(names, run_ours(cli, "run", "--backend", "cpu", script)[2])
        # Huge pages spare PyTorch a fault for each 4 kB of a result.
        for name, found in figures(names, run_ours("env", "THP_MEM_ALLOC_ENABLE=1", sys.executable, script)[2]).items():
            theirs[name].append(found)
    ratios = []
    for name in KERNELS:
        (own, result), (best, wanted) = ours[name], min(theirs[name])
        require_close(result, wanted, name)
        ratios.append(best / own)
        print(f"{name}: {own * 1e3:.1f} ms; the faster peer {best * 1e3:.1f} ms, {best / own:.2f} times as long")
    print(f"geometric mean: {statistics.geometric_mean(ratios):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", default="build/release/bin/tensorloupe-cli")
    parser.add_argument("--folder")
    parser.add_argument("only", nargs="*", help="any of bfloat16, FP8, GPTQ, NF4 and kernels (default: all)")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)  # Each core takes whole weights, which is faster than sharing each op.
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        time_scans(options.cli, Path(folder), options.only)
        if not options.only or "kernels" in options.only:
            time_kernels(options.cli, Path(folder))


if __name__ == "__main__":
    main()
