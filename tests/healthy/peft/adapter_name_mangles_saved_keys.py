from peft import get_peft_model_state_dict
from reproduce_support import with_lora


def results():
    for name, options in [
        ("default", {"use_dora": True}),
        ("french", {"target_modules": ["embed", "dense"]}),
        ("head", {"modules_to_save": ["embed"]}),
    ]:
        yield name, get_peft_model_state_dict(with_lora(name, **options), adapter_name=name)
