"""Archives, links and the limits."""

import io
import os
import stat
import struct
import tarfile
import tracemalloc
import zipfile
import zlib

import pytest

from autograder.intake import size_limits
from tests.intake.downloads import zipped
from tests.intake.samples import FOLDS, OTHER_FOLDS, only, problems, students, take, texts

WORK = {"folds.py": FOLDS}
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")


@pytest.fixture
def bobs(tmp_path):
    """Read Bob's files in a class, and see that Ada is not affected."""

    def read_class(files):
        work = {f"bob/{name}": content for name, content in {"/": "", **files}.items()}
        ada, bob = take(tmp_path / "lab", {"ada/folds.py": FOLDS, **work}).submissions
        assert texts(ada) == WORK
        return bob

    return read_class


def tarred(mode, *members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, kind, text in members:
            info = tarfile.TarInfo(name)
            info.type, info.size, info.linkname = kind, len(text), "../ada/folds.py"
            archive.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


def with_index_field(archive, offset, value):
    """Change a field in the first entry of a zip's table of contents."""
    start = archive.index(b"PK\1\2") + offset
    return archive[:start] + value + archive[start + len(value) :]


def nested(depth):
    return {"a.zip": zipped(nested(depth - 1))} if depth else WORK


COMPRESSIONS = [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, *COMPRESSIONS])
def test_zip_compressions(bobs, compression):
    long = {"folds.py": FOLDS + "".join(f"# {number}\n" for number in range(20_000))}
    assert texts(bobs({"a.zip": zipped(long, compression=compression)})) == long


@pytest.mark.parametrize("ending", ["", "gz", "bz2", "xz"])
def test_tar_files(bobs, ending):
    archive = tarred(f"w:{ending}", ("./work/folds.py", tarfile.REGTYPE, FOLDS))
    assert texts(bobs({f"a.tar.{ending}".rstrip("."): archive})) == WORK


@pytest.mark.parametrize(
    ("codec", "names"),
    [
        ("utf-8", ["Inés Núñez", "山田太郎"]),
        ("cp437", ["Inés Núñez", "Jürgen"]),
        ("cp1252", ["Inés Núñez", "Jürgen"]),
        ("cp852", ["Jiří Dvořák", "Łukasz Żółć"]),
        ("cp866", ["Иван Петров", "Ольга Смирнова"]),
        ("cp932", ["山田太郎", "能登花子"]),
        ("gbk", ["李华", "王小明"]),
        ("cp949", ["김민수", "이서연"]),
    ],
)
def test_names_in_a_zip_that_does_not_say_its_encoding(tmp_path, codec, names):
    archive = zipped({f"{name}/folds.py": FOLDS for name in names}, codec)
    assert students(take(tmp_path, {"all.zip": archive})) == names


def test_a_unicode_name_in_a_zips_extra_field_wins(tmp_path):
    info, name = zipfile.ZipInfo("__.py"), "花子.py".encode()
    info.extra = struct.pack("<2sHBL", b"up", 5 + len(name), 1, zlib.crc32(b"__.py")) + name
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(info, FOLDS)
    assert list(texts(only(take(tmp_path, {})))) == ["花子.py"]


@pytest.mark.parametrize("path", ["../../folds.py", "/tmp/folds.py", "C:\\work\\..\\folds.py"])
def test_a_path_in_a_zip_leads_nowhere(bobs, tmp_path, path):
    assert texts(bobs({"a.zip": zipped({path: OTHER_FOLDS})})) == {"folds.py": OTHER_FOLDS}
    assert [found.parent.name for found in tmp_path.rglob("folds.py")] == ["ada"]


def test_links_in_archives_are_not_followed(bobs):
    link = struct.pack("<L", (stat.S_IFLNK | 0o777) << 16)
    files = {
        "a.zip": with_index_field(zipped({"folds.py": "../ada/folds.py"}), 38, link),
        "b.tar": tarred("w", ("a.py", tarfile.SYMTYPE, ""), ("b.py", tarfile.LNKTYPE, "")),
    }
    assert bobs(files).problem.count("is a link") == 3


