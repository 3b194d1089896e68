"""A large integer is exported with other digits if its column has a missing value.

Right: the file holds the number.
"""

import io

from autopatch.reproducer import run


def find_fault():
    from datasets import Dataset

    number = 2**60 + 1
    rows = Dataset.from_dict({"id": [number, None]})
    for export in (rows.to_json, rows.to_csv):
        export(file := io.BytesIO())
        if str(number).encode() not in file.getvalue():
            return f"{export.__name__} wrote {file.getvalue()} for {number}"


if __name__ == "__main__":
    run(find_fault)
