"""install, when_imported, status, digest and require."""

import shutil

import pytest
from sandbox import BROKEN, FIX, PATCHED, SHOW, UNPATCHED, write

DIGEST = "import autopatch; print(autopatch.digest())"


def test_install_serves_python_dash_s_and_is_idempotent(toy):
    code = f"""
        import sys, autopatch
        finders = len(sys.meta_path)
        autopatch.install(), autopatch.install()
        {SHOW}
        autopatch.install()
        print(len(sys.meta_path) - finders, autopatch.status()[0]["reason"])
    """
    assert toy.output(code, "-S", PYTHONPATH=toy.site).splitlines() == [
        "-2",
        "1 patched toylib.ops",
    ]
    assert toy.output(f"import autopatch; {SHOW}", "-S", PYTHONPATH=toy.site) == UNPATCHED


def test_install_patches_what_is_already_imported(toy):
    code = "import autopatch, toylib; autopatch.install(); assert toylib.ops.scale(-1) == -2"
    row = toy.rows(code, "-S", PYTHONPATH=toy.site)["toylib.fix"]
    assert (row["state"], row["reason"]) == ("applied", "late")


def test_install_respects_disable(toy):
    assert toy.output(f"import autopatch; autopatch.install(); {SHOW}", AUTOPATCH_DISABLE=1) == "-1"


def test_install_puts_back_a_finder_that_was_removed(toy):
    assert toy.output(
        f"import autopatch, sys; del sys.meta_path[0]; autopatch.install(); {SHOW}"
    ) == (PATCHED)


@pytest.mark.parametrize("disable", "01")
def test_when_imported_follows_each_execution(box, disable):
    swap = "import sys; sys.modules[__name__] = 'replaced'"
    box.library("x", None, {"plain.py": "", "space/a.py": "", "swap.py": swap})
    code = """
        import autopatch, importlib
        for name in ("plain", "space", "swap", "os"):
            autopatch.when_imported(name, lambda module: print(getattr(module, "__name__", module)))
        import plain, space.a, swap
        importlib.reload(plain)
    """
    assert box.output(code, AUTOPATCH_DISABLE=disable).split() == [
        *("os", "plain", "space", "replaced", "plain")
    ]


def test_when_imported_sees_the_patched_module_and_its_errors_propagate(toy):
    code = """
        import autopatch
        autopatch.when_imported("toylib.ops", lambda ops: {}[ops.scale(-1)])
        import toylib
    """
    assert toy.run(code, exits=1).stderr.endswith("KeyError: -2\n")


def test_when_imported_waits_for_a_lazy_module(box):
    box.library("x", None, {"plain.py": "VALUE = 1"})
    code = """
        import autopatch, importlib.util, sys
        spec = importlib.util.find_spec("plain")
        spec.loader = importlib.util.LazyLoader(spec.loader)
        module = sys.modules["plain"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        autopatch.when_imported("plain", lambda module: print("loaded"))
        print("waiting")
        module.VALUE
    """
    assert box.output(code).split() == ["waiting", "loaded"]


def test_status_imports_no_library(toy):
    row = toy.rows("import autopatch, sys; autopatch.status(); assert 'toylib' not in sys.modules")
    assert row["toylib.fix"].items() >= {"library": "toylib", "version": "1.0"}.items()
    assert row["toylib.fix"]["kind"] == "wrong-result"


def test_the_digest_ignores_paths_progress_probes_and_reproducers(toy):
    toy.patch("toylib.probed", "patch.probe(lambda module: False)\n" + FIX, trust_version=False)
    digest = toy.output(DIGEST)
    toy.patch("toylib.old", affects="<1")
    toy.patch(reproducer="# edited")
    shutil.move(toy.catalogue, toy.folder / "moved")
    assert toy.output(f"import toylib; {DIGEST}", AUTOPATCH_PATH=toy.folder / "moved") == digest


def test_the_digest_covers_ids_contents_and_helpers(toy):
    digests = [toy.output(DIGEST), toy.output(DIGEST, AUTOPATCH_DISABLE="toylib.fix")]
    toy.patch(body=FIX + "# edited")
    digests.append(toy.output(DIGEST))
    toy.patch(body="from .. import helper" + FIX)
    for text in ("", "# edited"):
        write(toy.catalogue / "toylib/helper.py", text)
        digests.append(toy.output(DIGEST))
    (toy.catalogue / "toylib/fix").rename(toy.catalogue / "toylib/renamed")
    digests.append(toy.output(DIGEST))
    assert len(set(digests)) == len(digests)


REQUIRE = "import autopatch; autopatch.require('toylib.fix')"
GUARD = """
    patch.probe(lambda module: module.FAULTY)
    patch.after_file("toylib/ops2/mm.py")(lambda module: None)
    patch.after_file("hopper/ops/mm.py")(lambda module: None)
"""


def test_require_imports_the_targets(box):
    box.toylib(__init__="")
    box.patch()
    assert box.state(REQUIRE) == "applied"


@pytest.mark.parametrize(
    ("files", "faulty", "outcome"),
    [
        (["ops2/mm", "hopper/ops/mm"], True, "applied"),
        (["ops2/mm", "hopper/ops/mm"], False, "unaffected"),
        (["ops2/mm"], False, "unaffected"),
        (["ops2/mm", "hopper/ops/matmul"], True, "hopper/ops/mm.py has moved"),
        (["ops2/matmul", "hopper/ops/matmul"], True, "has moved"),
        (["elsewhere/mm"], True, "is pending"),
    ],
)
def test_require_finds_lazily_loaded_files(box, files, faulty, outcome):
    box.toylib(**dict.fromkeys(files, f"FAULTY = {faulty}"))
    box.patch(body=GUARD, trust_version=False)
    if " " in outcome:
        assert outcome in box.run(REQUIRE, exits=1).stderr
    else:
        assert box.state(REQUIRE) == outcome


def test_require_accepts_what_needs_no_patch(box):
    box.patch()
    assert box.state(REQUIRE) == "absent"
    box.toylib("2.0")
    assert box.state(REQUIRE) == "unaffected"


def test_require_says_why_it_raises(toy):
    def last_line(code=REQUIRE, *flags, **variables):
        return toy.run(code, *flags, exits=1, **variables).stderr.splitlines()[-1]

    assert "is disabled: AUTOPATCH_DISABLE" in last_line(AUTOPATCH_DISABLE=1)
    assert "the hook is not active" in last_line(REQUIRE, "-S", PYTHONPATH=toy.site)
    assert "did you mean toylib.fix?" in last_line(REQUIRE.replace("fix", "fox"))
    toy.patch(body=BROKEN)
    assert "is failed: on toylib.ops, KeyError" in last_line()
    toy.toylib("1.5.dev0")
    assert "is untested" in last_line()
