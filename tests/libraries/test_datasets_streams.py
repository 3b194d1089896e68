"""A stream that is stopped and resumed, once or twice, gives the rows of an unbroken one."""

import itertools

import pytest

datasets = pytest.importorskip("datasets")

from datasets.distributed import split_dataset_by_node  # noqa: E402


def source(start=0):
    """Two shards, each of Arrow tables with 5, 2 and 4 rows."""
    edges = itertools.accumulate([start, 5, 2, 4, 5, 2, 4])
    parts = [datasets.Dataset.from_dict({"n": range(*ends)}) for ends in itertools.pairwise(edges)]
    return datasets.concatenate_datasets(parts).to_iterable_dataset(num_shards=2)


def keeps(number):
    return int(number) % 3 != 1


STEPS = {
    "map": lambda rows: rows.map(dict),
    "batched map": lambda rows: rows.map(dict, batched=True, batch_size=4),
    "filter": lambda rows: rows.filter(lambda row: keeps(row["n"])),
    "batched filter": lambda rows: rows.filter(
        lambda batch: list(map(keeps, batch["n"])), batched=True, batch_size=4
    ),
    "format": lambda rows: rows.with_format("numpy"),
    "skip": lambda rows: rows.skip(6),
    "take": lambda rows: rows.take(15),
    "repeat": lambda rows: rows.repeat(2),
    "split by node": lambda rows: split_dataset_by_node(rows, 1, 3),
}


def read(steps, stops):
    seen, state = [], None
    for count in (*stops, None):
        rows = source()
        for step in steps:
            rows = STEPS[step](rows)
        if state:
            rows.load_state_dict(state)
        seen += [int(row["n"]) for row in itertools.islice(rows, count)]
        state = rows.state_dict()
    return seen


@pytest.mark.slow
@pytest.mark.parametrize("steps", list(itertools.product(STEPS, STEPS)), ids=", ".join)
def test_a_resumed_stream_gives_each_row_once(steps):
    unbroken = read(steps, ())
    assert unbroken
    for stops in [(2,), (9,), (2, 1), (6, 3)]:
        if sum(stops) < len(unbroken):
            assert read(steps, stops) == unbroken, stops
