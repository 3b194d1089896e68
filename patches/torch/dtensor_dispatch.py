"""Taking over chosen calls of DTensor's operators.

Up to 2.9 each call passes through `OpDispatcher.dispatch`. From 2.10 dispatch is in C++, and asks
Python for a plan only when it has none cached for that layout of the arguments. Python may answer
with the operator's result instead. That answer is not cached, so such layouts keep coming to
Python, and all others keep their speed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from autopatch import Patch

PLANNER = "_propagate_op_sharding_dispatch_slow_path"


class Rule:
    """Calls for which `when(*args, **kwargs)` holds go to `fix(call, *args, **kwargs)`.

    `when` may depend only on what keys the cached plans: shapes, types, placements and options such
    as `dim`. `values` narrows it by anything else. `meets_the_bug` narrows it only for `impact`.
    """

    def __init__(
        self,
        when: Callable[..., object],
        fix: Callable[..., Any],
        values: Callable[..., object] | None = None,
        meets_the_bug: Callable[..., object] | None = None,
    ) -> None:
        self.when = when
        self.fix = fix
        self.values = values
        self.meets_the_bug = meets_the_bug

    def run(self, call: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        is_needed = not self.values or self.values(*args, **kwargs)
        return self.fix(call, *args, **kwargs) if is_needed else call(*args, **kwargs)


def intercept(patch: Patch, module: ModuleType, rules: Mapping[str, Rule]) -> None:
    """Apply each rule to all overloads of the operator of its name, such as "aten::add"."""

    def has_a_rule(self: Any, op_call: Any, args: Any, kwargs: Any, *rest: Any) -> bool:
        # Up to 2.9 each call comes here. The schema has this name too, but is slow to read.
        rule = rules.get(op_call._overloadpacket._qualified_op_name)
        if rule is None or (kwargs and "out" in kwargs):
            return False
        return bool(rule.when(*args, **kwargs or {}))

    def meets_the_bug(self: Any, op_call: Any, args: Any, kwargs: Any, *rest: Any) -> bool:
        if not has_a_rule(self, op_call, args, kwargs):
            return False
        rule = rules[op_call._schema.name]
        return all(
            each(*args, **kwargs or {}) for each in (rule.values, rule.meets_the_bug) if each
        )

    def dispatch(original: Any, /, self: Any, op_call: Any, args: Any, kwargs: Any) -> Any:
        def call(*given: Any, **options: Any) -> Any:
            return original(self, op_call, given, options)

        return rules[op_call._schema.name].run(call, args, kwargs or {})

    def plan(original: Any, /, self: Any, op_call: Any, args: Any, kwargs: Any, *rest: Any) -> Any:
        def call(*given: Any, **options: Any) -> Any:
            info = self.unwrap_to_op_info(op_call, given, options)
            answer = original(self, op_call, given, options, info, True)
            if not isinstance(answer, module.OutputSharding):
                return answer  # Another patch, or a decomposition, has computed the result.
            info.output_sharding = answer
            local = self._dispatch_get_local_results_slow_path(op_call, given, info)
            if not op_call._schema.name.endswith("_"):
                return self.wrap(local, answer.output_spec)
            flags = {"participating": True, "is_inplace_op": True, "is_out_variant_op": False}
            return self._dispatch_fast_path_python_tail(
                op_call, given, options, info.compute_mesh, answer, local, **flags
            )

        return rules[op_call._schema.name].run(call, args, kwargs or {})

    is_in_python = hasattr(module.OpDispatcher, "dispatch")
    name, replacement = ("dispatch", dispatch) if is_in_python else (PLANNER, plan)
    patch.wrap(module.OpDispatcher, name, when=has_a_rule, bound=True)(replacement)
    patch.watch(module.OpDispatcher, name, when=meets_the_bug)
