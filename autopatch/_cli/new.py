"""`autopatch new`: start a patch and its reproducer."""

from __future__ import annotations

import json
import keyword
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from .._base import versions
from .._base.distributions import normalize
from .._base.usage import Parser, UsageError
from .._catalogue import entries as catalogue
from .._select import installed
from .common import declared

_PATCH = '''\
"""TODO: the symptom, in one line.

TODO: what goes wrong, why, and what this patch does. `autopatch explain` prints this text.
"""

from autopatch import Patch

patch = Patch(
    kind="wrong-result",  # or "crash", "compat"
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


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch new", description="Start a patch and its reproducer.")
    parser.add_argument("library", metavar="LIBRARY", help="its import name, such as flag_gems")
    parser.add_argument("name", metavar="NAME", help="the patch's name, such as sum_overflow")
    parser.add_argument("--into", required=True, metavar="DIR", help="the catalogue folder")
    options = parser.parse_args(argv)

    library, name = options.library, options.name.replace("-", "_")
    if not library.isidentifier() or keyword.iskeyword(library):
        raise UsageError(f"{library!r} is not a top-level import name, such as flag_gems")
    if not name.isidentifier():
        raise UsageError(f"{options.name!r} is not a name of letters, digits and underscores")
    folder = Path(options.into, library, name)
    if os.path.lexists(folder):
        raise UsageError(f"{folder} exists already")
    files = {
        "patch.py": _PATCH.format(library=library, fields=_fields(library)),
        "reproduce.py": _REPRODUCER.format(library=library),
    }
    try:
        _create(folder, files)
    except OSError as error:
        raise UsageError(f"cannot create {folder}: {error.strerror}") from None

    for entry in catalogue.entries(library):
        if entry.name == name and not os.path.samefile(entry.folder, folder):
            print(f"{entry.id} is also the id of {entry.folder}; the later wins", file=sys.stderr)
    print(f"Created {folder / 'patch.py'} and {folder / 'reproduce.py'}. Fill them in, then:\n")
    print(f"  export AUTOPATCH_PATH={shlex.quote(os.path.abspath(options.into))}")
    print(f"  python -m autopatch verify {library}.{name}")
    return 0


def _create(folder: Path, files: dict[str, str]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
    try:
        (draft / "patch").mkdir()
        for name, text in files.items():
            (draft / "patch" / name).write_text(text, encoding="utf-8")
        (draft / "patch").rename(folder)
    finally:
        shutil.rmtree(draft)


def _fields(library: str) -> str:
    distribution = _distribution(library)
    copy = installed.find_copy(library)
    version = copy and copy.version(distribution)
    if version and versions.parse(version):
        lines = [f'affects="=={version.partition("+")[0]}",  # or a range, such as ">=1.2,<1.5"']
    else:
        lines = ['affects=">=0",  # TODO: the releases that have the bug']
    if normalize(distribution) != normalize(library):
        lines.append(f"distribution={json.dumps(distribution)},")
    return "".join(f"    {line}\n" for line in lines)


def _distribution(library: str) -> str:
    for entry in catalogue.entries(library):
        if (patch := declared(entry)) and patch.distribution:
            return patch.distribution
    from importlib_metadata import packages_distributions

    owners = packages_distributions().get(library, [])
    return library if not owners or library in owners else owners[0]
