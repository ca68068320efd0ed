#!/usr/bin/env python3
"""Writes grids.inc: the points that the codes of GGUF's IQ types stand for, as gguf-py has them from ggml."""

from pathlib import Path

from gguf import quants

GRIDS = ("IQ1_S", "IQ2_XXS", "IQ2_XS", "IQ2_S", "IQ3_XXS", "IQ3_S")
LINE = 112


def definition(name: str) -> str:
    kind = getattr(quants, name)
    kind.init_grid()
    digits = "".join(str(kind.grid_map.index(int(value))) for value in kind.grid.flat)
    lines = "\n".join(f'    "{digits[at : at + LINE]}"' for at in range(0, len(digits), LINE))
    levels = ", ".join(map(str, kind.grid_map))
    return f"GRID({name.lower().replace('_', '')}, {lines.lstrip()},\n    {levels})\n"


HEADING = """// Written by make_grids.py. The grids are a part of the format, which ggml's authors define.
// GRID(name, digits, levels): each digit is one coordinate of a point, as a place among the levels.
"""
Path(__file__).with_name("grids.inc").write_text(HEADING + "".join(map(definition, GRIDS)))
