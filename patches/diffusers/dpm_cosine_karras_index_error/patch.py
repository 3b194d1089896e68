"""Multistep solvers raise IndexError at their last step with the cosine schedule and Karras sigmas.

The first timesteps are equal once they are rounded, and the solver takes a repeated timestep for
the second of them, so it runs one step ahead. DPM-Solver, DEIS, UniPC and SA-Solver all do.

The patch starts at 0 if the timestep is the very first element of `timesteps`, as a loop over that
tensor gives it. An equal number is not enough: a loop that skips the first step passes one too.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=0.34",
    upstream="https://github.com/huggingface/diffusers/issues/12771",
)

SOLVERS = {
    "diffusers.schedulers.scheduling_deis_multistep": "DEISMultistepScheduler",
    "diffusers.schedulers.scheduling_dpmsolver_multistep": "DPMSolverMultistepScheduler",
    "diffusers.schedulers.scheduling_dpmsolver_singlestep": "DPMSolverSinglestepScheduler",
    "diffusers.schedulers.scheduling_sasolver": "SASolverScheduler",
    "diffusers.schedulers.scheduling_unipc_multistep": "UniPCMultistepScheduler",
}


@patch.probe
def takes_the_second_match(module: ModuleType) -> bool:
    return patch.finds(module, faulty="step_index = index_candidates[1].item()")


def starts_at_a_repeated_timestep(solver: Any, timestep: Any) -> bool:
    timesteps = solver.timesteps
    return (
        solver.begin_index is None
        and hasattr(timestep, "data_ptr")
        and timestep.data_ptr() == timesteps.data_ptr()
        and len(timesteps) > 1
        and bool(timesteps[0] == timesteps[1])
    )


def start_at_zero(module: ModuleType) -> None:
    solver_class = getattr(module, SOLVERS[module.__name__])

    @patch.wrap(solver_class, "_init_step_index", when=starts_at_a_repeated_timestep)
    def init_step_index(original: Any, solver: Any, timestep: Any) -> None:
        solver._step_index = 0


for name in SOLVERS:
    patch.after(name)(start_at_zero)
