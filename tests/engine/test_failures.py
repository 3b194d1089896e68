"""A patch is all or nothing, and its failure costs one warning."""

import pytest
from sandbox import BROKEN, FIX, OPS, PATCHED, SHOW, UNPATCHED

FAULTS = {
    "raises": BROKEN,
    "syntax error": "def (",
    "file raises": "1 / 0",
    "file exits": "raise SystemExit(3)",
    "hook exits": "@patch.after('toylib.ops')\ndef fix(module): raise SystemExit(3)",
    "target gone": FIX.replace('"scale"', '"gone"'),
    "no patch": "del patch",
    "bad range": "patch = Patch(kind='crash', affects='1.0')",
    "a field is assigned": "patch.opt_in = False",
    "bad kind": "patch = Patch(kind='bug', affects='>=1')",
    "bare decorator": "@patch.after\ndef fix(module): pass",
    "missing dependency": "import not_installed",
    "probe raises": "patch = Patch(kind='crash', affects='', trust_version=False)\n"
    "patch.probe(lambda module: 1 / 0)\n" + FIX,
    "around raises first": "@patch.around('toylib.ops')\ndef fix(module, run): 1 / 0",
    "around raises last": "@patch.around('toylib.ops')\ndef fix(module, run): run(); 1 / 0",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failure_is_one_warning_or_under_strict_an_error(toy, fault):
    toy.patch("toylib.bad", FAULTS[fault])
    code = f"{SHOW}; import autopatch; print(toylib.ops.LIMIT, autopatch.status()[0]['state'])"
    done = toy.run(code, "-W", "error")
    assert done.stdout.split() == [PATCHED, "1", "failed"]
    (warning,) = done.stderr.splitlines()
    assert "AutopatchWarning" in warning and "toylib.bad" in warning

    last_line = toy.run(SHOW, exits=1, AUTOPATCH_STRICT=1).stderr.splitlines()[-1]
    assert last_line.startswith("autopatch.AutopatchError: patch toylib.bad failed")


def test_disabling_a_broken_patch_silences_it(toy):
    toy.patch("toylib.bad", "def (")
    assert toy.output(SHOW, AUTOPATCH_DISABLE="toylib.bad", AUTOPATCH_STRICT=1) == PATCHED


def test_strict_survives_a_retry_and_a_library_that_swallows_errors(box):
    box.toylib(__init__="try:\n    from . import ops\nexcept Exception:\n    pass")
    box.patch(body=BROKEN)
    code = """
        for _ in range(2):
            try:
                import toylib
            except RuntimeError as error:
                print("toylib.fix" in str(error))
    """
    assert box.output(code, AUTOPATCH_STRICT=1).split() == ["True", "True"]


def test_a_later_hook_undoes_the_earlier_ones_even_in_copies(box):
    box.toylib(ops=OPS + "TABLE = {'old': 1}\nEVENTS = []", late="")
    body = """
        @patch.after("toylib.ops")
        def more(module):
            patch.set(module, "ADDED", 1)
            patch.set_item(module.TABLE, "old", 2)
            patch.set_item(module.TABLE, "new", 3)
            patch.on_undo(lambda: module.EVENTS.append("undone"))

        @patch.after("toylib.late")
        def fail(module):
            raise KeyError
    """
    box.patch(body=FIX + "\n".join(line[8:] for line in body.splitlines()))
    code = f"""
        import importlib
        {SHOW}
        import toylib.late
        ops = toylib.ops
        print(toylib.scale(-1), ops.scale(-1), hasattr(ops, "ADDED"), ops.TABLE, ops.EVENTS)
        print(importlib.reload(toylib.late) and importlib.reload(ops).scale(-1))
    """
    done = box.run(code)
    assert done.stdout.splitlines() == [PATCHED, "-1 -1 False {'old': 1} ['undone']", UNPATCHED]
    assert len(done.stderr.splitlines()) == 1


def test_ctrl_c_in_a_hook_is_the_users_and_leaves_nothing_half_done(box):
    box.toylib()
    box.patch(
        body="""
        @patch.after("toylib.ops")
        def fix(module):
            import os
            patch.set(os, "HALF", 1)
            raise KeyboardInterrupt
        """
    )
    code = """
        import os
        try:
            import toylib
        except KeyboardInterrupt:
            print(hasattr(os, "HALF"))
    """
    assert box.output(code) == "False"


def test_an_unselected_patch_file_leaves_nothing_changed(box):
    box.toylib()
    box.patch(body="import os\npatch.set(os, 'CHANGED', 1)", affects="<1")
    assert box.output("import os, toylib; print(hasattr(os, 'CHANGED'))") == "False"


RESCUE = """
    @patch.around("toylib.ops")
    def rescue(module, run):
        try:
            run()
        except AttributeError:
            patch.set(module, "scale", lambda x: "rescued")
"""


def test_around_serves_a_body_that_raises(box):
    box.toylib(ops="None.missing")
    box.patch(body=RESCUE)
    assert box.output(SHOW) == "rescued"


def test_an_error_of_the_body_is_not_the_patchs(box):
    box.toylib(ops="print('body')\nraise ValueError('boom')")
    box.patch(body=RESCUE)
    code = "try:\n    import toylib\nexcept ValueError as error:\n    print(error)"
    assert box.output(code).split() == ["body", "boom"]
    assert box.state(code) == "applied"


def test_around_serves_a_module_run_with_dash_m(box):
    box.toylib(tool="import sys\nprint('body', __name__, sys.argv[1:])\nsys.exit(4)")
    body = """
        @patch.around("toylib.tool")
        def fix(module, run):
            print("before", module.__name__)
            run()
    """
    box.patch(body=body)
    done = box.call("-m", "toylib.tool", "x", exits=4)
    assert (done.stdout, done.stderr) == ("before __main__\nbody __main__ ['x']\n", "")
    done = box.run("import runpy; runpy.run_module('toylib.tool', run_name='__main__')", exits=4)
    assert done.stdout.startswith("before __main__\nbody")
