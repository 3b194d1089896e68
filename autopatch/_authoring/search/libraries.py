"""Which of the libraries that a command ran is likeliest to hold its fault."""

from __future__ import annotations

import collections
import math
import re
from pathlib import Path

import importlib_metadata

from .ranking import Vocabulary, library_of
from .trace import Function, Trace

_MOST_COMPARED = 6
# A script uses the libraries below the one that it is about to make inputs and check results.
_BELOW = 0.25


def ranked(trace: Trace, weights: dict[Function, float], words: Vocabulary) -> dict[str, float]:
    """Each library with its mass of suspicion, the greatest first."""
    own = collections.defaultdict(list)
    for function, weight in weights.items():
        own[library_of(trace, function)].append(weight)
    masses = {name: math.hypot(*sorted(each)[-3:]) for name, each in own.items()}
    names = sorted(masses, key=lambda name: -masses[name])[:_MOST_COMPARED]
    # A decorator of one library may stand between the script and another that it calls.
    called = words.mentioned.intersection(masses) or {
        library_of(trace, function)
        for function in weights
        if any(trace.is_users(caller.path) for caller in function.callers)
    }
    needs = {name: _needs_of(name, trace) for name in called.intersection(names)}
    found = {}
    for name, mass in masses.items():
        is_below = any(
            name in needs[other] and other not in needs.get(name, ()) and masses[other] > mass / 8
            for other in needs
        )
        found[name] = mass * (_BELOW if is_below else 1) * (1 if name in called else 0.25)
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def _needs_of(library: str, trace: Trace) -> set[str]:
    """What its metadata requires, and what its modules that ran import at their top."""
    paths = [Path(path) for path, file in trace.files.items() if file.startswith(f"{library}/")]
    texts = (path.read_text("utf-8", "replace") for path in paths if path.is_file())
    found = {name for text in texts for name in re.findall(r"(?m)^(?:import|from) (\w+)", text)}
    for distribution in importlib_metadata.distributions(name=library):
        required = [each for each in distribution.requires or () if "extra" not in each]
        found |= {re.split(r"[^\w-]", each)[0].lower().replace("-", "_") for each in required}
    return found - {library}
