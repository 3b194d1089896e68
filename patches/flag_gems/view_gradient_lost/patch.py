"""The backward pass raises "the derivative for 'chunk' is not implemented", also for `narrow`.

torch differentiates these two through the slices that they are made of, but only while no back end
replaces them. FlagGems does, so gated feed-forward layers and fused projections can't be trained.

FlagGems has no kernel for either: its functions take the same slices in Python. The patch leaves
them unregistered. Only git trees register them, v5.3.4 among them.

Found by training transformers' models with FlagGems and with torch.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="crash", affects=[])

VIEWS = "chunk", "narrow"


@patch.probe
def the_views_are_registered(module: ModuleType) -> bool:
    text = patch.source("flag_gems")
    return any(f'("{name}",{name})' in text for name in VIEWS)


def is_view(registrar: Any, key: str, *args: Any, **kwargs: Any) -> bool:
    return key in VIEWS


@patch.after("flag_gems.runtime.register", "flag_gems.runtime.op_registrar")
def fix(module: ModuleType) -> None:
    registrar = getattr(module, "Register", None) or module.GeneralOpRegistrar
    patch.wrap(registrar, "register_impl", when=is_view)(lambda *args, **kwargs: None)
