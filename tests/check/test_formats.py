"""The files of conda, pixi, Pipenv and setuptools, scripts, and what tools print."""

import pytest

WHEEL = "https://example.org/toy_lib-1.3-py3-none-any.whl"
CONDA = "https://example.org/conda-forge/noarch/toy-lib-1.3-pyhd8ed1ab_0.conda"
PIXI = '[workspace]\nchannels = ["conda-forge"]\n'
PINNED = {
    "Pipfile": '[[source]]\nname="pypi"\n[packages]\ntoy-lib="==1.3"\nother="*"',
    "Pipfile category": '[packages]\n[gpu]\ntoy_lib = {version = "==1.3", extras = ["a"]}',
    "Pipfile extras": '[packages]\n"toy-lib[a]" = "==1.3"',
    "Pipfile wheel": f'[dev-packages]\ntoy-lib = {{file = "{WHEEL}"}}',
    "Pipfile.lock": '{\n "_meta": {},\n "default": {"toy-lib": {"version": "==1.3"}}\n}',
    "environment": "name: a\ndependencies:\n  - python=3.11\n  - conda-forge::toy-lib==1.3\n",
    "environment pip": "---\ndependencies:\n- pip\n- pip:\n  - --pre\n  - toy-lib[a]==1.3 # why\n",
    "environment empty pip": "dependencies:\n  - toy-lib=1.3=py_0\n  - pip:\n",
    "environment JSON": '{"name": "a", "dependencies": ["toy-lib=1.3=py_0"]}',
    "conda export": "# platform: linux-64\n_openmp_mutex=4.5=2_gnu\ntoy-lib=1.3=pypi_0\n",
    "conda explicit": f"# platform: linux-64\n@EXPLICIT\n{CONDA}#0123abcd\n",
    "conda list": "# packages in environment at /a:\n#\n# Name  Version  Build  Channel\n"
    "_libgcc_mutex 0.1 main\ntzdata 2025b h0\ntoy-lib  1.3  py_0  conda-forge\n",
    "mamba list": 'List of packages in environment: "/a"\n\n  Name  Version  Build  Channel\n'
    "------------\n  toy-lib  1.3  py_0  conda-forge\n",
    "conda-lock": "version: 1\nmetadata: {}\npackage:\n- name: toy-lib\n  version: '1.3'\n"
    f"  url: {CONDA}\n",
    "pixi": PIXI + '[dependencies]\npython = "3.11.*"\ntoy-lib = "==1.3"',
    "pixi target": PIXI + '[feature.a.target.linux-64.dependencies]\ntoy-lib = {version = "1.3"}',
    "pixi pypi": PIXI + f'[pypi-dependencies]\ntoy-lib = {{url = "{WHEEL}"}}',
    "pixi.lock conda": f"version: 6\nenvironments: {{}}\npackages:\n- conda: {CONDA}\n",
    "pixi.lock pypi": f"version: 6\nenvironments: {{}}\npackages:\n- pypi: {WHEEL}\n"
    "  name: toy-lib\n  version: 1.3\n- pypi: ./\n  name: own\n  version: 0.1.0\n",
    "hatch.toml": '[envs.default]\ndependencies = ["toy-lib==1.3", "own @ {root:uri}"]',
    "setup.cfg": "[metadata]\n[options]\ninstall_requires =\n    a\n    toy-lib==1.3 # b\n",
    "setup.cfg extra": "[options.extras_require]\na = other; toy-lib==1.3; os_name == 'nt'\n",
    "script": '#!/usr/bin/env python\n# /// script\n# dependencies = [\n#   "toy-lib==1.3",\n# ]\n'
    "# ///\nimport toy\n",
    "pip list": "Package Version\n------- -------\ntoy_lib 1.3\n\n[notice] A new release of pip\n",
    "pip list -v": "Package Version Location Installer\n--- --- --- ---\ntoy-lib 1.3 /a/site pip\n",
    "pip list | grep": "toy-lib     1.3\ntoy-lib-extras   2.0\n",
    "pip list JSON": '[{"name": "toy-lib", "version": "1.3"}]',
    "collect_env": "Collecting environment information...\nPyTorch version: N/A\n\n"
    "Versions of relevant libraries:\n[pip3] toy-lib==1.3\n[conda] Could not collect\n",
    "collect_env quoted": "> Is debug build: False\n> [conda] toy-lib    1.3   pypi_0    pypi\n",
}


@pytest.mark.parametrize("kind", PINNED)
def test_the_content_tells_the_format_however_it_was_saved(check, kind):
    assert check.verdict(PINNED[kind], "download") == "1.3"
    windows = f"\n{PINNED[kind]}\n".replace("\n", " \r\n").encode("utf-16")
    assert check.verdict(windows, "download") == "1.3"
    assert check.verdict(f"```text\n{PINNED[kind]}\n```\n", "download") == "1.3"


