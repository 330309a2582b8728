"""Names that a reader would take for the same one are the same one.

Otherwise somebody could pass for another player by using a Cyrillic letter or an invisible
character. So a name is looked up by how it looks: invisible characters are dropped, and each letter
is replaced by the one that Unicode's list of confusables says it passes for.
"""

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
        for key in _keys(name):
            if key in self._owners:
                return self._owners[key]
        return None

    def add(self, name: str, owner: T) -> None:
        for key in _keys(name):
            self._owners[key] = owner

    def remove(self, name: str) -> None:
        for key in _keys(name):
            self._owners.pop(key, None)


def checked_name(text: str, code: Code, field: str) -> str:
    """Return the cleaned name from this field of a request, or raise `Refusal` with this code."""
    try:
        return clean_name(text)
    except BadName as error:
        raise Refusal(code, f"Bad `{field}`. {error}") from None


@lru_cache(256)
def _keys(name: str) -> tuple[str, str]:
    # There are two keys, since "Ian" is "ian" by case and "lan" by look, yet those two differ.
    return _look(name.casefold()).casefold(), _look(name).casefold()


def _look(name: str) -> str:
    if not name.isascii():
        shown = (char for char in unicodedata.normalize("NFKD", name) if not _is_invisible(char))
        plain = "".join(_prototype(char) for char in shown)
        name = " ".join(plain.split())
    return name.replace("I", "l")


def _is_invisible(char: str) -> bool:
    return (
        unicodedata.category(char) in ("Cf", "Cn")
        or "VARIATION SELECTOR" in unicodedata.name(char, "")
        # The grapheme joiner and two silent Khmer vowels are invisible too.
        or char in "\u034f\u17b4\u17b5"
    )


def _prototype(char: str) -> str:
    """Return the letter that this one passes for, which may be itself."""
    if char.isascii():
        return char
    return _look_alikes().get(char, char)


@cache
def _look_alikes() -> dict[str, str]:
    """Return each look-alike's prototype."""
    # The list is slow to load, and a host with only ASCII names never needs it.
    from confusable_homoglyphs.utils import load

    # The list has both directions: a look-alike has one entry, and its prototype one or more.
    confusables = load("confusables.json")
    prototypes = {}
    for char, entries in confusables.items():
        if len(entries) != 1:
            continue
        other = entries[0]["c"]
        if len(confusables.get(other, ())) > 1:
            prototypes[char] = other
        else:
            # The two name only each other, so both must agree on one of them.
            prototypes[char] = min(char, other)
    return prototypes
