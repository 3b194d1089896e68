"""A process that tries models until an illegal access ends its CUDA context."""

from __future__ import annotations

import contextlib
import copy
from multiprocessing.connection import Connection
from typing import Any

from ..flag_gems_sweep.workers import describe, load_flag_gems, received
from . import architectures

# Shares by which the parameters are moved: far below bfloat16's last bit, but enough to change how
# the results are rounded.
JITTERS = 0, 2**-12, 2**-12, 2**-12


def serve(connection: Connection, tune: bool) -> None:
    """Say that it is ready, and then answer each task with fields for that model's record."""
    device = load_flag_gems(tune)
    import transformers

    transformers.logging.set_verbosity_error()
    connection.send(None)
    for name, precision, is_audit in received(connection):
        trial = Trial(name, precision, device)
        connection.send({"faults": trial.faults()} if is_audit else trial.verdict())


class Trial:
    def __init__(self, name: str, precision: str, device: str) -> None:
        self.precision = precision
        self.model, self.batch = architectures.build(name, device)

    def outcome(self, precision: str, kernels: Any, jitter: float = 0) -> Any:
        import torch

        from . import judge, program

        model, batch = copy.deepcopy((self.model, self.batch))
        for parameter in model.parameters() if jitter else ():
            parameter.data *= 1 + jitter * torch.randn_like(parameter)
        before = {name: value.detach().clone() for name, value in model.named_parameters()}
        with kernels:
            outcome = program.run(model, batch, precision, fused=self.precision == "bfloat16")
        return judge.on_host(outcome, before)

    def verdict(self) -> dict[str, Any]:
        import torch

        from . import interception, judge

        by_torch = contextlib.nullcontext()
        exact = self.outcome("float32", by_torch)
        runs = [exact]
        if self.precision != "float32":
            runs = [self.outcome(self.precision, by_torch, jitter) for jitter in JITTERS]
        census = interception.Census()
        try:
            got = self.outcome(self.precision, census.enabled())
        except Exception as error:
            torch.cuda.synchronize()  # If the context is lost, this ends the worker.
            return {"verdict": "raises", "why": describe(error)}
        errors = judge.errors(got, runs, exact, self.precision)
        wrong = [name for name, error in errors.items() if error > 1]
        return {
            "verdict": "wrong" if wrong else "agrees",
            "why": f"{len(wrong)} of {len(errors)} differ, first {wrong[0]}" if wrong else "",
            "worst": {name: errors[name] for name in sorted(errors, key=errors.__getitem__)[-3:]},
            "calls": census.calls,
            "by_torch": dict(census.by_torch),
        }

    def faults(self) -> list[dict[str, str]]:
        from . import audit, interception

        checker = audit.Audit()
        try:
            self.outcome(self.precision, interception.enabled(checker.check))
        except Exception as error:
            checker.faults.append({"operator": "none", "call": "", "why": describe(error)})
        return checker.faults
