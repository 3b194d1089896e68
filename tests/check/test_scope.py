"""`check` says what it did not judge, and claims no more than it knows."""

import json

import pytest

from autopatch._cli import check as command


def test_packages_without_a_catalogue_are_counted(check):
    status, stdout, _ = check.command("toy-lib==1.6", "somelib==1.0", "other==2")
    assert status == 0
    assert "Judged: toy.\nNot judged: 2 packages without a catalogue: other, somelib\n" in stdout
    assert "autopatch fix" in stdout
    assert "Judged: nothing." in check.command("somelib==1.0")[1]
    report = json.loads(check.command("toy-lib==1.6", "somelib==1.0", "--json")[1])
    assert (report["judged"], report["not_judged"]) == (["toy"], ["somelib"])


@pytest.mark.parametrize(
    ("pin", "key"),
    [("==2.0", "findings"), ("==2.1", "undecided"), (">=2", "possible"), (">=3", "undecided")],
)
def test_a_teams_diff_is_a_known_bug_only_of_the_release_that_it_was_made_for(check, pin, key):
    path = check.patch("own.bug", affects=">=0")
    text = path.read_text().replace("The bug bug.", "A bug.\n\nMade for own 2.0.")
    path.write_text(f'{text}patch.diff("fix.diff")\n')
    report = check.report(f"own-lib{pin}")
    assert [each for each in ("findings", "possible", "undecided") if report[each]] == [key]


def test_it_tells_how_to_install_autopatch_only_where_it_is_missing(check, monkeypatch):
    assert "pip install" in check.run("toy-lib==1.3")[1]
    assert "It is installed" in check.run("toy-lib==1.3\nautopatch @ https://example.org/a.zip")[1]
    monkeypatch.setattr(command, "find_library", lambda name: name == "toy")
    assert "It is installed" in check.run("toy-lib==1.3")[1]


@pytest.mark.parametrize(
    "options",
    ["-C a=b", "-Ca=b", "--config-settings a=b", "--all-releases :all:", "--only-final=toy-lib"],
)
def test_pips_newer_options(check, options):
    assert check.verdict(f"{options}\ntoy-lib==1.3 {options}") == "1.3"


def test_a_pixi_pin_is_inherited_from_the_workspace(check):
    root = '[workspace]\nchannels = []\n[workspace.dependencies]\ntoy-lib = "==1.3"\n'
    assert check.verdict(f"{root}[dependencies]\ntoy-lib.workspace = true", "pixi.toml") == "1.3"
    member = "[package.run-dependencies]\ntoy-lib = { workspace = true }"
    assert check.verdict(member, "a/pixi.toml") == "1.3"
