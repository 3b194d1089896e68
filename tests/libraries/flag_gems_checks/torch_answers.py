"""Each kind of fault on shapes and forms of call that torch's samples leave out.

Those marked `on_gpu` need libdevice, or are too large for Triton's interpreter.
"""

import functools
import importlib
import sys
import types

import pytest
import reproduce_support as support
from reproduce_support import disagreement, gradients, numbers

torch, gems, device = support.load()
F = torch.nn.functional
NAN = float("nan")

on_gpu = pytest.mark.skipif(device == "cpu", reason="needs a GPU")
LAYOUTS = {
    "columns": lambda x: x[:, 1:4],
    "transposed": lambda x: x.t(),
    "expanded": lambda x: x[:1].expand(3, -1),
}


def agrees(function, *args, **kwargs):
    assert disagreement(functools.partial(function, **kwargs), *args) is None


def written(write, table, view):
    """All of `table` after a write to a view of it, and whether that view was returned."""
    copy = table.clone()
    target = view(copy)
    return copy, write(target).data_ptr() == target.data_ptr()


class TestLayouts:
    @pytest.mark.parametrize("layout", LAYOUTS)
    @pytest.mark.parametrize(
        "name", ["amax", "min", "prod", "argmin", "any", pytest.param("var", marks=on_gpu)]
    )
    def test_a_view_is_reduced(self, name, layout):
        agrees(getattr(torch, name), LAYOUTS[layout](numbers(3, 5).clamp(min=0)))

    def test_the_gradient_of_a_slice_may_be_expanded(self):
        def gradient(x):
            x = x.detach().requires_grad_()
            return torch.autograd.grad(x[1:3], x, x.detach()[:1].expand(2, -1))

        agrees(gradient, numbers(4, 5))

    @pytest.mark.parametrize("layout", LAYOUTS)
    def test_zero_clears_just_the_view(self, layout):
        agrees(written, torch.Tensor.zero_, numbers(3, 5), LAYOUTS[layout])

    @pytest.mark.parametrize("layout", ["columns", "transposed"])
    @pytest.mark.parametrize(
        "write",
        [
            torch.Tensor.floor_,
            torch.Tensor.log1p_,
            lambda out: torch.cumsum(out + 1, 0, out=out),
            lambda x: x.index_add_(0, torch.tensor([1, 0], device=device), x[:2] + 1),
            lambda x: x.scatter_add_(0, (x > 3).long(), x + 1),
            lambda x: x.scatter_add_(1, (x > 3).long(), x + 1),
        ],
    )
    def test_the_callers_tensor_is_written(self, write, layout):
        agrees(written, write, numbers(3, 5).abs() * 0.75, LAYOUTS[layout])

    def test_half_scatter_add_reaches_the_tensor(self):
        x = numbers(3, 4, dtype=torch.float16)
        agrees(lambda index: x.clone().scatter_add_(1, index, x), (x > 0).long())

    def test_a_gapless_operand_is_not_copied(self, launches):
        x = numbers(3, 5).t()
        seen = launches(sys.modules["flag_gems.ops.prod"], "prod_kernel_mid")
        gems.prod(x)
        assert [args[0] is x for args in seen] == [True]


class TestWaysIn:
    x = numbers(4, 6)[:, 2:4]

    def test_a_direct_call_by_keyword(self):
        assert gems.argmax(inp=self.x, keepdim=False) == self.x.argmax()

    @pytest.mark.parametrize("how", ["enable", "only_enable"])
    def test_enabled_for_good(self, how):
        if not hasattr(gems, how):
            pytest.skip(f"this FlagGems has no {how}")
        scalar, library = self.x[0, 0], torch.library.Library("aten", "IMPL")
        expected = self.x.min().item(), scalar.item()
        options = {"include": ["min", "max_dim"]} if how == "only_enable" else {}
        getattr(gems, how)(lib=library, **options)
        try:
            assert (self.x.min().item(), scalar.max(0).values.item()) == expected
        finally:
            library._destroy()

    def test_a_back_end_that_is_loaded_later(self, monkeypatch):
        # The package's own __init__ would need the vendor's Triton, so an empty one stands in.
        package = types.ModuleType("later_back_end")
        package.__path__ = [f"{gems.__path__[0]}/runtime/backend/_metax/ops"]
        monkeypatch.setitem(sys.modules, package.__name__, package)
        monkeypatch.setattr(gems.runtime, "get_tuned_config", lambda name: [])
        assert importlib.import_module("later_back_end.min").min(self.x) == self.x.min()

    def test_the_callers_mistake_is_reported_by_the_operator(self):
        with pytest.raises(TypeError, match="argmax"):
            gems.argmax()

    def test_a_torch_that_hands_out_no_kernel_computes_on_the_host(self, monkeypatch):
        (kernels,) = [m for name, m in sys.modules.items() if name.endswith(".torch_kernels")]
        monkeypatch.setattr(kernels, "_kernels", {})
        x = torch.tensor([4097, 4099, 7], device=device)
        assert torch.equal(gems.prod(x), x.prod())
        squares = x * x
        assert gems.pow_tensor_scalar_(x, 2) is x
        assert torch.equal(x, squares)
        assert gems.linspace(0, 1, 0, device=device).device.type == device


