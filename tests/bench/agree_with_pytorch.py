#!/usr/bin/env python3
"""Compares `tensorloupe-cli stats` with PyTorch in float64, on models that it downloads from Hugging Face.

agree_with_pytorch.py build/release/bin/tensorloupe-cli openai-community/gpt2 timm/resnet18.a1_in1k
"""

import json
import subprocess
import sys

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

TOLERANCE = 1e-10  # Of the mean and the standard deviation, relative to the root mean square.


def error_of(record, tensor):
    values = tensor.double()
    finite = values[values.isfinite()]
    counts = [int(mask.sum()) for mask in (values.isnan(), values.isinf(), values == 0)]
    ends = tensor.new_tensor([record["min"], record["max"]]).tolist()
    if counts != [record["nan"], record["inf"], record["zeros"]] or ends != [finite.min(), finite.max()]:
        return float("inf")
    worst = max(abs(record["mean"] - finite.mean()), abs(record["std"] - finite.std(correction=0)))
    return float(worst / (finite.square().mean().sqrt() or 1))


def main():
    cli, *models = sys.argv[1:]
    agreed = True
    for model in models:
        path = hf_hub_download(model, "model.safetensors")
        records = json.loads(subprocess.check_output([cli, "stats", "--json", path]))["tensors"]
        tensors = load_file(path)
        worst = max(error_of(record, tensors[record["name"]]) for record in records)
        agreed &= worst <= TOLERANCE and len(records) == len(tensors)
        print(f"{model}: {len(records)} of {len(tensors)} tensors, worst error {worst:.1e}")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
