#!/usr/bin/env python3
"""Trains the bundled model, which tells four outlines apart, on drawings made here. Needs PyTorch, onnx and Pillow."""

import math
import random
from collections import OrderedDict
from pathlib import Path

import torch
from PIL import Image, ImageDraw
from torch import nn

SHAPES = ("circle", "triangle", "square", "cross")
SIDE = 32
FINE = 4  # Drawn larger and then shrunk, for smooth edges.


def drawing(shape: str, centre: tuple[float, float], radius: float, turn: float, width: float) -> Image.Image:
    image = Image.new("L", (SIDE * FINE, SIDE * FINE))
    count = {"circle": 48, "triangle": 3}.get(shape, 4)
    angles = [turn + 2 * math.pi * corner / count for corner in range(count)]
    points = [((centre[0] + radius * math.sin(a)) * FINE, (centre[1] - radius * math.cos(a)) * FINE) for a in angles]
    for line in (points[::2], points[1::2]) if shape == "cross" else (points + points[:2],):
        ImageDraw.Draw(image).line(line, fill=255, width=round(width * FINE), joint="curve")
    return image.reduce(FINE)


def examples(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    labels = [random.randrange(len(SHAPES)) for _ in range(count)]
    pixels = bytearray()
    for label in labels:
        radius = random.uniform(8, 14)
        centre = (random.uniform(radius + 1, SIDE - radius - 1), random.uniform(radius + 1, SIDE - radius - 1))
        pixels += drawing(SHAPES[label], centre, radius, random.uniform(0, 7), random.uniform(1.2, 2.6)).tobytes()
    return torch.frombuffer(pixels, dtype=torch.uint8).reshape(count, 1, SIDE, SIDE) / 255, torch.tensor(labels)


def named(**layers: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(layers))


def main() -> None:
    random.seed(1)
    torch.manual_seed(1)
    model = named(
        strokes=named(conv=nn.Conv2d(1, 8, 5, padding=2), relu=nn.ReLU(), pool=nn.MaxPool2d(2)),
        corners=named(conv=nn.Conv2d(8, 16, 3, padding=1), relu=nn.ReLU(), pool=nn.MaxPool2d(2)),
        outlines=named(conv=nn.Conv2d(16, 16, 3, padding=1), relu=nn.ReLU(), pool=nn.AdaptiveAvgPool2d(1)),
        vote=named(flatten=nn.Flatten(), linear=nn.Linear(16, len(SHAPES))),
    )
    images, labels = examples(6000)
    steps = 1500
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.015, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(labels), (48,))
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
        optimiser.step()
        schedule.step()
    images, labels = examples(2000)
    accuracy = (model(images).argmax(1) == labels).double().mean().item()
    print(f"{accuracy:.1%} of {len(labels)} new drawings are told right")

    folder = Path(__file__).parent
    model.add_module("softmax", nn.Softmax(1))
    output = "_".join(SHAPES)
    torch.onnx.export(
        model.eval(),
        (images[:1],),
        folder / "shapes.onnx",
        dynamo=False,
        opset_version=17,
        input_names=["drawing"],
        output_names=[output],
        dynamic_axes={"drawing": {0: "batch"}, output: {0: "batch"}},
    )
    drawing("triangle", (16, 18), 13, 0.15, 2).save(folder / "triangle.png")


if __name__ == "__main__":
    main()