class TestDegenerateShapes:
    @pytest.mark.parametrize("shape", [(), (0, 3), (3, 0, 2)], ids=str)
    @pytest.mark.parametrize(
        "name",
        [
            "all",
            "any",
            "amax",
            "argmax",
            "argmin",
            "cummax",
            "cumsum",
            "count_nonzero",
            "log_softmax",
            "max",
            "mean",
            "min",
            "prod",
            "softmax",
            "sort",
            "std",
            "sum",
            "var",
            "var_mean",
        ],
    )
    def test_along_the_last_dimension(self, name, shape):
        agrees(getattr(torch, name), numbers(*shape), dim=-1)

    @pytest.mark.parametrize(
        "function",
        [
            lambda x: F.layer_norm(x, [4]),
            lambda x: F.group_norm(x, 2),
            lambda x: x.softmax(1),
            pytest.param(lambda x: x.tile(2, 1), marks=on_gpu),
        ],
    )
    def test_the_gradient_of_an_empty_batch(self, function):
        agrees(gradients, function, numbers(0, 4))


class TestTypes:
    @pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int16, torch.int32], ids=str)
    def test_integers_are_summed_and_multiplied_in_int64(self, dtype):
        x = torch.full((2, 3), torch.iinfo(dtype).max, dtype=dtype, device=device)
        for function in torch.sum, torch.prod:
            agrees(function, x)
            agrees(function, x, 1)

    def test_powers_of_integers_are_exact(self):
        x = torch.tensor([7, 11, -13], device=device)
        agrees(torch.pow, x, 9)
        agrees(torch.pow, 3, x.abs() + 10)
        agrees(lambda: x.clone().pow_(x.abs()))

    @on_gpu
    def test_arange_of_floats(self):
        agrees(torch.arange, 0, 1, 0.25, device=device)

    @on_gpu
    @pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
    @pytest.mark.parametrize("mode", ["floor", "trunc"])
    def test_rounded_division_of_halves(self, mode, dtype):
        x = numbers(9, dtype=dtype)
        agrees(torch.div, x, 1.5, rounding_mode=mode)
        agrees(lambda: x.clone().div_(x.abs() / 4 + 1, rounding_mode=mode))

    def test_a_reducing_scatter_of_bfloat16(self):
        x = numbers(2, 3, dtype=torch.bfloat16)
        index = torch.zeros(2, 2, dtype=torch.int64, device=device)
        agrees(lambda: torch.scatter(x, 1, index, x, reduce="add"))

    def test_the_norm_of_float64(self):
        agrees(torch.linalg.vector_norm, numbers(5, dtype=torch.float64))


class TestArguments:
    @on_gpu
    def test_var_takes_unbiased(self):
        agrees(torch.var, numbers(3, 5)[:, :2], False)
        agrees(torch.var, numbers(3, 5), 1, False, True)

    def test_torch_may_pass_more_or_fewer_arguments_than_are_declared(self):
        x = numbers(3, 5)
        assert torch.equal(gems.rms_norm(x, [5]), F.rms_norm(x, [5]))
        # `var`'s own kernel doesn't run in the interpreter, and this input goes to torch's.
        empty = x[:0]
        assert gems.var_dim(empty, [1], False, True).shape == torch.var(empty, 1, False, True).shape

    def test_zeros_like_takes_a_memory_format(self):
        x = numbers(3, 5).t()
        agrees(lambda: torch.zeros_like(x, memory_format=torch.contiguous_format).stride())

    def test_an_empty_out_is_resized(self):
        x = numbers(3, 5)
        agrees(lambda: torch.cumsum(x, 1, out=x.new_empty(0)))
        agrees(lambda: torch.mm(x, x.t(), out=x.new_empty(0)))

    @pytest.mark.parametrize("bounds", [(-2, None), (1, 99), (0, 0)], ids=str)
    def test_slice_scatter_takes_any_bounds(self, bounds):
        x = numbers(4, 2)
        agrees(torch.slice_scatter, x, -x[slice(*bounds)], 0, *bounds)

    @pytest.mark.parametrize("kernel", [(2, 3), (1, 3)], ids=str)
    def test_same_padding(self, kernel):
        agrees(F.conv2d, numbers(2, 4, 4), numbers(1, 2, *kernel), padding="same", dilation=(1, 2))

    def test_the_gradient_of_an_index_after_a_slice(self):
        agrees(gradients, lambda x: x[:, [2, 0, 2]], numbers(2, 3))

    @on_gpu
    def test_topk_along_the_first_dimension(self):
        agrees(torch.topk, numbers(300, 5), 7, 0)


