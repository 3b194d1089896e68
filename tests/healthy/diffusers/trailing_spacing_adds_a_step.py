from diffusers import DDIMInverseScheduler, DDIMScheduler, DDPMScheduler, PNDMScheduler


def results():
    for make in (DDIMScheduler, DDIMInverseScheduler, DDPMScheduler, PNDMScheduler):
        scheduler = make(timestep_spacing="trailing")
        for steps in (4, 25, 30, 50, 60, 1000):
            scheduler.set_timesteps(steps)
            yield f"{make.__name__}, {steps}", scheduler.timesteps
