"""`set`, `set_item` and `wrap`: what they leave in place, how they stack, and how they go."""

import collections
import copy
import functools
import inspect
import itertools
import pickle
import sys
import types
import typing
from fractions import Fraction

import pytest

from autopatch import Patch


def make_patch(patch_id="lib.a"):
    patch = Patch(kind="crash", affects=">=1")
    patch._journal.patch_id = patch_id
    return patch


def tag(patch, owner, name):
    @patch.wrap(owner, name)
    def tagged(original, /, *args, **kwargs):
        return f"{patch._journal.patch_id[-1]}({original(*args, **kwargs)})"


@pytest.fixture
def module(monkeypatch):
    module = types.ModuleType("toy_module")
    module.Fraction = Fraction
    exec("def f(x: 'Fraction' = 1, *, original=0):\n  'Doc.'\n  return x", vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return module


def test_a_wrapped_function_passes_for_the_original(module):
    original = module.f
    original.extra = 7
    original.__wrapped__ = lambda x=1, *, original=0: x
    tag(make_patch(), module, "f")
    assert module.f(2, original=3) == "a(2)"
    assert inspect.isfunction(module.f) and not hasattr(module.f, "__wrapped__")
    assert (module.f.__name__, module.f.__doc__, module.f.extra) == ("f", "Doc.", 7)
    assert inspect.signature(module.f) == inspect.signature(original)
    assert typing.get_type_hints(module.f) == {"x": Fraction}
    assert pickle.loads(pickle.dumps(module.f)) is module.f is copy.deepcopy(module.f)


@pytest.mark.parametrize("order", list(itertools.permutations("abc")), ids="".join)
@pytest.mark.parametrize("undone", "abc")
def test_the_lowest_id_is_innermost_and_each_goes_alone(module, order, undone):
    original = module.f
    patches = {name: make_patch(f"lib.{name}") for name in order}
    for patch in patches.values():
        tag(patch, module, "f")
    copied = module.f
    assert copied() == "c(b(a(1)))"
    assert patches["a"].original(module, "f") is original

    patches.pop(undone)._journal.undo()
    inner, outer = sorted(patches)
    assert module.f() == copied() == f"{outer}({inner}(1))"
    for patch in patches.values():
        patch._journal.undo()
    assert module.f is original and copied() == 1


def test_a_second_application_changes_nothing_even_on_a_copy(module):
    patch = make_patch()
    tag(patch, module, "f")
    tag(make_patch("lib.b"), module, "f")
    module.alias = first = module.f
    tag(patch, module, "f")
    tag(patch, module, "alias")
    assert module.f is module.alias is first and first() == "b(a(1))"


def test_a_wrapper_outlives_the_set_beneath_it(module):
    below, above = make_patch(), make_patch("lib.b")
    below.set(module, "f", lambda: "set")
    tag(above, module, "f")
    assert module.f() == "b(set)"
    below._journal.undo()
    assert module.f() == "b(1)"


def test_undo_keeps_what_someone_else_put_there_since(module):
    patch = make_patch()
    tag(patch, module, "f")
    ours = module.f
    module.f = lambda: f"theirs({ours()})"
    patch._journal.undo()
    assert module.f() == "theirs(1)"


def test_every_kind_of_class_member():
    class Base:
        def inherited(self):
            return 0

    class Toy(Base, list):
        def method(self):
            return 1

        static = staticmethod(lambda: 2)
        of_class = classmethod(lambda cls: cls.__name__)
        value = property(lambda self: 4, lambda self, new: self.append(new))
        cached = functools.cached_property(lambda self: 5)

    before, patch = dict(vars(Toy)), make_patch()
    for name in ("inherited", "method", "static", "of_class", "value", "cached", "count"):
        tag(patch, Toy, name)
    toy = Toy()
    toy.value = 9
    assert [toy.inherited(), toy.method(), toy.static(), Toy.of_class(), toy.value, toy.cached] == [
        f"a({result})" for result in (0, 1, 2, "Toy", 4, 5)
    ]
    assert toy.count(9) == "a(1)" and Base().inherited() == 0
    patch._journal.undo()
    assert dict(vars(Toy)) == before


def test_a_callable_object_keeps_its_attributes_and_pickles(module):
    module.jitted = functools.partial(max, 3)
    module.builtin = len
    patch = make_patch()
    tag(patch, module, "jitted")
    tag(patch, module, "builtin")
    assert (module.jitted(1), module.jitted.args, module.builtin("xy")) == ("a(3)", (3,), "a(2)")
    assert (
        pickle.loads(pickle.dumps(module.jitted)) is module.jitted is copy.deepcopy(module.jitted)
    )


def test_what_is_not_callable_cannot_be_wrapped(module):
    module.LIMIT = 3
    with pytest.raises(TypeError, match="'LIMIT' cannot be wrapped"):
        tag(make_patch(), module, "LIMIT")


def test_set_on_instances_of_every_kind():
    class Slotted:
        __slots__ = ("value",)

    class Config:
        def __init__(self):
            vars(self)["values"] = {}

        def __getattr__(self, name):
            return self.values[name]

        def __setattr__(self, name, value):
            self.values[name] = value

    for owner in (Slotted(), Config(), types.SimpleNamespace()):
        owner.value, patch = 1, make_patch()
        patch.set(owner, "value", 2)
        assert owner.value == 2
        assert patch._journal.undo() == [] and owner.value == 1


def test_adding_a_name_does_not_ask_a_lazy_module_for_it(module):
    module.__getattr__ = lambda name: pytest.fail(f"asked for {name}")
    patch = make_patch()
    patch.set(module, "new", 1)
    assert module.new == 1
    patch._journal.undo()
    assert "new" not in vars(module)


def test_set_item_on_tables_of_every_kind():
    table, rows, patch = collections.defaultdict(list), ["old"], make_patch()
    patch.set_item(table, "key", 1)
    patch.set_item(rows, 0, "new")
    assert (table, rows) == ({"key": 1}, ["new"])
    patch._journal.undo()
    assert (table, rows) == ({}, ["old"])
