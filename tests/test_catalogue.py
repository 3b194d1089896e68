"""What holds of every built-in patch, checked without any of the libraries."""

import re
import subprocess
import sys

import pytest
from sandbox import ROOT, clean_environment

from autopatch._base.versions import parse
from autopatch._catalogue import described
from tools import patch_table
from tools.matrix import environments, hashes, judgement, store

LIBRARIES = sorted({path.parent.parent.name for path in ROOT.glob("patches/*/*/patch.py")})
ENTRIES = [entry for library in LIBRARIES for entry in patch_table.built_in_entries(library)]
each_patch = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.id)


@each_patch
def test_a_patch_describes_itself_and_has_a_reproducer(entry):
    patch = entry.declaration()
    assert patch and patch.tested
    assert 20 < len(described.title(entry.text)) < len(described.docstring(entry.text))
    assert patch.has_probe or patch.kind != "wrong-result"
    assert entry.reproducers()
    for path in entry.reproducers():
        with open(path, encoding="utf-8") as file:
            assert not re.search(
                r"^\s*(import|from) autopatch(?!\.reproducer )", file.read(), re.MULTILINE
            )


@each_patch
def test_a_patch_agrees_with_what_the_matrix_saw(entry):
    patch, results = entry.declaration(), store.load(entry.library)
    seen = {name: rows[entry.name] for name, rows in results.items() if entry.name in rows}
    verdicts = {row["verdict"] for row in seen.values()}
    on_a_gpu = environments.read_toml(environments.HERE / f"gpu/{entry.library}.toml")
    assert "fixed" in verdicts or entry.name in on_a_gpu
    assert not verdicts & {"broken", "unpatched"}
    for release in patch_table.measured_releases(entry.library):
        if seen[release]["off"] == "shows":
            assert patch.is_affected(parse(release)), release
        elif seen[release]["off"] == "clean" and not patch.requires:
            assert not patch.is_affected(parse(release)), release
    assert patch.tested in seen


def test_loading_the_patch_files_imports_no_library_and_no_dependency():
    code = f"""
import sys
from autopatch._catalogue import entries, patch_files
assert all(patch._hooks or patch._edits for patch in map(patch_files.run, entries.all_entries()))
print(sorted(set(sys.modules) & {{*{LIBRARIES}, "numpy", "triton", "wrapt", "packaging"}}))
"""
    output = subprocess.check_output([sys.executable, "-c", code], env=clean_environment())
    assert output.strip() == b"[]"


def test_every_library_is_in_the_matrix():
    assert environments.libraries() == LIBRARIES


def test_the_generated_files_are_current():
    for path, text in patch_table.generated_files().items():
        assert path.read_text(encoding="utf-8") == text, "run `python -m tools.patch_table`"


@pytest.mark.parametrize(
    ("off", "affected", "probe", "count"),
    [
        ("shows", True, "faulty", 0),
        ("shows", False, "faulty", 1),
        ("shows", True, "sound", 1),
        ("clean", True, "sound", 1),
        ("clean", False, "faulty", 1),
        ("cannot-tell", True, "sound", 0),
        ("cannot-tell", False, "faulty", 0),
    ],
)
def test_the_matrix_objects_in_both_directions_but_never_without_evidence(
    off, affected, probe, count
):
    seen = {"off": off, "probe": probe, "verdict": "fixed"}
    declared = {"affected": affected, "probing": False}
    assert len(judgement.disagreements(seen, declared, is_variant=False)) == count


def test_a_result_of_other_code_confirms_nothing(tmp_path):
    folder = tmp_path / "toylib" / "limit"
    folder.mkdir(parents=True)
    (folder / "reproduce.py").write_text("raise SystemExit(1)\n")
    (folder / "patch.py").write_text('"""Before."""\npatch = Patch()\npatch.edit("m", "1", "2")\n')
    measured = hashes.of_patch(folder) | {"verdict": "fixed", "on": "H100"}

    def cell():
        return patch_table.confirmation([measured], measured, hashes.of_patch(folder))

    (folder / "patch.py").write_text('"""After."""\npatch = Patch()\npatch.edit("m", "1", "2")\n')
    assert cell() == "CPU (1), GPU (H100)"
    (folder / "patch.py").write_text('"""After."""\npatch = Patch()\npatch.edit("m", "1", "3")\n')
    assert cell() == "nowhere; unconfirmed since a change: CPU (1), GPU (H100)"


@each_patch
def test_measuring_a_new_release_changes_no_hashed_file(entry):
    assert b"tested=" not in entry.text
