"""What runs inside each Python process of a trial: the diff on trial, and the tracer.

The hook loads this module where `AUTOPATCH_TRIAL` names a folder, which `trials.py` has filled.
"""

from __future__ import annotations

import marshal
import os
import sys

from ... import _libraries, _load, _watched
from ..._base import disk
from ..._catalogue import entries
from ..._runtime import engine
from ..._select.selection import Selection
from ..._select.settings import Names, Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..._select.installed import Copy

VARIABLE = "AUTOPATCH_TRIAL"


def _start(folder: str) -> None:
    request = marshal.loads(disk.read(f"{folder}/request"))
    select_as_usual = engine.select

    def select(library: str, copy: Copy | None, settings: Settings) -> Selection:
        if request["choice"]:
            settings.disable, settings.enable = (
                [Names(ids, "a trial")] for ids in request["choice"]
            )
            settings.strict = False  # The choice may differ from the lock's.
        selection = select_as_usual(library, copy, settings)
        # No setting or lock of the user's may keep the diff on trial out.
        sources = [settings.sources[0], f"{folder}/patches"]
        own = Settings(sources)
        own.disable, own.lock, own.strict = [], None, True
        found = [each for each in entries.entries(library, sources) if not each.is_built_in]
        trial = Selection(library, copy, own, found)
        selection.records += trial.records
        selection.active += trial.active
        return selection

    engine.select = select
    for names in (_libraries, _watched):
        names.update(disk.names_in(f"{folder}/patches"))
    if request["tracing"]:
        _load("_authoring.search.tracer").start(folder, request["tracing"] == "lines")


# Under -I and -E the environment adds no code. A daemon may outlive its trial's folder.
if not sys.flags.ignore_environment and disk.is_file(f"{os.environ.get(VARIABLE)}/request"):
    _start(os.environ[VARIABLE])
