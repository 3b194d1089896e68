"""Real installers, in empty environments outside the checkout. These need a package index."""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from sandbox import ROOT, clean_environment

pytestmark = pytest.mark.installs
IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.org"]


def run(*command, cwd, **variables):
    environment = clean_environment() | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Venv:
    def __init__(self, folder, installer):
        self.folder = folder
        self.python = folder / "venv/bin/python"
        run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
        self.installer = installer

    def pip(self, action, *arguments):
        if self.installer == "uv":
            words = ["uv", "pip", action, "--python", self.python]
        else:
            words = ["pip", "--python", self.python, action, *["--yes"] * (action == "uninstall")]
        run(sys.executable, "-m", *words, *arguments, cwd=self.folder)

    def output(self, *arguments):
        return run(self.python, *arguments, cwd=self.folder)

    def files(self):
        paths = (self.folder / "venv").rglob("*")
        return {path for path in paths if path.name != ".lock"}  # uv's own


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("form", ["wheel", "sdist", "editable", "git"])
def test_the_hook_is_active_after_install_and_gone_after_uninstall(dist, tmp_path, installer, form):
    wheel, sdist = next(dist.glob("*.whl")), next(dist.glob("*.tar.gz"))
    with tarfile.open(sdist) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path / "source")
    (tree,) = (tmp_path / "source").iterdir()
    if form == "git":
        for words in (["init"], ["add", "."], [*IDENTITY, "commit", "-m", "All"]):
            run("git", *words, cwd=tree)
    venv = Venv(tmp_path, installer)
    before = venv.files()
    what = {"wheel": [wheel], "sdist": [sdist], "editable": ["-e", tree]}
    venv.pip("install", "--no-deps", *what.get(form, [f"git+{tree.as_uri()}"]))

    report = json.loads(run(venv.python.with_name("autopatch"), "status", "--json", cwd=tmp_path))
    assert report["active"]
    assert len(report["patches"]) == len(list(ROOT.glob("patches/*/*/patch.py")))
    names = "'patches', 'tests', 'tools'"
    assert venv.output(
        "-c", f"import importlib.util as u; print(any(map(u.find_spec, [{names}])))"
    ) == ("False\n")

    venv.pip("uninstall", "autopatch")
    assert venv.files() - before == set()


def test_the_wheel_holds_the_package_and_the_pth_alone(dist):
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        names = wheel.namelist()
    tops = {name.partition("/")[0] for name in names if ".dist-info/" not in name}
    assert tops == {"autopatch", "autopatch.pth"}
    assert not [name for name in names if name.endswith(".pyc")]


SHOW = "import iniconfig; print(iniconfig._parse.COMMENTCHARS)"


def comment_diff(characters):
    return (
        "--- a/src/iniconfig/_parse.py\n+++ b/src/iniconfig/_parse.py\n@@ -7,1 +7,1 @@\n"
        f'-COMMENTCHARS = "#;"\n+COMMENTCHARS = "{characters}"\n'
    )


@pytest.mark.parametrize("flags", [[], ["--no-workspace"]], ids=["workspace", "copy"])
def test_a_teams_diffs_reach_a_second_checkout_by_uv_sync(dist, tmp_path, flags):
    def uv(*arguments, cwd):
        return run(sys.executable, "-m", "uv", "-q", *arguments, cwd=cwd)

    def commit():
        run("git", "add", ".", cwd=ours)
        run("git", *IDENTITY, "commit", "-m", "More", cwd=ours)

    def teammate_sees():
        run("git", "pull", cwd=theirs)
        uv("sync", cwd=theirs)
        return run(theirs / ".venv/bin/python", "-c", SHOW, cwd=tmp_path).strip()

    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    uv("init", "--python", sys.executable, "--vcs", "git", "ours", cwd=tmp_path)
    uv("add", next(dist.glob("*.whl")), "iniconfig==2.0.0", cwd=ours)
    uv("run", "autopatch", "init", "patches", cwd=ours)
    uv("add", "./patches", *flags, cwd=ours)
    commit()
    run("git", "clone", ours, theirs, cwd=tmp_path)
    assert teammate_sees() == "#;"

    (tmp_path / "fix.diff").write_text(comment_diff("#"))
    uv("run", "autopatch", "add", "../fix.diff", cwd=ours)
    commit()
    assert teammate_sees() == "#"
    stored = ours / "patches/iniconfig/fix/fix.diff"
    stored.write_text(stored.read_text().replace('"#"', '"%"'))
    commit()
    assert teammate_sees() == "%"
    uv("sync", cwd=ours)
    uv("run", "autopatch", "remove", "iniconfig.fix", cwd=ours)
    assert uv("run", "python", "-c", SHOW, cwd=ours).strip() == "#;"
    commit()
    assert teammate_sees() == "#;"

    uv("run", "autopatch", "add", "../fix.diff", cwd=ours)
    (ours / "patches/autopatch.toml").touch()  # The deleted patch is not the newest file.
    uv("sync", cwd=ours)
    uv("sync", cwd=ours)
    shutil.rmtree(stored.parent)
    assert uv("run", "python", "-c", SHOW, cwd=ours).strip() == "#;"


def test_a_later_wheel_of_the_folder_replaces_the_earlier_and_neither_is_silent(dist, tmp_path):
    def build():
        run(
            sys.executable,
            "-m",
            "hatchling",
            "build",
            "-t",
            "wheel",
            "-d",
            "../../wheels",
            cwd=folder,
        )
        venv.pip("install", "--upgrade", "--no-index", "--find-links", "wheels", "acme-patches")

    def complaint():
        done = subprocess.run([venv.python, "-c", SHOW], capture_output=True, text=True)
        return done.returncode, done.stderr.splitlines()[-1]

    folder, venv = tmp_path / "acme/patches", Venv(tmp_path, "pip")
    venv.pip("install", next(dist.glob("*.whl")), "iniconfig==2.0.0")
    (tmp_path / "fix.diff").write_text(comment_diff("#"))
    venv.output("-m", "autopatch", "init", folder)
    venv.output("-m", "autopatch", "add", "fix.diff", "--into", folder)
    build()
    assert venv.output("-c", SHOW) == "#\n"
    stored = folder / "iniconfig/fix/fix.diff"
    stored.write_text(stored.read_text().replace('"#"', '"%"'))
    build()
    assert venv.output("-c", SHOW) == "%\n"

    venv.pip("uninstall", "autopatch")
    assert complaint()[0] == 1 and "autopatch is not installed" in complaint()[1]
    assert run(venv.python, "-c", SHOW, cwd=tmp_path, AUTOPATCH_DISABLE="1") == "#;\n"
    venv.pip("install", next(dist.glob("*.whl")), "--editable", folder)
    assert venv.output("-c", SHOW) == "%\n"
    folder.rename(tmp_path / "moved")
    assert complaint()[0] == 1 and "is gone" in complaint()[1]


def test_a_catalogue_installs_as_a_copy_and_outlives_its_checkout(dist, tmp_path):
    pack = shutil.copytree(ROOT / "examples/acme-patches", tmp_path / "pack")
    venv = Venv(tmp_path, "pip")
    venv.pip("install", next(dist.glob("*.whl")), "toml==0.10.2")
    venv.output("-m", "autopatch", "init", pack)
    venv.pip("install", pack)  # The hook now runs inside pip's isolated build.
    shutil.rmtree(pack)
    (row,) = json.loads(venv.output("-m", "autopatch", "verify", "--json"))["patches"]
    assert (row["id"], row["verdict"]) == ("toml.escapes_mangled", "fixed")
