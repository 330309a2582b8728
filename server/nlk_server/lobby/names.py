"""Names that a reader would take for the same one are the same one."""

import unicodedata
from functools import cache, lru_cache
from typing import Generic, TypeVar

from nlk_net.protocol.errors import Code, Refusal
from nlk_net.text import BadName, clean_name

T = TypeVar("T")


class NameBook(Generic[T]):
    """A mapping that ignores letter case, invisible characters and look-alike letters."""

    def __init__(self) -> None:
        self._owners: dict[str, T] = {}

    def get(self, name: str) -> T | None:
        return next((self._owners[key] for key in _keys(name) if key in self._owners), None)

    def add(self, name: str, owner: T) -> None:
        self._owners.update(dict.fromkeys(_keys(name), owner))

    def remove(self, name: str) -> None:
        for key in _keys(name):
            self._owners.pop(key, None)


def checked_name(text: str, code: Code, field: str) -> str:
    try:
        return clean_name(text)
    except BadName as error:
        raise Refusal(code, f"Bad `{field}`. {error}") from None


@lru_cache(256)
def _keys(name: str) -> tuple[str, str]:
    # Two keys, since "Ian" is "ian" by case and "lan" by look, yet those two differ.
    return _look(name.casefold()).casefold(), _look(name).casefold()


def _look(name: str) -> str:
    if not name.isascii():
        shown = (char for char in unicodedata.normalize("NFKD", name) if not _is_invisible(char))
        name = " ".join("".join(map(_prototype, shown)).split())
    return name.replace("I", "l")


def _is_invisible(char: str) -> bool:
    return (
        unicodedata.category(char) in ("Cf", "Cn")
        or "VARIATION SELECTOR" in unicodedata.name(char, "")
        or char in "\u034f\u17b4\u17b5"
    )


def _prototype(char: str) -> str:
    """The letter that Unicode's list of confusables says this one passes for."""
    if char.isascii():
        return char
    return _look_alikes().get(char, char)


@cache
def _look_alikes() -> dict[str, str]:
    """Slow to load, and a host with only ASCII names never needs it."""
    from confusable_homoglyphs.utils import load

    # The list has both directions: a look-alike has one entry, its prototype one or more.
    alike = load("confusables.json")
    pairs = ((char, others[0]["c"]) for char, others in alike.items() if len(others) == 1)
    return {a: b if len(alike.get(b, ())) > 1 else min(a, b) for a, b in pairs}
