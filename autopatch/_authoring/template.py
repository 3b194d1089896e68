"""The files with which `autopatch new` starts a patch."""

from __future__ import annotations

import json

from .._base import versions
from .._base.versions import normalize
from .._select.installed import find_copy
from .target import distribution_of

_PATCH = '''\
"""TODO: the symptom, in one line.

TODO: what goes wrong, why, and what this patch does. `autopatch explain` prints this text.
"""

from autopatch import Patch

patch = Patch(
    kind="wrong-result",  # or "crash", "compat", "security"
{fields})


# Name the module that defines the faulty code, so that its re-exports get the fix too.
@patch.after("{library}")
def fix(module):
    """Paste the monkeypatch here, and make each change through `patch`, which can undo it:

    patch.set(module, "LIMIT", 5)

    @patch.wrap(module, "scale")
    def scale(original, x, factor):
        return original(abs(x), factor)
    """
'''

_REPRODUCER = '''\
"""Exits 0 where {library} is right, 1 where the bug shows, and 77 where it cannot tell."""

from autopatch.reproducer import run


def find_fault():
    """Return what was wrong, or None."""
    import {library}

    raise NotImplementedError(f"write a call of {{{library}.__name__}} that shows the bug")


if __name__ == "__main__":
    run(find_fault)
'''


def files_for(library: str) -> dict[str, str]:
    return {
        "patch.py": _PATCH.format(library=library, fields=_fields(library)),
        "reproduce.py": _REPRODUCER.format(library=library),
    }


def _fields(library: str) -> str:
    distribution = distribution_of(library)
    copy = find_copy(library)
    version = copy and copy.version(distribution)
    if version and versions.parse(version):
        lines = [f'affects="=={version.partition("+")[0]}",  # or a range, such as ">=1.2,<1.5"']
    else:
        lines = ['affects=">=0",  # TODO: the releases that have the bug']
    if normalize(distribution) != normalize(library):
        lines.append(f"distribution={json.dumps(distribution)},")
    return "".join(f"    {line}\n" for line in lines)
