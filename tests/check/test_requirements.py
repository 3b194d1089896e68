"""Requirements files, as people and tools write them."""

import os

import pytest

from autopatch._audit import text
from autopatch._audit.requirements_file import MAX_INCLUDE_DEPTH

HASH = "--hash=sha256:" + "0" * 64


@pytest.mark.parametrize(
    "content",
    [
        "toy-lib==1.3",
        "Toy_Lib==1.3",
        "TOY.LIB == 1.3 \t",
        "\ttoy-lib (==1.3)",
        "toy-lib[cuda, extra]==1.3",
        "toy-lib===1.3",
        "toy-lib>=1,==1.3",
        "toy-lib==1.3;sys_platform=='none/such'",
        "toy-lib==1.3  # not toy-lib==1.4",
        "# toy-lib==1.4 \\\ntoy-lib==1.3",
        "# Package versions\n# platform: linux-64\ntoy-lib[a]==1.3",
        "# Name Version\ntoy-lib==1.3",
        "--no-deps --index-strategy=unsafe-best-match\ntoy-lib==1.3",
        "toy_lib@https://${TOKEN}@example.org/toy_lib-1.3-py3-none-any.whl",
        "toy-lib[a] @ https://example.org/toy_lib-1.3-py3-none-any.whl ; os_name == 'nt'",
        "https://example.org/toy_lib-1.3-cp311-cp311-linux_x86_64.whl#sha256=00",
        "toy_lib-1.3-py3-none-any.whl[cuda]",
        ".\\wheels\\toy_lib-1.3-py3-none-any.whl",
        f"toy-lib==1.3 ; python_version < '3' \\\n    {HASH} \\  \n    {HASH}\n    # via other",
        "toy-\\\nlib==\\\n1.3\\",
        "toy-lib==1.3 --config-settings=a=b",
        "toy-lib==1.3 -f https://example.org/wheels",
        "-i https://example.org/simple\n--pre\n--no-binary :all:\n--find-links=.\ntoy-lib==1.3",
        "toy-lib\u00a0==\u200b1.3",
        "other==1\n\ufefftoy-lib==1.3\n\x1a",
        "toy-lib==1.3\ntoy_lib==1.3.0\ntoy-lib==1.3+cu128",
        "\x1b[32m# coloured\x1b[39m\n\x1b[1mtoy-lib\x1b[0m==1.3",
        "toy-lib>=1\ntoy-lib==1.3",
        "toy-lib-extras==1.4\ntoy==1.4\ntoy-lib==1.3",
        "other @ file:///build/other_1700000000/work\ntoy-lib==1.3",
        b"# caf\xe9 \x85 toy-lib==1.4\ntoy-lib==1.3",
    ],
)
def test_a_pin_is_found_however_it_is_written(check, content):
    assert check.verdict(content) == "1.3"


@pytest.mark.parametrize(
    "content",
    [
        "toy-lib==${TOY_VERSION}",
        "toy-lib[cuda] @ git+https://example.org/toy.git@v1.3 ; os_name == 'posix'",
        "git+ssh://git@example.org/toy.git@v1.3#egg=toy_lib&subdirectory=python",
        "-e git+https://example.org/toy.git@abc#egg=toy-lib[cuda]",
        "--editable=toy-lib @ file:///src/toy",
        "C:\\wheels\\toy-lib-1.3.tar.gz",
    ],
)
def test_a_variable_url_or_path_is_listed_as_unpinned(check, content):
    report = check.report(content)
    assert (report["findings"], report["unpinned"], report["skipped"]) == ([], ["toy"], [])


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("-e .", "skipped"),
        (".[test]", "skipped"),
        ("-e ../toy-lib/", "unpinned skipped"),
        ("git+https://example.org/toy_lib.git@fix/scale", "unpinned skipped"),
        ("other==1  # from C:\\wheels\\\ntoy-lib==1.3", "skipped"),
        ("--pre toy-lib==1.3", "skipped"),
        ("-r ${BASE}/requirements.txt", "skipped"),
    ],
)
def test_a_line_that_cannot_be_followed_is_never_passed_in_silence(check, line, verdict):
    assert check.verdict(line) == verdict


def test_an_included_url_is_listed_without_its_secrets_and_not_fetched(check):
    report = check.report("toy-lib\n-c https://me:secret@example.invalid/c.txt?token=secret")
    assert report["skipped"] == [
        "requirements.txt:2: 'https://***example.invalid/c.txt?***' (URLs are not fetched)"
    ]


@pytest.mark.parametrize(
    ("content", "verdict"),
    [
        ("# An export that failed", "skipped"),
        ("toy-lib==1.2; os_name=='nt'\ntoy-lib==1.4; os_name!='nt'\ntoy-lib==1.5", "1.2 1.4"),
        ("toy-lib==1.3; os_name=='nt'\ntoy-lib>=1; os_name!='nt'", "1.3 possible unpinned"),
        ("https://example.org/toy_lib-1.3%2Bcu128-py3-none-any.whl", "1.3+cu128"),
        ("toy-lib==1.3\ntoy-lib>=1.6", "1.3 unpinned"),
        ("toy-lib==1.3\ntoy-lib @ https://example.org/toy.zip", "1.3 unpinned"),
        ("toy-lib>=1\n-c constraints.txt", "1.4"),
        ("needs-toy\n-c constraints.txt", "1.4"),
    ],
)
def test_all_mentions_of_a_library_count(check, content, verdict):
    check.write("constraints.txt", "toy-lib==1.4; python_version >= '3'")
    assert check.verdict(content) == verdict