@pytest.mark.parametrize("kind", PINNED)
def test_a_file_that_was_cut_short_never_crashes(check, kind):
    text = PINNED[kind]
    for end in range(0, len(text), len(text) // 4):
        status, _, stderr = check.run(text[:end], "download")
        assert bool(stderr) == (status == 2)


@pytest.mark.parametrize(
    ("spec", "verdict"),
    [
        ("toy-lib=1.3.1", "1.3.1"),
        ("toy-lib 1.3 py_0", "1.3"),
        ("toy-lib == 1.3", "1.3"),
        ("toy-lib=1.3.0=cuda*", "1.3.0"),
        ("toy-lib[version='1.3',build=py_0]", "1.3"),
        ("toy-lib=1.3", "==1.3.* unpinned"),
        ("toy-lib=1.3.*=*cuda*", "==1.3.* unpinned"),
        ("toy-lib >=1.2, <1.4", ">=1.2,<1.4 unpinned"),
        ("toy-lib 1.2|1.4.*", "==1.2 || ==1.4.* unpinned"),
        ("toy-lib=1.10", "unpinned untested"),
        ("toy-lib=*=*cuda*", "possible unpinned"),
        ("toy-lib", "possible unpinned"),
        ("toy-lib=1.*.3", "unpinned"),
    ],
)
def test_a_conda_spec_means_what_it_does_to_conda(check, spec, verdict):
    assert check.verdict(f"dependencies:\n  - {spec}\n", "environment.yml") == verdict


@pytest.mark.parametrize(
    "content",
    [
        "Package Version Editable project location\n--- --- ---\ntoy-lib 1.3 /src/toy\n",
        '[{"name": "toy-lib", "version": "1.3", "editable_project_location": "/src/toy"}]',
        "# Name Version Build Channel\ntoy-lib 1.3 dev_0 <develop>\n",
        '[packages]\ntoy-lib = {git = "https://example.org/toy"}',
        PIXI + '[pypi-dependencies]\ntoy-lib = {path = "../toy", editable = true}',
        "version: 6\nenvironments: {}\npackages:\n- pypi: git+https://example.org/toy\n"
        "  name: toy-lib\n  version: 1.3\n",
    ],
)
def test_a_source_tree_is_no_release(check, content):
    assert check.verdict(content, "download") == "unpinned"


def test_included_requirements_files_are_read(check):
    check.write("a/pins.txt", "toy-lib==1.3")
    assert check.verdict("dependencies:\n- pip:\n  - -r pins.txt", "a/environment.yml") == "1.3"
    assert check.verdict("[options]\ninstall_requires = file: pins.txt", "a/setup.cfg") == "1.3"


@pytest.mark.parametrize(
    "content", ["pytorch==2.13.0", "pytorch-gpu=2.13.0=cuda_0", "PyTorch version: 2.13.0"]
)
def test_torch_is_known_by_its_other_names(check, content):
    check.patch("torch.bug", distribution="torch", affects=">=2")
    assert check.verdict(content) == "2.13.0"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", '{"dependencies": {"a": "1"}}'),
        ("Cargo.toml", '[workspace]\nmembers = ["a"]'),
        ("compose.yml", "services:\n  a: {}"),
        ("README", "Usage\n\nNote: this is prose: all of it."),
        ("notes", "Note: this is prose: all of it."),
    ],
)
def test_an_unknown_format_is_called_that(check, name, content):
    message = check.error(content, name)
    assert f"{name} is in no format that check knows" in message
    assert "not valid" not in message


@pytest.mark.parametrize("content", ["", " \r\n", "[]", "Package Version\n------- -------\n"])
def test_empty_input_does_not_pass(check, content):
    assert "is empty" in check.error(content)


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("pyproject.toml", '[project]\n[tool.tox]\ndeps = ["Toy_Lib[a] >= 1.3"]', 3),
        ("pyproject.toml", '[project]\n[tool.new]\nneeds = ["toy-lib"]', 3),
        (
            "pyproject.toml",
            '[project]\ndependencies = ["toy-lib==1.6"]\n[tool.a]\ntoy-lib="1.3"',
            4,
        ),
        ("requirements.txt", "other==1\n# toy-lib==1.3 comes with the image", 2),
        ("setup.cfg", "[options]\ntests_require = toy-lib==1.3", 2),
        ("environment.yml", "dependencies: [python]\npip: [toy-lib==1.3]", 2),
        ("list", "Package Version\na 1\ntoy-lib unknown", 3),
    ],
)
def test_a_mention_in_a_place_that_is_not_read_is_reported(check, name, content, line):
    (note,) = check.report(content, name)["skipped"]
    assert note.startswith(f"{name}:{line}: ")
    assert note.endswith("(names toy, but is not read)")


def test_a_word_in_a_comment_or_another_packages_name_is_no_mention(check):
    content = '[project] # not toy-lib\ndependencies = ["toy-lib-extras==1.3", "my-toy-lib==1.3"]'
    assert check.verdict(content, "pyproject.toml") == ""
