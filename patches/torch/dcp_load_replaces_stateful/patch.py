"""After `dcp.load`, saving the same dictionary again writes the state from the time of the load.

It replaces each `Stateful` object in the caller's dictionary by the plain state that it loaded. A
resumed run that keeps that dictionary saves its old step, schedule and data position in every later
checkpoint. It was found by comparing the loader of 2.4 with that of 2.6.

The patch leaves those objects in the dictionary, as 2.6 does. It is opt-in, because code that was
written for these releases may read the loaded state from the dictionary.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.6",
    tested="2.16.0",
    opt_in=True,
)

patch.edit(
    "torch.distributed.checkpoint.state_dict_loader",
    "state_dict[key] = statetful_sd[key]",
    "state_dict[key] = elem if isinstance(elem, Stateful) else statetful_sd[key]",
    within="load",
    fixed=("else: state_dict[key] = statetful_sd[key]", "else: state_dict[key] = stateful_sd[key]"),
)
