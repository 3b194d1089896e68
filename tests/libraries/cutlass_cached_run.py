"""Prints how often an operand ran, with the DSL's disk cache on."""

from reproduce_host import cute, cutlass, run

cutlass.cutlass_dsl.CuTeDSL._get_dsl().envar.disable_file_caching = False


def bump(out):
    cell = cute.make_tensor(out, cute.make_layout(1))
    cell[0] = cell[0] + 1
    return cell[0] > 0


@cute.jit
def count(out: cute.Pointer, value: cutlass.Int32):
    both = bump(out) and value > 0  # noqa: F841


print(run(count, cutlass.Int32, cutlass.Int32(1)))
