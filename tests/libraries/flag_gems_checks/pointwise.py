"""mul, fill and sqrt against torch, over layouts and dtypes."""

import importlib
import itertools

import pytest
import reproduce_support as support
import triton
import triton.language as tl

import autopatch

torch, _, DEVICE = support.load()

# Each makes a 2 x 3 x 4 view of a block of 2 x 6 x 8.
GAPLESS = {
    "contiguous": lambda block: block.flatten()[:24].view(2, 3, 4),
    "odd address": lambda block: block.flatten()[1:25].view(2, 3, 4),
    "permuted": lambda block: block.flatten()[:24].view(4, 2, 3).permute(1, 2, 0),
}
GAPPED = {
    "slice": lambda block: block[:, 1:4, 2:6],
    "steps": lambda block: block[:, ::2, ::2],
    "transposed slice": lambda block: block[:, :4, 1:4].transpose(1, 2),
}
REPEATING = {
    "expanded": lambda block: block[:, :1, :4].expand(2, 3, 4),
    "windows": lambda block: block[:, 0, :6].unfold(1, 4, 1),
}
LAYOUTS = GAPLESS | GAPPED | REPEATING


def block(dtype=torch.float32):
    return torch.arange(1, 97, device=DEVICE).view(2, 6, 8).to(dtype)


def assert_same(got, expected, case):
    torch.testing.assert_close(got, expected, msg=lambda text: f"{case}: {text}")


class OnGpu(torch.Tensor):
    """A value that FlagGems hands to its tensor kernel, where it would take a CPU tensor's item."""

    is_cuda = True
    __torch_function__ = torch._C._disabled_torch_function_impl


def skip_if_unaffected(name):
    """Upstream's own fixes differ from these patches in the corners that are checked here."""
    (state,) = [row["state"] for row in autopatch.status() if row["id"] == f"flag_gems.{name}"]
    return pytest.mark.skipif(state == "unaffected", reason=f"this FlagGems has no {name} bug")


@skip_if_unaffected("mul_flat_kernel")
class TestMul:
    @pytest.fixture
    def mul(self, operator):
        return operator("mul", "mul", torch.mul)

    def test_follows_the_strides_of_both(self, mul):
        for name, view in LAYOUTS.items():
            x, y = view(block()), GAPLESS["contiguous"](block())
            for a, b in (x, y), (y, x), (x, x):
                assert_same(mul(a, b), a * b, name)

    def test_broadcasts(self, mul):
        x = block()[0]
        for a, b in (x, x[:1]), (x[:, :1], x), (x[:, :1], x[:1]), (x[:1], x[:0]), (x[0], x[0, :1]):
            assert_same(mul(a, b), a * b, (a.shape, b.shape))

    def test_promotes(self, mul):
        dtypes = torch.bool, torch.int8, torch.uint8, torch.float16, torch.float64
        for first, second in itertools.permutations(dtypes, 2):
            a, b = block(first)[0, 2], block(second)[0, 3]
            assert_same(mul(a, b), a * b, (first, second))
        a, b = block(torch.int32)[0, 0, 2], block()[0, 0, 2] / 2
        assert_same(mul(a, b), a * b, "no dimensions")

    def test_pairs_that_were_right_keep_the_flat_kernel(self, gems, hopper, launches):
        flat = launches(hopper("mul"), "mul_kernel")
        for view in GAPLESS.values():
            gems.mul(view(block()), view(block()))
        gems.mul(block(), block(torch.float16))
        assert len(flat) == len(GAPLESS) + 1


