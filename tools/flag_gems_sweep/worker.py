"""A process that judges rows until an illegal access ends its CUDA context."""

from __future__ import annotations

from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any

from . import cases
from .workers import describe, load_flag_gems, received


def serve(connection: Connection, count: int, tune: bool) -> None:
    """Send the operators' names. Then, for each task: a row's name, its verdicts, ..., None."""
    device = load_flag_gems(tune)
    import torch

    known = cases.operators()
    connection.send(sorted(known))
    for name, dtype, done in received(connection):
        op = known.get(name)
        if op and getattr(torch, dtype) in op.supported_dtypes(device):
            for form, layout in cases.rows(op, dtype)[done:]:
                connection.send((form, layout))
                # The plainest row takes more samples, for the rarer arguments.
                plain = (dtype, form, layout) == ("float32", "call", "contiguous")
                torch.manual_seed(0)
                samples = list(
                    op.sample_inputs(
                        device, getattr(torch, dtype), requires_grad=form == "backward"
                    )
                )
                wanted = 5 * count if plain else count
                samples = samples[:: max(1, len(samples) // wanted)][:wanted]
                connection.send(list(verdicts(op, samples, form, layout)))
        connection.send(None)


def verdicts(op: Any, samples: list[Any], form: str, layout: str) -> Iterator[dict[str, Any]]:
    import flag_gems
    import torch

    from . import judge
    from .call import Call

    name = op.name.rpartition(".")[2]
    if layout == "expanded" and form == "backward" and name in (*judge.FREE_TIES, "quantile"):
        return  # Any of the equal elements may get the gradient.
    if layout == "expanded" and name.startswith(("cholesky", "max_unpool")):
        return  # Equal rows make a matrix ill-conditioned, and give a repeated index two values.
    prepared = {}
    for number, sample in enumerate(samples):
        try:
            theirs, ours = Call(op, sample, form, layout), Call(op, sample, form, layout)
            prepared[number] = ours, theirs, theirs.run()
        except Exception:  # torch refuses this call, so there is nothing to agree with.
            torch.cuda.synchronize()
    results, errors = {}, {}
    with flag_gems.use_gems():
        for number, (ours, _, _) in prepared.items():
            try:
                results[number] = ours.run()
            except Exception as error:
                errors[number] = describe(error)
            torch.cuda.synchronize()
    for number, (ours, theirs, expected) in prepared.items():
        row: dict[str, Any] = {"sample": number, "call": ours.describe()}
        if number in errors:
            yield row | {"verdict": "raises", "why": errors[number]}
        elif why := judge.difference(op.name, ours, results[number], theirs, expected):
            yield row | {"verdict": "wrong", "why": why}
        else:
            yield row | {"verdict": "ok", "bits": judge.bits(results[number])}
