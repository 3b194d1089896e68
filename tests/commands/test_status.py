import pytest
from sandbox import BROKEN


def test_json(toy):
    report = toy.json("status")
    assert (report["schema"], report["active"], len(report["digest"])) == (1, True, 64)
    (row,) = report["patches"]
    expected = {"id": "toylib.fix", "library": "toylib", "version": "1.0", "state": "pending"}
    assert row.items() >= expected.items() and row["kind"] == "wrong-result" and row["reason"]


def test_import_applies_the_patches_and_keeps_stdout_for_json(toy):
    toy.toylib(__init__="import os; print('banner'); os.write(1, b'native banner')")
    report = toy.json("status", "--import")
    assert report["patches"][0]["state"] == "applied"
    assert report["digest"] == toy.json("status")["digest"]


def test_a_library_that_cannot_be_imported_is_a_note(toy):
    toy.toylib(__init__="raise OSError('no driver')")
    assert "`import toylib` raised OSError: no driver" in toy.cli("status", "--import").stdout


def test_it_reads_at_a_glance(toy):
    for index in range(5):
        toy.patch(f"toylib.old{index}", affects="<1")
        toy.patch(f"elsewhere.fix{index}")
    text = toy.cli("status").stdout
    assert "toylib 1.0: 1 pending, 5 unaffected\n  pending  toylib.fix" in text
    assert "Not installed: elsewhere" in text and "old0" not in text and "fix0" not in text


def test_a_failed_patch_exits_1(toy):
    toy.patch("toylib.bad", BROKEN)
    toy.cli("status")
    assert "KeyError: 'oops'" in toy.cli("status", "--import", exits=1).stdout
    toy.cli("status", "--import", exits=1, AUTOPATCH_STRICT=1)


def test_an_inactive_hook_says_why(toy):
    assert "AUTOPATCH_DISABLE=1. Unset it" in toy.cli("status", AUTOPATCH_DISABLE=1).stdout
    assert not toy.json("status", AUTOPATCH_DISABLE=1)["active"]
    done = toy.call("-S", "-m", "autopatch", "status", exits=1, PYTHONPATH=toy.site)
    assert "python -S runs no .pth file" in done.stdout

    target = toy.folder / "target"
    target.mkdir()
    for name in ("autopatch", "autopatch.pth"):
        (toy.site / name).rename(target / name)
    assert "site.addsitedir()" in toy.cli("status", exits=1, PYTHONPATH=target).stdout
    (target / "autopatch.pth").unlink()
    assert "autopatch.pth is missing" in toy.cli("status", exits=1, PYTHONPATH=target).stdout


def test_a_name_that_matches_nothing_gets_the_nearest(toy):
    text = toy.cli("status", AUTOPATCH_DISABLE="toylib.fox", AUTOPATCH_ENABLE="toylip").stdout
    assert "'toylib.fox', which matches no patch; did you mean toylib.fix?" in text
    assert "'toylip', which matches no patch; did you mean toylib?" in text


def test_two_patches_with_one_id_are_both_named(toy):
    later = toy.patch(into=toy.folder / "later").parent
    text = toy.cli("status", AUTOPATCH_PATH=toy.folder / "later").stdout
    assert f"toylib.fix is in {later}, which replaces {toy.catalogue}/toylib/fix" in text


@pytest.mark.parametrize(
    "arguments", [[], ["stauts"], ["status", "--jsno"], ["explain"], ["verify", "--timeout=0"]]
)
def test_bad_usage_is_one_line(toy, arguments):
    assert toy.refusal(*arguments).startswith("autopatch")
