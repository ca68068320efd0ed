#!/usr/bin/env python3
"""Runs seeded random scripts of views, writes in place and backward passes in PyTorch and in tensorloupe-cli."""

import argparse
import collections
import json
import random
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import torch

HEADER = """import torch
import torch.nn.functional as F
a = (torch.arange(9.0).double().reshape(3, 3) * 1.7).sin().requires_grad_()
b = (torch.arange(3.0).double() - 0.6).requires_grad_()
c = (torch.arange(9.0).double().reshape(3, 3) % 4 - 1).t() * 0.5
d = a * 1
"""
VALUES = """X + Y | X - 2 * Y | X * Y | X / (Y * Y + 1) | X.tanh() | (X * 0.1).exp() | X.relu() | X.abs() | X ** 2
| X.sigmoid() | torch.maximum(X, Y) | X.clamp(-0.5, 0.5) | torch.where(X > 0, X, Y) | X @ Y
| X.sum(0) | X.mean(-1, True)
| X.amax(0) | X.max(0).values | X.std(0, False) | X.norm() | X.prod(0) | X.cumsum(0) | X.softmax(0) | X.log_softmax(-1)
| X.sort(0).values | X.t() | X[0] | X[1:] | X[:, 1] | X[::2] | X.reshape(-1)[:3] | X.diagonal() | X.expand(3, 3)
| X.unfold(0, 2, 1) * 1 | X[[0, 0, 2]] | X[X > 0] | X.flip(0) | X.clone() | X.detach() | X.float().double() | X.triu()
| torch.cat([X, Y])[1:4] | torch.stack([X, Y]).sum(0) | X.repeat(2, 1)[1:4] | X.contiguous() | X.masked_fill(Y > 0, 2)
| torch.einsum('ij,j->i', X, Y) | F.pad(X, (1, -1)) | X.unbind()[1] | X.data"""
WRITES = """X += Y | X *= Y | X.mul_(3) | X.relu_() | X.tanh_() | X.clamp_(-0.3, 0.7) | X[0] = Y
| X[1] = 0.5 | X[0] += Y
| X[[0, 2]] = Y | X[X > 0] = 0.25 | X.copy_(Y) | X.zero_() | X.t_() | X.masked_fill_(Y > 0, 1) | X[:, 0] *= Y
| with torch.no_grad(): X *= 2"""


def script_for(seed):
    """Statements that PyTorch refuses are left out, but for the last, which takes the gradients."""
    rng = random.Random(seed)
    lines, names = [], ["a", "b", "c", "d"]
    while len(lines) < 9:
        writes = rng.random() < 0.35
        line = rng.choice((WRITES if writes else VALUES).split("|")).strip()
        line = line.replace("X", rng.choice(names[-3:])).replace("Y", rng.choice(names))
        line = line if writes else f"v{len(lines)} = {line}"
        if run_in_pytorch(HEADER + "\n".join([*lines, line])):
            names += [] if writes else [f"v{len(lines)}"]
            lines.append(line)
    lines.append("loss = a.sum() + b.sum() + " + " + ".join(f"({name} * 0.7).sin().sum()" for name in names[-4:]))
    if seed % 3 == 0:
        lines.append("loss = loss + torch.autograd.grad(loss, a, create_graph=True)[0].square().sum()")
    return HEADER + "\n".join([*lines, "loss.backward()", "da = a.grad", "db = b.grad"])


def run_in_pytorch(source):
    variables = {}
    try:
        exec(source, variables)
    except (RuntimeError, IndexError, TypeError, ValueError):
        return None
    return variables


def outcome(cli, source, path):
    path.write_text(source)
    done = subprocess.run([cli, "run", path, "--json"], capture_output=True, text=True, check=False)
    wanted = run_in_pytorch(source)
    if done.returncode != 0:
        return f"differs: only refused here: {done.stderr}" if wanted else "both refuse"
    if not wanted:
        return "only PyTorch refuses"
    for record in json.loads(done.stdout)["tensors"]:
        got = torch.tensor([float(value) for value in record["values"]], dtype=torch.float64)
        if not torch.allclose(got, wanted[record["name"]].detach().flatten(), 1e-5, 1e-6, equal_nan=True):
            return f"differs in {record['name']}"
    return "agree"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", default="build/release/bin/tensorloupe-cli")
    parser.add_argument("--scripts", type=int, default=2000)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    counts = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.scripts):
            source = script_for(seed)
            result = outcome(options.cli, source, Path(folder) / "script.py")
            counts["differs" if result.startswith("differs") else result] += 1
            if result.startswith("differs"):
                print(f"seed {seed} {result}", source.removeprefix(HEADER), sep="\n")
    print(dict(counts))
    return 1 if counts["differs"] else 0


if __name__ == "__main__":
    sys.exit(main())
