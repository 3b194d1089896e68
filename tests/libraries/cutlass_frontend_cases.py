"""Python constructs in jit functions, run on the host. See cutlass_case_runner."""

from cutlass_case_runner import main, needs
from reproduce_host import cute, cutlass, run, store

Int32, Boolean, const_expr = cutlass.Int32, cutlass.Boolean, cutlass.const_expr
Preprocessor = cutlass.base_dsl.ast_preprocessor.DSLPreprocessor


def results(function, *args, count=1):
    return run(function, Int32, *(Int32(arg) for arg in args), count=count)


def needs_while_else():
    refuses = "orelse" in Preprocessor.visit_While.__code__.co_names
    needs(not refuses, "`while ... else`")


def bump(out, index, value):
    cells = cute.make_tensor(out, cute.make_layout(8))
    cells[index] = cells[index] + 1
    return value


def case_each_operand_of_a_chain_runs_once():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        a = bump(out, 0, x > 0) and bump(out, 1, x > 1) and bump(out, 2, x > 9)
        b = (bump(out, 3, x > 9) or bump(out, 4, x > 8)) or (bump(out, 5, x > 0) and x < 9)
        bump(out + 6, 0, None)
        store(out + 6, Int32(a), Int32(b))

    assert results(f, 5, count=8) == [1, 1, 1, 1, 1, 1, 0, 1]


def case_python_booleans_still_short_circuit():
    calls = []

    def note(value):
        calls.append(value)
        return value

    @cute.jit
    def f(out: cute.Pointer):
        a = note(True) and note(False) and note("not reached")
        b = note(False) or note(True) or note("not reached")
        store(out, int(a), int(b), note(3) and 4, note(0) or 5)

    assert results(f, count=4) == [0, 1, 4, 5]
    assert calls == [True, False, False, True, 3, 0]


def case_operands_run_once_in_conditions():
    needs(hasattr(cutlass, "__version__"), "`while` that tests once a round")  # before 4.4

    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        step = Int32(0)
        while bump(out, 0, step < x) and step < 9:
            step += 1
        if bump(out, 1, x > 9) or x > 8:
            step += 10
        elif bump(out, 2, x > 0) and x < 9:
            step += 100
        store(out + 3, step)

    assert results(f, 3, count=4) == [4, 1, 1, 103]


def case_operands_run_once_in_comprehensions_and_lambdas():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        kept = [k for k in range(bump(out, 0, 0) or 3) if bump(out, 1, k > 0) and k < 9]
        flags = [bump(out, 2, x > k) and x < 9 for k in kept]
        last = (lambda k: bump(out, 3, x > k) or x < 0)(7)
        store(out + 4, len(kept), Int32(flags[1]), Int32(last))

    assert results(f, 5, count=7) == [1, 3, 2, 1, 2, 1, 0]


def case_operands_run_once_inside_a_callee():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        store(out + 2, Int32(bump(out, 0, x) and bump(out, 1, x + 1) and x + 2).to(Int32).to(Int32))

    assert results(f, 5, count=3) == [1, 1, 7]


def case_operands_may_assign():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        both = (left := bump(out, 0, x)) > 0 and (right := bump(out, 1, x + 1)) > 0 and x < 9
        store(out + 2, Int32(both), left, right)

    assert results(f, 5, count=5) == [1, 1, 1, 5, 6]


def case_operands_see_the_variables_of_a_class_body():
    @cute.jit
    def f(out: cute.Pointer):
        class Sizes:
            fallback = 7
            chosen = int("0") or fallback

        store(out, Sizes.chosen, len([name for name in vars(Sizes) if "operand" in name]))

    assert results(f, count=2) == [7, 0]


def case_conditional_in_inner_comprehension_sees_every_variable():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        cube = [[[i + j + k if x > 0 else -i for k in (1,)] for j in (10, 20)] for i in (100, 200)]
        store(out, cube[0][0][0], cube[1][1][0])

    assert results(f, 1, count=2) == [111, 221]
    assert results(f, 0, count=2) == [-100, -200]


def case_conditional_follows_inner_comprehension_of_any_kind():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        table = {len({k * k for k in (1, 2)}) + i: (i if x > 0 else -i) for i in (1, 2)}
        terms = tuple(sum(k for k in (1, 2)) * (i if x > 0 else -i) for i in (5,))
        store(out, table[3], table[4], terms[0])

    assert results(f, 0, count=3) == [-1, -2, -15]


