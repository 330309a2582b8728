"""The player's language. Each one is a gettext catalogue in `locales`; English is the source.

A `Translator` holds one reader's language. Code that writes for a reader calls `tr`, which asks the
translator that is in use. Each session is given its own, and all of the session's tasks share that
one object. So sessions in one process can differ, and a change of language reaches all of a
session at once.

A text that is kept to be shown later is a `Phrase`, which is put into words each time it is shown.
"""

import gettext
import io
import locale
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import ParamSpec, TypeAlias

LOCALES = Path(__file__).with_name("locales")

P = ParamSpec("P")


@dataclass
class Translator:
    language: str = "en"

    def use(self) -> None:
        """Make `tr` ask this translator from here on, in this task and those that it starts."""
        _translator.set(self)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Make `tr` ask this translator during the block, and in the tasks that it starts."""
        before = _translator.set(self)
        try:
            yield
        finally:
            _translator.reset(before)


_translator: ContextVar[Translator] = ContextVar("translator")


def current_translator() -> Translator:
    """Return the translator that is in use, or an English one if none is."""
    return _translator.get(None) or Translator()


def current_language() -> str:
    translator = _translator.get(None)
    return translator.language if translator else "en"


def tr(text: str, /, **values: object) -> str:
    """Translate `text`, and fill in its `{fields}`."""
    return _catalogue(current_language()).gettext(text).format(**values)


def trn(one: str, many: str, n: int, /, **values: object) -> str:
    """Translate a text in the plural form for `n`, which the text may also show as `{n}`."""
    return _catalogue(current_language()).ngettext(one, many, n).format(n=n, **values)


class Phrase:
    """A call that gives words, put off until they are shown.

    `str(Phrase(card_count, 3))` is `card_count(3)` in the language that is in use by then. The
    words are kept for as long as the language stays the same, so the arguments must not change.
    """

    def __init__(self, write: Callable[P, str], /, *arguments: P.args, **values: P.kwargs) -> None:
        self._write = partial(write, *arguments, **values)
        self._language = ""
        self._words = ""

    def __str__(self) -> str:
        language = current_language()
        if language != self._language:
            self._words = self._write()
            self._language = language
        return self._words


# A name or a line of chat is the same in every language, so it needs no `Phrase`.
Words: TypeAlias = Phrase | str


def later(text: str, /, **values: object) -> Phrase:
    """Return `tr(text, **values)` as a `Phrase`. A value may be a `Phrase` too."""
    return Phrase(tr, text, **values)


def languages() -> list[str]:
    return ["en", *_translations_in(LOCALES)]


@cache
def _translations_in(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.po"))


def language_names() -> dict[str, str]:
    """Return the name of each language in that language, by its code."""
    names = {}
    for language in languages():
        with Translator(language).in_use():
            names[language] = tr("In English")
    return names


def locale_language() -> str:
    """Return the first language that the user's locale prefers and that we have."""
    for name in _preferred_locales().split(":"):
        language = locale.normalize(name).partition("_")[0]
        if language in languages():
            return language
    return "en"


def _preferred_locales() -> str:
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return value
    if sys.platform == "win32":
        import ctypes

        with suppress(OSError):
            language_id = ctypes.windll.kernel32.GetUserDefaultUILanguage()
            return locale.windows_locale.get(language_id, "")
    return ""


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    import polib  # It is slow to import, and English never needs it.

    compiled = polib.pofile(str(LOCALES / f"{language}.po")).to_binary()
    return gettext.GNUTranslations(io.BytesIO(compiled))
