"""Targets, the exit status, and the report for people."""

import json
import re
import subprocess
import venv
from pathlib import Path

import pytest
import yaml
from sandbox import ROOT

from autopatch._cli import check_install

LOCK = '[[package]]\nname = "toy-lib"\nversion = "1.3"'


def versions(check, *arguments):
    _, stdout, stderr = check.command(*arguments, "--json")
    assert stderr == ""
    report = json.loads(stdout)
    return [each["version"] for each in (*report["findings"], *report["possible"])]


def test_files_folders_and_requirements_can_be_mixed(check):
    check.write("a.txt", "toy-lib==1.2")
    check.write("b/uv.lock", LOCK)
    assert versions(check, "a.txt", "b", "toy-lib==1.4", "a.txt") == ["1.2", "1.3", "1.4"]
    assert versions(check, "toy[a]==1.4") == ["1.4"]
    assert versions(check, "toy") == ["*"]
    assert versions(check, "dist/toy_lib-1.4-py3-none-any.whl") == ["1.4"]


def test_a_bad_target_does_not_hide_the_others(check):
    status, stdout, stderr = check.command(
        "gone.txt", "toy-lib==1.3", "toy-lib=1", "--fail-on=none"
    )
    assert (status, stderr.count("\n")) == (2, 2)
    assert "toy.scale" in stdout


def test_the_current_project_is_the_default_and_its_lock_settles_its_ranges(check):
    assert check.command()[0] == 2
    check.write("pyproject.toml", 'project.dependencies = ["toy-lib>=1"]')
    assert versions(check) == [">=1"]
    check.write("uv.lock", LOCK)
    check.write("requirements/old.txt", "toy-lib==1.2")
    check.write("requirements-dev.txt", "")
    check.write("env.yaml", "TOKEN: 1")
    check.write("train.py", '# /// script\n# dependencies = ["toy-lib==1.4"]\n# ///')
    check.write(".venv/requirements.txt", "toy-lib==1.4.9")
    assert versions(check) == ["1.3", "1.2", "1.4"]


def test_the_ranges_of_two_files_of_a_folder_are_judged_apart(check):
    check.write("requirements-a.txt", "toy-lib~=1.2.0")
    check.write("requirements-b.txt", "toy-lib~=1.4.0")
    assert versions(check) == ["~=1.2.0", "~=1.4.0"]


def test_a_folders_other_installers_are_searched(check):
    check.write("requirements.txt", "toy-lib==1.6")
    check.write("image.def", "%post\npip install toy-lib==1.3")
    assert "skipped image.def:2: 'pip install toy-lib==1.3'" in check.command()[1]


def test_another_environment_is_asked_for_its_packages(check):
    venv.create("env", symlinks=True)
    assert "is empty" in check.command("--python", "env")[2]
    (site,) = Path("env/lib").glob("*/site-packages")
    check.write(site / "toy_lib-1.3.dist-info/METADATA", "Name: toy_lib\nVersion: 1.3\n")
    check.write("toy_lib-1.4.dist-info/METADATA", "Name: toy_lib\nVersion: 1.4\n")
    status, stdout, _ = check.command("--python", "env")
    assert (status, stdout.splitlines()[0]) == (1, "toy 1.3: 1 known bug (env)")
    assert "env/bin/python" in stdout.splitlines()[-1]
    check.write(site / "toy_lib-1.3.dist-info/direct_url.json", '{"dir_info": {"editable": true}}')
    assert versions(check, "--python", "env/bin/python") == []
    assert "cannot run gone" in check.command("--python", "gone")[2]


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("", 1),
        ("--fail-on none", 0),
        ("--fail-on wrong-result", 0),
        ("--fail-on crash", 1),
        ("--ignore toy.stops", 1),
        ("--ignore toy.stops --fail-on crash", 0),
        ("--ignore toy", 0),
        ("--ignore toy.s*", 0),
        ("--ignore crash,toy.slow", 0),
        ("--ignore crash --ignore compat", 0),
        ("--ignore toy.stpos", 2),
    ],
)
def test_ignore_and_fail_on_decide_the_exit_status(check, flags, status):
    check.patch("toy.stops", kind="crash", affects=">=1.5")
    check.patch("toy.slow", kind="compat", affects=">=1.5")
    assert check.command("toy-lib==1.6", *flags.split())[0] == status


def test_an_ignored_bug_stays_in_the_json_and_is_counted_in_the_text(check):
    (finding,) = json.loads(check.command("toy==1.3", "--ignore=toy", "--json")[1])["findings"]
    assert finding["ignored"]
    assert check.command("toy==1.3", "--ignore=toy")[1].startswith(
        "toy 1.3: 1 ignored (the command line)\n\n"
    )


