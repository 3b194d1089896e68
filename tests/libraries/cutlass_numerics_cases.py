"""Integer arithmetic in jit functions, run on the host. See cutlass_case_runner."""

import functools

from cutlass_case_runner import main, needs
from reproduce_host import cute, cutlass, registers, run, store

Int8, Int32, Int64 = cutlass.Int8, cutlass.Int32, cutlass.Int64
Uint8, Uint32, Uint64 = cutlass.Uint8, cutlass.Uint32, cutlass.Uint64
UNSIGNED = (Uint8, cutlass.Uint16, Uint32, Uint64)
SIGNED = (Int8, cutlass.Int16, Int32, Int64)
MAX, MIN = cute.ReductionOp.MAX, cute.ReductionOp.MIN


def computed(body, dtype, count):
    """The values of `body(zero)`, where `zero` is an Int32 that only the running code knows."""

    @cute.jit
    def f(out: cute.Pointer, zero: Int32):
        store(out, *[dtype(value) for value in body(zero)])

    return run(f, dtype, Int32(0), count=count)


def expect(body, dtype, expected):
    got = computed(body, dtype, len(expected))
    assert got == expected, f"got {got}, expected {expected}"


def at_run_time(zero, dtype, value):
    return dtype(zero) + dtype(value)


def vector(zero, dtype, values, shape=None):
    tensor = registers(shape or len(values), dtype)
    for index, value in enumerate(values):
        tensor[index] = at_run_time(zero, dtype, value)
    return tensor.load()


def top(dtype):
    return 2 ** (dtype.width - 1)


def case_large_constants_keep_their_bits():
    def body(zero):
        one = at_run_time(zero, Uint64, 1)
        yield Uint64(2**64 - 1).ir_value()
        yield one * Uint64(0x9E3779B97F4A7C15)
        yield Uint64(2**63) - one
        yield Uint64(2**63 + 2) // (one + one)
        yield one < Uint64(2**63)
        yield cute.full(2, Uint64(2**63 + 5), Uint64)[1]
        yield (vector(zero, Uint64, [1, 2]) + Uint64(2**63))[1]

    expected = [2**64 - 1, 0x9E3779B97F4A7C15, 2**63 - 1, 2**62 + 1, 1, 2**63 + 5, 2**63 + 2]
    expect(body, Uint64, expected)


def case_large_constants_in_min_max_and_or():
    needs(hasattr(cutlass.base_dsl, "_mlir_helpers"), "patch for large constants")

    def body(zero):
        one, large = at_run_time(zero, Uint64, 1), Uint64(2**63 + 1)
        yield from (cutlass.max(one, large), cutlass.min(large, one))
        yield from (cutlass.and_(one, large), cutlass.or_(one - one, large))
        yield cute.TensorSSA((vector(zero, Uint64, [1, 2]).maybe_downcast() + 2**63), 2, Uint64)[0]

    expect(body, Uint64, [2**63 + 1, 1, 2**63 + 1, 2**63 + 1, 2**63 + 1])


def case_large_float_constants_stay_positive():
    def body(zero):
        yield at_run_time(zero, cutlass.Float64, 1).ir_value() * 2**63

    expect(body, cutlass.Float64, [2.0**63])


def case_reductions_compare_by_signedness():
    def body(zero):
        for dtype in SIGNED:
            values = vector(zero, dtype, [3, -7, 5])
            yield from (values.reduce(MAX, -100, 0), values.reduce(MIN, 100, 0))
        for dtype in UNSIGNED:
            values = vector(zero, dtype, [3, top(dtype) + 1, 5])
            yield Uint64(values.reduce(op=MAX, init_val=0, reduction_profile=0)) - Uint64(
                top(dtype)
            )
            yield values.reduce(MIN, 2 * top(dtype) - 1, 0)

    expect(body, Int64, [5, -7] * 4 + [1, 3] * 4)


def case_partial_reductions_match_those_of_floats():
    def body(dtype, zero):
        values = vector(zero, dtype, [1, 200, 130, 4, 5, 6], (2, 3))
        for op, start in ((MAX, 5), (MIN, 150)):
            for profile, size in (((None, 1), 2), ((1, None), 3)):
                reduced = values.reduce(op, dtype(start), profile)
                yield from (reduced[index] for index in range(size))

    expected = computed(functools.partial(body, cutlass.Float32), Int32, 10)
    assert 200 in expected and 1 in expected
    expect(functools.partial(body, Uint8), Int32, expected)
    expect(functools.partial(body, Int32), Int32, expected)


def case_reduction_of_booleans_puts_true_above_false():
    def body(zero):
        flags = vector(zero, Int32, [0, 1]) > 0
        yield from (flags.reduce(MAX, False, 0), flags.reduce(MIN, True, 0))

    expect(body, Int32, [1, 0])


