from reproduce_support import resumed, stream


def mapped():
    return stream().map(lambda row: {"half": row["n"] / 2})


def results():
    rows = mapped()
    yield "unbroken", list(rows)
    yield "its last state", rows.state_dict()
    yield "batched and formatted", list(mapped().with_format("numpy").map(dict, batched=True))
    yield "stopped between two tables", resumed(mapped, 6)
    yield "no map", resumed(stream, 2)
