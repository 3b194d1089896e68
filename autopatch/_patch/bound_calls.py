"""A guarded call that declares the original's own parameters, for `wrap(..., bound=True)`.

The interpreter runs a call with plain arguments in half the time of one through `*args, **kwargs`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_HAS_ARGS, _HAS_KWARGS = 0x04, 0x08
# `Layer.call`, line for line. It must use the same names from outside, to share that closure.
_TEMPLATE = """
def layer(any_error, guard, original, patch_id, replacement, warn_once):
    def call({parameters}):
        try:
            meets_bug = True if guard({arguments}) else False
        except any_error as error:
            problem = error
        else:
            if meets_bug:
                return replacement(original, {arguments})
            return original({arguments})
        result = original({arguments})
        warn_once(patch_id, problem)
        return result
"""
_compiled: dict[str, CodeType] = {}


def code_with_parameters(original: CodeType, generic: CodeType) -> CodeType:
    """The code of `generic`, with the parameters of `original` unless their names are taken."""
    last_positional = original.co_argcount
    last_keyword = last_positional + original.co_kwonlyargcount
    positional = list(original.co_varnames[:last_positional])
    keywords = original.co_varnames[last_positional:last_keyword]
    others = iter(original.co_varnames[last_keyword:])
    rest = [f"*{next(others)}"] if original.co_flags & _HAS_ARGS else []
    options = [f"**{next(others)}"] if original.co_flags & _HAS_KWARGS else []
    names = {*positional, *keywords, *(each.lstrip("*") for each in rest + options)}
    taken = {*generic.co_freevars, *generic.co_varnames[2:]}
    if names & taken or not all(map(str.isidentifier, names)):
        return generic

    arguments = [*positional, *rest, *(f"{name}={name}" for name in keywords), *options]
    if original.co_posonlyargcount:
        positional.insert(original.co_posonlyargcount, "/")
    parameters = [*positional, *(rest or (["*"] if keywords else [])), *keywords, *options]
    text = _TEMPLATE.format(parameters=", ".join(parameters), arguments=", ".join(arguments))
    if text not in _compiled:
        _compiled[text] = _function_in(_function_in(compile(text, "<autopatch guard>", "exec")))
    return _compiled[text]


def _function_in(code: CodeType) -> CodeType:
    return next(each for each in code.co_consts if isinstance(each, type(code)))
