"""With 61 trailing steps, the schedulers have a 62nd at the timestep -1.

Right: no timestep is negative.
"""

from autopatch.reproducer import run


def find_fault():
    import diffusers

    names = "DDIM DDIMInverse DDIMParallel DDPM DDPMParallel PNDM CogVideoXDDIM CogVideoXDPM"
    for name in names.split():
        scheduler = getattr(diffusers, f"{name}Scheduler")(timestep_spacing="trailing")
        scheduler.set_timesteps(61)
        if (lowest := int(scheduler.timesteps.min())) != 15:
            return f"{name}'s lowest timestep is {lowest}, expected 15"


if __name__ == "__main__":
    run(find_fault)
