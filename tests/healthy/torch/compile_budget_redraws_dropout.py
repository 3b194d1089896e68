import torch
import torch._functorch.config
from healthy_support import randn, with_gradients
from torch.utils.checkpoint import checkpoint


def results():
    def dropped(x):
        return torch.nn.functional.dropout(x.sin(), 0.5).cos()

    def checkpointed(x):
        return checkpoint(dropped, x, use_reentrant=False)

    def attention(x):
        return torch.nn.functional.scaled_dot_product_attention(x, x, x).sin()

    for function, budget in ((dropped, 1.0), (checkpointed, 0.0), (attention, 0.0)):
        saved = []

        def note(tensor, saved=saved):
            saved.append(tensor.numel())
            return tensor

        torch.manual_seed(0)
        compiled = torch.compile(function, backend="aot_eager")
        with (
            torch._functorch.config.patch(activation_memory_budget=budget),
            torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor),
        ):
            yield function.__name__, (with_gradients(compiled, randn(1, 2, 8, 16)), saved)
