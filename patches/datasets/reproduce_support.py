"""What the reproducers of datasets share."""

import itertools
from collections.abc import Iterator
from typing import Any


def table(size: int = 12, start: int = 0) -> Any:
    import datasets

    datasets.disable_progress_bars()
    return datasets.Dataset.from_dict({"n": list(range(start, start + size))})


def stream(size: int = 12, shards: int = 2, start: int = 0) -> Any:
    """Like a stream of Parquet files, it reads each shard as one Arrow table."""
    return table(size, start).to_iterable_dataset(num_shards=shards)


def numbers(rows: Any) -> list[int]:
    return [int(row["n"]) for row in rows]


def with_workers(rows: Any, workers: int) -> list[int]:
    from torch.utils.data import DataLoader

    return sorted(numbers(DataLoader(rows, batch_size=None, num_workers=workers)))


def on_each_node(rows: Any, nodes: int = 2) -> Iterator[Any]:
    from datasets.distributed import split_dataset_by_node

    return (split_dataset_by_node(rows, rank, nodes) for rank in range(nodes))


def resumed(make_stream: Any, *stops: int) -> list[int]:
    """The rows of a run that goes on in a new stream after each of these counts of rows."""
    seen, state = [], None
    for count in (*stops, None):
        rows = make_stream()
        if state:
            rows.load_state_dict(state)
        seen += numbers(itertools.islice(rows, count))
        state = rows.state_dict()
    return seen


def uploaded(shards: int | None, processes: int | None) -> list[list[int]]:
    """The rows of each file that `push_to_hub` hands to a stand-in for the Hub's client."""
    import inspect
    from unittest import mock

    from datasets import arrow_dataset
    from pyarrow import parquet

    files = []

    def upload(additions: Any, **others: Any) -> None:
        with additions[0].as_file() as file:
            files.append(parquet.read_table(file, use_threads=False)["n"].to_pylist())

    def run_here(pool: Any, job: Any, kwargs_iterable: Any) -> Iterator[Any]:
        return itertools.chain.from_iterable(job(**each) for each in kwargs_iterable)

    push = table()._push_parquet_shards_to_hub
    arguments: dict[str, Any] = dict.fromkeys(inspect.signature(push).parameters)
    arguments |= {"num_shards": shards, "num_proc": processes, "split": "train"}
    if "resolved_output_path" in arguments:
        place = arrow_dataset.HfFileSystemResolvedRepositoryPath
        arguments["resolved_output_path"] = place("dataset", "nobody/nothing", "main", "")
    client = mock.Mock(return_value=mock.Mock(preupload_lfs_files=upload))
    stand_ins = {"HfApi": client, "Pool": mock.MagicMock(), "mp": mock.MagicMock()}
    with mock.patch.multiple(arrow_dataset, create=True, iflatmap_unordered=run_here, **stand_ins):
        push(**arguments)
    return files
