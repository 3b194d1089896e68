from datasets import concatenate_datasets
from reproduce_support import numbers, on_each_node, stream


def results():
    joined = concatenate_datasets([stream(), stream(start=12)])
    yield "split afterwards", [numbers(half) for half in on_each_node(joined)]