class TestNan:
    @pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
    @pytest.mark.parametrize("name", ["amax", "max", "min", "argmax", "argmin"])
    def test_the_first_nan_wins(self, name, dtype):
        x = numbers(4, 5, dtype=dtype)
        x[1, 0], x[1, 1], x[1, 3], x[3, 3], x[0, 3] = float("inf"), NAN, NAN, NAN, -float("inf")
        # Along a dimension, max and min have tiles that take the interpreter minutes.
        for dim in [()] if device == "cpu" and len(name) == 3 else [(), (0,), (1,)]:
            agrees(getattr(torch, name), x, *dim)

    @on_gpu
    @pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
    @pytest.mark.parametrize("name", ["amax", "aminmax", "max", "min", "argmax", "argmin"])
    def test_across_tiles(self, name, dtype):
        x = numbers(5, 50001, dtype=dtype)
        x[0, 3], x[1, 50000], x[2, 20000], x[2, 9000], x[2, 5] = NAN, NAN, NAN, NAN, float("inf")
        agrees(getattr(torch, name), x)
        agrees(getattr(torch, name), x, dim=1)
        agrees(getattr(torch, name), x.t().contiguous(), dim=0)

    def test_bounds_and_pairs_keep_a_nan(self):
        x = numbers(6)
        x[2] = NAN
        agrees(torch.clamp, x, -1, 1)
        agrees(torch.clamp, x, max=1.0)
        agrees(torch.clamp, x, min=x.flip(0))
        agrees(torch.maximum, x, x.flip(0))
        agrees(torch.minimum, x, x.flip(0))
        agrees(torch.linalg.vector_norm, x, float("inf"))

    def test_beta_zero_ignores_the_first_operand(self):
        x, unused = numbers(4, 4), torch.full((4, 4), NAN, device=device)
        agrees(torch.addmm, unused, x, x, beta=0)
        agrees(torch.addmv, unused[0], x, x[0], beta=0)
        agrees(torch.baddbmm, unused[None], x[None], x[None], beta=0)


class TestGradients:
    @pytest.mark.parametrize(
        "function",
        [
            pytest.param(torch.square, marks=on_gpu),
            F.relu6,
            lambda x: F.pad(x, (1, 2)),
            pytest.param(lambda x: x.clip(-2, 2), marks=on_gpu),
            pytest.param(lambda x: (x + 1).square_(), marks=on_gpu),
            lambda x: torch.vstack([x, x]) + x[:1],
        ],
    )
    def test_composite_operators_have_one(self, function):
        agrees(gradients, function, numbers(2, 3))

    def test_layer_norm_of_tokens(self):
        x, weight = numbers(2, 3, 5), numbers(5)
        agrees(gradients, lambda x, w, b: F.layer_norm(x, [5], w, b), x, weight, weight)

    def test_group_norm_of_three_channels(self):
        x, weight = numbers(2, 6, 3), numbers(6)
        agrees(gradients, lambda x, w, b: F.group_norm(x, 2, w, b), x, weight, weight)

    @pytest.mark.parametrize("training", [False, True])
    def test_batch_norm_of_a_constant_input(self, training):
        x, weight = numbers(4, 2, 3), numbers(2)

        def normalized(weight):
            statistics = weight.detach() + 2, weight.detach() + 3
            return torch.native_batch_norm(x, weight, None, *statistics, training, 0.1, 1e-5)[0]

        agrees(gradients, normalized, weight)

    @on_gpu
    def test_a_channels_last_convolution(self):
        x, weight = (
            (each / 16).contiguous(memory_format=torch.channels_last)
            for each in (numbers(2, 3, 5, 5), numbers(4, 3, 3, 3))
        )
        agrees(gradients, F.conv2d, x, weight)


class TestTiles:
    def test_argmin_stays_within_its_row(self):
        agrees(torch.argmin, numbers(3, 5), 1)

    @on_gpu
    def test_a_norm_of_negative_order(self):
        agrees(torch.linalg.vector_norm, numbers(3, 5) + 0.5, -1.5)
        agrees(torch.linalg.vector_norm, numbers(3, 5) + 0.5, -1.5, 1)

    @on_gpu
    def test_mm_of_a_narrow_slice(self):
        agrees(torch.mm, numbers(5, 10) / 8, (numbers(10, 16) / 8)[:, :5])
