import tempfile

import numpy
from datasets import load_from_disk
from reproduce_support import numbers, table


def results():
    with tempfile.TemporaryDirectory() as folder:
        table().save_to_disk(folder)
        rows, generator = load_from_disk(folder), numpy.random.default_rng(5)
        yield "a seed, cached", [numbers(rows.shuffle(seed=1)) for _ in range(2)]
        yield "a generator", [numbers(rows.shuffle(generator=generator)) for _ in range(2)]
