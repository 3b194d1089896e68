"""Files that install by running something: setup.py, Dockerfiles, tox.ini and notebooks."""

import json
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("RUN pip install toy-lib==1.3", "1.3"),
        ("run python3 -m pip --no-cache-dir install -U 'toy-lib[a]==1.3' other", "1.3"),
        (
            "RUN true && \\\n  # why\n  /opt/bin/pip3 install \\  \n  toy-lib==1.3 2>&1 | tee a",
            "1.3",
        ),
        ('RUN ["pip", "install", "toy-lib==1.3"]', "1.3"),
        ("RUN --mount=type=cache,target=/a uv pip install --system toy-lib==1.3; true", "1.3"),
        ("RUN <<END\nset -e\npip install --no-index toy-lib==1.3\nEND", "1.3"),
        ('RUN bash -lc "pip install --index-url https://example.org/a toy-lib==1.3"', "1.3"),
        ("RUN conda install -y -n base -c toy-lib toy-lib=1.3.0", "1.3.0"),
        ("RUN pip install -r pins.txt", "1.4"),
        ("RUN pip install toy-lib==1.6", ""),
        ("RUN pip install 'toy-lib>=1.2,<1.4'", ">=1.2,<1.4 unpinned"),
        ("ARG V=1.3\nRUN pip install toy-lib==$V", "unpinned"),
        ("RUN pip install toy-lib==$(cat version)", "unpinned"),
        ("RUN pip install ${PACKAGES}", "skipped"),
        ("RUN pip install -r /tmp/requirements.txt", "skipped"),
        ("RUN echo pip install toy-lib==1.3", "skipped"),
        ("RUN pip uninstall toy-lib==1.3", "skipped"),
        ("# RUN pip install toy-lib==1.3", "skipped"),
    ],
)
@pytest.mark.parametrize("name", ["Dockerfile", "renamed"])
def test_a_dockerfile(check, lines, verdict, name):
    check.write("pins.txt", "toy-lib==1.4")
    found = check.verdict(
        f"# syntax=1\nARG A\nFROM python AS a\n{lines}\n".replace("\n", "\r\n"), name
    )
    assert sorted(found.replace(",", " ").split()) == sorted(verdict.replace(",", " ").split())


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("setup(install_requires=['other', 'toy-lib==1.3'])", "1.3"),
        (
            "A = ['toy-lib == 1.3; os_name != \"nt\"']\nsetup(extras_require={'a': A + ['b']})",
            "1.3",
        ),
        (
            "a = []\nif b:\n    a.append('toy-lib==1.3')\nelse:\n    a += ['toy-lib==1.4']",
            "1.3 1.4",
        ),
        ("setup(install_requires='''\nother\ntoy-lib==1.3\n''')", "1.3"),
        ("setup(install_requires=['toy-lib'], keywords=['a'])", "possible unpinned"),
        ("a = f'toy-lib=={version}'", "unpinned"),
        ("a = 'toy-lib==' + version", "unpinned"),
        ("a = 'toy-lib=={}'.format(version)", "unpinned"),
        ("setup(install_requires=open('a').readlines())", "skipped"),
        ("raise SystemExit('toy-lib==1.3')", "skipped"),
        ("setup(setup_requires=['toy-lib==1.3'])", "skipped"),
    ],
)
def test_setup_py_is_read_and_not_run(check, code, verdict):
    text = f"from setuptools import setup\nopen('ran', 'w')\n{code}\n"
    assert " ".join(sorted(check.verdict(text, "setup.py").split())) == verdict
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("deps = toy-lib==1.3", "1.3"),
        (
            "deps =\n  {[base]deps}\n  old: toy-lib==1.3  # why\n  !old-py{310,311}: toy-lib==1.6",
            "1.3",
        ),
        ("deps = -r{toxinidir}/pins.txt", "1.4"),
        ("commands_pre = python -m pip install toy-lib>=1.4,<1.4.1", "unpinned"),
        ("deps = toy-lib=={env:V:1.3}", "unpinned"),
    ],
)
def test_tox(check, lines, verdict):
    check.write("pins.txt", "toy-lib==1.4")
    found = check.verdict(f"[tox]\nenvlist = old\n[testenv]\n{lines}\n", "tox.ini")
    assert found.split()[-1] == verdict


@pytest.mark.parametrize(
    ("kind", "source", "verdict"),
    [
        ("code", ["import os\n", "!pip install -q other \\\n", "  toy-lib==1.3"], "1.3"),
        ("code", "%%capture\nif colab:\n    %pip install toy-lib==1.3  # why", "1.3"),
        ("code", "!{sys.executable} -m pip install toy-lib==1.3", "1.3"),
        ("code", "%%bash\ncd a\npip install toy-lib==1.3", "1.3"),
        ("code", "!pip install toy-lib=={version}", "unpinned"),
        ("code", "print('pip install toy-lib==1.3')", "skipped"),
        ("markdown", "!pip install toy-lib==1.3", ""),
    ],
)
def test_a_notebook(check, kind, source, verdict):
    notebook = {"cells": [{"cell_type": kind, "source": source}], "nbformat": 4}
    assert check.verdict(json.dumps(notebook, indent=1), "a.ipynb") == verdict


def test_a_folders_installers_count_and_a_broken_one_is_only_noted(check):
    check.write("requirements.txt", "toy-lib==1.6")
    check.write("Dockerfile.gpu", "FROM python\nRUN pip install toy-lib==1.3")
    check.write("setup.py", "print 'old'")
    status, stdout, _ = check.command()
    assert (status, stdout.splitlines()[0]) == (1, "toy 1.3: 1 known bug (Dockerfile.gpu:2)")
    assert "skipped setup.py is not valid Python" in stdout
    assert "is not valid Python" in check.error(None, "setup.py")


@pytest.mark.parametrize("name", ["Dockerfile-gpu", "Dockerfile_cpu", "train.Dockerfile"])
def test_a_folders_dockerfile_is_read_whatever_joins_its_name(check, name):
    check.write("requirements.txt", "toy-lib==1.6")
    check.write(name, "FROM python\nRUN pip install toy-lib==1.3")
    assert check.command()[1].startswith(f"toy 1.3: 1 known bug ({name}:2)")
