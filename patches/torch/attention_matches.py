"""Refusing matches of inductor's attention patterns.

The patterns are stored with a wildcard for each constant. Up to 2.14 nothing compares the constants
of a match with those that the fused operator assumes.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

PATTERNS = "torch._inductor.fx_passes.fuse_attention"


def nodes_of(match: Any, operator: str) -> list[Any]:
    """The nodes of a match that call an operator, such as "aten.bmm.default", in graph order."""
    return sorted({node for node in match.nodes if str(node.target) == operator})


def has_wildcards(patch: Patch) -> bool:
    return patch.finds(
        "torch._inductor.pattern_matcher",
        "register_replacement",
        faulty="specific_pattern = search_fn_pattern",
        fixed="specific_pattern_cache.lookup(",
    )


def refuse(patch: Patch, module: ModuleType, is_wrong: Callable[[Any], bool]) -> None:
    @patch.wrap(module, "_sfdp_params_check", when=lambda match, **options: is_wrong(match))
    def _sfdp_params_check(original: Any, /, match: Any, **options: Any) -> bool:
        return False
