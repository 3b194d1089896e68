"""Lock files and pyproject.toml."""

import sys

import pytest

PACKAGE = '[[package]]\nname = "Toy_Lib"\nversion = "1.3"\n'
PYLOCK = 'lock-version = "1.0"\n[[packages]]\nname = "toy-lib"\n'


@pytest.mark.parametrize(
    ("content", "verdict"),
    [
        (PACKAGE + PACKAGE.replace("1.3", "1.4+cpu"), "1.3 1.4+cpu"),
        (PACKAGE + 'source = { url = "https://example.org/toy_lib-1.3-py3-none-any.whl" }', "1.3"),
        (PACKAGE + 'source = { git = "https://example.org/toy#abc" }', "unpinned"),
        (PACKAGE + 'source = { editable = "." }', "unpinned"),
        (PACKAGE + '[package.source]\ntype = "legacy"\nurl = "https://example.org"', "1.3"),
        (PACKAGE + '[package.source]\ntype = "git"\nurl = "https://example.org"', "unpinned"),
        (PYLOCK, "unpinned"),
        (PYLOCK + 'wheels = [{ url = "https://example.org/toy_lib-1.3-py3-none-any.whl" }]', "1.3"),
        (PYLOCK + 'archive = { path = "toy_lib-1.4-py3-none-any.whl" }', "1.4"),
        (PYLOCK + 'version = "1.3"\nvcs = { type = "git" }', "unpinned"),
        ('version = 1\nrequires-python = ">=3.10"', ""),
        ("package = []\n[metadata]", ""),
    ],
)
def test_a_lock_pins_releases_but_not_source_trees(check, content, verdict):
    assert check.verdict(content, "some.lock") == verdict


def poetry(value, table="dependencies"):
    return f'[tool.poetry.{table}]\npython = "^3.10"\nToy_Lib = {value}'


@pytest.mark.parametrize(
    ("content", "verdict"),
    [
        ("dependencies = [\"toy-lib[cuda]==1.3; os_name == 'nt'\"]", "1.3"),
        ('dependencies = ["toy-lib>=1.3"]', "possible unpinned"),
        ('dependencies = ["toy-lib @ git+https://example.org/toy"]', "unpinned"),
        ('optional-dependencies = { a = ["toy-lib==1.3"], b = ["toy-lib==1.4"] }', "1.3 1.4"),
        ('dependencies = ["toy-lib==1.3"]\noptional-dependencies.a = ["toy-lib[a]"]', "1.3"),
        (
            'dependencies = ["toy-lib"]\noptional-dependencies.a = ["toy-lib==1.3"]',
            "1.3 possible unpinned",
        ),
        ('[dependency-groups]\na = [{ include-group = "b" }]\nb = ["toy-lib==1.3"]', "1.3"),
        ('[build-system]\nrequires = ["toy-lib==1.3"]', "skipped"),
        ('dynamic = ["version", "dependencies"]', "skipped"),
        ('[tool.pdm.dev-dependencies]\na = ["toy-lib==1.3", "-e file:///a#egg=a"]', "1.3"),
        ('[tool.uv]\ndev-dependencies = ["toy-lib==1.3"]', "1.3"),
        (
            'dependencies = ["toy-lib"]\n[tool.uv]\nconstraint-dependencies = ["toy-lib==1.3"]',
            "1.3",
        ),
        (
            'dependencies = ["toy-lib==1.3"]\n[tool.uv]\noverride-dependencies = ["toy-lib==1.4"]',
            "1.4",
        ),
        ('dependencies = ["toy-lib==1.3"]\n[tool.uv.sources]\ntoy-lib = [{ index = "a" }]', "1.3"),
        ('dependencies = ["toy-lib==1.6"]\n[tool.uv.sources]\ntoy-lib.git = "a"', "unpinned"),
        *((poetry(f'"{pin}"'), "1.3") for pin in ("1.3", "==1.3", "= 1.3")),
        *((poetry(f'"{text}"'), "possible unpinned") for text in ("^1.3", "~1", "1.*", "*")),
        (poetry('"~1.3"'), ">=1.3,<1.4 unpinned"),
        (poetry('">= 1.2 < 1.4"'), ">=1.2,<1.4 unpinned"),
        (poetry('"1.3 || 1.4.*"'), "==1.3 || ==1.4.* unpinned"),
        (poetry('"^0.3"'), "unpinned"),
        (poetry('"latest"'), "unpinned"),
        (poetry('{ url = "https://example.org/toy_lib-1.3-py3-none-any.whl" }'), "1.3"),
        ('[tool.hatch.envs.a]\nextra-dependencies = ["toy-lib==1.3"]', "1.3"),
        ('[tool.hatch.envs.a]\ndependencies = ["toy-lib=={matrix:toy}"]', "unpinned"),
        ('[tool.pixi.feature.a.pypi-dependencies]\ntoy-lib = "==1.3"', "1.3"),
        ('[tool.poetry.dependencies]\ntoy-lib = {\n  version = "1.3", # TOML 1.1\n}', "1.3"),
        (poetry('{ version = "1.3", extras = ["a"] }', "group.test.dependencies"), "1.3"),
        (poetry('"1.3"', "dev-dependencies"), "1.3"),
        (poetry('{ git = "https://example.org/toy" }'), "unpinned"),
        (poetry('[{ version = "1.3", python = "<3.11" }, { version = ">1.5" }]'), "1.3 unpinned"),
        ('dependencies = ["toy-lib==1.3"]\n' + poetry('{ source = "mirror" }'), "1.3"),
    ],
)
def test_the_pins_of_every_table_of_a_pyproject_are_read(check, content, verdict):
    if "TOML 1.1" in content and sys.version_info < (3, 15):
        pytest.importorskip("tomli", minversion="2.4")
    assert check.verdict(f'[project]\nname = "demo"\n{content}', "pyproject.toml") == verdict


