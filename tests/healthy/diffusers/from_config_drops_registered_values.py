from diffusers import DDPMScheduler, EulerDiscreteScheduler


def results():
    source = DDPMScheduler(prediction_type="sample")
    # Euler's default spacing is another, which the copy must keep.
    source.register_to_config(prediction_type="v_prediction", timestep_spacing="leading", note=1)
    yield "no default replaced", EulerDiscreteScheduler.from_config(source.config).to_json_string()
