"""The hook beside real import hooks of other packages, whichever is in front."""

import importlib.util

import pytest
from sandbox import PATCHED, SHOW

OTHER_HOOKS = {
    "ddtrace": (
        "from ddtrace.internal.module import ModuleWatchdog as Watchdog\n"
        "Watchdog.is_installed() or Watchdog.install()\n"
        "Watchdog.register_module_hook('toylib.ops', lambda module: print('theirs'))"
    ),
    "jaxtyping": ("import jaxtyping\njaxtyping.install_import_hook('toylib', 'checker.check')"),
}
CHECKER = "def check(function, *rest):\n    print('theirs')\n    return function"
QUIET = dict.fromkeys(
    ("DD_INSTRUMENTATION_TELEMETRY_ENABLED", "DD_REMOTE_CONFIGURATION_ENABLED", "DD_TRACE_ENABLED"),
    "false",
) | {"DD_CRASHTRACKING_ENABLED": "false"}


@pytest.mark.parametrize("other", OTHER_HOOKS)
def test_both_hooks_run(toy, other):
    if not importlib.util.find_spec(other):
        pytest.skip(f"{other} is not installed")
    toy.library("checker", None, {"checker.py": CHECKER})
    code = f"{OTHER_HOOKS[other]}\nimport colorsys\n{SHOW}"
    lines = toy.run(code, **QUIET).stdout.split()
    assert (set(lines[:-1]), lines[-1]) == ({"theirs"}, PATCHED)
