import os
import stat
import subprocess
import sys

import msgspec
import pytest

from nlk_net.io import files
from nlk_net.io.files import Busy, Damaged, JsonFile, Missing, Newer, TooLarge, Unreadable


class Note(msgspec.Struct):
    version: int
    text: str = ""


CLEAN = '{"version": 1, "text": "Оксана"}'


@pytest.fixture
def file(tmp_path):
    return JsonFile(tmp_path / "note.json", Note, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_an_editor_saved_it(file, encoding, ending):
    text = CLEAN.replace(", ", f',{ending}\t"unknown": [],{ending}') + ending * 2
    file.path.write_bytes(text.encode(encoding))
    assert file.read() == Note(1, "Оксана")


@pytest.mark.parametrize(
    ("content", "problem", "said"),
    [
        (b"", Damaged, "it is empty"),
        (b'{"version": 1, "te', Damaged, "not valid JSON"),
        (CLEAN.encode("cp1251"), Damaged, "not UTF-8"),
        (b'{"version": 1, "text": 7}', Damaged, r"Expected `str`.*\$\.text"),
        (b'{"text": ""}', Damaged, "`version`"),
        (b'{"version": "1"}', Damaged, "`version` must be a number"),
        (b'["version": 1}', Damaged, "not valid JSON"),
        (b'{"version": 0}', Damaged, "version 0"),
        (b'{"version": 1, "x": ' + b"[" * 100_000, Damaged, "not valid JSON"),
        (b'{"version": 2, "text": {"new": "shape"}}', Newer, "Upgrade nlk"),
        (CLEAN.encode().ljust(files.MIB + 1), TooLarge, "1 MiB"),
    ],
    ids=[
        "empty",
        "cut",
        "cp1251",
        "type",
        "no version",
        "quoted version",
        "bracket",
        "version 0",
        "deep",
        "newer",
        "large",
    ],
)
def test_a_problem_names_the_file_and_the_cause(file, content, problem, said):
    file.path.write_bytes(content)
    with pytest.raises(problem, match=said) as raised:
        file.read()
    assert str(file.path) in str(raised.value)


def test_a_missing_file_is_told_from_an_unreadable_one(file):
    with pytest.raises(Missing):
        file.read()
    file.path.mkdir()
    with pytest.raises(Unreadable):
        file.read()


@pytest.mark.parametrize(
    ("content", "problem"),
    [(b'{"version": 2, "text": []}', Newer), (b" " * (files.MIB + 1), Unreadable)],
    ids=["newer", "unreadable"],
)
def test_a_file_that_may_be_newer_is_not_overwritten(file, content, problem):
    file.path.write_bytes(content)
    with pytest.raises(problem):
        file.write(Note(1))
    assert file.path.read_bytes() == content


def test_a_write_makes_the_folder_and_a_private_file(tmp_path):
    file = JsonFile(tmp_path / "new/note.json", Note, 1)
    file.write(Note(1, "a"), durable=True)
    assert file.path.read_bytes() == b'{"version":1,"text":"a"}'
    if sys.platform != "win32":
        assert stat.S_IMODE(file.path.stat().st_mode) == 0o600


def test_a_file_that_is_not_private_gets_the_usual_permissions(tmp_path):
    (tmp_path / "usual").write_bytes(b"")
    files.write_atomically(tmp_path / "shared", b"", private=False)
    assert (tmp_path / "shared").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_failed_write_leaves_the_old_content_and_no_draft(file, monkeypatch):
    def fail(_descriptor):
        raise OSError(28, "No space left on device")

    file.write(Note(1, "old"))
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(files.Unwritable, match="No space left"):
        file.write(Note(1, "new"), durable=True)
    assert file.read().text == "old"
    assert not list(file.path.parent.glob("*.new"))


def test_a_lock_keeps_out_other_writers_but_not_its_holder(file):
    other = JsonFile(file.path, Note, 1)
    with file.locked():
        file.write(Note(1))
        with pytest.raises(Busy), other.locked(wait_seconds=0):
            pass


APPEND = """
import pathlib, sys, msgspec
from nlk_net.io.files import JsonFile

shape = msgspec.defstruct("Note", [("version", int), ("text", str)])
file = JsonFile(pathlib.Path(sys.argv[1]), shape, 1)
print(flush=True)
sys.stdin.read()
for _ in range(200):
    with file.locked(wait_seconds=50):
        file.write(shape(1, file.read().text + sys.argv[2]))
"""


def test_two_processes_that_write_at_once_lose_nothing(file):
    file.write(Note(1))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", APPEND, file.path, "a"], **pipes) as first,
        subprocess.Popen([sys.executable, "-c", APPEND, file.path, "b"], **pipes) as second,
    ):
        for writer in (first, second):
            writer.stdout.readline()
        for writer in (first, second):
            writer.stdin.close()
    assert sorted(file.read().text) == ["a"] * 200 + ["b"] * 200
