import torch
from diffusers import FlowMatchEulerDiscreteScheduler


def results():
    for is_stochastic in (False, True):
        torch.manual_seed(0)
        scheduler = FlowMatchEulerDiscreteScheduler(stochastic_sampling=is_stochastic)
        scheduler.set_timesteps(4)
        latent = torch.ones(4, 8).T
        yield (
            f"stochastic: {is_stochastic}",
            scheduler.step(latent, scheduler.timesteps[0], latent)[0],
        )
