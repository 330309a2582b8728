"""Text that people type, such as names, chat and seconds; and counts in English reports."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import TypeAlias

MAX_NAME = 32
_MAX_UNTIDY_NAME = 256  # The time to normalise a text grows with the square of its length.

# A `Say` turns an English template and its values into a sentence. Clients pass their translator.
Say: TypeAlias = Callable[..., str]

_JOINERS = "\u200c\u200d"  # Persian words and emoji need these.
# Scotland's flag and its like are spelled in invisible tags, which are allowed nowhere else.
_FLAG = re.compile("(\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f)")
_EMOJI = re.compile("[\U0001f300-\U0001faff]")  # Some emoji are newer than Python's tables.
# These letters count as printable, but are blank on a screen.
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
_UNSAFE_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}


class BadName(ValueError):
    """A name is not allowed. The message says what a name must be."""


def mark(text: str) -> str:
    """Put a text in the catalogue that is translated later, once the language is known."""
    return text


def decode_text(data: bytes, *, utf8_only: bool = False) -> str:
    """Return the text of a user's file, without a byte order mark. Raises `UnicodeDecodeError`.

    The standard library recognises UTF-16, which Windows PowerShell writes. `utf8_only` is for
    formats whose specification allows nothing else, such as TOML.
    """
    return data.decode("utf-8-sig" if utf8_only else json.detect_encoding(data))


def harmless(text: str) -> str:
    """Return a line that no terminal or log acts on. Controls and direction marks become `?`."""
    if text.isprintable():
        return text
    parts = _FLAG.split(text.replace("\t", " "))
    # The flags are at the odd places, and stay as they are.
    for place in range(0, len(parts), 2):
        parts[place] = "".join("?" if _is_unsafe(char) else char for char in parts[place])
    return "".join(parts)


def _is_unsafe(char: str) -> bool:
    return unicodedata.category(char) in _UNSAFE_CATEGORIES and char not in _JOINERS


def _is_visible(char: str) -> bool:
    """Return whether it is a letter, a number, a punctuation mark or a symbol."""
    return unicodedata.category(char)[0] in "LNPS" or _EMOJI.match(char) is not None


def clean_name(text: str, say: Say = str.format) -> str:
    """Return the name of a player or a table, with tidy spaces. Raises `BadName`."""
    too_long = BadName(say("A name has at most {n} characters.", n=MAX_NAME))
    if len(text) > _MAX_UNTIDY_NAME:
        raise too_long
    if harmless(text) != text or any(char in _BLANK_LETTERS for char in text):
        raise BadName(say("A name cannot hold control characters or invisible ones."))
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if len(name) > MAX_NAME:
        raise too_long
    if not any(map(_is_visible, name)):
        raise BadName(say("A name needs at least one visible character."))
    return name


def read_seconds(text: str, most: float) -> float | None:
    """Return the number that a person typed, or None unless it is one from 0 to `most`."""
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        return None
    return seconds if 0 <= seconds <= most else None


def says_bot(name: str) -> bool:
    """Return whether a name ends in "bot", perhaps before a number, as "Membot 2" does."""
    return name.rstrip(" 0123456789").casefold().endswith("bot")


def counted(number: int, noun: str) -> str:
    """Return a text such as "1 game" or "1,000 games"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def harmless_lines(text: str) -> str:
    """Make a text safe to print, as `harmless` does, but keep its line breaks."""
    return "\n".join(harmless(line) for line in text.split("\n"))