def case_other_reductions_are_untouched():
    def body(zero):
        values = vector(zero, Int32, [3, -7, 5])
        yield values.reduce(MAX, zero + 9, 0)
        yield values.reduce(MAX, 0, None)[1]
        yield values.reduce(cute.ReductionOp.ADD, 0, 0)
        yield vector(zero, cutlass.Float32, [3, -7]).reduce(MIN, 0.0, 0)

    expect(body, Int32, [9, -7, 1, -7])


def absolute_functions():
    needs(hasattr(Int32, "__abs__"), "abs()")
    return [
        abs,
        *(getattr(cute.math, name) for name in ("abs", "absi") if hasattr(cute.math, name)),
    ]


def case_abs_keeps_unsigned_values():
    functions = absolute_functions()

    def body(zero):
        for function in functions:
            for dtype in UNSIGNED:
                value = at_run_time(zero, dtype, top(dtype) + 3)
                assert type(function(value)) is dtype
                yield from (function(value), dtype(function(value.ir_value())))
                yield function(vector(zero, dtype, [1, top(dtype) + 3]))[1]

    expect(body, Uint64, [top(dtype) + 3 for dtype in UNSIGNED for _ in range(3)] * len(functions))


def case_abs_keeps_unsigned_vectors():
    needs(hasattr(cutlass, "Vector"), "Vector")

    def body(zero):
        yield abs(cutlass.Vector(vector(zero, Uint8, [1, 200]).maybe_downcast(), dtype=Uint8))[1]

    expect(body, Int32, [200])


def case_abs_still_negates_signed_values():
    functions = absolute_functions()

    def body(zero):
        for function in functions:
            yield function(at_run_time(zero, Int8, -56))
            yield function(Int8(at_run_time(zero, Uint8, 200)))
        yield abs(at_run_time(zero, cutlass.Float32, -56))
        signed = vector(zero, Uint8, [1, 200]).to(Int8)
        yield cute.TensorSSA(abs(signed), 2, Int8)[1]

    expect(body, Int32, [56] * (2 * len(functions) + 2))


def case_widening_casts_agree_with_those_of_constants():
    pairs = [(a, b) for a in SIGNED + UNSIGNED for b in SIGNED + UNSIGNED if a.width < b.width]

    def body(zero):
        for source, target in pairs:
            value = -3 if source.signed else 2 * top(source) - 3
            wanted = target(source(value))
            yield target(at_run_time(zero, source, value)) == wanted
            yield vector(zero, source, [1, value]).to(target)[1] == wanted

    expect(body, Int32, [1] * (2 * len(pairs)))


def case_negative_offset_moves_an_address_back():
    def body(zero):
        offset = at_run_time(zero, Int32, -8)
        yield at_run_time(zero, Uint64, 2**40) + offset
        yield Uint64(2**40) + Uint64(offset.ir_value())
        yield Uint64(2**40) + Uint64(cute.assume(offset, divby=8))

    expect(body, Uint64, [2**40 - 8] * 3)


def case_booleans_and_unsigned_indices_are_zero_extended():
    def body(zero):
        yield zero == 0
        yield Uint32(at_run_time(zero, Int32, -8))
        yield cute.assume(at_run_time(zero, Uint32, 2**32 - 8), divby=8)

    expect(body, Uint64, [1, 2**32 - 8, 2**32 - 8])


def tensor_in(space, shape, stride):
    pointer = cute.make_ptr(Int8, 1024, getattr(cute.AddressSpace, space), assumed_align=128)
    return cute.make_tensor(pointer, cute.make_layout(shape, stride=stride))


def case_offsets_beyond_32_bits_are_right():
    def body(zero):
        row, wide = zero + 2**20, Int64(zero) + 1
        for coord, shape, stride in [
            ((row, 0), (2**21, 2**13), (2**13, 1)),
            ((row.ir_value(), None), (2**21, 2**13), (2**13, 1)),
            (((0, row), 0), ((2, 2**21), 2), ((1, 2**13), 2)),
            ((row, 0), (2**21, 2**13), (zero + 2**13, 1)),
            ((2**20, 0), (2**21, 2**13), (zero + 2**13, 1)),
            ((row, zero), (2**21, 2**13), (2**13, wide)),
            ((Uint32(zero) + Uint32(2**31), 0), (2**31 - 1, 4), (4, 1)),
            ((Int32(2**20), 0), (2**21, 2**13), (2**13, 1)),
            ((Int32(2**20), 0), (2**21, 2**13), (zero + 2**13, 1)),
            ((2**20, 0), (2**21, 2**13), (Int32(2**13), 1)),
            (2**20, (zero + 2**21, 2), (2**13, 1)),
            ((row, 1), ((zero + 2**21, 2), 3), ((zero + 2**13, 1), 0)),
            (row, (2**21, 2), (2**13, 1)),
        ]:
            for space in ("gmem", "generic"):
                tensor = tensor_in(space, shape, stride)
                yield cute.domain_offset(coord=coord, tensor=tensor).iterator.toint() - 1024
        yield cute.domain_offset((-row, 0), tensor).iterator.toint() - 1024

    expect(body, Int64, [2**33] * 26 + [-(2**33)])


