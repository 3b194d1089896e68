import pytest
from sandbox import BROKEN, write

SUITE = "import toylib\ndef test_scale(): assert toylib.scale(-1) == {}"
STOPPED = 4


@pytest.fixture(params=[(), ("-n", "1")], ids=["alone", "xdist"])
def run(toy, request):
    write(toy.cwd / "test_toy.py", SUITE.format(-2))

    def run(*arguments, exits=0, **variables):
        plugins = ("-p", "autopatch", "-p", "xdist", "-p", "no:cacheprovider", *request.param)
        done = toy.call(
            *("-m", "pytest", *plugins, *arguments),
            exits=exits,
            PYTEST_DISABLE_PLUGIN_AUTOLOAD=1,
            **variables,
        )
        return done.stdout + done.stderr

    return run


def test_the_header_names_the_patches_and_the_summary_the_failures(toy, run):
    toy.patch("toylib.bad", BROKEN)
    text = run("--autopatch-require=toylib.fix")
    assert f"digest {toy.json('status')['digest']}, selected: toylib.bad, toylib.fix" in text
    assert "patch toylib.bad failed: on toylib.ops, KeyError" in run().partition("= autopatch =")[2]


def test_require_stops_the_run(toy, run):
    text = run("--autopatch-require=toylib.fix", exits=STOPPED, AUTOPATCH_DISABLE="toylib")
    assert "patch toylib.fix is required, but is disabled" in text and "Traceback" not in text


def test_the_ini_option_notices_a_file_that_moved(toy, run):
    toy.patch("toylib.guard", "patch.after_file('hopper/mm.py')(lambda module: None)")
    write(toy.cwd / "pytest.ini", "[pytest]\nautopatch_require = toylib.fix, toylib.guard")
    path = write(toy.site / "toylib/hopper/mm.py", "")
    assert "1 passed" in run()
    path.rename(path.with_name("matmul.py"))
    assert "hopper/mm.py has moved" in run(exits=STOPPED)


def test_off_reaches_conftests_and_libraries_that_plugins_imported(toy, run):
    write(toy.cwd / "test_toy.py", SUITE.format(-1))
    write(toy.cwd / "conftest.py", "import toylib")
    write(toy.cwd / "pytest.ini", "[pytest]\nautopatch_require = toylib.fix")
    assert "autopatch: off" in run("--autopatch-off")
    assert "1 passed" in run("--autopatch-off", "-p", "toylib")


def test_it_is_active_on_install_silent_and_cheap_when_unused(box):
    box.patch()
    write(
        box.cwd / "test_x.py",
        "import sys\ndef test(): assert 'autopatch._runtime.engine' not in sys.modules",
    )
    done = box.call("-m", "pytest", "-W", "error", "-p", "no:hypothesispytest")
    assert "autopatch: no patch selected" in done.stdout


def test_a_library_whose_assertions_pytest_rewrites(toy):
    write(toy.cwd / "conftest.py", "import pytest; pytest.register_assert_rewrite('toylib')")
    rewritten = "\ndef test_rewritten(): assert 'Rewriting' in repr(toylib.ops.__loader__)"
    write(toy.cwd / "test_toy.py", SUITE.format(-2) + rewritten)
    assert "2 passed" in toy.call("-m", "pytest", "-p", "no:hypothesispytest").stdout
