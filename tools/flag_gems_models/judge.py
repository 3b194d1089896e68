"""Whether a model's results under FlagGems are torch's, up to rounding.

A distance is the norm of a difference. In float32 it may be `TOLERANCE` of the tensor's norm.
Under autocast it may also be a few times as large as torch's own distance from float32. For a
tensor of few elements that distance is a matter of luck, so it is the largest of several runs.
"""

from __future__ import annotations

from typing import Any

from .program import Outcome

TOLERANCE = {"float32": 2e-3, "bfloat16": 2e-2}
TIMES_TORCHS_ROUNDING = 3
# Some gradients are zero but for rounding, such as that of the keys' bias. An element counts as
# at least this share of the typical element of all gradients, or of all steps.
FLOOR = 0.05


def on_host(outcome: Outcome, before: dict[str, Any]) -> Outcome:
    """In float64, and with each parameter replaced by how far the optimizer moved it."""
    tensors = {
        name: None if value is None else value.cpu().double()
        for name, value in outcome.tensors.items()
    }
    for name, value in before.items():
        tensors[f"step {name}"] = tensors[f"step {name}"] - value.detach().cpu().double()
    logits = [each.cpu().double() for each in outcome.logits]
    return Outcome(tensors, logits, [each.cpu() for each in outcome.tokens])


def errors(got: Outcome, runs: list[Outcome], exact: Outcome, precision: str) -> dict[str, float]:
    """By name, each distance from the first of torch's runs, as a multiple of what is allowed.

    `exact` is torch's run in float32.
    """
    expected = runs[0]
    typical = {kind: _typical_element(expected, kind) for kind in ("gradient", "step")}
    found = {}
    for name, right in expected.tensors.items():
        mine = got.tensors[name]
        if mine is None or right is None or mine.shape != right.shape:
            found[name] = 0.0 if mine is right else float("inf")
            continue
        floor = FLOOR * typical.get(name.partition(" ")[0], 0) * right.numel() ** 0.5
        allowed = TOLERANCE[precision] * max(float(right.norm()), floor)
        rounding = max(float((run.tensors[name] - exact.tensors[name]).norm()) for run in runs)
        allowed += TIMES_TORCHS_ROUNDING * rounding
        found[name] = _ratio(float((mine - right).norm()), allowed)
    return found | _generation_errors(got, expected, exact, precision)


def _generation_errors(
    got: Outcome, expected: Outcome, exact: Outcome, precision: str
) -> dict[str, float]:
    """Rounding may choose between nearly equal logits. That row is not compared any further."""
    if not expected.logits:
        return {}
    first = expected.logits[0]
    rounding = float((first - exact.logits[0]).norm() / first.norm())
    share = TOLERANCE[precision] + TIMES_TORCHS_ROUNDING * rounding
    found = {}
    for row in range(len(first)):
        for place, logits in enumerate(expected.logits):
            mine, right = got.logits[place][row], logits[row]
            name = f"generated token {place} of row {row}"
            found[name] = _ratio(float((mine - right).norm()), share * float(right.norm()))
            token, best = got.tokens[place][row], expected.tokens[place][row]
            if token != best:
                gap = float(right[best] - right[token])
                found[name] = max(found[name], _ratio(gap, share * float(right.abs().max())))
                break
    return found


def _typical_element(outcome: Outcome, kind: str) -> float:
    chosen = [
        value
        for name, value in outcome.tensors.items()
        if name.startswith(f"{kind} ") and value is not None
    ]
    squares = sum(float(each.square().sum()) for each in chosen)
    return float((squares / sum(each.numel() for each in chosen)) ** 0.5)


def _ratio(distance: float, allowed: float) -> float:
    """A NaN counts as infinitely far."""
    if distance == 0:
        return 0.0
    return distance / allowed if allowed and distance == distance else float("inf")
