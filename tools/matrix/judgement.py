"""Where a patch's fields or its probe disagree with what the matrix saw."""

from __future__ import annotations

from typing import Any

from packaging.version import Version

from .environments import Environment, environments
from .store import Results


def off_result(reproducers: list[dict[str, str]]) -> str:
    """The bug is there if any reproducer shows it, and absent only if all of them say so."""
    results = {reproducer["off"] for reproducer in reproducers}
    return "shows" if "shows" in results else "clean" if results == {"clean"} else "cannot-tell"


def is_after_the_fix(environment: Environment, patch: str, results: Results) -> bool:
    """Whether this release is newer than every one that shows the bug."""
    showing = [
        Version(each.name)
        for each in environments(environment.library)
        if not each.is_variant and results.get(each.name, {}).get(patch, {}).get("off") == "shows"
    ]
    return not environment.is_variant and bool(showing) and Version(environment.name) > max(showing)


def disagreements(
    seen: dict[str, Any], declared: dict[str, bool], is_variant: bool, after_the_fix: bool = False
) -> list[str]:
    """A run that cannot tell is no evidence either way."""
    found = []
    if seen["verdict"] in ("broken", "unpatched"):
        found.append(f"{seen['verdict']}: {seen.get('detail', '')}")
    # `affects` speaks of published releases beside their usual neighbours.
    if not (is_variant and declared["probing"]):
        if seen["off"] == "shows" and not declared["affected"]:
            found.append("the bug shows, but `affects` and `requires` leave this release out")
        if seen["off"] == "clean" and declared["affected"]:
            found.append("the bug does not show, but `affects` and `requires` cover this release")
    probe = seen.get("probe")
    if probe and seen["off"] == "shows" and probe != "faulty":
        found.append(f"the bug shows, but the probe says: {probe}")
    if probe and seen["off"] == "clean" and probe == "faulty":
        found.append("the bug does not show, but the probe finds the faulty code")
    # Releases from before the faulty code was written need not be recognised.
    if (
        probe == "cannot tell"
        and after_the_fix
        and seen["off"] == "clean"
        and not declared["affected"]
    ):
        found.append("the bug is fixed here, but the probe does not recognise the fix")
    if probe and seen["off"] != "shows" and "is failed" in probe:
        found.append(f"the probe or a hook raised: {probe}")
    return found