def case_conditional_in_clauses_sees_earlier_variables():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        found = [j for i in (1, 2, 3) if (i if i > 1 else 0) for j in range(i if i > 2 else 1)]
        outer = [a if x > 0 else -a for a in [b + 1 for b in (1, 2)]]
        store(out, len(found), outer[1])

    assert results(f, 0, count=2) == [4, -3]


def case_inner_variables_and_parameters_may_shadow_outer_ones():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        same = [[i if x > 0 else -i for i in (i + 1,)][0] + (i if x > 0 else 0) for i in (10,)]  # noqa: RUF015
        called = [[(lambda i: i if x > 0 else -i)(k) for k in (3,)] for i in (10,)]
        unused = [[1 if x > 0 else 2 for _ in (0,)] for _ in (0,)]
        store(out, same[0], called[0][0], unused[0][0])

    assert results(f, 1, count=3) == [21, 3, 1]


def case_constexpr_arms_keep_their_temporaries_apart():
    @cute.jit
    def f(out: cute.Pointer, mode: cutlass.Constexpr, x: Int32):
        result = Int32(0)
        if const_expr(mode == 0):
            scratch = x + 1
            result = scratch
        elif const_expr(mode == 1):
            for i in range(x):
                scratch = i * 2
                result += scratch
        elif const_expr(mode == 2):
            other = x
            while result < other:
                scratch = result + 3
                result = scratch
        elif x > 0:
            scratch, other = (x if x > 1 else -x), x * 10
            result = scratch + other
        store(out, result)

    assert [run(f, Int32, mode, Int32(4))[0] for mode in range(4)] == [5, 12, 6, 44]


def case_constexpr_elif_of_a_run_time_if_keeps_its_arms_apart():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        result = Int32(0)
        if x > 9:
            result = x
        elif const_expr(False):
            scratch = x + 1
            result = scratch
        else:
            if x > 0:
                scratch = x * 2
                result = scratch
        store(out, result)

    assert results(f, 4) == [8]


def case_names_of_either_arm_stay_live_afterwards():
    @cute.jit
    def f(out: cute.Pointer, first: cutlass.Constexpr, x: Int32):
        if const_expr(first):
            scratch = x
            total = scratch
        else:
            if x > 0:
                scratch = x + 1
                bump(out, 1, scratch)
            total = x if x > 9 else x * 2
        if x > 0:
            total += 100
        store(out, total)

    assert run(f, Int32, True, Int32(4), count=2) == [104, 0]
    assert run(f, Int32, False, Int32(4), count=2) == [108, 1]


def case_variable_from_an_earlier_round_is_still_carried():
    needs(not hasattr(Preprocessor, "_visit_constexpr_branch"), "scope shared by the arms")

    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        for i in cutlass.range_constexpr(3):
            if const_expr(i == 0):
                best = x
            else:
                if x > 0:
                    best = x * (i + 1)
        store(out, best)

    assert results(f, 4) == [12]


def case_temporaries_are_kept_apart_in_an_unrolled_loop():
    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        total = Int32(0)
        for i in cutlass.range_constexpr(3):
            if const_expr(i == 1):
                scratch = x
                total += scratch
            else:
                if x > 0:
                    scratch = x * 10
                    total += scratch
        store(out, total)

    assert results(f, 4) == [84]


def case_while_else_runs_after_any_number_of_rounds():
    needs_while_else()

    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        step = Int32(0)
        while step < x:
            step += 1
        else:
            fresh = step + 100 if step > 0 else step - 100
            if step > 2:
                fresh += 1000
        if x > 0:
            fresh += 10
        store(out, fresh)

    assert [results(f, x)[0] for x in (0, 1, 3)] == [-100, 111, 1113]


def case_while_else_nests():
    needs_while_else()

    @cute.jit
    def f(out: cute.Pointer, x: Int32):
        total = Int32(0)
        for i in range(x):
            step = Int32(0)
            while step < i:
                step += 1
            else:
                while step < 5:
                    step += 1
                else:
                    total += step
        store(out, total)

    assert results(f, 3) == [15]


def case_constexpr_while_skips_else_after_break():
    @cute.jit
    def f(out: cute.Pointer):
        step = 0
        while const_expr(step < 5):
            step += 1
            if const_expr(step == 2):
                break
        else:
            step = 100
        store(out, step)

    assert results(f) == [2]


if __name__ == "__main__":
    main(globals())
