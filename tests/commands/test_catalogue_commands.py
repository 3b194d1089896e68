"""list, explain and new."""

import pytest
from sandbox import FIX, PATCHED, SHOW, write


def test_list_runs_no_patch_file_that_it_can_read(box):
    box.patch(body="raise SystemExit('ran')", affects=["==1.0", ">=3"])
    box.patch("toylib.bad", "def (")
    bad, fix = box.json("list")["patches"]
    assert (bad["id"], bad["kind"]) == ("toylib.bad", None)
    assert [fix[field] for field in ("id", "library", "kind", "title", "affects")] == [
        *("toylib.fix", "toylib", "wrong-result", "Negative numbers are not scaled."),
        ["==1.0", ">=3"],
    ]
    assert "toylib.fix (wrong-result; ==1.0 or >=3)" in box.cli("list").stdout


def test_list_runs_a_file_whose_fields_are_computed(box):
    box.patch(body="patch = Patch(kind='crash', affects='>=' + '4')\nprint('noise')")
    assert box.json("list")["patches"][0]["affects"] == [">=4"]


def test_explain(toy):
    source = toy.patch(upstream="https://example.org/12")
    text = toy.call("-OO", "-m", "autopatch", "explain", "ToyLib.fix").stdout
    for part in (
        "The longer story.",
        "toylib >=1,<2",
        "https://example.org/12",
        "pending: toylib 1.0 has the bug",
        "after toylib.ops",
        "wraps module.scale",
        "AUTOPATCH_DISABLE=toylib.fix",
        str(source),
    ):
        assert part in text


def test_explain_lists_what_a_helper_changes_but_not_what_a_probe_reads(box):
    body = """
        @patch.probe
        def probe(module):
            return helper.read(patch, module, "seen")

        @patch.after("toylib.ops")
        def fix(ops):
            helper.wrap(patch, ops, "scale")
    """
    box.patch(body=body)
    text = box.cli("explain", "toylib.fix").stdout
    assert "helper.wrap(patch, ops, 'scale')" in text and "seen" not in text


@pytest.mark.parametrize("word", ["toylib.fxi", "fix"])
def test_a_mistyped_id_gets_the_nearest(toy, word):
    assert toy.refusal("explain", word).endswith("did you mean toylib.fix?")


def test_from_new_to_a_verified_patch(box):
    box.toylib("1.4+cpu", distribution="toy-lib")
    write(box.site / "toy_lib-1.4+cpu.dist-info/top_level.txt", "toylib")
    box.cli("new", "toylib", "my-fix", "--into", "mine")
    (row,) = box.json("verify", AUTOPATCH_PATH="mine")["patches"]
    assert (row["id"], row["verdict"]) == ("toylib.my_fix", "cannot-tell")

    patch, reproducer = (box.cwd / "mine/toylib/my_fix" / n for n in ("patch.py", "reproduce.py"))
    patch.write_text(patch.read_text() + FIX)
    reproducer.write_text(
        reproducer.read_text().replace("    raise Not", "    return toylib.scale(-1) != -2  # ")
    )
    assert box.json("verify", AUTOPATCH_PATH="mine")["patches"][0]["verdict"] == "fixed"
    assert box.output(SHOW, AUTOPATCH_PATH="mine") == PATCHED
    assert "exists already" in box.refusal("new", "toylib", "my_fix", "--into", "mine")
    assert patch.read_text().endswith(FIX)


@pytest.mark.parametrize("names", [("a.b", "x"), ("../up", "x"), ("lib", "../x"), ("lib", 'x"')])
def test_new_refuses_what_is_no_name(box, names):
    assert "is not a" in box.refusal("new", *names, "--into", "mine")
    assert not list(box.cwd.iterdir())
