"""Storage classes under postponed annotations. See cutlass_case_runner."""

from __future__ import annotations

import gc
import weakref

from cutlass_case_runner import main, needs
from reproduce_host import cute, cutlass, run, store

Int8, Int32, MemRange, Align = cutlass.Int8, cutlass.Int32, cute.struct.MemRange, cute.struct.Align
count = 1000  # Every function below has a `count` of its own.


@cute.struct
class Pair:
    low: Int8
    high: "Int32"  # noqa: UP037


def error_of(function):
    try:
        function()
    except Exception as error:
        return error
    raise AssertionError("no error")


def case_layout_is_that_of_evaluated_annotations():
    count = 3

    @cute.struct
    class Storage:
        pair: Pair
        data: Align[MemRange[Int32, sum(count * k for k in (1, 2))], 128]

    members = {"pair": Pair, "data": Align[MemRange[Int32, 3 * count], 128]}
    plain = cute.struct(type("Storage", (), {"__annotations__": members}))
    assert Storage._offsets == plain._offsets == {"pair": 0, "data": 128}
    assert Storage.__sizeof__() == plain.__sizeof__() == 256


def case_annotations_see_self_and_class_attributes():
    class Kernel:
        stages = 5

        def storage(self):
            @cute.struct
            class Storage:
                width = 2
                data: MemRange[Int32, self.stages * width]

            return Storage

    assert Kernel().storage().__sizeof__() == 40


def case_decorator_may_be_called_through_helpers():
    def helper(cls, count=77):
        return (lambda: cute.struct(cls=cls))()

    count = 3

    class Namespace:
        count = 55

        @helper
        class Storage:
            data: MemRange[Int32, count]

    assert Namespace.Storage.__sizeof__() == 4 * count


def case_union_evaluates_its_annotations():
    needs(hasattr(cute, "union"), "cute.union")
    count = 3

    @cute.union
    class Either:
        pair: Pair
        data: MemRange[Int32, count]

    assert Either.__sizeof__() == 4 * count


def case_struct_inside_a_jit_function():
    @cute.jit
    def f(out: cute.Pointer, count: cutlass.Constexpr):
        @cute.struct
        class Storage:
            data: MemRange[Int32, count]

        store(out, Storage.__sizeof__())

    assert run(f, Int32, 3) == [12]


def case_lost_variable_is_an_error_and_not_the_global():
    def factory(count):
        def define():
            @cute.struct
            class Storage:
                data: MemRange[Int32, count]

        return define

    def undecorated(count):
        class Storage:
            data: MemRange[Int32, count]

        return Storage

    for error in (error_of(factory(3)), error_of(lambda: cute.struct(undecorated(3)))):
        assert isinstance(error, NameError)
        assert "Storage.data" in str(error) and "enclosing function" in str(error)


def case_unsupported_member_is_still_refused():
    class Storage:
        data: float

    assert "only support" in str(error_of(lambda: cute.struct(Storage)))


def case_defining_frame_is_not_kept():
    class Large:
        pass

    def define(large):
        @cute.struct
        class Storage:
            data: Int32

        return Storage, weakref.ref(large)

    gc.disable()
    try:
        storage, reference = define(Large())
        assert storage.__sizeof__() == 4 and reference() is None
    finally:
        gc.enable()


if __name__ == "__main__":
    main(globals())