def case_offsets_keep_their_alignment():
    def body(zero):
        row = cute.assume(zero, divby=8)
        yield cute.domain_offset((row, 0), tensor_in("gmem", (64, 4), (4, 1))).iterator.alignment
        yield cute.domain_offset((0, 16), tensor_in("gmem", (4, 64), (1, row))).iterator.alignment

    expect(body, Int32, [32, 128])


def case_offsets_of_other_tensors_stay_narrow():
    def body(zero):
        block = cutlass._mlir.ir.InsertionPoint.current.block
        cute.domain_offset((zero, 0), tensor_in("smem", (64, 4), (4, 1)))
        cute.domain_offset((3, 0), tensor_in("gmem", (64, 4), (4, 1)))
        yield cute.domain_offset((zero + 2, 1), cute.make_identity_tensor((8, 8)))[1, 1][0]
        yield str(block).count("arith.extsi")

    expect(body, Int32, [3, 0])


def case_min_and_max_of_a_constant_and_an_unsigned_value():
    def body(zero):
        for dtype in UNSIGNED:
            large = at_run_time(zero, dtype, top(dtype) - 1) + dtype(2)
            yield cutlass.min(dtype(5), large)
            yield cutlass.max(dtype(5), large)
            yield cutlass.max(dtype(5), dtype(6), large, dtype(7))

    large = [top(dtype) + 1 for dtype in UNSIGNED]
    expect(body, Uint64, [value for each in large for value in (5, each, each)])


def case_min_and_max_of_many_vectors():
    needs(hasattr(cute, "make_rmem_tensor"), "max of vectors")

    def body(zero):
        rows = [vector(zero, Int32, row) for row in ([4, 4], [5, 3], [9, 2], [1, 8])]
        for result in (cutlass.max(*rows), cutlass.min(rows), cutlass.max(*rows[:3])):
            yield from (result[0], result[1])

    expect(body, Int32, [9, 8, 1, 2, 9, 4])


def case_vectors_are_true_where_they_are_not_zero():
    def body(zero):
        for dtype in (Int8, Uint32, Int64, cutlass.Float16, cutlass.Float32):
            flags = vector(zero, dtype, [0, 1, 2, 64]).to(cutlass.Boolean)
            assert flags.dtype is cutlass.Boolean
            yield from (flags[index] for index in range(4))
        special = vector(zero, cutlass.Float32, [-0.0, float("nan")]).to(dtype=cutlass.Boolean)
        yield from (special[0], special[1])

    expect(body, Int32, [0, 1, 1, 1] * 5 + [0, 1])


def case_quotients_of_integer_vectors_are_floats_in_what_follows():
    def body(zero):
        values = vector(zero, Int32, [-5, 2])
        yield ((values / 2) * 3)[0]
        yield (values / vector(zero, Int32, [2, 8]))[1]
        yield (at_run_time(zero, Int32, 1) / values)[1]
        yield (values / 2).to(Int32)[0]
        yield (vector(zero, Uint8, [201, 0]) / Uint8(2))[0]

    expect(body, cutlass.Float32, [-7.5, 0.25, 0.5, -2.0, 100.5])


def case_views_keep_unsigned_and_signed_types():
    def body(zero):
        for dtype, value in ((Uint8, 200), (Int8, -56)):
            cells = registers((2, 2), dtype)
            cells.fill(at_run_time(zero, dtype, value))
            yield cute.local_tile(cells, (1, 1), (1, 1))[0]
            yield cute.flatten(cute.zipped_divide(cells, (1, 1)))[0]
            yield cute.composition(cells, cute.make_layout(2)).load()[0]
            yield cute.recast_tensor(cells, Int8)[0]
            yield cute.recast_tensor(cells, dtype=Uint8)[0]
        yield cute.size(cute.flatten(cute.make_layout((2, (3, 4)))))

    expect(body, Int32, [200, 200, 200, -56, 200, -56, -56, -56, -56, 200, 24])


def case_uint8_to_bfloat16_is_exact():
    needs(hasattr(cute, "make_rmem_tensor"), "fast cast to mend")
    values = [0, 127, 128, 255]

    def body(zero):
        converted = vector(zero, Uint8, values).to(cutlass.BFloat16)
        assert converted.dtype is cutlass.BFloat16
        yield from (converted.to(cutlass.Float32)[index] for index in range(4))

    expect(body, cutlass.Float32, values)


if __name__ == "__main__":
    main(globals())
