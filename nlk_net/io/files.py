"""Reading a user's files, and keeping nlk's own small JSON files.

Each JSON file that nlk keeps has a `version`, because several versions of nlk may share one data
folder. A read that fails raises a `FileProblem` whose class tells the cause: the file is missing,
unreadable, damaged or newer. What to do then is the caller's choice, since a damaged list of recent
hosts can be thrown away and a damaged account key cannot. One rule holds for all callers: a file
that is newer, or that cannot be read and so may be newer, is never overwritten.

A write goes to a draft, which then takes the file's name, so a reader sees the old content or the
new and needs no lock. Writers take turns by locking a `.lock` file beside the file.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import msgspec

from nlk_net.io.disk import flush_file, flush_folder
from nlk_net.text import Say, decode_text

if TYPE_CHECKING:
    import filelock

MIB = 1024 * 1024
_LOCK_SECONDS = 5
_LONGEST_DETAIL = 120

T = TypeVar("T")


class FileProblem(Exception):
    """A file cannot be used. `str` gives an English sentence that names the file and the cause."""

    def __init__(self, path: Path | str, detail: str = "") -> None:
        super().__init__(path, detail)
        self.path = path
        self.detail = detail

    def describe(self, say: Say) -> str:
        """Return the sentence in the language of the translator `say`."""
        return say("Cannot use {file}: {reason}.", file=self.path, reason=self.detail)

    def __str__(self) -> str:
        return self.describe(str.format)


class Missing(FileProblem):
    """There is no such file."""


class Unreadable(FileProblem):
    """The file may be sound, but its content could not be had."""


class TooLarge(Unreadable):
    """The file is over its size limit, which `detail` gives."""

    def describe(self, say: Say) -> str:
        return say("{file} is over its limit of {size}.", file=self.path, size=self.detail)


class Unwritable(FileProblem):
    """The file could not be locked or written. It is as it was before."""


class Busy(Unwritable):
    """Another writer holds the file's lock."""

    def describe(self, say: Say) -> str:
        return say("Another nlk is writing {file}.", file=self.path)


class Damaged(FileProblem):
    """The content is not what any version of nlk writes."""

    def describe(self, say: Say) -> str:
        return say("{file} is damaged: {reason}.", file=self.path, reason=self.detail)


class Newer(FileProblem):
    """A later version of nlk wrote the file."""

    def describe(self, say: Say) -> str:
        return say("A newer nlk wrote {file}. Upgrade nlk to read it.", file=self.path)


def read_bytes(path: Path, max_mib: int) -> bytes:
    """Return a file's content. Raises `Missing`, `Unreadable` or `TooLarge`."""
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for, so one byte past the limit is read instead.
            data = file.read(max_mib * MIB + 1)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise Missing(path, _reason(error)) from error
    except OSError as error:
        raise Unreadable(path, _reason(error)) from error
    if len(data) > max_mib * MIB:
        raise TooLarge(path, f"{max_mib} MiB")
    return data


def write_atomically(
    path: Path, data: bytes, *, durable: bool = False, private: bool = True
) -> None:
    """Replace a file whole or not at all. Raises `OSError`.

    With `durable`, the content is on the disk before it takes the file's name. A `private` file is
    for its owner alone to read, and any other gets the permissions that the umask allows.
    """
    draft = path.with_name(f"{path.stem}-{os.urandom(8).hex()}.new")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            file.write(data)
            if durable:
                flush_file(file)
        os.replace(draft, path)
        if durable:
            flush_folder(path.parent)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def decode_versioned(
    data: bytes, shape: type[T], version: int, path: Path | str, oldest: int | None = None
) -> T:
    """Return JSON of that `version` as a `shape`. Raises `Damaged` or `Newer`, naming `path`.

    With `oldest`, the versions from that one on are read too, so `shape` must fit them all.
    """
    try:
        text = decode_text(data)
    except UnicodeDecodeError:
        raise Damaged(path, "it is not UTF-8 text") from None
    if not text.strip():
        raise Damaged(path, "it is empty")
    try:
        fields = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Damaged(path, f"it is not valid JSON ({error})") from None
    # The version is checked before the rest, since a newer file may have any other shape.
    found = fields.get("version") if isinstance(fields, dict) else None
    if type(found) is not int:  # `isinstance` would let `true` pass.
        raise Damaged(path, f"`version` must be a number, such as {version}")
    if found > version:
        raise Newer(path)
    if found < (version if oldest is None else oldest):
        raise Damaged(path, f"no nlk writes version {found}")
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.ValidationError as error:
        raise Damaged(path, str(error)[:_LONGEST_DETAIL]) from None


class JsonFile(Generic[T]):
    """A versioned JSON file. `shape` is a msgspec struct with a field `version`.

    `oldest` is the earliest version that `shape` also fits, by the defaults of its later fields.
    """

    def __init__(
        self,
        path: Path,
        shape: type[T],
        version: int,
        *,
        oldest: int | None = None,
        max_mib: int = 1,
    ) -> None:
        self.path = path
        self._shape = shape
        self._version = version
        self._oldest = oldest
        self._max_mib = max_mib

    def read(self) -> T:
        """Return the content. Raises `Missing`, `Unreadable`, `Damaged` or `Newer`."""
        data = read_bytes(self.path, self._max_mib)
        return decode_versioned(data, self._shape, self._version, self.path, self._oldest)

    def write(self, content: T, *, durable: bool = False) -> None:
        """Make or replace the file. Raises `Newer`, `Unreadable` or `Unwritable`."""
        with self.locked():
            # Reading raises if the file is one that must not be overwritten.
            with suppress(Missing, Damaged):
                self.read()
            try:
                write_atomically(self.path, msgspec.json.encode(content), durable=durable)
            except OSError as error:
                raise Unwritable(self.path, _reason(error)) from error

    @contextmanager
    def locked(self, wait_seconds: float = _LOCK_SECONDS) -> Iterator[None]:
        """Keep other writers out, so that a read and the write that follows it are one step.

        It makes the file's folder, and may be nested. The system frees the lock if the process
        dies. Raises `Busy` if the lock is not free in time, or else `Unwritable`.
        """
        with ExitStack() as held:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(self._lock.acquire(timeout=wait_seconds))
            except TimeoutError:
                raise Busy(self.path) from None
            except OSError as error:
                raise Unwritable(self.path, _reason(error)) from error
            yield

    def remove(self) -> None:
        """Delete the file and its lock file, as far as the system allows."""
        for path in (self.path, self._lock_path):
            with suppress(OSError):
                path.unlink()

    @property
    def _lock_path(self) -> Path:
        return self.path.with_suffix(".lock")

    @cached_property
    def _lock(self) -> "filelock.BaseFileLock":
        import filelock  # It is slow to import, and a command that only reads never needs it.

        return filelock.FileLock(self._lock_path, mode=0o600)


def _reason(error: OSError) -> str:
    return error.strerror or str(error)
