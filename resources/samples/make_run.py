#!/usr/bin/env python3
"""Writes diverging-run: a small network, trained in float16 with a planted fault. Needs PyTorch.

After step 100, the weight decay of one matrix has the wrong sign.
"""

import shutil
from collections import OrderedDict
from pathlib import Path

import torch
from torch import nn

FOLDER = Path(__file__).parent / "diverging-run"
WIDTH = 16
EVERY = 10


def block(inputs: int) -> nn.Module:
    return nn.Sequential(OrderedDict(linear=nn.Linear(inputs, WIDTH), activation=nn.GELU()))


def main() -> None:
    torch.manual_seed(0)
    points = torch.rand(512, 4) * 2 - 1
    targets = torch.sin(3 * points[:, :1]) * points[:, 1:2] + points[:, 2:3] ** 2
    blocks = nn.Sequential(block(4), block(WIDTH), block(WIDTH))
    model = nn.Sequential(OrderedDict(blocks=blocks, head=nn.Linear(WIDTH, 1)))
    faulty = model.get_parameter("blocks.1.linear.weight")
    optimizer = torch.optim.AdamW(model.named_parameters(), lr=0.01)
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    lost = 0
    for step in range(1, 2000):
        batch = torch.randint(len(points), (64,))
        with torch.autocast("cpu", torch.float16):
            loss = nn.functional.mse_loss(model(points[batch]), targets[batch])
        optimizer.zero_grad()
        loss.backward()
        norm = nn.utils.get_total_norm([p.grad for p in model.parameters()])
        optimizer.step()
        if step > 100:
            faulty.data *= 1.25
        if step % EVERY == 0:
            figures = {"step": step, "loss": loss.item(), "grad_norm": norm.item()}
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
            torch.save(state | figures, FOLDER / f"step_{step}.pt")
            lost += not loss.isfinite()
            if lost == 2:
                break


if __name__ == "__main__":
    main()
