"""A scheduler made from the config of `DDPMScheduler(500)` has 1000 timesteps.

Right: it has 500.
"""

from autopatch.reproducer import run


def find_fault():
    from diffusers import DDIMScheduler, DDPMScheduler

    copy = DDIMScheduler.from_config(DDPMScheduler(500).config)
    if len(copy.betas) != 500:
        return f"got {len(copy.betas)} timesteps, expected 500"


if __name__ == "__main__":
    run(find_fault)
