"""Change what one module sees of an object that the whole process shares."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Overlay:
    """Has the attributes given as keywords, and takes every other one from `beneath`.

    Bound to a module's global `argparse`, say, it alters argparse for that module alone, for every
    thread alike, and adds no frame to the functions that use it.
    """

    def __init__(self, beneath: object, /, **attributes: object) -> None:
        self.__beneath = beneath
        vars(self).update(attributes)

    def __getattr__(self, name: str) -> Any:
        # Not `self.__beneath`: on the empty instance that `copy` makes, that would never end.
        return getattr(object.__getattribute__(self, "_Overlay__beneath"), name)
