"""The texts that the source asks to have translated.

`python -m tests.support.catalogue LANGUAGE` makes or updates that language's catalogue: new texts
are added untranslated, and those that the source no longer has are removed.
"""

import ast
import sys

import polib
from babel.messages.plurals import get_plural

from nlk_client.i18n import LOCALES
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
