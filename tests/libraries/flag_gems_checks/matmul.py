"""mm against torch, over layouts. A class that is named after a patch needs only that patch."""

import itertools
import sys

import pytest
import reproduce_support as support

torch, _, DEVICE = support.load()

M, N, K = 16, 24, 32
# Triton's interpreter has no bfloat16 arithmetic.
HALVES = [torch.float16, torch.bfloat16] if DEVICE == "cuda" else [torch.float16]


def matrix(rows, columns, dtype=torch.float16):
    return support.whole_numbers(rows, columns, dtype=dtype)


def odd_address(rows, columns, dtype=torch.float16):
    return matrix(1, rows * columns + 1, dtype)[0, 1:].view(rows, columns)


# Each makes a matrix of the given rows, columns and dtype.
ADDRESSABLE = {
    "contiguous": matrix,
    "transposed": lambda r, c, t: matrix(c, r, t).t(),
    "aligned slice": lambda r, c, t: matrix(r, c + 16, t)[:, 8 : c + 8],
}
REPEATED = {
    "one row": lambda r, c, t: matrix(1, c, t).expand(r, c),
    "one column": lambda r, c, t: matrix(r, 1, t).expand(r, c),
}
EXPANDED = {
    "one element": lambda r, c, t: matrix(1, 1, t).add_(4).expand(r, c),
    "spaced row": lambda r, c, t: matrix(1, 2 * c, t)[:, ::2].expand(r, c),
    "spaced column": lambda r, c, t: matrix(r, 3, t)[:, :1].expand(r, c),
}
UNALIGNED = {
    "odd address": odd_address,
    "odd row stride": lambda r, c, t: matrix(r, c + 1, t)[:, :c],
    "odd column stride": lambda r, c, t: matrix(c, r + 1, t)[:, :r].t(),
    "one row at an odd address": lambda r, c, t: odd_address(1, c, t).expand(r, c),
}
# Each makes a view of the given rows and columns in a table with room to spare.
RESULTS = {
    "transposed": lambda table, r, c: table[:c, :r].t(),
    "odd address": lambda table, r, c: table.flatten()[1 : r * c + 1].view(r, c),
    "slice": lambda table, r, c: table[1 : r + 1, 3 : c + 3],
    "aligned slice": lambda table, r, c: table[:r, 8 : c + 8],
    "steps": lambda table, r, c: table[:r, : 2 * c : 2],
}


def product(a, b):
    return (a.double() @ b.double()).to(a.dtype)


def check_operands(mm, layouts, dtype, shape=(M, N, K)):
    m, n, k = shape
    for name, make in layouts.items():
        for a, b in (
            (make(m, k, dtype), matrix(k, n, dtype)),
            (matrix(m, k, dtype), make(k, n, dtype)),
        ):
            assert torch.equal(mm(a, b), product(a, b)), name


def check_results(mm_out, a, b):
    rows, columns = len(a), b.shape[1]
    side = 2 * max(rows, columns) + 16
    for name, view in RESULTS.items():
        got = matrix(side, side, a.dtype)
        expected = got.clone()
        view(expected, rows, columns).copy_(product(a, b))
        out = view(got, rows, columns)
        assert mm_out(a, b, out=out) is out
        assert torch.equal(got, expected), name


@pytest.fixture
def mm(operator):
    return operator("mm", "mm", torch.mm)


@pytest.fixture
def mm_out(operator):
    return operator("mm", "mm_out", torch.mm)


class TestMmExpandedOperand:
    @pytest.mark.parametrize("dtype", [*HALVES, torch.float32], ids=str)
    def test_either_operand(self, mm, dtype):
        check_operands(mm, EXPANDED | REPEATED, dtype)

    def test_with_out(self, mm_out):
        def into_new(a, b):
            return mm_out(a, b, out=a.new_empty(M, N))

        check_operands(into_new, EXPANDED, torch.float16)

    def test_the_gradient_of_a_sum(self, gems):
        a, b = matrix(M, K).requires_grad_(), matrix(K, N).requires_grad_()
        expected = torch.autograd.grad(torch.mm(a, b).sum(), (a, b))
        with gems.use_gems():
            got = torch.autograd.grad(torch.mm(a, b).sum(), (a, b))
        torch.testing.assert_close(got, expected, rtol=0, atol=0)


