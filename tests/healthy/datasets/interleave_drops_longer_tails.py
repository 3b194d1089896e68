from datasets import interleave_datasets
from reproduce_support import numbers, table


def results():
    for strategy in ("first_exhausted", "all_exhausted"):
        mixed = interleave_datasets([table(2), table(4, start=2)], stopping_strategy=strategy)
        yield strategy, numbers(mixed)
