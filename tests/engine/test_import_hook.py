"""Nothing may differ but the patches. Every test runs in a fresh process."""

import shutil
import sys
import zipfile

import pytest
from sandbox import FIX, OPS, PATCHED, SHOW, UNPATCHED, write

MARK = """
@patch.after({!r})
def mark(module):
    patch.set(module, "marked", getattr(module, "marked", 0) + 1)
"""


def test_a_reexport_gets_the_fix(toy):
    assert toy.output(SHOW) == PATCHED
    assert toy.output(SHOW, AUTOPATCH_DISABLE=1) == UNPATCHED


def test_start_up_adds_one_module_and_one_finder(toy):
    code = "import sys; print(sorted(sys.modules)); print(len(sys.meta_path))"
    modules, finders = toy.output(code, AUTOPATCH_PATH=toy.cwd).splitlines()
    (toy.site / "autopatch.pth").write_text("")
    bare_modules, bare_finders = toy.output(code).splitlines()
    assert set(eval(modules)) - set(eval(bare_modules)) == {"autopatch"}
    assert int(finders) == int(bare_finders) + 1


def test_a_patched_import_needs_no_dependency_and_reads_no_other_library(toy):
    toy.patch("other.fix", "raise SystemExit('read')")
    (toy.site / "dependencies.pth").unlink()
    code = f"""
        import sys
        opened, events = [], ("open", "os.listdir")
        sys.addaudithook(lambda event, args: event in events and opened.append(args))
        {SHOW}
        print([path for path, *_ in opened if "/other" in str(path)])
        print("importlib.metadata" in sys.modules)
    """
    assert toy.output(code).split() == [PATCHED, "[]", "False"]


def test_a_library_that_a_later_pth_puts_on_the_path(box):
    box.toylib(None, into=box.site / "vendor/python_packages")
    box.library("toy-dsl", "1.0", {"zz_vendor.pth": "vendor/python_packages"})
    box.patch(distribution="toy-dsl")
    assert box.output(SHOW) == PATCHED


def test_a_library_that_an_earlier_pth_imported_is_patched_late(toy):
    write(toy.site / "aa_early.pth", "import toylib")
    assert toy.rows()["toylib.fix"]["reason"] == "late"
    assert toy.output("import toylib; print(toylib.ops.scale(-1))") == PATCHED


def test_the_real_loader_stays_visible(toy):
    write(toy.site / "toylib/data.txt", "payload")
    write(toy.site / "toylib/ops.py", OPS + "print(type(__loader__), type(__spec__.loader))")
    done = toy.same_without_hook("""
        import importlib.resources, inspect, pickle, pkgutil, toylib
        for module in (toylib, toylib.ops):
            print(type(module.__loader__), module.__loader__ is module.__spec__.loader)
            print(vars(module.__loader__), type(module.__spec__), sorted(vars(module)))
            print(pickle.loads(pickle.dumps(module.__spec__)) == module.__spec__)
        print(importlib.resources.files("toylib").joinpath("data.txt").read_text())
        print(pkgutil.get_data("toylib", "data.txt"), inspect.getsource(toylib.ops))
        print([found.name for found in pkgutil.iter_modules(toylib.__path__)])
    """)
    assert done.returncode == 0 and "payload" in done.stdout


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("raise ValueError('boom')", "ValueError: boom"),
        ("def (", "SyntaxError"),
        ("import not_there", "ModuleNotFoundError"),
        ("import warnings; warnings.warn('old', stacklevel=2)", "__init__.py:1: UserWarning"),
        ("import warnings; warnings.warn('old', stacklevel=3)", "<string>:1: UserWarning"),
    ],
)
def test_tracebacks_and_warnings_look_the_same(toy, body, expected):
    toy.toylib(ops=f"{OPS}\n{body}")
    assert expected in toy.same_without_hook("import toylib", exits=None).stderr


def test_a_missing_watched_library_raises_as_usual(box):
    box.patch()
    assert "No module named 'toylib'" in box.same_without_hook("import toylib", exits=1).stderr


def test_find_spec_imports_and_patches_nothing(toy):
    toy.patch(body="print('patch file ran')")
    done = toy.same_without_hook("""
        import copy, importlib.machinery, importlib.util, pickle, sys
        spec = importlib.util.find_spec("toylib")
        real = importlib.machinery.SourceFileLoader
        print("toylib" in sys.modules, isinstance(spec.loader, real))
        print(type(pickle.loads(pickle.dumps(spec)).loader), type(copy.deepcopy(spec).loader))
        print(spec.loader.get_source("toylib"), spec.loader.get_code("toylib").co_names)
        print(spec == importlib.util.find_spec("toylib"))
    """)
    assert done.stdout.startswith("False True")


@pytest.mark.parametrize("lazy", [False, True])
def test_a_spec_that_is_executed_later(toy, lazy):
    code = f"""
        import importlib.util, sys
        spec = importlib.util.find_spec("toylib")
        if {lazy}:
            spec.loader = importlib.util.LazyLoader(spec.loader)
        module = sys.modules["toylib"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        import autopatch; autopatch.status()
        print("toylib.ops" in sys.modules, module.scale(-1), type(module.__loader__).__name__)
    """
    assert toy.output(code).split() == [str(not lazy), PATCHED, "SourceFileLoader"]


