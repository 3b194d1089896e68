from diffusers import DDPMScheduler, EulerDiscreteScheduler


def results():
    source = DDPMScheduler(num_train_timesteps=500)
    yield "by keyword", EulerDiscreteScheduler.from_config(source.config).to_json_string()
    yield "saved", DDPMScheduler(500).to_json_string()
