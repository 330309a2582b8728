"""The texts that the source asks to have translated.

`python -m tests.support.catalogue LANGUAGE` makes or updates that language's catalogue: new texts
are added untranslated, and those that the source no longer has are removed.
"""

import ast
import re
import sys

import polib
from babel.messages.plurals import get_plural

from nlk_client.i18n import LOCALES
from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.game.rules import OPTIONS
from nlk_net.protocol.limits import LADDER_TABLE, MAIN_TABLE
from nlk_server.table.seating import HOUSE_BOT_NAMES
from tests.support.processes import ROOT

FOLDERS = ("cli", "client", "lab", "nlk_net")
TRANSLATORS = ("tr", "trn", "later", "mark", "say")


def _name(function):
    """Of `tr(...)` or `ClientError.say(...)`, but not of a method of an instance."""
    if isinstance(function, ast.Attribute):
        return function.attr if getattr(function.value, "id", "a")[0].isupper() else None
    return getattr(function, "id", None)


def source_texts():
    """Each text, with its plural form or "", in the order of the source."""
    texts = {}
    for path in sorted(path for folder in FOLDERS for path in ROOT.glob(f"{folder}/**/*.py")):
        calls = [
            node
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.Call) and _name(node.func) in TRANSLATORS
        ]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            if isinstance(call.args[0], ast.Constant):
                texts[call.args[0].value] = call.args[1].value if _name(call.func) == "trn" else ""
    return texts


def english_words_in(text, language):
    """Return the words of the English texts that a text in this language has no business with.

    A word that its catalogue uses is allowed, unless it is one of the host's names: Hungarian has
    "a" and "is" too, and every language has "Enter".
    """
    catalogue = polib.pofile(str(LOCALES / f"{language}.po"))
    english = _words(entry.msgid for entry in catalogue)
    allowed = _words(
        form for entry in catalogue for form in (entry.msgstr, *entry.msgstr_plural.values())
    )
    hosts_names = _words([*HOUSE_BOT_NAMES, *LEVEL_NAMES, *OPTIONS, MAIN_TABLE, LADDER_TABLE])
    return _words([text]) & (english - allowed | hosts_names)


def _words(texts):
    without_fields = re.sub(r"{\w+}", " ", " ".join(texts))
    return set(re.findall(r"\w{2,}", without_fields.lower())) - set(map(str, range(1000)))


def update(language):
    path, plural = LOCALES / f"{language}.po", get_plural(language)
    catalogue = polib.pofile(str(path), wrapwidth=100) if path.exists() else polib.POFile()
    catalogue.metadata = {
        "Language": language,
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": plural.plural_forms,
    }
    old = {(entry.msgid, entry.msgid_plural): entry for entry in catalogue}
    catalogue.clear()
    for one, many in source_texts().items():
        forms = dict.fromkeys(range(plural.num_plurals if many else 0), "")
        new = polib.POEntry(msgid=one, msgid_plural=many, msgstr_plural=forms)
        catalogue.append(old.get((one, many), new))
    catalogue.save(str(path))


if __name__ == "__main__":
    update(sys.argv[1])
