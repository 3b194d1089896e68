"""Seeded numbers, and register vectors that hold them."""

import random

from reproduce_host import registers


def numbers(low, high, count=4):
    generator = random.Random(0)
    return [generator.randrange(low, high) for _ in range(count)]


def vector(dtype, *values):
    cells = registers(len(values), dtype)
    for index, value in enumerate(values):
        cells[index] = dtype(value)
    return cells.load()
