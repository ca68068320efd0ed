#!/usr/bin/env python3
"""Writes sample.pt beside this script: an invented training checkpoint with one of each finding. Needs PyTorch."""

import math
from pathlib import Path

import torch
from torch import Tensor

WIDTH = 96


def colour_filters(count: int = 32, size: int = 11) -> Tensor:
    """Oriented stripes under a bell, much as the first layer of an image model learns them."""
    y, x = torch.meshgrid(torch.linspace(-1, 1, size), torch.linspace(-1, 1, size), indexing="ij")
    filters = []
    for number in range(count):
        angle = math.pi * (number % 8) / 8
        stripes = torch.sin((x * math.cos(angle) + y * math.sin(angle)) * (3 + 1.5 * (number // 8)) + number // 8)
        tint = torch.ones(3) if number // 8 % 2 else torch.randn(3)
        filters.append(0.3 * (tint / tint.abs().max())[:, None, None] * stripes * torch.exp(-1.8 * (x * x + y * y)))
    return torch.stack(filters) + 0.008 * torch.randn(count, 3, size, size)


def weights(rows: int, columns: int) -> Tensor:
    """Noise with a gain per row and column and a few smooth patterns, so that a heatmap has something to show."""
    noise = torch.randn(rows, columns) * torch.randn(rows, 1).mul(0.25).exp() * torch.randn(columns).mul(0.25).exp()
    waves = torch.arange(1, 5)
    left = torch.sin(torch.linspace(0, 5, rows)[:, None] * waves + 6 * torch.rand(4))
    right = torch.cos(torch.linspace(0, 6, columns)[:, None] * waves + 6 * torch.rand(4))
    return 0.012 * noise + 0.014 * left @ right.T


def positions(length: int) -> Tensor:
    angles = torch.arange(length)[:, None] / 100 ** torch.linspace(0, 1, WIDTH // 2)
    return torch.cat([angles.sin(), angles.cos()], dim=1)


def block(prefix: str) -> dict[str, Tensor]:
    return {
        f"{prefix}.norm.weight": 1 + 0.08 * torch.randn(WIDTH),
        f"{prefix}.attention.query.weight": (weights(WIDTH, WIDTH) + 0.08 * torch.eye(WIDTH)).bfloat16(),
        f"{prefix}.attention.query.bias": 0.01 * torch.randn(WIDTH),
        f"{prefix}.mlp.up.weight": weights(2 * WIDTH, WIDTH).half(),
        f"{prefix}.mlp.down.weight": weights(WIDTH, 4 * WIDTH // 3).bfloat16(),
    }


def model() -> dict[str, Tensor]:
    state = {
        "stem.filters": colour_filters(),
        "stem.mix": 0.05 * torch.randn(12, 16, 3, 3),
        "embed.tokens": weights(160, WIDTH).bfloat16(),
        "embed.positions": positions(64).half(),
        "embed.rotary": torch.polar(
            torch.linspace(1, 0.2, 48)[:, None], torch.arange(48)[:, None] / torch.arange(2, 34)
        ),
        **block("blocks.0"),
        **block("blocks.1"),
        **block("blocks.2"),
    }
    state["head.weight"] = state["embed.tokens"]  # Tied.
    state["head.first_rows"] = state["embed.positions"][:8]  # A view of a part.
    state["blocks.1.mlp.down.weight"][37, 101] = math.nan
    state["blocks.2.mlp.up.weight"][20, 70] = math.inf
    state["blocks.2.mlp.up.weight"][150, 12] = -math.inf
    state["blocks.0.mlp.up.weight"][64, 30] = 2.5  # An outlier.
    state["blocks.2.attention.query.bias"].zero_()  # Never trained.
    return state


def main() -> None:
    torch.manual_seed(0)
    steps = torch.arange(1200)
    checkpoint = {
        "model": model(),
        "history": {
            "loss": 0.4 + 3 * torch.exp(-steps / 250) + 0.04 * torch.randn(1200),
            "last_batch": torch.randn(128, 128)[:4, :7],  # 28 values that drag their whole parent along.
        },
        "teacher": torch.empty(4096, 4096, device="meta"),  # Saved before it had values.
        "epoch": 12,
        "best_loss": 0.4173,
        "config": {"width": WIDTH, "blocks": 3, "optimizer": "AdamW", "lr": 3e-4, "betas": (0.9, 0.95)},
    }
    torch.save(checkpoint, Path(__file__).with_name("sample.pt"))


if __name__ == "__main__":
    main()