def test_the_report_accounts_for_every_library_worst_first(check, built_in, monkeypatch):
    monkeypatch.setattr(check_install, "install_command", lambda python: "pip install here")
    check.patch("toy.a_slow", source=built_in, kind="compat", affects=">=1", opt_in=True)
    check.patch("ranged.bug", source=built_in, kind="crash", affects="<1.3")
    for library in ("clean", "absent", "tree"):
        check.patch(f"{library}.bug", affects="<1")
    content = (
        "toy-lib==1.3\nclean-lib==1\nranged-lib>=1\ntree-lib @ git+https://example.org/a\n-e ."
    )
    assert check.run(content, "a.txt")[1].splitlines() == [
        "toy 1.3: 2 known bugs (a.txt:1)",
        "  wrong-result  toy.scale  The scale bug.",
        "  compat        toy.a_slow (opt-in)  The a_slow bug.",
        "ranged >=1: 1 known bug in some allowed releases (a.txt:3)",
        "  crash         ranged.bug (some releases)  The bug bug.",
        "tree: undecided (a.txt:4)",
        "  it comes from a source tree, a URL or a path, which names no release",
        "clean 1: no known bugs (a.txt:2)",
        "skipped a.txt:5: '.' (only a build would tell what it installs)",
        "",
        "Judged: clean, ranged, toy.",
        "Most bugs are in no catalogue: see `autopatch fix`.",
        "autopatch fixes 1 of these 3 bugs, and 1 more if you opt in;"
        " your own catalogues have patches for 1.",
        "Install it beside them:",
        "  pip install here",
    ]
    assert "nearest release without it: 1.5 (newer)" in check.run(None, "a.txt", ["--all"])[1]


def test_the_report_fits_a_screen_and_all_shows_the_rest(check, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    for number in range(30):
        check.patch(f"{'toy' if number % 2 else 'other'}.bug_with_a_long_name_{number}", affects="")
    lines = check.command("toy==1.3", "other==1")[1].splitlines()
    assert 20 < len(lines) < 24
    assert max(map(len, lines[:-3])) == 60
    shown = sum("wrong-result" in line for line in lines)
    assert shown + sum(map(int, re.findall(r"and (\d+) more", "\n".join(lines)))) == 31
    assert check.command("toy==1.3", "other==1", "--all")[1].count("wrong-result") == 31


@pytest.mark.parametrize(
    ("origin", "installer", "command"),
    [
        (
            {
                "url": "https://a:secret@example.org/a",
                "vcs_info": {"vcs": "git", "commit_id": "c0"},
            },
            "pip",
            "pip install git+https://example.org/a@c0",
        ),
        (
            {"url": "https://example.org/a.whl?token=secret", "archive_info": {}},
            "uv",
            "uv pip install https://example.org/a.whl",
        ),
        ({"url": "file:///", "dir_info": {}}, "pip", "pip install /"),
        ({"url": "file:///gone/a.whl"}, "pip", f"pip install {check_install.UNKNOWN_SOURCE}"),
        (None, "pip", f"pip install {check_install.UNKNOWN_SOURCE}"),
    ],
)
def test_the_install_command_names_where_this_copy_came_from(
    check, monkeypatch, tmp_path, origin, installer, command
):
    check.write("autopatch-1.dist-info/METADATA", "Name: autopatch\nVersion: 1\n")
    check.write("autopatch-1.dist-info/INSTALLER", installer)
    if origin:
        check.write("autopatch-1.dist-info/direct_url.json", json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert check_install.install_command() == command


def test_under_pre_commit_the_install_command_names_the_repository(check, monkeypatch, tmp_path):
    git = ["git", "-C", "clone", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    origin = {"url": (tmp_path / "clone").as_uri(), "dir_info": {}}
    check.write("autopatch-1.dist-info/direct_url.json", json.dumps(origin))
    check.write("autopatch-1.dist-info/METADATA", "Name: autopatch\nVersion: 1\n")
    Path("clone").mkdir()
    for words in ("init", "commit --allow-empty -m a", "remote add origin git@example.org:a/b"):
        subprocess.run([*git, *words.split()], check=True, capture_output=True)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PRE_COMMIT", "1")
    command = check_install.install_command()
    assert re.fullmatch(r"pip install git\+ssh://git@example.org/a/b@[0-9a-f]{40,}", command)


def test_the_pre_commit_hook_runs_check_on_dependency_files():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert hook["entry"] == "autopatch check"
    taken = [
        "uv.lock",
        "a/pyproject.toml",
        "requirements/dev.txt",
        "environment-gpu.yml",
        "Pipfile",
    ]
    others = ["README.txt", "Cargo.lock", "train.py", ".github/workflows/environment.yml"]
    assert [name for name in taken + others if re.search(hook["files"], name)] == taken