@pytest.mark.parametrize(
    "line",
    [
        "-r my/base.txt",
        "-rmy/base.txt",
        "--requirement=my/base.txt  # the rest",
        "--constraint my/base.txt",
        "--requirem 'my/base.txt'",
        "-r my\\base.txt",
        "--no-index -r my/base.txt --pre",
        '-r "my/with space.txt"',
        "-r my/with\\ space.txt",
        "-r my/with space.txt",
        "-r file://{root}/my/with%20space.txt",
    ],
)
def test_an_include_is_relative_to_the_file_that_names_it(check, tmp_path, line):
    check.write("project/my/base.txt", "-r ../pins/toy.txt")
    check.write("project/my/with space.txt", "-c base.txt")
    check.write("project/pins/toy.txt", "toy-lib==1.3".encode("utf-16"))
    assert check.verdict(line.format(root=tmp_path / "project"), "project/dev.txt") == "1.3"


def test_a_file_included_twice_is_no_cycle_and_depth_has_a_limit(check):
    for level in range(MAX_INCLUDE_DEPTH + 1):
        check.write(f"{level}.txt", f"-r {level + 1}.txt\n-c {level + 1}.txt")
    check.write(f"{MAX_INCLUDE_DEPTH + 1}.txt", "toy-lib==1.3")
    assert check.verdict(None, "1.txt") == "1.3"
    assert "deeper than the limit of 50" in check.run(None, "0.txt")[2]


def test_a_cycle_is_shown_even_through_a_link(check):
    check.write("b.txt", "\n-c link.txt")
    os.symlink("a.txt", "link.txt")
    message = check.error("-r b.txt", "a.txt")
    assert "b.txt:2: the includes form a cycle: a.txt -> b.txt -> link.txt" in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a==1 \\\n --hash=x\n\ntoy-lib=1.3", "requirements.txt:4: 'toy-lib=1.3' is not a require"),
        ("toy-lib==", "not a requirement"),
        ("other==1 toy-lib==1.3", "not a requirement"),
        ("other==1; toy-lib==1.3", "not a requirement"),
        ("<<<<<<< HEAD\ntoy-lib==1.3", "not a requirement"),
        ("a; " + "(" * 5000, "not a requirement"),
        ("a; os_name == '\\x'", "not a requirement"),
        (b"toy\xff-lib==1.3", "not a requirement"),
        ("- toy-lib==1.3", "'-' is not an option"),
        ('-"" x', "'-' is not an option"),
        ("-r", "-r option requires 1 argument"),
        ("-r gone.txt", "requirements.txt:1: cannot read gone.txt: No such file"),
        ("-r .", "cannot read"),
        ("a" * 10_001, "limit of 10000 characters"),
        (b"PK\3\4\0\0\xff", "not text"),
        (b"other==1\n" + "toy-lib==1.3".encode("utf-16-le"), "mixes UTF-8 and UTF-16"),
        ("toy-lib==1.3".encode("utf-16")[:-1], "not a requirement"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_corrupt_file_gets_one_error(check, content, cause):
    assert cause in check.error(content)


def test_only_the_first_include_of_a_line_is_followed_as_by_pip(check):
    check.write("a.txt", "toy-lib==1.3")
    check.write("b.txt", "toy-lib==1.4")
    assert check.verdict("-r a.txt -r b.txt") == "1.3 skipped"
    assert check.verdict("-c a.txt -r b.txt") == "1.4 skipped"


def test_a_missing_include_is_an_error_and_the_rest_is_still_judged(check):
    status, stdout, stderr = check.run("toy-lib==1.3\n-r gone.txt\ntoy-lib==1.4")
    assert status == 2
    assert "cannot read gone.txt" in stderr
    assert "toy 1.3: 1 known bug" in stdout
    assert "toy 1.4: 1 known bug" in stdout


def test_a_missing_file_gets_one_error(check):
    assert "cannot read gone.txt" in check.error(None, "gone.txt")


def test_size_has_a_limit(check, monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 1 << 20)
    content = "toy-lib==1.3 #".ljust(1 << 20, "#")
    assert check.verdict(content) == "1.3"
    assert "larger than the limit of 1 MiB" in check.error(content + "#")


def test_a_wide_gap_is_a_space_and_a_huge_line_is_refused(tmp_path):
    path = tmp_path / "requirements.txt"
    path.write_text("toy==1.0" + " " * 500_000 + "# why\n")
    assert text.read_text(str(path)).split() == ["toy==1.0", "#", "why"]
    assert len(text.read_text(str(path))) < 300
    path.write_text("a" * (3 << 20))
    with pytest.raises(Exception, match="has a line above the limit of 1 MiB"):
        text.read_text(str(path))
