"""`register_dataclass` rejects any name in `drop_fields` that is longer than one letter.

It takes each name as a set of letters, so the field still counts as missing, and the ValueError
tells the user to add it to `drop_fields`.

The patch takes each name whole. Names that are nested in a tuple, as a workaround, keep working.
Without `data_fields` and `meta_fields`, jax before 0.11.1 drops nothing and accepts the call. That
stays so: dropping there would change the leaves of a pytree that works today.
"""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=0.4.33,<0.10",
    upstream="https://github.com/jax-ml/jax/pull/35938",
)


def dropped_names(drop_fields: Any, kept: set[str]) -> set[str]:
    groups = ([item] if isinstance(item, str) else item for item in drop_fields)
    return {name for group in groups for name in group} - kept


patch.edit(
    "jax._src.tree_util",
    "difference_update(*drop_fields)",
    "difference_update(_dropped_names(drop_fields, {*data_fields, *meta_fields}))",
    fixed="difference_update(drop_fields)",
    names={"_dropped_names": dropped_names},
)