def test_dependencies_that_setuptools_takes_from_files_are_read(check):
    check.write("demo/base.txt", "toy-lib==1.3")
    check.write("demo/extra.txt", "toy-lib==1.4")
    content = """
        project.dynamic = ["dependencies", "optional-dependencies"]
        [tool.setuptools.dynamic]
        dependencies.file = "base.txt"
        optional-dependencies.extra.file = ["extra.txt"]
    """
    assert check.verdict(content, "demo/pyproject.toml") == "1.3 1.4"


def test_a_pyproject_that_leaves_its_dependencies_to_setup_py_says_so(check):
    assert check.verdict("[tool.ruff]", "pyproject.toml") == "skipped"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("uv.lock", PACKAGE + "<<<<<<< HEAD", "uv.lock is not valid TOML"),
        ("uv.lock", PACKAGE[:-3], "not valid TOML"),
        ("uv.lock", "", "uv.lock is empty"),
        ("uv.lock", "a = " + "[" * 5000, "uv.lock is n"),
        ("uv.lock", "package = [1]", "package[0] should be a table"),
        ("uv.lock", PACKAGE + "[[package]]", "package[1].name: a package name is missing"),
        ("uv.lock", PACKAGE.replace("_", "\u2011"), "is not a package name"),
        ("pyproject.toml", 'tool.poetry.dependencies."toy lib" = "1"', "is not a package name"),
        ("uv.lock", PACKAGE.replace('"1.3"', "1.30"), "package[0].version should be a string"),
        ("pylock.toml", 'lock-version = "2.0"', "lock-version '2.0' is not supported"),
        ("pyproject.toml", 'project.dependencies = "toy-lib"', "dependencies should be an array"),
        ("pyproject.toml", "project.dependencies = [1]", "should hold strings"),
        ("pyproject.toml", 'project.dependencies = ["toy-lib=1"]', "not a requirement"),
        ("pyproject.toml", poetry("1.3"), "dependencies.Toy_Lib should be a string"),
        ("pyproject.toml", 'tool.setuptools.dynamic.dependencies.file = "\\u0000"', "file name"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_corrupt_file_gets_one_error(check, name, content, cause):
    assert cause in check.error(content, name)
