import torch
from healthy_support import HAS_JIT, randn
from reproduce_support import DEVICE


def results():
    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True).to(DEVICE).eval()
    x, hidden = randn(2, 6, 16), torch.ones(6, 6, dtype=torch.bool, device=DEVICE).triu(1)
    padding = hidden[[3, 5]]
    masks = {"none": None, "boolean": hidden, "infinite": torch.where(hidden, -torch.inf, 0.0)}
    masks |= {"large": hidden * -1e9, "hundred": hidden * -100.0}
    with torch.no_grad():
        routes = {"eager": layer} | ({"script": torch.jit.script(layer)} if HAS_JIT else {})
        routes["compiled"] = torch.compile(layer, backend="aot_eager", fullgraph=True)
        for route, run in routes.items():
            for name, mask in masks.items():
                yield f"{route}, {name}", run(x, mask)
            yield f"{route}, padding", run(x, None, padding)
        yield "an encoder, padding", torch.nn.TransformerEncoder(layer, 2).eval()(x, None, padding)
        mask = masks["infinite"]
        yield "subclass", layer(x, mask.as_subclass(type("Mask", (torch.Tensor,), {})))
        if HAS_JIT:
            yield "traced", torch.jit.trace(layer, (x, mask))(x, mask)
        yield "exported", torch.export.export(layer, (x, mask)).module()(x, mask)
    yield "a bias with gradients", layer(x, randn(6, 6))
