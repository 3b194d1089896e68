"""The `inverse_sqrt` schedule silently ignores the `timescale` in `lr_scheduler_kwargs`.

`get_scheduler` does not pass the schedule's own arguments on, so the rate decays on the time scale
of the warm-up.

The patch passes `timescale` on.
"""

from __future__ import annotations

import functools
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48,<5.4")


def has_a_timescale(name: Any, scheduler_specific_kwargs: Any) -> bool:
    return name == "inverse_sqrt" and "timescale" in (scheduler_specific_kwargs or ())


def with_timescale(make_schedule: Any, name: Any, options: Any) -> Any:
    if has_a_timescale(name, options):
        return functools.partial(make_schedule, timescale=options["timescale"])
    return make_schedule


patch.edit(
    "transformers.optimization",
    "TYPE_TO_SCHEDULER_FUNCTION[name]",
    "_with_timescale(TYPE_TO_SCHEDULER_FUNCTION[name], name, scheduler_specific_kwargs)",
    within="get_scheduler",
    fixed="INVERSE_SQRT: return schedule_func(optimizer, num_warmup_steps=num_warmup_steps, **",
    names={"_with_timescale": with_timescale},
    when=has_a_timescale,
)
