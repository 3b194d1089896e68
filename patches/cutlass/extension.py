"""The probe of the two patches that widen signed integers."""

from __future__ import annotations

from types import FunctionType, SimpleNamespace

from autopatch import CannotTell, Patch

_ARITH_MODULES = ("cutlass._mlir_helpers.arith", "cutlass.base_dsl._mlir_helpers.arith")


def is_by_zeros(patch: Patch) -> bool:
    """Whether the DSL widens an Int32 to a Uint64 with zeros."""
    import sys

    # Every hook's module has imported the one that holds the cast.
    for helpers in map(sys.modules.get, _ARITH_MODULES):
        if hasattr(helpers, "int_to_int"):
            chosen = _extension_chosen(patch.original(helpers, "int_to_int"))
            if chosen in ("extui", "extsi"):
                return chosen == "extui"
    raise CannotTell("the cast has been rewritten")


def _extension_chosen(cast: FunctionType) -> object:
    """Run the cast from Int32 to Uint64 on stand-ins, so that no compiler has to start."""
    operations = {name: lambda *args, name=name, **kwargs: name for name in ("extui", "extsi")}
    stand_ins = {
        "arith": SimpleNamespace(**operations),
        "element_type": lambda ty: ty,
        "recast_type": lambda ty, element: element,
    }
    dry_cast = FunctionType(cast.__code__, {**cast.__globals__, **stand_ins})
    source = SimpleNamespace(signed=True, type=SimpleNamespace(width=32))
    target = SimpleNamespace(signed=False, width=64, mlir_type=None)
    try:
        return dry_cast(source, target, loc=None, ip=None)
    except (AttributeError, TypeError):
        return None  # rewritten: not the code that is known to be faulty
