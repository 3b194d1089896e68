"""Programs that pass with the default patches, and no opt-in one. See cutlass_case_runner."""

import logging
import unittest

from cutlass_case_runner import main
from cutlass_numerics_cases import at_run_time, expect, tensor_in, vector
from reproduce_host import cute, cutlass, registers, run, store

Int8, Int32, Int64 = cutlass.Int8, cutlass.Int32, cutlass.Int64
Uint8, Uint32, Uint64 = cutlass.Uint8, cutlass.Uint32, cutlass.Uint64
BASE = 2**40


def case_arithmetic_keeps_the_sign_of_a_narrower_operand():
    def body(zero):
        address, offset = at_run_time(zero, Uint64, BASE), at_run_time(zero, Int32, -8)
        yield from (address + offset, offset + address, address - offset, offset - address)
        yield address + Uint64(3) * offset
        yield Uint64(BASE) + cute.assume(offset, divby=8)
        yield (address << 2) + offset
        yield at_run_time(zero, Uint32, 100) + at_run_time(zero, Int8, -8)
        yield (vector(zero, Uint64, [1, BASE]) + offset)[1]
        yield (vector(zero, Uint64, [1, BASE]) - vector(zero, Int32, [1, -8]))[1]

    lower, higher = BASE - 8, BASE + 8
    expected = [lower, lower, higher, 2**64 - higher, BASE - 24, lower, 4 * BASE - 8, 92]
    expect(body, Uint64, [*expected, lower, higher])


def case_packed_words_keep_their_bits():
    def body(zero):
        high, low = at_run_time(zero, Int32, 7), at_run_time(zero, Int32, -2)
        yield (Uint64(high) << 32) | Uint64(low)
        yield (Uint64(high) << 32) | low
        yield (Uint64(high) << 32) + low
        yield low + Uint64(high) * Uint64(2**32)
        yield (Uint64(high) << (zero + 32)) + low
        yield Uint64(7 * 2**32) + Uint64(low)
        yield Uint64(7 * 2**32) + Uint32(low)

    expect(body, Uint64, [7 * 2**32 + 2**32 - 2] * 7)


def view(dtype, value):
    cells = registers(4, dtype)
    cells.fill(dtype(value))
    return cute.flatten(cells)


@cute.jit
def summed_in_a_loop(out: cute.Pointer, x: Int32):
    words, total = view(Uint32, x), Int32(0)
    for index in range(x - 3):
        total += words[index]
    store(out, total, Int32(view(Uint8, x + 195)[0]))


@cute.jit
def with_a_sentinel(out: cute.Pointer, x: Int32):
    found = view(Uint32, x)[0]
    if x > 0:
        found = Int32(-1)
    store(out, Int32(found < 0), Int32(view(Uint8, x + 195)[0]))


@cute.jit
def chosen_by_a_mask(out: cute.Pointer, x: Int32):
    words = view(Uint32, x).load()
    chosen = cute.where(words > words, cute.full(4, 2, Int32), words)
    store(out, chosen[0], Int32(view(Uint8, x + 195)[0]))


def case_kernels_that_need_a_signed_view_compile_and_keep_their_narrower_views_mended():
    for function, expected in [(summed_in_a_loop, 10), (with_a_sentinel, 1), (chosen_by_a_mask, 5)]:
        with unittest.TestCase().assertLogs("autopatch", logging.WARNING) as logs:
            assert run(function, Int32, Int32(5), count=2) == [expected, 200]
        (message,) = logs.output
        assert "Uint32" in message


def case_signed_values_can_be_stored_into_a_mended_view():
    def body(zero):
        words = view(Uint32, zero)
        words[0], words[1] = 3, zero - 1
        yield from (words[0], words[1] >> 31)

    with unittest.TestCase().assertNoLogs("autopatch"):
        expect(body, Int32, [3, 1])


def case_an_error_in_a_kernel_with_a_mended_view_is_still_raised():
    def body(zero):
        yield view(Uint8, zero)[0]
        raise KeyError("the user's own")

    with unittest.TestCase().assertRaisesRegex(Exception, "the user's own"):
        expect(body, Int32, [0])


def case_offsets_into_a_small_static_tensor_stay_narrow():
    def body(zero):
        block = cutlass._mlir.ir.InsertionPoint.current.block
        for rows in (2**29, 2**29 + 1):
            cute.domain_offset((zero, 0), tensor_in("gmem", (rows, 4), (4, 1)))
            yield "arith.extsi" in str(block)

    expect(body, Int32, [0, 1])


if __name__ == "__main__":
    main(globals())