@skip_if_unaffected("fill_strided_view")
class TestFill:
    @pytest.fixture(params=["number", "tensor"])
    def fills(self, request, operator):
        """`fill_` and `fill(out=)` with the value 7, each as a function of its target."""
        if request.param == "number":
            value, name, out_overload = 7, "fill_scalar", torch.ops.aten.fill.Scalar_out
        else:
            value = torch.tensor(7, device=DEVICE).as_subclass(OnGpu)
            name, out_overload = "fill_tensor", torch.ops.aten.fill.Tensor_out
        in_place = operator("fill", f"{name}_", torch.Tensor.fill_)
        into = operator("fill", f"{name}_out", out_overload)
        shaped = torch.empty(2, 3, 4, device=DEVICE)
        return lambda view: in_place(view, value), lambda view: into(shaped, value, out=view)

    def test_changes_exactly_the_view(self, fills):
        dtypes = itertools.cycle([torch.float32, torch.int64, torch.float16])
        for fill, (name, view) in itertools.product(fills, LAYOUTS.items()):
            got = block(next(dtypes))
            expected = got.clone()
            view(expected).fill_(7)
            target = view(got)
            assert fill(target) is target
            assert_same(got, expected, name)

    def test_gapless_targets_are_filled_where_they_lie(self, gems, hopper, launches):
        flat = launches(hopper("fill"), "fill_scalar_kernel")
        targets = [view(block()) for view in GAPLESS.values()]
        for target in targets:
            gems.fill_scalar_(self=target, value=7)
        assert [id(args[0]) for args in flat] == [id(target) for target in targets]

    def test_a_parameter_is_filled_as_before(self, gems):
        weight = block().requires_grad_()
        gems.fill_scalar_(weight[:, 1:3], 0)
        assert weight.is_leaf
        assert weight.eq(0).sum() == weight[:, 1:3].numel()


class TestGenericFill:
    def test_changes_exactly_the_view(self, gems):
        generic = importlib.import_module("flag_gems.ops.fill")
        for name, view in (GAPLESS | GAPPED).items():
            for part in view, lambda whole, view=view: view(whole)[1]:
                got, expected = block(), block()
                part(expected).fill_(7)
                assert_same(generic.fill_scalar(part(got), 7), part(expected), name)
                generic.fill_scalar_(part(got), 7)
                assert_same(got, expected, name)

    def test_a_users_function_of_such_a_name_runs(self, gems):
        @gems.utils.pointwise_dynamic(is_tensor=[True, False], promotion_methods=[(0, "DEFAULT")])
        @triton.jit
        def refill_scalar(x, value):
            return tl.where(x > 20, value, x)

        x = GAPPED["slice"](block())
        assert_same(refill_scalar(x, 0.0), x.masked_fill(x > 20, 0), "slice")

    def test_one_dimension_keeps_its_tile(self, gems):
        function = importlib.import_module("flag_gems.ops.fill").fill_scalar_func
        assert "heuristics_for_tile_size" not in function.instantiate(1).__code__.co_names


@skip_if_unaffected("sqrt_flat_kernel")
class TestSqrt:
    def test_follows_strides(self, operator):
        sqrt = operator("sqrt", "sqrt", torch.sqrt)
        for name, view in LAYOUTS.items():
            assert_same(sqrt(view(block())), view(block()).sqrt(), name)

    def test_in_place_changes_exactly_the_view(self, operator):
        sqrt_ = operator("sqrt", "sqrt_", torch.Tensor.sqrt_)
        for name, view in (GAPLESS | GAPPED).items():
            got, expected = block(torch.float16), block(torch.float16)
            view(expected).sqrt_()
            target = view(got)
            assert sqrt_(target) is target
            assert_same(got, expected, name)

    def test_integers_give_floats(self, operator):
        sqrt = operator("sqrt", "sqrt", torch.sqrt)
        for dtype in torch.bool, torch.uint8, torch.int32, torch.int64:
            assert_same(sqrt(block(dtype)), block(dtype).sqrt(), dtype)

    def test_gapless_floats_keep_the_flat_kernel(self, gems, hopper, launches):
        flat = launches(hopper("sqrt"), "sqrt_kernel")
        for view in GAPLESS.values():
            gems.sqrt(view(block()))
            gems.sqrt_(view(block()))
        assert len(flat) == 2 * len(GAPLESS)


@skip_if_unaffected("sqrt_flat_kernel")
def test_operators_can_still_be_included_and_excluded_by_name(gems):
    with gems.use_gems(include=["sqrt", "fill_scalar_"]):
        assert sorted(gems.all_registered_ops()) == ["fill_scalar_", "sqrt"]
    with gems.use_gems(exclude=["sqrt"]):
        assert {"sqrt", "sqrt_"} & set(gems.all_registered_ops()) == {"sqrt_"}
