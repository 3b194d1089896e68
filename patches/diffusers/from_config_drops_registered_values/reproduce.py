"""A scheduler that was switched to v_prediction is copied as one for epsilon.

Right: the copy has v_prediction.
"""

from autopatch.reproducer import run


def find_fault():
    from diffusers import DDIMScheduler, DDPMScheduler

    trained_with = DDPMScheduler()
    trained_with.register_to_config(prediction_type="v_prediction")
    got = DDIMScheduler.from_config(trained_with.config).config.prediction_type
    if got != "v_prediction":
        return f"got {got}, expected v_prediction"


if __name__ == "__main__":
    run(find_fault)
