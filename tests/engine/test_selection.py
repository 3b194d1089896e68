"""Which patches are chosen: by version, probe, variables and source."""

import json

import pytest
from sandbox import FIX, PATCHED, SHOW, UNPATCHED, write

PROBE = "@patch.probe\ndef probe(module): return {}\n" + FIX


@pytest.mark.parametrize(
    ("version", "fields", "probe", "state"),
    [
        ("1.4", {}, None, "applied"),
        ("1.4+cu128", {"affects": "==1.4"}, None, "applied"),
        ("1.4.post1", {}, None, "applied"),
        ("2.0", {}, None, "unaffected"),
        ("1.6", {"affects": [">=1.2,<1.5", "==1.7"]}, None, "unaffected"),
        ("1.7", {"affects": [">=1.2,<1.5", "==1.7"]}, None, "applied"),
        ("1.4", {"tested": "1.4"}, False, "applied"),
        ("2.0", {"tested": "2.0"}, True, "unaffected"),
        ("1.5", {"tested": "1.4"}, None, "untested"),
        ("1.5", {"tested": "1.4"}, True, "applied"),
        ("1.5", {"tested": "1.4"}, False, "unaffected"),
        ("3.0", {"tested": "2.0"}, True, "applied"),
        ("1.5.0a0+git1", {}, None, "untested"),
        ("1.5.0a0+git1", {"affects": "==1.*"}, None, "untested"),
        ("2.0.0a0+git1", {}, True, "applied"),
        ("1.5.dev0", {"affects": "==1.5.0.dev0"}, None, "applied"),
        (None, {}, None, "untested"),
        (None, {}, True, "applied"),
        ("unknown", {}, True, "applied"),
        ("1.0", {"trust_version": False}, False, "unaffected"),
        ("5.0", {"trust_version": False}, True, "applied"),
        ("1.0", {"opt_in": True}, None, "disabled"),
        ("2.0", {"opt_in": True}, None, "unaffected"),
    ],
)
def test_version_and_probe(box, version, fields, probe, state):
    box.toylib(version)
    box.patch(body=FIX if probe is None else PROBE.format(probe), **fields)
    code = f"{SHOW}; import autopatch; print(autopatch.status()[0]['state'])"
    assert box.output(code).split() == [PATCHED if state == "applied" else UNPATCHED, state]


def test_states_before_any_import(box):
    box.patch()
    assert box.state("") == "absent"
    box.toylib()
    assert box.state("") == "pending"


@pytest.mark.parametrize(
    ("other", "state"),
    [("3.7.0", "applied"), ("3.7.0a0", "applied"), ("3.6", "unaffected"), (None, "unaffected")],
)
def test_requires_another_distribution(box, other, state):
    box.toylib()
    box.library("Tri_Ton", other, {})
    box.patch(requires={"tri-ton": ">=3.7"})
    assert box.state() == state


def test_a_probe_refusing_one_hook_leaves_the_other(box):
    box.toylib(None)
    second = "@patch.after('toylib')\ndef never(module): 1 / 0"
    box.patch(body=PROBE.format("module.__name__ == 'toylib.ops'") + second)
    assert box.state() == "applied"


def test_the_version_is_that_of_the_copy_being_imported(toy):
    toy.toylib("2.0", into=toy.folder / "newer")
    toy.toylib(None, into=toy.folder / "tree")
    row = toy.rows(PYTHONPATH=toy.folder / "newer")["toylib.fix"]
    assert (row["version"], row["state"]) == ("2.0", "unaffected")
    row = toy.rows(PYTHONPATH=toy.folder / "tree")["toylib.fix"]
    assert (row["version"], row["state"]) == (None, "untested")


def test_an_editable_install_is_tied_to_its_metadata(box):
    project = box.folder / "my project"
    box.toylib(None, into=project / "src")
    origin = json.dumps({"url": project.as_uri(), "dir_info": {"editable": True}})
    files = {"toylib.pth": str(project / "src"), "toylib-1.3.dist-info/direct_url.json": origin}
    box.library("toylib", "1.3", files)
    box.patch()
    row = box.rows()["toylib.fix"]
    assert (row["version"], row["state"]) == ("1.3", "applied")


def test_a_library_that_is_one_file(box):
    box.library("toylib", "1.0", {"toylib.py": "def scale(x, factor): return x * factor"})
    box.patch(body=FIX.replace("toylib.ops", "toylib"))
    assert box.state() == "applied"


@pytest.mark.parametrize(
    "value", ["1", "TRUE", " yes ", "on", "all", "toylib", "ToyLib.Fix", "x;toylib.f*", "a, toy* b"]
)
def test_disable(toy, value):
    assert toy.output(SHOW, AUTOPATCH_DISABLE=value) == UNPATCHED
    assert toy.state(AUTOPATCH_DISABLE=value) == "disabled"


