"""Two stochastic steps with equally seeded generators give different samples.

Right: they give the same one.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from diffusers import FlowMatchEulerDiscreteScheduler

    def sample():
        scheduler = FlowMatchEulerDiscreteScheduler(stochastic_sampling=True)
        scheduler.set_timesteps(4)
        latent, generator = torch.ones(1, 2), torch.Generator().manual_seed(0)
        return scheduler.step(latent, scheduler.timesteps[0], latent, generator=generator)[0]

    first, second = sample(), sample()
    if not torch.equal(first, second):
        return f"got {first} and {second}"


if __name__ == "__main__":
    run(find_fault)
