"""`from_config` silently drops a value that `register_to_config` has put in a default's place.

The name stays on the config's list of defaults, which `from_config` leaves out. So a scheduler that
was switched to `v_prediction`, as training scripts do, is copied as one for `epsilon`. It was found
by reading where that list is kept.

The patch takes a name off the list when it gets another value. A saved config keeps it already.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.34")

DEFAULTS = "_use_default_values"


@patch.probe
def leaves_the_list_alone(module: ModuleType) -> bool:
    in_registering = patch.source(module, "ConfigMixin.register_to_config")
    return patch.finds(module, faulty=DEFAULTS) and DEFAULTS not in in_registering


def replaced_defaults(owner: Any, /, **values: Any) -> list[str]:
    if DEFAULTS in values:  # A constructor brings its own list.
        return []
    config = vars(owner).get("_internal_dict", {})
    # The values can be arrays, whose `!=` gives no single answer.
    return [
        name
        for name in config.get(DEFAULTS, ())
        if name in values and repr(values[name]) != repr(config.get(name))
    ]


@patch.after("diffusers.configuration_utils")
def update_the_list(module: ModuleType) -> None:
    @patch.wrap(module.ConfigMixin, "register_to_config", when=replaced_defaults)
    def register_to_config(original: Any, owner: Any, /, **values: Any) -> None:
        replaced = replaced_defaults(owner, **values)
        kept = [name for name in owner._internal_dict[DEFAULTS] if name not in replaced]
        original(owner, **values, **{DEFAULTS: kept})
