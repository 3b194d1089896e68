"""An adapter whose name begins a layer's name, as "de" does "dense", is saved under wrong keys.

Saving removes the name from each key wherever it follows a dot. Nothing tells of it then. Loading
finds no weights for those layers, and leaves them untrained.

The patch removes the name only where it is a whole part of the key.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.16,<0.18",
    upstream="https://github.com/huggingface/peft/pull/2773",
)


def without_name(key: str, name: str) -> str:
    return f"{key}.".replace(f".{name}.", ".")[:-1]


def mangles_a_key(to_return: Any, adapter_name: str) -> bool:
    return any(f".{adapter_name}" in without_name(key, adapter_name) for key in to_return)


patch.edit(
    "peft.utils.save_and_load",
    'to_return = {k.replace(f".{adapter_name}", "")',
    "to_return = {_without_name(k, adapter_name)",
    fixed="remove_adapter_name",
    names={"_without_name": without_name},
    when=mangles_a_key,
)
