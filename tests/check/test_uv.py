"""uv's settings and workspaces."""

import pytest

WHEEL = "https://example.org/toy_lib-1.4-py3-none-any.whl"
PROJECT = '[project]\nname = "demo"\ndependencies = ["toy-lib==1.3"]\n[tool.uv]\n'


def scoped(setting, package, item):
    return f'{setting} = [{{ package = {{ name = "{package}" }}, dependencies = ["{item}"] }}]'


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ('sources.toy-lib = { git = "https://example.org/toy" }', "unpinned"),
        ('sources.Toy_Lib = { path = "../toy", editable = true }', "unpinned"),
        ("sources.toy-lib = { workspace = true }", "unpinned"),
        (f'sources.toy-lib = {{ url = "{WHEEL}" }}', "1.4"),
        ('sources.toy-lib = { git = "a", marker = "os_name == \'nt\'" }', "1.3 unpinned"),
        ('no-sources = true\nsources.toy-lib = { git = "a" }', "1.3"),
        ('exclude-dependencies = ["Toy_Lib"]', ""),
        (scoped("exclude-dependencies", "demo", "toy-lib"), ""),
        (scoped("exclude-dependencies", "other", "toy-lib"), "1.3"),
        (scoped("override-dependencies", "demo", "toy-lib==1.4"), "1.4"),
        (scoped("override-dependencies", "other", "toy-lib>=1"), "1.3"),
        ("override-dependencies = [\"toy-lib; sys_platform == 'never'\"]", ""),
    ],
)
def test_a_setting_changes_what_a_requirement_means(check, settings, verdict):
    assert check.verdict(PROJECT + settings, "pyproject.toml") == verdict


def test_the_settings_of_a_script_count(check):
    script = '# /// script\n# dependencies = ["toy-lib==1.3"]\n#\n# [tool.uv]\n# {}\n# ///\n'
    assert check.verdict(script.format('exclude-dependencies = ["toy-lib"]'), "a.py") == ""


def test_the_members_of_a_workspace_are_read_under_the_roots_settings(check):
    for name, version in (("a", "1.2"), ("b", "1.3"), ("old", "1.4")):
        check.write(f"w/libs/{name}/pyproject.toml", PROJECT.replace("1.3", version))
    root = '[tool.uv]\nworkspace = { members = ["libs/*"], exclude = ["libs/old"] }\n'
    assert check.verdict(root, "w/pyproject.toml") == "1.2 1.3"
    root += 'override-dependencies = ["toy-lib==1.4.1"]'
    assert check.verdict(root, "w/pyproject.toml") == "1.4.1"
    assert check.verdict(None, "w/libs/a/pyproject.toml") == "1.4.1"
    assert check.verdict(None, "w/libs/old/pyproject.toml") == "1.4"


def test_a_members_source_wins_over_the_roots(check):
    check.write("a/pyproject.toml", PROJECT + 'sources.toy-lib = { index = "mirror" }')
    root = '[tool.uv]\nworkspace.members = ["a"]\nsources.toy-lib = { git = "a" }'
    assert check.verdict(root, "pyproject.toml") == "1.3"
