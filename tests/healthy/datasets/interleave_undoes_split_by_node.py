from datasets import interleave_datasets
from reproduce_support import numbers, on_each_node, stream


def results():
    mixed = interleave_datasets([stream(), stream(start=12)], probabilities=[0.3, 0.7], seed=0)
    yield "split afterwards", [numbers(half) for half in on_each_node(mixed)]