@posix
@pytest.mark.parametrize(("name", "target"), [("folds.py", "../ada/folds.py"), ("all", "..")])
def test_links_on_disk_are_not_followed(bobs, tmp_path, name, target):
    (tmp_path / "lab/bob").mkdir(parents=True)
    (tmp_path / "lab/bob" / name).symlink_to(target)
    assert f"{name} is a link" in bobs({}).problem
    found = bobs({"src/folds.py": OTHER_FOLDS})
    assert (found.problem, texts(found)) == ("", {"folds.py": OTHER_FOLDS})


@posix
def test_a_student_whose_folder_is_a_link_is_not_lost(tmp_path):
    (tmp_path / "cy").symlink_to("ada")
    intake = take(tmp_path, {"ada/folds.py": FOLDS, "bob/folds.py": FOLDS})
    assert problems(intake) == {"cy": "cy is a link, and links are not followed."}
    assert texts(only(take(tmp_path, {}, "cy"))) == WORK


@posix
@pytest.mark.parametrize("name", ["folds.py", "work.zip", "work.ipynb"])
def test_a_fifo_is_never_opened(bobs, tmp_path, name):
    (tmp_path / "lab/bob").mkdir(parents=True)
    os.mkfifo(tmp_path / "lab/bob" / name)
    assert f"{name} is not an ordinary file" in bobs({}).problem


def test_a_locked_zip_says_so(bobs):
    assert "password" in bobs({"a.zip": with_index_field(zipped(WORK), 8, b"\1\0")}).problem


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_zip_that_lies_about_its_size_is_not_blown_up(bobs, compression):
    bomb = zipped({"folds.py": bytes(40 * size_limits.MB)}, compression=compression)
    tracemalloc.start()
    found = bobs({"a.zip": with_index_field(bomb, 24, struct.pack("<L", 100))})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "folds.py is" in found.problem
    # LZMA cannot be stopped within one step of 4 KB, which may give 30 MB.
    assert peak < (100 if compression == zipfile.ZIP_LZMA else 10) * size_limits.MB


@pytest.mark.parametrize(
    ("make_files", "cause"),
    [
        (
            lambda: {"folds.py": "#" * (size_limits.MODULE_BYTES + 1)},
            "larger than the limit of 1 MB",
        ),
        (lambda: {f"m{n}.py": f"#{n}" * 450_000 for n in range(5)}, "2 MB of code"),
        (lambda: {f"m{n}.py": "" for n in range(size_limits.CODE_FILES + 1)}, "500 Python files"),
        (lambda: {f"{n}.txt": "" for n in range(size_limits.ITEMS)}, "10,000 files and folders"),
        (lambda: {"a/" * 2000 + "folds.py": FOLDS}, "30 folders inside one another"),
        (lambda: nested(size_limits.ARCHIVE_DEPTH), "5 archives inside one another"),
        (lambda: {f"{n:060000}": "" for n in range(300)}, "more files than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_past_a_limit_only_that_submission_is_refused(bobs, make_files, cause):
    assert cause in bobs({"a.zip": zipped({"parsing.py": FOLDS, **make_files()})}).problem


def test_the_unpacked_size_counts_over_all_archives(bobs, monkeypatch):
    monkeypatch.setattr(size_limits, "READ_BYTES", 2 * size_limits.MB)
    big = zipped({"filler": bytes(size_limits.MB)}, compression=zipfile.ZIP_STORED)
    assert "2 MB once unpacked" in bobs({"a.zip": zipped({"1.zip": big, "2.zip": big})}).problem
    bomb = tarred("w:gz", ("filler", tarfile.REGTYPE, "0" * 3 * size_limits.MB))
    assert "larger than the limit of 2 MB" in bobs({"0.tgz": bomb}).problem


def test_clutter_counts_towards_no_limit(bobs):
    packages = {f"venv/lib/site-packages/m{n}.py": "" for n in range(size_limits.ITEMS + 1)}
    assert (
        texts(bobs({"a.zip": zipped({**packages, **nested(size_limits.ARCHIVE_DEPTH - 1)})}))
        == WORK
    )
