"""Seeded tensors, and FlagGems' operators called directly. FlagGems is never traced."""

import reproduce_support

torch, gems, device = reproduce_support.load()


def normal(*shape, dtype=torch.float32):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=generator).to(device, dtype)


def called(name, *args, **kwargs):
    """Nothing, on a release that lacks the operator."""
    if hasattr(gems, name):
        given = [(*x.shape, x.stride(), x.dtype) if torch.is_tensor(x) else x for x in args]
        yield f"{name} of {given}", getattr(gems, name)(*args, **kwargs)
