#!/usr/bin/env python3
"""Times GPT-2's forward pass in the console, on its open file, beside the same script in PyTorch.

It downloads the model. Needs torch, safetensors and huggingface_hub. Exits 1 above the target.
"""

import argparse
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download

TARGET = 1.2
ROUNDS = 3

OPEN_HERE = "import loupe\nw = loupe.load({path!r})\n"
OPEN_THERE = "from safetensors.torch import load_file\nw = load_file({path!r})\n"
PASSES = """
import time
import torch
import torch.nn.functional as F

def linear(x, name):
    return x @ w[name + ".weight"] + w[name + ".bias"]

def norm(x, name):
    return F.layer_norm(x, (768,), w[name + ".weight"], w[name + ".bias"])

def forward(tokens):
    n = len(tokens)
    x = w["wte.weight"][tokens] + w["wpe.weight"][:n]
    later = torch.ones(n, n).triu(1).bool()
    for layer in range(12):
        h = f"h.{{layer}}."
        q, k, v = linear(norm(x, h + "ln_1"), h + "attn.c_attn").view(n, 3, 12, 64).permute(1, 2, 0, 3)
        scores = (q @ k.transpose(1, 2) / 8).masked_fill(later, float("-inf"))
        x = x + linear((scores.softmax(-1) @ v).transpose(0, 1).reshape(n, 768), h + "attn.c_proj")
        x = x + linear(F.gelu(linear(norm(x, h + "ln_2"), h + "mlp.c_fc"), approximate="tanh"), h + "mlp.c_proj")
    return norm(x, "ln_f") @ w["wte.weight"].T

tokens = torch.arange({tokens}) * 389 % 50257
for _ in range(6):
    start = time.perf_counter()
    logits = forward(tokens)
    print(time.perf_counter() - start, logits.max(1).values.sum().item())
"""


def passes(command, source):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "forward.py")
        script.write_text(source)
        printed = subprocess.run([*command, script], check=True, stdout=subprocess.PIPE, text=True).stdout
    times, results = zip(*(map(float, line.split()) for line in printed.splitlines()), strict=True)
    return times, results[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", default="build/release/bin/tensorloupe-cli")
    options = parser.parse_args()
    path = hf_hub_download("openai-community/gpt2", "model.safetensors")
    worst = 0
    for tokens in (8, 128):
        first, later = ([], []), ([], [])
        for _ in range(ROUNDS):
            results = []
            for side, (command, opening) in enumerate(
                (([options.cli, "run"], OPEN_HERE), ([sys.executable], OPEN_THERE))
            ):
                times, result = passes(command, (opening + PASSES).format(path=path, tokens=tokens))
                first[side].append(times[0])
                later[side].extend(times[2:])
                results.append(result)
            if not math.isclose(*results, rel_tol=1e-4):
                sys.exit(f"the results differ: {results}")
        for label, times in (("first pass", first), ("later passes", later)):
            here, there = (statistics.median(each) * 1e3 for each in times)
            print(f"{tokens} tokens, {label}: {here:.0f} ms against {there:.0f} ms, {here / there:.2f} times as long")
        worst = max(worst, here / there)
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
