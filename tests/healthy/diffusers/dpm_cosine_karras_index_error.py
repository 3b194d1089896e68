import torch
from diffusers import DPMSolverMultistepScheduler


def results():
    for schedule, skipped in [("linear", 0), ("squaredcos_cap_v2", 1)]:
        solver = DPMSolverMultistepScheduler(beta_schedule=schedule, use_karras_sigmas=True)
        solver.set_timesteps(25)
        latent = torch.linspace(-1, 1, 16).reshape(1, 1, 4, 4)
        for timestep in solver.timesteps[skipped:]:
            latent = solver.step(0.9 * latent, timestep, latent).prev_sample
        yield f"{schedule}, from step {skipped}", latent
