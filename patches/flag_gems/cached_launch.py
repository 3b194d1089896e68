"""`LibEntry.run`, which fills the places of constexpr arguments only for the tritons it lists."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autopatch import Patch

FIRST_LINE = 'grid = kwargs["grid"]'
# The two names become locals, so that the rest of the module is not misled.
AT_MOST_3_5 = (
    "major_version, minor_version = "
    'min((globals()["major_version"], globals()["minor_version"]), (3, 5))'
)


def edit(patch: Patch, fixed: str | tuple[str, ...] = ()) -> None:
    new = f"{AT_MOST_3_5}; {FIRST_LINE}"
    patch.edit("flag_gems.utils.libentry", FIRST_LINE, new, "LibEntry.run", fixed=fixed)
