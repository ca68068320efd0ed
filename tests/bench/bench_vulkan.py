#!/usr/bin/env python3
"""Times the Vulkan kernels beside PyTorch on the same GPU, and exits 1 below the targets.

Without a GPU, --rehearse checks only that both sides run and agree. --pack copies the program and its libraries to a
folder, to be carried to a machine that has nothing but a driver, Python and PyTorch.
"""

import argparse
import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Each has its expression, and the share of PyTorch's speed that it should reach.
KERNELS = {
    "add": ("a + b", 0.8),
    "broadcast-add": ("a + row", 0.8),
    "exp": ("a.exp()", 0.8),
    "tanh": ("a.tanh()", 0.8),
    "less": ("a < b", 0.8),
    "to-float16": ("a.to(torch.float16)", 0.8),
    "sum-all": ("a.sum()", 0.8),
    "sum-inner": ("a.sum(1)", 0.8),
    "sum-outer": ("a.sum(0)", 0.8),
    "argmax-inner": ("a.argmax(1)", 0.8),
    "matmul": ("square @ square", 0.6),
    "transpose": ("a.T.contiguous()", None),
    "softmax": ("a.softmax(1)", None),
    "cumsum": ("a.cumsum(1)", None),
    "take-rows": ("a.index_select(0, order)", None),
    "conv2d": ("F.conv2d(images, filters, padding=1)", None),
    "max-pool": ("F.max_pool2d(images, 2)", None),
}

SETUP = """\
import time
import torch
import torch.nn.functional as F
{prologue}
n = {side}
ramp = place(torch.arange(n * n))
a = ((ramp * 7919 % 1000003).float() / 500000).reshape(n, n)
b = ((ramp * 104729 % 1000003).float() / 500000).reshape(n, n)
order = ramp[:n] * 1237 % n
del ramp
row = b[0].clone()
square = a[: n // 2, : n // 2].clone()
images = a.reshape(-1, 64, 64, 64)
filters = b.reshape(-1)[: 64 * 64 * 9].reshape(64, 64, 3, 3).clone()
"""
OURS = "import loupe\nplace = lambda x: x\nwait = lambda: loupe.synchronize()"
PEER = """\
torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
place = lambda x: x.to("{device}")
wait = torch.{device}.synchronize
print(torch.cuda.get_device_name() if "{device}" == "cuda" else "the CPU")"""
TIMING = """\
best = 1e9
for turn in range({turns}):
    wait()
    start = time.perf_counter()
    for _ in range({calls}):
        out = None
        out = {expression}
    wait()
    best = min(best, (time.perf_counter() - start) / {calls})
print("{name}", best, out.reshape(-1)[::97].float().mean().item())
"""


def measure(command, prologue, options):
    """The lines that are not timings, and each kernel's seconds and checksum."""
    side, turns, calls = (512, 1, 1) if options.rehearse else (8192, 5, 20)
    source = SETUP.format(prologue=prologue, side=side) + "".join(
        TIMING.format(name=name, expression=expression, turns=turns, calls=calls)
        for name, (expression, _) in KERNELS.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "kernels.py")).write_text(source)
        lines = subprocess.run([*command, path], stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    rows = map(str.split, lines[-len(KERNELS) :])
    return lines[: -len(KERNELS)], {name: (float(seconds), float(checksum)) for name, seconds, checksum in rows}


def pack(cli, folder):
    (folder / "lib").mkdir(parents=True, exist_ok=True)
    libraries = re.findall(r"=> (/\S+)", subprocess.check_output(["ldd", cli], text=True))
    libraries += re.findall(r"=> (\S+/libvulkan\.so\.1)$", subprocess.check_output(["ldconfig", "-p"], text=True), re.M)
    for library in map(Path, libraries):
        if not re.match(r"lib(c|m|dl|pthread|rt)\.so", library.name):  # The driver needs its own machine's.
            shutil.copy(library, folder / "lib")
    shutil.copy(cli, folder / "lib/tensorloupe-cli")
    shutil.copy(__file__, folder)
    wrapper = folder / "tensorloupe-cli"
    launch = 'LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$lib/tensorloupe-cli" "$@"'
    wrapper.write_text(f'#!/bin/sh\nlib=$(dirname "$0")/lib\n{launch}\n')
    wrapper.chmod(0o755)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cli", default="build/release/bin/tensorloupe-cli")
    parser.add_argument("--backend", default="vulkan:0", help="the device that is PyTorch's first")
    parser.add_argument("--rehearse", action="store_true")
    parser.add_argument("--pack", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if options.pack:
        return pack(options.cli, options.pack)

    devices = json.loads(subprocess.check_output([options.cli, "devices", "--json"]))["devices"]
    device = next((each for each in devices if each["backend"] == options.backend), None)
    if not device or (device["kind"] == "software" and not options.rehearse):
        sys.exit(f"{options.backend} is no GPU; see `tensorloupe-cli devices`")
    _, ours = measure([options.cli, "run", "--backend", options.backend], OURS, options)
    (peer_name,), peers = measure([sys.executable], PEER.format(device="cpu" if options.rehearse else "cuda"), options)
    print(f"{device['name']} beside PyTorch on {peer_name}")
    met = True
    for name, (_, target) in KERNELS.items():
        (seconds, checksum), (peer_seconds, peer_checksum) = ours[name], peers[name]
        if not math.isclose(checksum, peer_checksum, rel_tol=1e-4):
            sys.exit(f"{name}: checksum {checksum}, the peer's {peer_checksum}")
        share = peer_seconds / seconds
        met = met and (options.rehearse or share >= (target or 0))
        times = f"{seconds * 1e3:8.3f} ms   peer {peer_seconds * 1e3:8.3f} ms {share:6.0%}"
        print(f"{name:16}{'agrees' if options.rehearse else times + (f' (target {target:.0%})' if target else '')}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
