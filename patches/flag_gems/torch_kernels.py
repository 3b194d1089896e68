"""torch's own kernels, for inputs that those of FlagGems cannot serve.

Calling the operator would not do: once FlagGems is enabled, that leads back to FlagGems.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .call import Call

_wanted: list[str] = []
# By operator, and whether the tensors are on the host.
_kernels: dict[tuple[str, bool], Callable[..., Any]] = {}


def by_torch(name: str) -> Callable[[Call], Any]:
    """The remedy that hands a call to torch's kernel of the aten operator `name`."""
    _wanted.append(name)
    return lambda call: run(name, call)


def overload(name: str) -> Any:
    import torch

    packet, _, variant = name.partition(".")
    return getattr(getattr(torch.ops.aten, packet), variant or "default")


def is_composite(name: str) -> bool:
    """Whether torch defines the operator, and its gradient, only in terms of other operators."""
    import torch

    qualified, has = f"aten::{name}", torch._C._dispatch_has_kernel_for_dispatch_key
    return bool(
        torch._C._dispatch_has_kernel(qualified)
        and has(qualified, "CompositeImplicitAutograd")
        and not has(qualified, "Autograd")
    )


def remember() -> None:
    """Take hold of the kernels. This runs during FlagGems' import, before it can replace them."""
    import torch
    from flag_gems import runtime

    while _wanted and hasattr(torch.library, "get_kernel"):
        name = _wanted.pop()
        for on_host, key in (True, "CPU"), (False, runtime.device.dispatch_key):
            if torch._C._dispatch_has_computed_kernel_for_dispatch_key(f"aten::{name}", key):
                _kernels[name, on_host] = _held(name, key)


def _held(name: str, key: str) -> Callable[..., Any]:
    import torch

    kernel = torch.library.get_kernel(f"aten::{name}", key)
    keys = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, key))
    return lambda *args, **kwargs: kernel.call_boxed(keys, *args, **kwargs)


def run(name: str, call: Call) -> Any:
    import torch
    from torch.utils._pytree import tree_leaves

    operator = overload(name)
    args, kwargs, out = _as_torch_takes_them(operator._schema.arguments, call)
    if is_composite(name):
        result = operator.decompose(*args, **kwargs)
    else:
        tensors = [each for each in tree_leaves(args) if isinstance(each, torch.Tensor)]
        device = tensors[0].device if tensors else torch.device(kwargs.get("device") or "cpu")
        kernel = _kernels.get((name, device.type == "cpu"))
        result = kernel(*args, **kwargs) if kernel else _on_host(operator, device, args, kwargs)
    if out is not None:
        pairs = zip(out, result, strict=True) if isinstance(out, tuple) else [(out, result)]
        for target, values in pairs:
            target.resize_(values.shape).copy_(values)
        return out
    named = getattr(torch.return_types, name.partition(".")[0], None)
    return named(result) if named and isinstance(result, tuple) else result


def _as_torch_takes_them(declared: list[Any], call: Call) -> tuple[list[Any], dict[str, Any], Any]:
    """The positional and keyword arguments, and an `out` that only FlagGems' function has."""
    positional = [each for each in declared if not each.kwarg_only]
    keywords = {each.name: each for each in declared if each.kwarg_only}
    args, kwargs, out = [], {}, None
    for place, (parameter, value) in enumerate(zip(call.parameters, call.values, strict=False)):
        # Of FlagGems' defaults only a float, the `eps` of `rms_norm`, differs from torch's.
        missing = value is None or (value is parameter.default and isinstance(value, float))
        if place < len(positional):
            use_default = missing and positional[place].has_default_value()
            args.append(positional[place].default_value if use_default else value)
        elif parameter.name in keywords:
            if not (missing and keywords[parameter.name].has_default_value()):
                kwargs[parameter.name] = value
        elif parameter.name == "out":
            out = value
    # torch may pass arguments that FlagGems' function doesn't declare.
    args += call.values[len(call.parameters) :]
    kwargs |= {name: value for name, value in call.unknown.items() if name in keywords}
    return args, kwargs, out


def _on_host(operator: Any, device: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """Before 2.9 torch doesn't hand out a kernel, but FlagGems leaves those of the CPU alone."""
    import torch
    from torch.utils._pytree import tree_map_only

    host_args, host_kwargs = tree_map_only(torch.Tensor, torch.Tensor.cpu, (args, kwargs))
    if "device" in kwargs:
        device, host_kwargs["device"] = kwargs["device"] or device, "cpu"
    result = operator(*host_args, **host_kwargs)
    if not operator._schema.is_mutable:
        return tree_map_only(torch.Tensor, lambda tensor: tensor.to(device), result)
    target = kwargs["out"].resize_(result.shape) if "out" in kwargs else args[0]
    return target.copy_(result)