class TestMmUnalignedOperand:
    @pytest.mark.parametrize("dtype", [*HALVES, torch.float32], ids=str)
    def test_either_operand(self, mm, dtype):
        check_operands(mm, UNALIGNED, dtype)

    def test_transposes_of_any_width(self, mm):
        for rows in 1, 3, 15:
            a, b = matrix(K, rows).t(), matrix(K, N)
            assert torch.equal(mm(a, b), product(a, b)), rows

    def test_results(self, mm_out):
        check_results(mm_out, matrix(M, K), matrix(K, N))

    def test_empty_products(self, mm):
        for m, n, k in (0, N, K), (M, 0, K), (M, N, 0), (M, 3, 0):
            a, b = matrix(m, k), matrix(k, n)
            assert torch.equal(mm(a, b), torch.zeros(m, n).to(a)), (m, n, k)


class TestMmTransposedOperand:
    @pytest.fixture
    def dtype(self, hopper):
        """The dtype that takes the kernel for whole tiles."""
        if "IS_FP64" in hopper("mm").mm_kernel_general.arg_names:
            return torch.float64
        if hasattr(hopper("mm"), "is_tma_compatible"):
            pytest.skip("no dtype reaches that kernel in this FlagGems")
        return torch.float32

    def test_either_operand(self, mm, dtype):
        check_operands(mm, ADDRESSABLE | REPEATED | EXPANDED, dtype, (64, 64, 64))

    def test_results(self, mm_out, dtype):
        a, b = matrix(64, 64, dtype), matrix(64, 64, dtype).t()
        out = matrix(64, 64, dtype).t()
        assert mm_out(a, b, out=out) is out
        assert torch.equal(out, product(a, b))

    def test_stacked_on_the_alignment_patch(self, mm, mm_out, dtype):
        check_operands(mm, UNALIGNED, dtype, (64, 64, 64))
        check_results(mm_out, matrix(64, 64, dtype), matrix(64, 64, dtype))


class TestMmVectorHalfOverflow:
    def test_large_terms_and_partial_sums_cancel(self, mm, mm_out):
        a = torch.tensor([[512, -512, 1, 0], [200, 200, -200, -199]], device=DEVICE).half()
        b = torch.full((4, 2), 256, device=DEVICE).half()[:, :1]
        expected = torch.full((2, 1), 256, device=DEVICE).half()
        torch.testing.assert_close(mm(a, b), expected, rtol=0, atol=0)
        assert torch.equal(mm_out(a, b, out=torch.empty_like(expected)), expected)

    def test_terms_are_not_rounded_to_16_bits(self, mm):
        a, b = torch.tensor([[[45, -33]], [[47, 64]]], device=DEVICE).half()
        assert mm(a, b.t()).item() == 45 * 47 - 33 * 64


class TestMmVectorStridedOut:
    @pytest.mark.parametrize("dtype", [*HALVES, torch.float32], ids=str)
    def test_results(self, mm_out, dtype):
        check_results(mm_out, matrix(40, 5, dtype), matrix(5, 1, dtype))


class TestStacked:
    def test_each_pair_of_awkward_operands_into_a_transposed_result(self, gems):
        awkward = [EXPANDED["spaced column"], UNALIGNED["odd address"], ADDRESSABLE["transposed"]]
        for first, second, n in itertools.product(awkward, awkward, [N, 1, 5]):
            a, b = first(M, K, torch.float16), second(K, n, torch.float16)
            out = matrix(n, 2 * M)[:, ::2].t()
            assert torch.equal(gems.mm_out(a, b, out=out), product(a, b))

    def test_addressable_matrices_reach_the_tma_kernel_uncopied(self, hopper, launches):
        tma = launches(hopper("mm"), "mm_kernel_general_host_tma")
        for name, make in ADDRESSABLE.items():
            given = make(M, K, torch.float16), make(K, N, torch.float16), matrix(M, N)
            hopper("mm").mm_out(*given[:2], out=given[2])
            assert [id(each.base) for each in tma.pop()[:3]] == list(map(id, given)), name

    def test_odd_shapes_reach_the_other_kernel_uncopied(self, hopper, launches):
        general = launches(hopper("mm"), "mm_kernel_general")
        given = matrix(7, 5).t(), odd_address(7, 3), matrix(3, 5).t()
        hopper("mm").mm_out(*given[:2], out=given[2])
        assert list(map(id, general.pop()[:3])) == list(map(id, given))

    def test_the_generic_file_has_none_of_these_bugs_and_is_left_alone(self, gems):
        generic = sys.modules["flag_gems.ops.mm"]
        assert generic.general_mm.__code__.co_filename == generic.__file__
