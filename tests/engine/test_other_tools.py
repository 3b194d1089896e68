"""Tools that change how modules are found or run. They work as before, and the fix is in force."""

import pytest
from sandbox import EDIT, FIX, PATCHED, SHOW, write

# Its annotations name what only a type checker imports, and it has a helper.
ANNOTATED = """
from .. import helper
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

@patch.after("toylib.ops")
def fix(module: "ModuleType") -> None:
    from ..lazy import sign

    @patch.wrap(module, "scale")
    def scale(original, x, factor=2):
        return original(helper.size(x), factor) * sign(x)
"""


@pytest.fixture(params=["wrap", "edit"])
def fixed(box, request):
    box.toylib()
    box.patch(body=ANNOTATED if request.param == "wrap" else EDIT)
    write(box.catalogue / "toylib/helper.py", "def size(x: 'Number'): return abs(x)")
    write(box.catalogue / "toylib/lazy.py", "def sign(x: 'Number'): return 1 if x >= 0 else -1")
    return box


@pytest.mark.parametrize("claims", [False, True])
def test_a_finder_pops_itself_and_no_other(fixed, claims):
    code = f"""
        import importlib.machinery, sys
        class Theirs:
            def find_spec(self, name, path=None, target=None):
                return importlib.machinery.PathFinder.find_spec(name, path) if {claims} else None
        before, theirs = list(sys.meta_path), Theirs()
        sys.meta_path.insert(0, theirs)
        import colorsys
        {SHOW}
        print(sys.meta_path.pop(0) is theirs, sys.meta_path == before)
    """
    assert fixed.output(code).split() == [PATCHED, "True", "True"]


@pytest.mark.parametrize(
    "change",
    [
        "sys.meta_path = tuple(sys.meta_path[::-1])",
        "sys.meta_path = sys.meta_path[1:]",
        "sys.meta_path.append(sys.meta_path.pop(0))",
        "sys.meta_path *= 2",
        "sys.meta_path.insert(0, type('F', (), {'find_spec': lambda *_: None, '__eq__': 1})())",
    ],
)
def test_whatever_was_done_to_meta_path(fixed, change):
    assert fixed.output(f"import sys; {change}; import colorsys; {SHOW}") == PATCHED


CHECKERS = {
    "beartype": "from beartype.claw import beartype_all; beartype_all()",
    "typeguard, everything": "import typeguard; typeguard.install_import_hook()",
    "typeguard, the library": "import typeguard; typeguard.install_import_hook('toylib')",
}


@pytest.mark.parametrize("checker", CHECKERS)
def test_under_a_type_checkers_hook_both_do_their_work(fixed, checker):
    pytest.importorskip(checker.partition(",")[0])
    ops = fixed.site / "toylib/ops.py"
    ops.write_text(f"{ops.read_text()}\ndef typed(x: int): pass")
    code = f"""
        {CHECKERS[checker]}
        {SHOW}
        import autopatch
        print(autopatch.status()[0]["state"])
        try:
            toylib.ops.typed("text")
        except Exception:
            print("checked")
    """
    assert fixed.output(code, "-W", "ignore::DeprecationWarning").split() == [
        PATCHED,
        "applied",
        "checked",
    ]


MOCKS = {
    "os": "mock.patch.multiple('os', listdir=refuse, stat=refuse, access=refuse, getcwd=refuse)",
    "os.path": "mock.patch.multiple('os.path', exists=refuse, join=refuse, abspath=refuse)",
    "open": "mock.patch('builtins.open', mock.mock_open(read_data='x'))",
    "__import__": "mock.patch('builtins.__import__', only_toylib)",
    "sys.modules": "mock.patch.dict(sys.modules)",
    "environ": "mock.patch.dict('os.environ', clear=True)",
}


@pytest.mark.parametrize("mocked", MOCKS)
def test_a_library_that_is_first_imported_under_a_mock(fixed, mocked):
    moved = fixed.catalogue.rename(fixed.folder / "patches")
    code = f"""
        import sys, typing
        # Under the mock, the standard library could not resolve its own lazy imports.
        class Resolved(typing.NamedTuple):
            field: "int"
        from unittest import mock
        def refuse(*args, **kwargs):
            raise PermissionError("mocked")
        def only_toylib(name, globals=None, locals=None, names=(), level=0, real=__import__):
            if not (level or name in ("toylib", "_io")):  # No source file loads without _io.
                raise ImportError("mocked")
            return real(name, globals, locals, names, level)
        with {MOCKS[mocked]}:
            {SHOW}
        {SHOW}
        import autopatch
        print(autopatch.status()[0]["state"])
    """
    assert fixed.output(code, AUTOPATCH_PATH=moved).split() == [PATCHED, PATCHED, "applied"]


def test_a_pytest_run_with_pyfakefs(fixed):
    pytest.importorskip("pyfakefs")
    suite = """
        import os, sys
        finders = list(sys.meta_path)
        def test_inside(fs):
            import colorsys, toylib
            assert toylib.scale(-1) == -2 and not os.path.exists(__file__)
        def test_after():
            import autopatch, toylib
            assert sys.meta_path == finders and toylib.scale(-1) == -2
            assert autopatch.status()[0]["state"] == "applied"
    """
    write(fixed.cwd / "test_fake.py", suite)
    done = fixed.call(
        *("-m", "pytest", "-p", "pyfakefs.pytest_plugin"), PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
    )
    assert "2 passed" in done.stdout and "Autopatch" not in done.stdout


def test_reading_metadata_leaves_the_process_as_it_was(box):
    box.toylib(None)
    write(box.site / "toylib.egg-info/PKG-INFO", "Name: toylib\nVersion: 1.0\n")
    box.patch(body=FIX)
    code = f"""
        import importlib.metadata, sys
        finders = list(sys.meta_path)
        {SHOW}
        print(sys.meta_path == finders, type(importlib.metadata.distribution("toylib")).__module__)
    """
    assert box.output(code).split() == [PATCHED, "True", "importlib.metadata"]


@pytest.mark.parametrize("method", ["exec_module", "get_code", "create_module"])
def test_a_hook_that_wraps_a_method_of_the_loader_in_place(fixed, method):
    code = f"""
    import importlib.util, sys
    class Finder:
        busy = False
        def find_spec(self, name, path, target=None):
            if self.busy or not name.startswith("toylib"):
                return None
            self.busy = True
            spec = importlib.util.find_spec(name)
            self.busy = False
            inner = spec.loader.{method}
            spec.loader.{method} = lambda argument: seen.append(name) or inner(argument)
            return spec
    seen = []
    sys.meta_path.insert(0, Finder())
    {SHOW}
    print(seen.count("toylib"))
    """
    assert fixed.output(code).split() == [PATCHED, "1"]
