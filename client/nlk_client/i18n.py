"""The player's language. Each one is a gettext catalogue in `locales`; English is the source.

The language is a context variable, so each session in a process has its own.
"""

import gettext
import io
import locale
import os
import sys
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).with_name("locales")

current: ContextVar[str] = ContextVar("language", default="en")


def languages() -> list[str]:
    return ["en", *sorted(path.stem for path in LOCALES.glob("*.po"))]


def locale_language() -> str:
    """The first language that the user prefers and we have."""
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    preferred = next(filter(None, map(os.environ.get, names)), "")
    if not preferred and sys.platform == "win32":
        import ctypes

        with suppress(OSError):
            language_id = ctypes.windll.kernel32.GetUserDefaultUILanguage()
            preferred = locale.windows_locale.get(language_id, "")
    codes = (locale.normalize(name).split("_")[0] for name in preferred.split(":"))
    return next((code for code in codes if code in languages()), "en")


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    import polib  # English never needs it

    compiled = polib.pofile(str(LOCALES / f"{language}.po")).to_binary()
    return gettext.GNUTranslations(io.BytesIO(compiled))


def tr(text: str, /, **values: object) -> str:
    return _catalogue(current.get()).gettext(text).format(**values)


def trn(one: str, many: str, n: int, /, **values: object) -> str:
    """With the plural form for `n`, which the text may also show."""
    return _catalogue(current.get()).ngettext(one, many, n).format(n=n, **values)
