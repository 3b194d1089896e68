"""`register_dataclass` rejects any name in `drop_fields` that is longer than one letter.

It takes each name as a set of letters, so the field still counts as missing, and the ValueError
tells the user to add it to `drop_fields`.

When jax refuses a call, the patch repeats it with the names nested in a tuple, which jax takes
whole. A call that jax accepts is not touched, so names that are already nested keep working. That
includes a call without `data_fields` and `meta_fields`, where jax before 0.11.1 drops nothing:
dropping there would change the leaves of a pytree that works today.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing, wrapping

patch = Patch(
    kind="crash",
    affects=">=0.5,<0.10",
    tested="0.12.1",
    upstream="https://github.com/jax-ml/jax/pull/35938",
)


@patch.probe
def unpacks_the_names(module: ModuleType) -> bool:
    return "difference_update(*drop_fields)" in probing.code_of(patch, module, "register_dataclass")


@patch.after("jax._src.tree_util")
def keep_names_whole(module: ModuleType) -> None:
    @patch.wrap(module, "register_dataclass")
    def register_dataclass(
        original: Any,
        /,
        nodetype: Any,
        data_fields: Any = None,
        meta_fields: Any = None,
        drop_fields: Any = (),
    ) -> Any:
        if not drop_fields:
            return original(nodetype, data_fields, meta_fields, drop_fields)
        # Any of these may be an iterator, and may be needed twice.
        data_fields, meta_fields, drop_fields = (
            None if fields is None else list(fields)
            for fields in (data_fields, meta_fields, drop_fields)
        )
        try:
            return original(nodetype, data_fields, meta_fields, drop_fields)
        except ValueError:  # Raised before anything is registered.
            nested = [(item,) if isinstance(item, str) else item for item in drop_fields]
        return original(nodetype, data_fields, meta_fields, nested)

    wrapping.republish(patch, module, "register_dataclass", "jax.tree_util")
