"""A process that judges rows until an illegal access ends its CUDA context."""

from __future__ import annotations

import contextlib
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from . import cases

PATCHES = Path(__file__).parents[2] / "patches" / "flag_gems"


def serve(connection: Connection, count: int, tune: bool) -> None:
    """Send the operators' names. Then, for each task: a row's name, its verdicts, ..., None."""
    warnings.simplefilter("ignore")
    sys.path.append(str(PATCHES))
    import reproduce_support

    torch, _, device = reproduce_support.load(tune)
    torch.set_num_threads(1)
    # By default torch's convolutions keep only ten bits of each operand, and are no reference.
    torch.backends.cudnn.allow_tf32 = False
    known = cases.operators()
    connection.send(sorted(known))
    for name, dtype, done in tasks(connection):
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


def tasks(connection: Connection) -> Iterator[tuple[str, str, int]]:
    with contextlib.suppress(EOFError):
        while True:
            yield connection.recv()


def verdicts(op: Any, samples: list[Any], form: str, layout: str) -> Iterator[dict[str, Any]]:
    import flag_gems
    import torch

    from . import judge
    from .call import Call

    if op.name in (*judge.FREE_TIES, "quantile") and (form, layout) == ("backward", "expanded"):
        return  # Any of the equal elements may get the gradient.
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


def describe(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    inside = [frame for frame in frames if f"{os.sep}ops{os.sep}" in frame.filename][-2:]
    where = " ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in inside)
    text = " ".join(str(error.__cause__ or error).split())
    return f"{where} {type(error).__name__}: {text[-150:]}".strip()
