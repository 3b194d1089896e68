"""A wrapped function looks like its original, and a guard keeps other calls away from the patch."""

import asyncio
import inspect
import sys
import types

import pytest
from sandbox import FIX, OPS, PATCHED, SHOW

from autopatch import AutopatchWarning, Patch

SOURCE = """
def plain(x, y=2, *, z=3): return x
def generator(x): return (yield x)
async def coroutine(x): return x
async def stream(x):
    try:
        yield (yield x)
    except KeyError:
        yield "caught"
"""


@pytest.fixture
def module():
    module = types.ModuleType("toy_module")
    exec(SOURCE, vars(module))
    return module


@pytest.fixture
def patch():
    return Patch(kind="crash", affects=">=1")


def test_defaults_and_kinds_are_kept(module, patch):
    for name in ("plain", "generator", "coroutine", "stream"):
        patch.wrap(module, name)(lambda original, x: original(x + 1))
    assert (module.plain.__defaults__, module.plain.__kwdefaults__) == ((2,), {"z": 3})
    assert module.plain(1) == 2
    assert inspect.isgeneratorfunction(module.generator)
    assert inspect.iscoroutinefunction(module.coroutine)
    assert inspect.isasyncgenfunction(module.stream)

    running = module.generator(1)
    assert next(running) == 2
    with pytest.raises(StopIteration, match="sent"):
        running.send("sent")

    async def drive():
        stream = module.stream(1)
        steps = [
            await stream.asend(None),
            await stream.asend("sent"),
            await stream.athrow(KeyError()),
        ]
        return [await module.coroutine(1), *steps, [item async for item in stream]]

    assert asyncio.run(drive()) == [2, 2, "sent", "caught", []]


@pytest.mark.parametrize("bound", [False, True])
def test_a_guard_chooses_the_calls_at_the_cost_of_one_call(module, patch, bound):
    patch.wrap(module, "plain", when=lambda x, y=0, z=0: x < 0, bound=bound)(
        lambda original, x, y=0, z=0: "fixed"
    )
    copied, calls = module.plain, []
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name))
    healthy = copied(1)
    sys.setprofile(None)
    assert (healthy, copied(-1), calls) == (1, "fixed", ["plain", "<lambda>", "plain"])
    patch._journal.undo()
    assert copied(-1) == -1


@pytest.mark.parametrize(
    ("parameters", "args", "kwargs", "seen"),
    [
        ("x, y=2, *, z=3", (), {"x": 1}, ((1, 2), {"z": 3})),
        ("x, /, *rest, z=3, **more", (1, 5), {"x": 7}, ((1, 5), {"z": 3, "x": 7})),
        ("*rest", (1,), {}, ((1,), {})),
        ("", (), {}, ((), {})),
        ("original, result=2", (), {"original": 1}, ((), {"original": 1})),
    ],
)
def test_a_bound_wrap_fills_in_defaults(module, patch, parameters, args, kwargs, seen):
    exec(f"def function({parameters}): return locals()", vars(module))
    unpatched, guarded, meets_bug = module.function, [], False

    def guard(*args, **kwargs):
        guarded.append((args, kwargs))
        return meets_bug

    patch.wrap(module, "function", when=guard, bound=True)(lambda _, /, *a, **k: (a, k))
    assert module.function(*args, **kwargs) == unpatched(*args, **kwargs)
    meets_bug = True
    assert [module.function(*args, **kwargs)] * 2 == guarded == [seen] * 2
    assert inspect.signature(module.function) == inspect.signature(unpatched)


@pytest.mark.parametrize("bound", [False, True])
def test_a_guard_that_raises_fails_no_call(module, patch, bound):
    patch._journal.patch_id = f"toy.bound_{bound}"
    patch.wrap(module, "plain", when=lambda x: x.missing, bound=bound)(lambda original, x: "fixed")
    with pytest.raises(TypeError, match=r"plain\(\) missing"):
        module.plain()
    with pytest.warns(AutopatchWarning, match="went unpatched") as caught:
        assert [module.plain(1), module.plain(2)] == [1, 2]
    assert len(caught) == 1


CLASSES = """
class Outer: pass

@patch.after("toylib.ops")
def fix(module):
    class Inner: pass
    patch.set(module, "Outer", Outer)
    patch.set(module, "Inner", Inner)
"""


@pytest.mark.parametrize("name", ["Outer", "Inner"])
def test_a_patchs_class_unpickles_in_a_fresh_process(box, name):
    box.toylib()
    box.patch(body="print('ran')" + CLASSES)
    box.run(f"import pickle, toylib; open('p', 'wb').write(pickle.dumps(toylib.ops.{name}()))")
    code = "import pickle; got = pickle.loads(open('p', 'rb').read()); import toylib"
    assert box.output(f"{code}; print(type(got) is toylib.ops.{name})").split() == ["ran", "True"]


@pytest.mark.parametrize("what", ["toylib.scale", "toylib.ops.Box.get", "toylib.ops.Box().get"])
def test_a_dill_pickle_loads_without_autopatch(box, what):
    pytest.importorskip("dill")
    box.toylib(ops=OPS + "class Box:\n  def get(self=None, *rest): return 'plain'")
    box.patch(body=FIX + "    patch.wrap(module.Box, 'get')(lambda original, *rest: 'fixed')")
    box.run(f"import dill, toylib; open('p', 'wb').write(dill.dumps({what}))")
    assert b"autopatch" not in (box.cwd / "p").read_bytes()
    load = "import dill; print(dill.loads(open('p', 'rb').read())(-1))"
    assert box.output(load, AUTOPATCH_DISABLE=1) in ("-1", "plain")
    assert box.output(load) in (PATCHED, "fixed")


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are deferred from 3.14")
def test_annotations_stay_unevaluated(toy):
    toy.toylib(ops=OPS.replace("(x,", "(x: Number,"))
    code = f"{SHOW}; toylib.ops.Number = int; print(toylib.scale.__annotations__['x'].__name__)"
    assert toy.output(code).split() == [PATCHED, "int"]


@pytest.mark.skipif(sys.version_info < (3, 15), reason="lazy imports came with 3.15")
def test_a_lazily_imported_name(toy):
    toy.toylib(ops="lazy from .real import scale", real=OPS)
    assert toy.output(SHOW) == PATCHED
    toy.toylib()
    assert toy.output(SHOW, "-X", "lazy_imports=all") == PATCHED


@pytest.mark.skipif(sys.version_info < (3, 15), reason=".start files came with 3.15")
def test_a_start_file_serves_in_place_of_the_pth(toy):
    (toy.site / "autopatch.pth").write_text("")
    assert "autopatch.start" in toy.cli("status", exits=1).stdout
    (toy.site / "autopatch.start").write_text("autopatch:_start\n")
    assert toy.output(SHOW) == PATCHED
