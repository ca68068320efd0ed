#!/usr/bin/env python3
"""Runs all-MiniLM-L6-v2 and ResNet-18 here and in ONNX Runtime, compares every intermediate, and times both.

It downloads the models into FOLDER. Needs onnx, onnxruntime, torch, timm, safetensors and huggingface_hub.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from safetensors.numpy import load_file

TOLERANCE = 1e-3
TARGET = 0.9
ROUNDS = 5
RUNS = 7


def fetch(folder):
    if not (folder / "minilm.onnx").exists():
        from huggingface_hub import hf_hub_download

        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), folder / "minilm.onnx")
    if not (folder / "resnet18.onnx").exists():
        import timm
        import torch

        model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
        example = (torch.zeros(1, 3, 224, 224),)
        torch.onnx.export(model, example, folder / "resnet18.onnx", dynamo=False, input_names=["image"])


def inputs():
    rng = np.random.default_rng(0)
    mask = (np.arange(128) < rng.integers(40, 129, (8, 1))).astype(np.int64)
    tokens = {"input_ids": rng.integers(0, 30522, (8, 128)), "attention_mask": mask, "token_type_ids": 0 * mask}
    return {"minilm": tokens, "resnet18": {"image": rng.standard_normal((1, 3, 224, 224), np.float32)}}


def peer(path, threads):
    model = onnx.load(path)
    declared = {output.name for output in model.graph.output}
    names = [name for node in model.graph.node if node.op_type != "Constant" for name in node.output]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names if name not in declared)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model.SerializeToString(), options), names


def run_script(options, code):
    script = options.folder / "script.py"
    script.write_text("import loupe\nimport time\n" + code)
    command = [options.cli.resolve(), "run", script.name, "--threads", str(options.threads)]
    return subprocess.run(command, cwd=options.folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def worst_error(options, call, expected):
    """Each tensor's largest difference over its root mean square, leaving out the values of attention masks."""
    run_script(options, f"run = {call}\nloupe.save({{name: run[name] for name in run}}, 'ours.safetensors')")
    ours = load_file(options.folder / "ours.safetensors")
    (options.folder / "ours.safetensors").unlink()
    worst = 0.0
    for name, wanted in expected.items():
        got = ours[name]
        plain = np.abs(wanted.astype(np.float64)) < 1e30
        if got.shape != wanted.shape or got.dtype != wanted.dtype or not np.allclose(got[~plain], wanted[~plain]):
            sys.exit(f"{name} differs in its shape, its type or its mask")
        values = wanted[plain].astype(np.float64)
        error = np.abs(got[plain] - values).max(initial=0)
        worst = np.maximum(worst, error / np.sqrt(np.mean(values**2)) if error else 0)
    return worst


def peer_seconds(session, names, given):
    start = time.perf_counter()
    session.run(names, given)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cli", type=Path, default=Path("build/release/bin/tensorloupe-cli"))
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    fetch(options.folder)
    met = True
    for model, given in inputs().items():
        np.savez(options.folder / "inputs.npz", **given)
        session, names = peer(options.folder / f"{model}.onnx", options.threads)
        call = f"loupe.trace('{model}.onnx', 'inputs.npz')"
        error = worst_error(options, call, dict(zip(names, session.run(names, given), strict=True)))
        timed = f"start = time.perf_counter(); {call}; print(time.perf_counter() - start)"
        loop = f"for _ in range({RUNS}):\n    {timed}; loupe.close(r'{model}.onnx (run)')"
        ours, theirs = [], []
        for _ in range(ROUNDS):
            ours += map(float, run_script(options, loop).split())
            session, _ = peer(options.folder / f"{model}.onnx", options.threads)
            theirs += [peer_seconds(session, names, given) for _ in range(RUNS)]
            time.sleep(0.5)  # Its idle threads spin for a while.
        print(f"{model}: {len(names)} tensors, worst error {error:.1e}")
        for label, step in (("first run", RUNS), ("all runs", 1)):
            here, there = (statistics.median(times[::step]) * 1e3 for times in (ours, theirs))
            print(f"  {label}: {here:.1f} ms against {there:.1f} ms, {here / there:.2f} times as long")
        met = met and error <= TOLERANCE and here <= TARGET * there
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
