"""What each model is made to do, with torch's kernels or with FlagGems'."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch

from .architectures import Batch

NEW_TOKENS = 4
# With the default `eps`, Adam's first step is the sign of each gradient, also of rounding noise.
ADAM = {"lr": 0.1, "eps": 1e-2}


class Outcome(NamedTuple):
    """`tensors` are by name, and `logits` and `tokens` those of each generated position."""

    tensors: dict[str, Any]
    logits: list[Any]
    tokens: list[Any]


def autocast(model: Any, precision: str) -> Any:
    return torch.autocast(model.device.type, torch.bfloat16, enabled=precision == "bfloat16")


def loss_of(model: Any, batch: Batch, precision: str) -> Any:
    with autocast(model, precision):
        if "sample" not in batch:
            return model(**batch).loss
        noise = model(batch["sample"], batch["timestep"], batch["encoder_hidden_states"]).sample
        return torch.nn.functional.mse_loss(noise.float(), batch["labels"])


def train(model: Any, batch: Batch, precision: str, optimizer: Any) -> tuple[Any, Any]:
    """One step. Returns the loss and the norm by which the gradients were clipped."""
    optimizer.zero_grad()
    loss = loss_of(model, batch, precision)
    loss.backward()
    norm = torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    return loss.detach(), norm


def run(model: Any, batch: Batch, precision: str, fused: bool) -> Outcome:
    """Inference and then training, so that a fault in the second does not show in the first."""
    model.eval()
    with torch.no_grad():
        tensors = {"loss in eval mode": loss_of(model, batch, precision)}
    logits, tokens = _generate(model, batch, precision)

    model.train()
    # FlagGems serves the fused Adam itself, and the plain AdamW through many small operators.
    if fused:
        optimizer: Any = torch.optim.Adam(model.parameters(), fused=True, **ADAM)
    else:
        optimizer = torch.optim.AdamW(model.parameters(), foreach=False, **ADAM)
    tensors["loss"], tensors["norm of the gradients"] = train(model, batch, precision, optimizer)
    trained = dict(model.named_parameters())
    tensors |= {f"gradient {name}": value.grad for name, value in trained.items()}
    tensors |= {f"step {name}": value.detach() for name, value in trained.items()}
    tensors |= {f"buffer {name}": value for name, value in model.named_buffers()}
    return Outcome(tensors, logits, tokens)


def _generate(model: Any, batch: Batch, precision: str) -> tuple[list[Any], list[Any]]:
    from transformers import GenerationMixin

    if not isinstance(model, GenerationMixin):
        return [], []
    prompt = {key: value for key, value in batch.items() if key != "labels"}
    if getattr(model.config, "output_router_logits", False):
        prompt["output_router_logits"] = False  # The balancing loss is only for training.
    lengths = {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS}
    with autocast(model, precision):
        # Whisper's own `generate` wants the tokens of a trained model's languages and tasks.
        generated = GenerationMixin.generate(
            model,
            **prompt,
            **lengths,
            do_sample=False,
            output_logits=True,
            return_dict_in_generate=True,
        )
    return list(generated.logits), list(generated.sequences[:, -NEW_TOKENS:].unbind(1))