def test_a_loader_that_is_taken_before_its_module_is_made(toy):
    code = """
        import importlib.util, sys
        spec = importlib.util.find_spec("toylib")
        run = spec.loader.exec_module
        run(sys.modules.setdefault("toylib", importlib.util.module_from_spec(spec)))
        print(sys.modules["toylib"].scale(-1))
    """
    assert toy.output(code) == PATCHED


def test_reload_patches_the_new_function_once(box):
    box.toylib()
    box.patch(body=FIX.replace("original(abs(x), factor) *", "100 + original(abs(x), factor) *"))
    code = """
        import importlib, toylib
        for _ in range(2):
            importlib.reload(toylib.ops), importlib.reload(toylib)
        print(toylib.scale(-1), type(toylib.ops.__loader__).__name__)
    """
    assert box.output(code) == "98 SourceFileLoader"


def test_a_failed_import_then_a_retry(toy):
    toy.toylib(ops=f"import os\nassert os.environ.get('READY')\n{OPS}")
    code = f"""
        import os
        try:
            import toylib
        except AssertionError:
            os.environ["READY"] = "1"
        {SHOW}
    """
    assert toy.output(code) == PATCHED


def test_circular_imports_wait_for_the_end_of_the_module(toy):
    toy.toylib(ops=f"from . import helper\n{OPS}", helper="from . import ops")
    assert toy.output(SHOW) == PATCHED


def test_a_consumer_that_is_half_imported_is_patched_when_it_ends(box):
    box.toylib()
    box.library("consumer", None, {"consumer.py": "import toylib\nmarked = 10"})
    box.patch(body=MARK.format("consumer"))
    code = "from consumer import marked, __spec__ as spec; print(marked, type(spec).__name__)"
    assert box.output(code) == "11 ModuleSpec"


def test_another_librarys_module_that_is_loaded_fires_at_once(box):
    box.toylib()
    box.patch(body=MARK.format("colorsys"))
    assert box.output("import colorsys, toylib; print(colorsys.marked)") == "1"
    assert box.output("import toylib, colorsys; print(colorsys.marked)") == "1"


def test_a_module_that_replaces_itself(box):
    swap = "import sys, types; sys.modules[__name__] = types.SimpleNamespace(scale=scale)"
    box.toylib(ops=OPS + swap)
    box.patch()
    assert box.output(SHOW) == PATCHED


def test_a_namespace_package(box):
    box.library("toylib", "1.0", {"toylib/ops.py": OPS})
    box.patch(body=FIX + MARK.format("toylib"))
    assert box.output("import toylib.ops; print(toylib.ops.scale(-1), toylib.marked)") == "-2 1"
    done = box.same_without_hook("""
        import importlib.util
        print(importlib.util.find_spec("toylib").loader)
        import toylib
        print(type(toylib.__loader__), toylib.__loader__ is toylib.__spec__.loader, toylib.__file__)
        print(type(importlib.reload(toylib).__loader__), list(toylib.__path__))
    """)
    assert done.stdout.count("NamespaceLoader") == 2


def test_a_stray_folder_with_a_librarys_name_is_no_library(box):
    (box.cwd / "toylib").mkdir()
    box.patch(body="@patch.probe\ndef probe(module): 1 / 0\n" + MARK.format("toylib"))
    assert box.state() == "absent"


def test_a_zipped_library(box):
    box.toylib(into=box.folder / "tree")
    box.patch()
    with zipfile.ZipFile(box.folder / "toy.zip", "w") as archive:
        for path in (box.folder / "tree").rglob("*"):
            archive.write(path, path.relative_to(box.folder / "tree"))
    code = f"{SHOW}; print(type(toylib.ops.__loader__).__name__)"
    assert box.output(code, PYTHONPATH=box.folder / "toy.zip").split() == [PATCHED, "zipimporter"]


@pytest.mark.parametrize("name", ["_csv", "_symtable", "_decimal"])
def test_extension_and_built_in_modules(box, name):
    box.toylib()
    box.patch(body=MARK.format(name))
    assert box.output(f"import toylib, {name}; print({name}.marked)") == "1"
    done = box.same_without_hook(f"import toylib, {name}; print({name}.__loader__.__module__)")
    assert done.stdout.startswith("_frozen_importlib")


def test_a_module_run_with_dash_m(toy):
    toy.toylib(tool="from . import ops\nprint(ops.scale(-1), __name__, type(__loader__).__name__)")
    toy.patch("toylib.mark", MARK.format("toylib.tool"))
    assert toy.call("-m", "toylib.tool").stdout == "-2 __main__ SourceFileLoader\n"


CLAIMS_EVERYTHING = """
    import importlib.machinery, sys
    class Greedy:
        def find_spec(self, name, path=None, target=None):
            return importlib.machinery.PathFinder.find_spec(name, path) if "toy" in name else None
"""


