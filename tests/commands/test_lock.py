import shutil

import pytest
from sandbox import FIX, PATCHED, SHOW, UNPATCHED, write

LOCK = {"AUTOPATCH_LOCK": "autopatch.lock"}
LOUD = "print('an unreviewed patch ran')\n"


@pytest.fixture
def locked(toy):
    toy.cli("lock")
    return toy


def assert_mismatch(box, words, result):
    done = box.run(SHOW, "-W", "error", AUTOPATCH_STRICT=0, **LOCK)
    (warning,) = done.stderr.splitlines()
    assert words in warning and done.stdout.strip() == result
    assert words in box.run(SHOW, exits=1, **LOCK).stderr.splitlines()[-1]
    status = box.cli("status", exits=1, **LOCK)
    assert words in status.stdout and "unreviewed" not in status.stdout + status.stderr


def test_the_lock_lists_the_selected_patches_in_order(toy):
    toy.patch("toylib.another", "")
    toy.patch("toylib.old", affects="<1")
    toy.patch("toylib.optional", opt_in=True)
    toy.patch("elsewhere.fix")
    toy.cli("lock")
    header, _, *lines = (toy.cwd / "autopatch.lock").read_text().splitlines()
    assert header == "autopatch-lock 2"
    assert [line.split()[:2] for line in lines] == [
        ["toylib.another", "1.0"],
        ["toylib.fix", "1.0"],
    ]
    toy.cli("lock", "--check")
    assert toy.output(SHOW, AUTOPATCH_STRICT=1, **LOCK) == PATCHED


CHANGES = {
    "new": (lambda box: box.patch("toylib.new", LOUD), "toylib.new is not locked", PATCHED),
    "computed": (
        lambda box: box.patch(
            "toylib.new", LOUD + "patch = Patch(kind='crash', affects='<' + '1')"
        ),
        "toylib.new is not locked",
        PATCHED,
    ),
    "edited": (lambda box: box.patch(body=LOUD + FIX), "toylib.fix has changed", UNPATCHED),
    "data": (
        lambda box: write(box.catalogue / "toylib/fix/table.json", ""),
        "toylib.fix has changed",
        UNPATCHED,
    ),
    "gone": (lambda box: shutil.rmtree(box.catalogue), "toylib.fix is locked, but is gone", "-1"),
    "version": (lambda box: box.toylib("1.1"), "was 1.0 when it was locked, and is 1.1", PATCHED),
    "fixed": (lambda box: box.toylib("2.0"), "was 1.0 when it was locked, and is 2.0", UNPATCHED),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_mismatch(locked, change):
    make, words, result = CHANGES[change]
    make(locked)
    assert_mismatch(locked, words, result)
    check = locked.cli("lock", "--check", exits=1)
    assert words in check.stdout and "unreviewed" not in check.stdout + check.stderr
    locked.cli("lock", **LOCK)
    locked.cli("lock", "--check")
    assert locked.run(SHOW, AUTOPATCH_STRICT=1, **LOCK).stderr == ""


def test_what_is_no_mismatch(locked):
    locked.patch("toylib.old", LOUD, affects="<1")
    path = locked.patch(reproducer="# edited")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert locked.output(SHOW, AUTOPATCH_STRICT=1, **LOCK) == PATCHED
    locked.cli("lock", "--check")


def test_turning_a_locked_patch_off_is_allowed_but_differs(locked):
    off = {"AUTOPATCH_DISABLE": "toylib.fix"}
    assert locked.output(SHOW, AUTOPATCH_STRICT=1, **LOCK, **off) == UNPATCHED
    assert "is locked, but is disabled" in locked.cli("lock", "--check", exits=1, **off).stdout


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "No such file"),
        (b"", "does not start with"),
        (b"\xff\xfe\x00", "cannot be read"),
        (b"autopatch-lock 3\n", "needs a newer autopatch"),
        (b"autopatch-lock 1\n<<<<<<< HEAD\n", "line 2"),
        (b"autopatch-lock 1\ntoylib.fix 1.0 sha256:abc", "line 2"),
        pytest.param(
            b"autopatch-lock 2\n" + b"".join(b"l%d.a 1 %b\n" % (n, b"0" * 64) for n in range(501)),
            "more than 500 libraries",
            id="libraries",
        ),
        pytest.param(b"#" * (5 << 20), "larger than 4 MiB", id="huge"),
    ],
)
def test_an_unreadable_lock_applies_nothing(toy, content, words):
    if content is not None:
        (toy.cwd / "autopatch.lock").write_bytes(content)
    assert_mismatch(toy, words, UNPATCHED)
    assert words in toy.refusal("lock", "--check")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_lock_as_windows_saves_it(locked, encoding):
    path = locked.cwd / "autopatch.lock"
    path.write_bytes(path.read_text().replace("\n", " \r\n\r\n").encode(encoding))
    assert locked.output(SHOW, AUTOPATCH_STRICT=1, **LOCK) == PATCHED


def test_the_lock_in_autopatch_d_needs_no_variable(toy):
    toy.cli("lock", toy.site / "autopatch.d/autopatch.lock")
    toy.patch(body=FIX + "# edited")
    assert toy.state("import toylib", "-I", AUTOPATCH_STRICT=0) == "disabled"


def test_lock_overwrites_no_other_kind_of_file(toy):
    path = write(toy.cwd / "uv.lock", "version = 1")
    assert "not an autopatch lock" in toy.refusal("lock", "uv.lock")
    assert "cannot write" in toy.refusal("lock", "missing/autopatch.lock")
    assert "would be empty" in toy.refusal("lock", AUTOPATCH_DISABLE=1)
    assert list(toy.cwd.iterdir()) == [path] and path.read_text() == "version = 1"


def test_a_mismatch_of_many_patches_is_one_short_line(locked):
    with (locked.cwd / "autopatch.lock").open("a") as file:
        file.writelines(f"toylib.gone{n} 1.0 sha256:{'0' * 64}\n" for n in range(40_000))
    error = locked.run(SHOW, exits=1, **LOCK).stderr.splitlines()[-1]
    assert "and 39992 more" in error and len(error) < 1000
