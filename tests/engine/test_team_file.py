"""`autopatch.toml` in a catalogue, and kinds as names."""

import pytest
from sandbox import BROKEN, FIX, PATCHED, SHOW, UNPATCHED, write


def test_a_kind_is_a_name(toy):
    toy.patch("toylib.crash", "", kind="crash", opt_in=True)
    toy.patch("toylib.computed", "patch = Patch(kind='wrong-' + 'result', affects='>=1')")
    rows = toy.rows(AUTOPATCH_DISABLE="Wrong_Result", AUTOPATCH_ENABLE="crash")
    assert [row["state"] for row in rows.values()] == ["disabled", "pending", "disabled"]
    assert [row["id"] for row in toy.json("verify", "crash", exits=None)["patches"]] == [
        "toylib.crash"
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_disabling_wins_from_either_side_and_status_names_the_file(box, encoding):
    box.toylib()
    box.patch(opt_in=True)
    path = box.catalogue / "autopatch.toml"
    path.write_text('enable = ["toylib.fix"]\r\n', encoding=encoding)
    assert box.output(SHOW, "-I") == PATCHED
    assert str(path) in box.cli("status").stdout
    assert box.output(SHOW, AUTOPATCH_DISABLE="toylib") == UNPATCHED
    path.write_text('disable = "wrong-result"', encoding=encoding)
    assert box.output(SHOW, AUTOPATCH_ENABLE="toylib.fix") == UNPATCHED
    assert str(path) in box.cli("status").stdout


def test_strict_raises_and_warns_of_a_name_that_matches_nothing(toy):
    write(toy.catalogue / "autopatch.toml", 'strict = true\ndisable = ["toylib.fox"]')
    (warning,) = toy.run(SHOW).stderr.splitlines()
    assert "did you mean toylib.fix?" in warning
    toy.patch(body=BROKEN)
    assert "AutopatchError" in toy.run(SHOW, exits=1).stderr


def test_the_lock_is_relative_to_the_file(toy):
    write(toy.catalogue / "autopatch.toml", 'lock = "team.lock"')
    toy.cli("lock")
    assert (toy.catalogue / "team.lock").exists() and toy.output(SHOW) == PATCHED
    toy.patch(body=FIX + "# edited")
    assert "toylib.fix has changed" in toy.run(SHOW, exits=1).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("disable = [", "cannot be read"),
        ("strict = 'yes'", "true or false"),
        ("disabled = ['toylib']", "'disabled' is ignored"),
        ("[tool.autopatch]\ndisable = ['toylib']", "at the top level"),
        pytest.param("a." * 20000 + "a=1", "dots or more", id="deep"),
        pytest.param("#" * (2 << 20), "larger than 1 MiB", id="huge"),
    ],
)
def test_a_broken_file_gets_one_warning(toy, text, cause):
    path = write(toy.catalogue / "autopatch.toml", text)
    done = toy.run(SHOW)
    (warning,) = done.stderr.splitlines()
    assert done.stdout.strip() == PATCHED and str(path) in warning and cause in warning
