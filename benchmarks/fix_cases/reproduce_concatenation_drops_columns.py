"""Concatenating two streams side by side keeps the columns of both."""

from datasets import Dataset, concatenate_datasets

left = Dataset.from_dict({"a": [1, 2]}).to_iterable_dataset()
right = Dataset.from_dict({"b": [3, 4]}).to_iterable_dataset()
both = concatenate_datasets([left, right], axis=1).with_format("arrow")
got = next(both.iter(batch_size=2)).to_pydict()
assert got == {"a": [1, 2], "b": [3, 4]}, got
