#!/usr/bin/env python3
"""Checks `convert` and `diff` against the real libraries, and the readers on files larger than the fixtures.

It needs NumPy, PyTorch, safetensors, h5py, hdf5plugin, hdf5storage, SciPy and zarr.
"""

import argparse
import contextlib
import itertools
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import h5py
import hdf5plugin
import hdf5storage
import numpy as np
import safetensors.torch
import scipy.io
import torch
import zarr

RANDOM = np.random.default_rng(1)
TYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "uint64", "float16", "float32", "float64", "complex64"]


def cli(*arguments):
    done = subprocess.run([CLI, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise ValueError(done.stderr)
    return done.stdout


def noise(shape, dtype="float32"):
    values = RANDOM.normal(0, 30, shape) + (1j * RANDOM.normal(size=shape) if "complex" in dtype else 0)
    return np.asarray(values > 0 if dtype == "bool" else np.abs(values) if dtype[0] == "u" else values).astype(dtype)


def same(a, b):
    return a.shape == b.shape and np.array_equal(a, b, equal_nan=True)


def holds(path, arrays):
    cli("convert", path, "out.npz")
    with np.load("out.npz") as read:
        return sorted(read) == sorted(arrays) and all(same(read[name], arrays[name]) for name in arrays)


def hdf5_files():
    shapes = [((700, 90), (3, 4)), ((150_000,), (1,)), ((40, 50, 60), (3, 7, 2)), ((2000, 3000), (500, 700))]
    codecs = [{}, {"compression": "gzip", "shuffle": True}, {"compression": "lzf"}, hdf5plugin.Zstd()]
    for (shape, chunks), codec, version in itertools.product(shapes, codecs, ("earliest", "latest")):
        with h5py.File("in.h5", "w", libver=version) as file:
            for number, most in enumerate([shape, (*shape[:-1], None), (None, *shape[1:]), (None,) * len(shape)]):
                made = file.create_dataset(
                    f"d{number}", shape, "f4", chunks=chunks, maxshape=most, fillvalue=7, **codec
                )
                for part in (slice(0, shape[0] // 20), slice(-shape[0] // 9, None)):
                    made[part] = noise(made[part].shape).round()
            arrays = {name: file[name][...] for name in file}
        yield f"{shape} {codec} {version}", holds("in.h5", arrays)


def zarr_stores():
    for number, dtype in enumerate(TYPES * 3):
        values = noise((37, 50, 11), dtype)
        options = [
            {"zarr_format": 2, "order": "F", "compressors": {"id": ["zlib", "blosc", "zstd"][number % 3]}},
            {"filters": [zarr.codecs.TransposeCodec(order=(2, 0, 1))], "compressors": zarr.codecs.GzipCodec()},
            {"shards": (16, 21, 8), "serializer": zarr.codecs.BytesCodec(endian="big")},
        ][number // len(TYPES)]
        made = zarr.create_array(
            "in.zarr", shape=values.shape, dtype=dtype, chunks=(8, 7, 4), fill_value=1, overwrite=True, **options
        )
        made[:20] = values[:20]
        yield f"{dtype} {options}", holds("in.zarr", {"in": made[...]})


def matlab_files():
    arrays = {f"x_{dtype}": noise((30, 200, 7), dtype) for dtype in TYPES if dtype != "float16"}
    arrays["large"] = noise((3000, 3100)).round()
    for nested, kind in itertools.product((False, True), ("plain", "compressed", "7.3")):
        contents = {"s": arrays} if nested else arrays
        if kind == "7.3":
            hdf5storage.savemat("in.mat", contents, store_python_metadata=False, truncate_existing=True)
        else:
            scipy.io.savemat("in.mat", contents, do_compression=kind == "compressed")
        yield f"{kind} {nested}", holds("in.mat", {"s." * nested + name: each for name, each in arrays.items()})


def written_files():
    base = torch.randn(40, 60)
    tensors = {dtype: torch.from_numpy(noise((3, 4), dtype)) for dtype in TYPES}
    tensors |= {"base": base, "tied": base, "turned": base.T, "row": base[3], "bf16": base.bfloat16()}
    tensors |= {"scalar": torch.tensor(2.5), "empty": torch.zeros(0, 3), "f8": base.to(torch.float8_e4m3fn)}
    torch.save(tensors, "in.pt")

    def ties(loaded):
        return [[a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr() for b in loaded] for a in loaded]

    loaders = {
        "pt": lambda path: torch.load(path, weights_only=True),
        "safetensors": safetensors.torch.load_file,
        "npz": lambda path: {name: torch.from_numpy(each) for name, each in np.load(path).items()},
    }
    for (extension, load), cast in itertools.product(loaders.items(), (None, "float16", "bfloat16", "float64")):
        if (extension, cast) == ("npz", "bfloat16"):
            continue
        cli("convert", "in.pt", f"out.{extension}", *(["--dtype", cast] if cast else []))
        read = load(f"out.{extension}")
        for name, tensor in tensors.items():
            wanted = tensor.to(getattr(torch, cast)) if cast and tensor.is_floating_point() else tensor
            widened = extension == "npz" and wanted.dtype in (torch.bfloat16, torch.float8_e4m3fn)
            wanted = wanted.float() if widened else wanted
            found = read[name]
            yield f"{name} {extension} {cast}", found.dtype == wanted.dtype and found.tolist() == wanted.tolist()
        if extension == "pt":
            yield f"ties {cast}", ties([read[name] for name in tensors]) == ties(tensors.values())

    values = noise((6, 7, 8), "float64")
    np.save("in.npy", values)
    for text in ("1", "-1, ::2", "..., 3", "::-1, 5:1:-2", "2:100, -3:, 0", "4:2", "-100:2, ..., ::-3"):
        cli("convert", "in.npy", "out.npy", f"--slice={text}", "--dtype", "float16")
        yield text, same(np.load("out.npy"), eval(f"values[{text}]").astype("float16"))
    cli("convert", "in.npy", "out.csv", "--slice", "2")
    yield "csv", same(np.loadtxt("out.csv", delimiter=","), values[2])


def differences():
    for first, second, shape in itertools.product(TYPES, TYPES, [(), (5,), (700, 901)]):
        a = noise(shape, first)
        with np.errstate(invalid="ignore"):
            b = np.array(np.abs(a) + noise(shape) / 300 + 1).astype(second, order="F")
        for side in (a, b):
            if side.dtype.kind == "f" and side.size > 5:
                side.flat[RANDOM.integers(0, side.size, 4)] = [np.nan, np.inf, -np.inf, np.nan]
        np.savez("a.npz", x=a)
        np.savez("b.npz", x=b)
        (found,) = json.loads(cli("diff", "a.npz", "b.npz", "--json", "--rtol", 0.031, "--atol", 0.77))["tensors"]
        x, y = (each.astype("complex128" if "complex64" in (first, second) else "float64").ravel() for each in (a, b))
        mismatches = np.sum(~np.isclose(x, y, rtol=0.031, atol=0.77, equal_nan=True))
        finite = np.isfinite(x) & np.isfinite(y)
        x, y, norm = x[finite], y[finite], np.linalg.norm
        with np.errstate(all="ignore"):
            wanted = [
                np.abs(x - y).max(),
                norm(x - y) and norm(x - y) / norm(x),
                np.vdot(x, y).real / norm(x) / norm(y),
            ]
        figures = [np.nan if found[key] is None else float(found[key]) for key in ("max_abs", "rel_l2", "cosine")]
        close = np.allclose(figures, wanted, rtol=1e-11, atol=1e-14, equal_nan=True)
        yield f"{first} {second} {shape}: {found} {wanted}", close and found["mismatches"] == mismatches


def main():
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for group in (written_files, differences, zarr_stores, matlab_files, hdf5_files):
            for label, agrees in group():
                counts[group.__name__, "agree" if agrees else "DIFFER"] += 1
                if not agrees:
                    print(f"{group.__name__}: {label}")
    for (group, verdict), count in counts.items():
        print(f"{group}: {count} {verdict}")
    return any(verdict != "agree" for _, verdict in counts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, default="build/release/bin/tensorloupe-cli")
    CLI = parser.parse_args().cli.resolve()
    sys.exit(main())
