"""skip drops exactly that many rows, also across shards of Arrow data."""

from datasets import Dataset

stream = Dataset.from_dict({"a": list(range(12))}).to_iterable_dataset(num_shards=4)
tables = stream.skip(7).with_format("arrow").iter(batch_size=2)
got = [value for table in tables for value in table["a"].to_pylist()]
assert got == list(range(7, 12)), got
