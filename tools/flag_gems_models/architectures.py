"""Small models of each family, built from configurations, and a batch for each."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

# Odd sizes, which fill no tile.
BATCH, TOKENS, VOCABULARY, CLASSES = 3, 23, 203, 7
LENGTHS = 23, 17, 10
PAD, START = 0, 1

Batch = dict[str, Any]


class Architecture(NamedTuple):
    """`head` names the model class: that of diffusers, or what follows `AutoModelFor`."""

    head: str
    inputs: Callable[[], Batch]
    settings: dict[str, Any]


def _tokens(length: int = TOKENS) -> Any:
    import torch

    return torch.randint(2, VOCABULARY, (BATCH, length))


def _mask(lengths: tuple[int, ...]) -> Any:
    import torch

    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()


def _text(mask: Any) -> Batch:
    tokens = _tokens().masked_fill(mask == 0, PAD)
    labels = tokens.masked_fill(mask == 0, -100)
    return {"input_ids": tokens, "attention_mask": mask, "labels": labels}


def padded_left() -> Batch:
    return _text(_mask(LENGTHS).flip(1))


def padded_right() -> Batch:
    return _text(_mask(LENGTHS))


def unpadded() -> Batch:
    """Without padding there is no mask, and attention takes other kernels."""
    return _text(_mask((TOKENS,) * BATCH))


def _targets() -> Any:
    return _tokens(11).masked_fill(_mask((11, 7, 4)) == 0, -100)


def text_pairs() -> Batch:
    return padded_right() | {"labels": _targets()}


def images() -> Batch:
    import torch

    return {"pixel_values": torch.randn(BATCH, 3, 45, 45), "labels": torch.arange(BATCH)}


def spectrograms() -> Batch:
    import torch

    return {"input_features": torch.randn(BATCH, 20, 2 * TOKENS), "labels": _targets()}


def waveforms() -> Batch:
    import torch

    mask = _mask((701, 555, 410))
    sound = torch.randn(mask.shape) * mask
    return {"input_values": sound, "attention_mask": mask, "labels": _targets()}


def noisy_latents() -> Batch:
    import torch

    return {
        "sample": torch.randn(BATCH, 4, 9, 9),
        "timestep": torch.tensor([3, 500, 981]),
        "encoder_hidden_states": torch.randn(BATCH, 7, 32),
        "labels": torch.randn(BATCH, 4, 9, 9),
    }


WORDS = {"vocab_size": VOCABULARY, "pad_token_id": PAD, "bos_token_id": START, "eos_token_id": 2}
LAYERS = {"hidden_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
DENSE = WORDS | LAYERS | {"intermediate_size": 176}
GROUPED = DENSE | {"num_key_value_heads": 2, "head_dim": 32}
EXPERTS = {"num_experts_per_tok": 2, "output_router_logits": True}
STATE_SPACE = WORDS | {"hidden_size": 64, "num_hidden_layers": 2, "state_size": 8}
TWO_STACKS = WORDS | {"d_model": 128, "decoder_start_token_id": START}
TWO_STACKS |= {
    f"{stack}_{name}": value
    for stack in ("encoder", "decoder")
    for name, value in {"layers": 1, "attention_heads": 4, "ffn_dim": 176}.items()
}
PICTURES = {"num_labels": CLASSES, "image_size": 45}
STAGES = PICTURES | {"hidden_sizes": [24, 48], "depths": [1, 1]}


def _decoder(settings: dict[str, Any], inputs: Callable[[], Batch] = padded_left) -> Architecture:
    return Architecture("CausalLM", inputs, settings)


def _classifier(settings: dict[str, Any]) -> Architecture:
    return Architecture("ImageClassification", images, settings)


ARCHITECTURES = {
    "unet": Architecture(
        "UNet2DConditionModel",
        noisy_latents,
        {
            "block_out_channels": (32, 96),
            "down_block_types": ("DownBlock2D", "CrossAttnDownBlock2D"),
            "up_block_types": ("CrossAttnUpBlock2D", "UpBlock2D"),
            "layers_per_block": 1,
            "norm_num_groups": 8,
            "attention_head_dim": 3,
            "cross_attention_dim": 32,
        },
    ),
    "llama": _decoder(GROUPED),
    "mistral": _decoder(GROUPED | {"sliding_window": 9}),
    "qwen3": _decoder(GROUPED, unpadded),
    "gemma2": _decoder(GROUPED | {"sliding_window": 9, "attn_implementation": "eager"}),
    "gpt2": _decoder(WORDS | LAYERS),
    "gpt_neox": _decoder(DENSE, unpadded),
    "bloom": _decoder(WORDS | LAYERS),
    "mixtral": _decoder(GROUPED | EXPERTS | {"num_local_experts": 4}),
    "qwen3_moe": _decoder(GROUPED | EXPERTS | {"num_experts": 6, "moe_intermediate_size": 48}),
    "deepseek_v3": _decoder(
        DENSE
        | {"num_key_value_heads": 4, "q_lora_rank": 48, "kv_lora_rank": 32}
        | {"qk_rope_head_dim": 16, "qk_nope_head_dim": 32, "v_head_dim": 32}
        | {"n_routed_experts": 8, "num_experts_per_tok": 2, "n_group": 2, "topk_group": 1}
        | {"moe_intermediate_size": 48, "first_k_dense_replace": 1}
    ),
    "mamba": _decoder(STATE_SPACE),
    "mamba2": _decoder(
        STATE_SPACE | {"num_heads": 8, "head_dim": 16, "n_groups": 2, "chunk_size": 8}
    ),
    "bert": Architecture("MaskedLM", padded_right, DENSE),
    "deberta-v2": Architecture(
        "MaskedLM",
        padded_right,
        DENSE
        | {"relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"]},
    ),
    "t5": Architecture(
        "Seq2SeqLM",
        text_pairs,
        WORDS
        | {"d_model": 128, "d_kv": 32, "d_ff": 176, "num_layers": 1, "num_heads": 4}
        | {"decoder_start_token_id": START},
    ),
    "bart": Architecture("Seq2SeqLM", text_pairs, TWO_STACKS | {"forced_eos_token_id": None}),
    "vit": _classifier(PICTURES | LAYERS | {"intermediate_size": 176, "patch_size": 9}),
    "swin": _classifier(
        PICTURES
        | {"embed_dim": 32, "depths": [2, 1], "num_heads": [2, 4], "window_size": 5}
        | {"drop_path_rate": 0.0}
    ),
    "resnet": _classifier(STAGES | {"embedding_size": 16}),
    "convnext": _classifier(STAGES | {"num_stages": 2, "layer_scale_init_value": 0.5}),
    "regnet": _classifier(STAGES | {"embedding_size": 16, "groups_width": 8}),
    "whisper": Architecture(
        "SpeechSeq2Seq",
        spectrograms,
        TWO_STACKS
        | {"num_mel_bins": 20, "max_source_positions": TOKENS, "begin_suppress_tokens": None},
    ),
    "wav2vec2": Architecture(
        "CTC",
        waveforms,
        DENSE
        | {"conv_dim": (24, 24), "conv_stride": (5, 2), "conv_kernel": (10, 3)}
        | {"num_conv_pos_embeddings": 8, "num_conv_pos_embedding_groups": 4}
        | {"apply_spec_augment": False},
    ),
}


def build(name: str, device: str) -> tuple[Any, Batch]:
    """The same model and batch every time."""
    import torch

    torch.manual_seed(0)
    head, inputs, settings = ARCHITECTURES[name]
    if name == "unet":
        import diffusers

        model = getattr(diffusers, head)(**settings)
    else:
        import transformers

        config = transformers.AutoConfig.for_model(name, **settings)
        for key, value in config.to_dict().items():
            # FlagGems draws other random numbers than torch.
            if isinstance(value, float) and ("drop" in key):
                setattr(config, key, 0.0)
        model = getattr(transformers, f"AutoModelFor{head}").from_config(config)
    with torch.no_grad():
        # Biases start at zero and gains at one, which would hide a kernel that ignores them.
        for parameter in model.parameters():
            if parameter.ndim == 1:
                parameter += 0.1 * torch.randn_like(parameter)
    return model.to(device), {key: value.to(device) for key, value in inputs().items()}
