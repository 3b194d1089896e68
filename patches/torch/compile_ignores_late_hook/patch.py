"""A hook that is added to a submodule after the first compiled call silently never runs.

To save time, compiled code does not check that a module still has no hooks. So it also skips the
hooks of a layer that reuses the code which was compiled for a layer without any.

The patch adds those checks only for classes of module on which a hook has been registered, and
adds them to existing compiled code at that moment. Code is compiled again only when one of its own
modules has a new hook. A program that registers no hook pays nothing for each call.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

from autopatch import Patch

from .. import tracing

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/117758",
)

REGISTRARS = (
    *("register_forward_hook", "register_forward_pre_hook", "register_backward_hook"),
    *("register_full_backward_hook", "register_full_backward_pre_hook"),
)
DICTIONARIES = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")

hooked_classes: WeakSet[type] = WeakSet()
# For the guards of each compiled frame: the names in which their expressions are evaluated, and by
# class of module, the expressions of the dictionaries of hooks that they do not check yet.
unchecked: WeakKeyDictionary[Any, tuple[dict[str, Any], dict[type, list[str]]]]
unchecked = WeakKeyDictionary()


def add_checks(guards: Any, names: dict[str, Any], dictionaries: list[str]) -> None:
    check = eval(f"lambda L: not ({' or '.join(dictionaries)})", names)
    reason = ["a hook was added to a module"]
    # An epilogue runs once the other guards have passed, so each expression can be evaluated.
    add = guards.root.add_epilogue_lambda_guard
    try:
        add(check, reason)
    except TypeError:
        add(check, reason, None)  # Later releases also take the user's stack.


@tracing.called_while_tracing
def note_hook(hooked: type) -> bool:
    if hooked not in hooked_classes:
        hooked_classes.add(hooked)
        for guards, (names, by_class) in list(unchecked.items()):
            for kind in [kind for kind in by_class if issubclass(kind, hooked)]:
                add_checks(guards, names, by_class.pop(kind))
    return True


def owner_of_hooks(builder: Any, guard: Any) -> Any:
    source = guard.originating_source.base
    return builder.get(source.name() if callable(source.name) else source)


def guarded_module(builder: Any, guard: Any) -> Any:
    return builder.get(guard.name)


def count_late_hooks(builder: type, method: str, module_of: Any) -> None:
    """For `impact`: a hook meets the bug if code was compiled while its module had none."""
    import torch

    compiled: WeakValueDictionary[int, Any] = WeakValueDictionary()

    def note_module(self: Any, guard: Any) -> bool:
        owner = module_of(self, guard)
        compiled[id(owner)] = owner
        return False

    def is_late(self: Any, *args: Any, **kwargs: Any) -> bool:
        return not torch.compiler.is_compiling() and id(self) in compiled

    patch.watch(builder, method, when=note_module)
    for name in REGISTRARS:
        patch.watch(torch.nn.Module, name, when=is_late)


@patch.probe
def skips_the_checks(module: ModuleType) -> bool:
    return patch.finds(
        "torch._dynamo.config",
        faulty="skip_nnmodule_hook_guards = True",
        fixed="skip_nnmodule_hook_guards = False",
    )


@patch.after("torch.nn.modules.module")
def notice_hooks(module: ModuleType) -> None:
    def register(original: Any, /, self: Any, *args: Any, **kwargs: Any) -> Any:
        note_hook(type(self))
        return original(self, *args, **kwargs)

    for name in REGISTRARS:
        patch.wrap(module.Module, name)(register)


@patch.after("torch._dynamo.guards")
def check_hooked_classes(module: ModuleType) -> None:
    builder = module.GuardBuilder

    def names_for(self: Any) -> dict[str, Any]:
        helpers = getattr(module, "CLOSURE_VARS", None) or module._get_closure_vars()
        return {**helpers, "G": self.scope["G"]}

    def check_later(self: Any, owner: Any, dictionaries: list[str]) -> None:
        if self.guard_manager not in unchecked:
            unchecked[self.guard_manager] = names_for(self), {}
        unchecked[self.guard_manager][1].setdefault(type(owner), []).extend(dictionaries)

    def check_a_dictionary(original: Any, /, self: Any, guard: Any) -> None:
        if not module.config.skip_nnmodule_hook_guards:
            original(self, guard)
        elif isinstance(owner := owner_of_hooks(self, guard), tuple(hooked_classes)):
            self.SEQUENCE_LENGTH(guard)
        else:
            check_later(self, owner, [guard.name])

    def check_a_module(original: Any, /, self: Any, guard: Any) -> None:
        original(self, guard)
        owner = guarded_module(self, guard)
        empty = [f"{guard.name}.{name}" for name in DICTIONARIES if not getattr(owner, name, True)]
        if empty and self.guard_manager:
            if isinstance(owner, tuple(hooked_classes)):
                add_checks(self.guard_manager, names_for(self), empty)
            else:
                check_later(self, owner, empty)

    if hasattr(builder, "EMPTY_NN_MODULE_HOOKS_DICT"):
        patch.wrap(builder, "EMPTY_NN_MODULE_HOOKS_DICT")(check_a_dictionary)
        count_late_hooks(builder, "EMPTY_NN_MODULE_HOOKS_DICT", owner_of_hooks)
    else:  # 2.4 has one guard for each module.
        patch.wrap(builder, "NN_MODULE")(check_a_module)
        count_late_hooks(builder, "NN_MODULE", guarded_module)
