"""Seeded tensors, and FlagGems' operators called directly. FlagGems is never traced."""

import reproduce_support

torch, gems, device = reproduce_support.load()


def normal(*shape, dtype=torch.float32):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=generator).to(device, dtype)


def called(name, *args, **kwargs):
    """Nothing, on a release that lacks the operator."""
    if hasattr(gems, name):
        shapes = [(tuple(x.shape), x.stride(), x.dtype) for x in args if torch.is_tensor(x)]
        yield f"{name} {shapes} {kwargs.keys()}", getattr(gems, name)(*args, **kwargs)
