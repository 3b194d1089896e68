import io

from datasets import Dataset


def results():
    columns = {"id": [1, 2**60], "score": [0.5, None], "text": [None, "a"], "ids": [[1], [2, 3]]}
    rows = Dataset.from_dict(columns)
    for export in (rows.to_json, rows.to_csv):
        export(file := io.BytesIO())
        yield export.__name__, file.getvalue()
