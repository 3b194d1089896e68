"""What users stored with earlier releases. Never regenerate the files in `stored`."""

import shutil
from pathlib import Path

from sandbox import SHOW

STORED = Path(__file__).with_name("stored")


def test_a_lock_of_format_1_still_matches(box):
    box.toylib()
    folder = STORED / "lock_1"
    variables = {"AUTOPATCH_PATH": folder, "AUTOPATCH_LOCK": folder / "autopatch.lock"}
    assert box.output("import toylib; print(toylib.ops.LIMIT)", **variables) == "5"


def test_a_folder_keeps_its_order_its_settings_and_its_lock(box):
    box.toylib()
    shutil.copytree(STORED / "folder_and_lock_2", box.catalogue)
    assert box.output(SHOW) == "-3"
    box.cli("lock", "--check")
    rows = box.json("upgrade", "--into", box.catalogue)["patches"]
    assert [row["state"] for row in rows[:2]] == ["applies", "applies"]


def test_init_renews_only_the_build_files_of_such_a_folder(box):
    def contents():
        return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    folder = shutil.copytree(STORED / "folder_and_lock_2", box.cwd / "patches")
    before = contents()
    box.cli("init", "patches")
    changed = {name for name, data in contents().items() if before.get(name) != data}
    assert changed == {"pyproject.toml", "hatch_build.py", "without_autopatch.py"}
    box.call(
        "-c", "import os; os.chdir('patches'); from hatchling.build import *; build_wheel('..')"
    )
    assert [path.name[:15] for path in box.cwd.glob("*.whl")] == ["acme_patches-1."]
