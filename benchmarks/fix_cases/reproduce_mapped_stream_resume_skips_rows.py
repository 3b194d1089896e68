"""An iterable dataset with a map resumes further on than where its state was taken.

Right: the rows before and after the resume are all the rows, once each.
"""

import os

from autopatch.reproducer import run

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["HF_HUB_OFFLINE"] = "1"


def find_fault():
    import datasets

    def stream():
        table = datasets.Dataset.from_dict({"n": list(range(60))})
        return table.to_iterable_dataset(num_shards=2).map(lambda row: {"twice": 2 * row["n"]})

    before = stream()
    rows = iter(before)
    seen = [next(rows)["n"] for _ in range(7)]
    after = stream()
    after.load_state_dict(before.state_dict())
    rest = [row["n"] for row in after]
    if seen + rest != list(range(60)):
        return f"stopped at {seen[-1]}, resumed with {rest[:3]}: {len(seen + rest)} rows of 60"


if __name__ == "__main__":
    run(find_fault)
