"""Under `torch.compile`, `torch.func.grad` ignores the backward of an `autograd.Function`.

Dynamo does not see that a tensor inside a `torch.func` transform needs a gradient, so it inlines
the function's forward and differentiates that. A straight-through estimator gets a gradient of 0.
From 2.15 on that is left only where a `vmap` lies between the two.

The patch leaves the call to AOTAutograd, which honours the backward, as `allow_in_graph` does. The
graph is not broken, so `fullgraph=True` keeps working.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.6",
    upstream="https://github.com/pytorch/pytorch/issues/193279",
)


def is_tracked(tensor: Any) -> bool:
    """Whether a transform differentiates with respect to it, at any level."""
    from torch._C import _functorch

    while _functorch.is_functorch_wrapped_tensor(tensor):
        if tensor.requires_grad:
            return True
        tensor = _functorch.get_unwrapped(tensor)
    return False


def tensors_in(args: Any, kwargs: Any) -> list[Any]:
    from torch._dynamo.variables import TensorVariable

    given = [each.realize() for each in (*args, *kwargs.values())]
    return [each for each in given if isinstance(each, TensorVariable)]


def example(variable: Any) -> Any:
    return variable.as_proxy().node.meta["example_value"]


def hides_a_gradient(self: Any, tx: Any, args: Any, kwargs: Any) -> bool:
    import torch

    if not (torch._C._are_functorch_transforms_active() and torch.is_grad_enabled()):
        return False
    tensors = tensors_in(args, kwargs)
    if any(each.requires_grad for each in tensors):
        return False  # Dynamo traces the backward, or says that it cannot.
    return any(is_tracked(example(each)) for each in tensors)


@patch.probe
def inlines_the_forward(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "AutogradFunctionVariable.call_apply",
        # Up to 2.5 dynamo cannot inline a forward that takes no context, and breaks the graph.
        faulty=("len(args) - 1 == len(sig", "if not is_setup_ctx_defined:"),
    )


@patch.after("torch._dynamo.variables.misc")
def keep_the_backward(module: ModuleType) -> None:
    @patch.wrap(module.AutogradFunctionVariable, "call_apply", when=hides_a_gradient)
    def call_apply(original: Any, /, self: Any, tx: Any, args: Any, kwargs: Any) -> Any:
        from torch._dynamo import utils
        from torch._dynamo.variables.builder import wrap_fx_proxy

        # Inlining the forward makes dynamo guard the Python values that it reads. The result is
        # dead code, unless the forward has changed an input, which it must not do twice.
        inputs = [example(each) for each in tensors_in(args, kwargs)]
        versions = [each._version for each in inputs]
        inlined = original(self, tx, args, kwargs)
        if versions != [each._version for each in inputs]:
            return inlined
        apply = module.produce_trampoline_autograd_apply(self.fn_cls)
        proxies = utils.proxy_args_kwargs(args, kwargs)
        return wrap_fx_proxy(tx, tx.output.create_proxy("call_function", apply, *proxies))
