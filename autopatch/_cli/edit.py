"""`autopatch edit`: change a copy of a module in an editor, and keep the difference as a patch."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from .._authoring import folders, rebase, target
from .._base.atomic import write_atomically
from .._base.module_files import read_source
from .._base.usage import UsageError
from .._patch.declaration import KINDS
from .._patch.draft import Draft
from .._patch.edits import Conflict
from .common import report_written
from .parser import Parser, add_into


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch edit", description="Edit a copy of a module, as a patch.")
    parser.add_argument(
        "module", metavar="MODULE", help="its dotted name, such as jax._src.nn.functions"
    )
    parser.add_argument("--name", help="the patch's name; with an earlier one's, that goes on")
    add_into(parser)
    parser.add_argument("--kind", choices=KINDS, default=KINDS[0], help="default: %(default)s")
    options = parser.parse_args(argv)

    module = options.module.removesuffix(".py").replace("/", ".").removesuffix(".__init__")
    library = target.installed(module.partition(".")[0])
    if library is None:
        raise UsageError(f"{module.partition('.')[0]} is not installed")
    name = folders.checked_name(options.name or folders.name_from(module.split(".", 1)[-1]))
    catalogue = folders.catalogue(options.into)
    folder = catalogue / library.library / name
    earlier = sorted(folder.glob("*.diff"))
    if folder.exists() and len(earlier) != 1:
        raise UsageError(f"{folder} exists, and is not a patch of one diff; choose another --name")

    draft = rebase.new_draft(library, rebase.beneath(library, catalogue, name))
    try:
        rebase.apply_stored(folder, draft)
    except (Conflict, ValueError) as conflict:
        raise UsageError(f"{earlier[0]} conflicts with {library}: {conflict}") from None
    if draft.read(module) is None:
        raise UsageError(f"{library} has no Python source for {module}")

    scratch = Path(tempfile.mkdtemp(prefix="autopatch-"))
    copy = scratch / f"{module.rpartition('.')[2]}.py"
    try:
        text = _edit(draft, module, copy)
        if not text and earlier:
            raise UsageError(f"nothing is left of the patch; to drop it, delete {folder}")
        if earlier:
            write_atomically(earlier[0], text.encode())
        elif text:
            story = f"An edit of {module}.\n\nThe diff was made for {library}."
            patch = folders.diff_patch(library, story, options.kind)
            folders.create(folder, {"patch.py": patch, folders.DIFF_FILE: text})
    except (UsageError, Conflict, OSError, SyntaxError, UnicodeError) as error:
        raise UsageError(f"{error}. Nothing was saved; your copy is {copy}") from None
    shutil.rmtree(scratch)
    print(f"Saved {library.library}.{name} in {folder}." if text else "Nothing was changed.")
    if text:
        report_written(folder)
    return 0


def _edit(draft: Draft, module: str, copy: Path) -> str:
    source = draft.read(module)
    assert source
    copy.write_bytes(source.text.encode(source.encoding))
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        status = subprocess.call([*shlex.split(editor), copy])
    except (OSError, ValueError) as error:
        raise UsageError(
            f"cannot run the editor {editor!r} ({error}); set VISUAL or EDITOR"
        ) from None
    if status:
        raise UsageError(f"the editor exited with status {status}")
    draft.replace(module, 0, len(source.text), read_source(str(copy))[0], None)
    return rebase.finished_diff(draft)