def test_a_finder_put_in_front_keeps_its_place_and_still_serves(toy):
    code = f"""{CLAIMS_EVERYTHING}
    class Loud(Greedy):
        def find_spec(self, name, *rest):
            seen.append(name)
            return super().find_spec(name, *rest)
    seen = []
    sys.meta_path.insert(0, Loud())
    import colorsys
    {SHOW}
    print([name for name in seen if name in ("colorsys", "toylib", "toylib.ops")])
    """
    assert toy.output(code).splitlines() == [PATCHED, "['colorsys', 'toylib', 'toylib.ops']"]


def test_a_library_that_a_finder_in_front_started_is_picked_up_half_way(toy):
    toy.toylib(__init__="import colorsys\nfrom .ops import scale")
    toy.patch("toylib.mark", MARK.format("toylib"))
    code = f"""{CLAIMS_EVERYTHING}
    sys.meta_path.insert(0, Greedy())
    {SHOW}
    print(toylib.marked)
    """
    assert toy.output(code).split() == [PATCHED, "1"]


def test_a_finder_behind_ours_serves_the_library(box):
    box.toylib(into=box.folder / "elsewhere")
    box.patch()
    code = f"""
        import importlib.machinery, sys
        class Editable:
            def find_spec(self, name, path=None, target=None):
                return importlib.machinery.PathFinder.find_spec(name, ["../elsewhere"])
        sys.meta_path.append(Editable())
        {SHOW}
    """
    assert box.output(code) == PATCHED


@pytest.mark.parametrize("between", ["pass", "import colorsys"])
def test_wrapts_post_import_hooks_run_beside_ours(toy, between):
    code = f"""
        import wrapt
        wrapt.register_post_import_hook(lambda module: print("wrapt"), "toylib")
        wrapt.register_post_import_hook(lambda module: print("wrapt"), "toylib.ops")
        {between}
        {SHOW}
        print(type(toylib.ops.__loader__).__name__, type(toylib.__spec__.loader).__name__)
    """
    # wrapt 1.14 leaves its own loader on a module, with or without autopatch.
    loaders = toy.output(code, AUTOPATCH_DISABLE="1").split()[-2:]
    assert toy.output(code).split() == ["wrapt", "wrapt", PATCHED, *loaders]


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="find_module is gone")
def test_a_legacy_finder_keeps_its_turn(toy):
    code = """
        import importlib.machinery, sys
        class Old:
            def find_module(self, name, path=None):
                if name == "toylib":
                    raise ImportError("blocked")
        sys.meta_path.insert(1, Old())
        import toylib
    """
    assert "blocked" in toy.run(code, exits=1).stderr


BACK_END = """
    @patch.after_file("hopper/ops/mm.py")
    def fix(module):
        patch.set(module, "GUARDED", True)
"""


def test_after_file_patches_each_copy_under_any_name(box):
    names = ["backend/hopper/ops/mm", "backend/grasshopper/ops/mm", "backend/hopper/ops/gemm"]
    box.toylib(**dict.fromkeys(names, "GUARDED = False"))
    write(box.cwd / "outside/hopper/ops/mm.py", "GUARDED = False")
    box.patch(body=BACK_END)
    code = """
        import importlib, sys, toylib
        sys.path.append(toylib.__path__[0] + "/backend")
        for name in ["hopper.ops.mm", "toylib.backend.hopper.ops.mm", "grasshopper.ops.mm",
                     "hopper.ops.gemm", "outside.hopper.ops.mm"]:
            print(importlib.import_module(name).GUARDED)
    """
    assert box.output(code).split() == ["True", "True", "False", "False", "False"]


def test_importing_os_afresh_while_files_are_watched(box):
    box.toylib()
    box.patch(body=BACK_END)
    code = """
        import sys, toylib
        sys.path.insert(0, sys.modules.pop("os").__file__.removesuffix("os.py") + "./")
        sys.meta_path.insert(0, sys.modules["_frozen_importlib_external"].PathFinder)
        import os
        print(os.sep)
    """
    assert box.output(code) == "/"


def test_a_file_run_by_its_location_is_patched(box):
    box.toylib(**{"hopper/ops/mm": "GUARDED = False"})
    box.patch(body=BACK_END)
    code = """
        import importlib.util, toylib
        path = toylib.__path__[0] + "/hopper/ops/mm.py"
        spec = importlib.util.spec_from_file_location("mm", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    """
    assert box.state(code) == "applied"


def test_another_copy_imported_later_is_judged_afresh(toy):
    shutil.copytree(toy.site / "toylib", toy.folder / "newer/toylib")
    toy.library("toylib", "2.0", {}, into=toy.folder / "newer")
    code = f"""
        import sys
        {SHOW}
        del sys.modules["toylib"], sys.modules["toylib.ops"]
        sys.path.insert(0, {str(toy.folder / "newer")!r})
        {SHOW}
    """
    assert toy.output(code).split() == [PATCHED, UNPATCHED]


def test_a_patch_file_that_imports_its_library(box):
    box.toylib()
    box.patch(body="import toylib.ops\n" + FIX)
    assert box.output(SHOW) == PATCHED