@pytest.mark.parametrize("value", ["", "0", "false", "No", "off", "toy", "toylib.other", "["])
def test_disable_that_names_nothing(toy, value):
    assert toy.output(SHOW, AUTOPATCH_DISABLE=value) == PATCHED


def test_disable_all_installs_no_finder(toy):
    code = "import sys; print(any(each.__module__ == 'autopatch' for each in sys.meta_path))"
    assert toy.output(code) == "True"
    assert toy.output(code, AUTOPATCH_DISABLE=1) == "False"


def test_a_program_can_disable_before_it_imports(toy):
    assert toy.output(f"import os; os.environ['AUTOPATCH_DISABLE'] = '1'; {SHOW}") == UNPATCHED


def test_enable_turns_an_opt_in_patch_on_and_disable_wins(box):
    box.toylib()
    box.patch("toylib.my_fix", opt_in=True)
    for value in ("toylib.my-fix", "toylib", "*.my_*"):
        assert box.output(SHOW, AUTOPATCH_ENABLE=value) == PATCHED
    assert box.output(SHOW, AUTOPATCH_ENABLE="toylib", AUTOPATCH_DISABLE="*fix") == UNPATCHED


def test_only_an_exact_id_forces_an_untested_patch(toy):
    toy.toylib("1.5.dev0")
    assert toy.state(AUTOPATCH_ENABLE="toylib,toylib.*") == "untested"
    assert toy.state(AUTOPATCH_ENABLE="toylib.fix") == "applied"
    toy.toylib("2.0")
    assert toy.state(AUTOPATCH_ENABLE="toylib.fix") == "unaffected"


@pytest.mark.parametrize("flag", ["-I", "-E"])
def test_isolation_ignores_what_adds_code_and_keeps_the_rest(toy, flag):
    toy.patch("toylib.extra", "print('ran')", into=toy.folder / "extra")
    toy.patch("toylib.optional", "", opt_in=True)
    rows = toy.rows(
        "import toylib", flag, AUTOPATCH_PATH=toy.folder / "extra", AUTOPATCH_ENABLE="*"
    )
    states = {name: row["state"] for name, row in rows.items()}
    assert states == {"toylib.fix": "applied", "toylib.optional": "disabled"}
    assert toy.output(SHOW, flag, AUTOPATCH_DISABLE="toylib.fix") == UNPATCHED
    assert "lock mismatch" in toy.run(SHOW, flag, exits=1, AUTOPATCH_LOCK="missing").stderr


def test_log_has_a_line_for_each_decision(toy):
    toy.patch("toylib.old", affects="<1")
    lines = toy.run(SHOW, AUTOPATCH_LOG="yes").stderr.splitlines()
    assert [line.split(": ")[1:3] for line in lines] == [
        ["toylib.fix", "pending"],
        ["toylib.old", "unaffected"],
        ["toylib.fix", "applied"],
    ]
    assert toy.output(SHOW, AUTOPATCH_LOG="off") == PATCHED


def test_the_later_source_wins(toy):
    for name in ("first", "second"):
        toy.patch(body=f"print({name!r})", into=toy.folder / name)
    path = f":{toy.folder}/first:{toy.folder}/missing::../second"
    code = f"import os; os.chdir('/'); {SHOW}"
    assert toy.output(code, AUTOPATCH_PATH=path).split() == ["second", UNPATCHED]


@pytest.mark.parametrize("path", ["", ":", ".", "./"])
def test_the_working_directory_is_never_a_source(box, path):
    box.toylib()
    for folder in (box.cwd, box.cwd / "patches", box.cwd / "autopatch.d/pack"):
        box.patch(into=folder)
    assert box.output(f"import autopatch; autopatch.install(); {SHOW}", AUTOPATCH_PATH=path) == "-1"


def test_a_pack_in_a_site_packages_that_joins_the_path_later(box):
    other = box.folder / "system/site-packages"
    write(box.site / "zz_system.pth", str(other))
    box.toylib()
    box.patch(into=other / "autopatch.d/pack")
    assert box.output(SHOW) == PATCHED


def test_patches_share_helpers_within_their_own_source(box):
    box.toylib()
    for name in ("one", "two"):
        write(box.folder / name / "toylib/helper.py", f"NAME = {name!r}")
        body = "from .. import helper\nprint(helper.NAME)"
        box.patch(f"toylib.{name}", body, into=box.folder / name)
    path = f"{box.folder}/one:{box.folder}/two"
    assert box.output("import toylib", AUTOPATCH_PATH=path).split() == ["one", "two"]
