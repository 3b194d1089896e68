"""An operation on a DTensor can use the Python number that an earlier call was given.

Where an operand must be redistributed first, the call takes its other arguments from a cached plan,
whose key leaves numbers out. `loss.sum() * weight` keeps the first weight for the whole run.

The patch takes numbers from the call itself.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.9",
    upstream="https://github.com/pytorch/pytorch/issues/153603",
)


def is_number(argument: object) -> bool:
    return isinstance(argument, (int, float, complex))


def is_stale(arg_spec: object, reshard_arg_spec: object) -> bool:
    return is_number(arg_spec) and is_number(reshard_arg_spec) and arg_spec != reshard_arg_spec


OLD = "new_local_args.append(reshard_arg_spec)"
NEW = "new_local_args.append(arg_spec if _is_number(arg_spec) else reshard_arg_spec)"
NAMES = {"_is_number": is_number}

patch.edit(
    "torch.distributed.tensor._dispatch",
    OLD,
    NEW,
    fixed="use_val_from_redistribute_schema",
    names=NAMES,
    when=is_stale,
).otherwise("torch.distributed._tensor._dispatch", OLD, NEW, names=NAMES, when=is_stale)
