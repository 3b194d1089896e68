"""Multistep solvers run off their sigmas with the cosine schedule and Karras sigmas.

Right: they give what they give when they are told to begin at 0.
"""

from autopatch.reproducer import run


def find_fault():
    import diffusers
    import torch

    def sample(name, begin_index=None):
        make = getattr(diffusers, f"{name}Scheduler")
        solver = make(beta_schedule="squaredcos_cap_v2", use_karras_sigmas=True)
        solver.set_timesteps(25)
        solver.set_begin_index(begin_index)
        torch.manual_seed(0)
        latent = torch.linspace(-1, 1, 16).reshape(1, 1, 4, 4)
        for timestep in solver.timesteps:
            latent = solver.step(0.9 * latent, timestep, latent).prev_sample
        return latent

    for name in ["DPMSolverMultistep", "DPMSolverSinglestep", "DEISMultistep", "UniPCMultistep"]:
        expected = sample(name, begin_index=0)
        try:
            if not torch.equal(sample(name), expected):
                return f"{name} gives another sample"
        except IndexError as error:
            return f"{name}: IndexError: {error}"


if __name__ == "__main__":
    run(find_fault)
