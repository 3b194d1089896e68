"""After `dcp.load`, a dictionary with integer keys holds each entry twice, and the old value wins.

A checkpoint names entries by strings, and the load writes numbers and other objects back under the
string, beside the integer key. The milestones of `MultiStepLR` are such a dictionary, and the next
save raises "duplicated flatten key". Counters by layer or by rank silently stay as they were.

The patch writes each value to the key that it was read from.
"""

from __future__ import annotations

from collections.abc import Mapping
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/153842",
)


def real_path(container: Any, path: Any) -> list[Any] | None:
    """The keys of the existing entry that has this path of strings and list indices."""
    keys = []
    for name in path:
        if isinstance(container, Mapping):
            found = [name] if name in container else [key for key in container if str(key) == name]
        else:
            found = [name] if isinstance(container, list) and name in range(len(container)) else []
        if not found:
            return None
        keys.append(found[0])
        container = container[found[0]]
    return keys


def has_another_key(root_dict: Any, path: Any, value: Any) -> bool:
    return real_path(root_dict, path) not in (None, list(path))


@patch.probe
def writes_under_the_string(module: ModuleType) -> bool:
    traverse = "torch.distributed.checkpoint._traverse"
    return patch.finds(
        traverse, "set_element", faulty="cur_container.setdefault(prev_key, def_val)"
    )


@patch.after("torch.distributed.checkpoint.default_planner")
def write_to_the_real_key(module: ModuleType) -> None:
    @patch.wrap(module, "set_element", when=has_another_key)
    def set_element(original: Any, /, root_dict: Any, path: Any, value: Any) -> None:
        *parents, key = real_path(root_dict, path) or path
        for parent in parents:
            root_dict = root_dict[parent]
        root_dict[key] = value
