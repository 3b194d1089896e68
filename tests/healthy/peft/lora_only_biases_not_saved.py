from peft import get_peft_model_state_dict
from reproduce_support import with_lora


def results():
    for bias in ("none", "all"):
        yield bias, get_peft_model_state_dict(with_lora(bias=bias))
    without = with_lora(bias="lora_only", target_modules=["embed"])
    yield "a layer without a bias", get_peft_model_state_dict(without)
