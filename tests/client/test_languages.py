import re
from string import Formatter

import polib
import pytest

from nlk_client import i18n
from nlk_client.model.actions import ACTIONS
from nlk_client.model.dialogs import word_help_rows
from nlk_client.text.decisions import VERBS
from nlk_client.text.notation import read_card
from nlk_client.text.rules import _TYPED_WORDS, one_screen, read_typed_word, typed_word
from nlk_client.text.style import Style, card_count, width
from nlk_client.text.tables import level
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.catalogue import english_words_in, source_texts
from tests.support.script import person

TRANSLATED = i18n.languages()[1:]


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("language", TRANSLATED)
def test_no_translation_is_missing_stale_or_broken(language):
    catalogue = polib.pofile(str(i18n.LOCALES / f"{language}.po"))
    forms = int(re.search(r"nplurals=(\d)", catalogue.metadata["Plural-Forms"])[1])
    assert {entry.msgid: entry.msgid_plural for entry in catalogue} == source_texts()
    for entry in catalogue:
        texts = list(entry.msgstr_plural.values()) or [entry.msgstr]
        assert entry.translated(), entry.msgid
        assert len(texts) == (forms if entry.msgid_plural else 1), entry.msgid
        assert all(fields(text) == fields(entry.msgid) for text in texts), entry.msgid


@pytest.mark.parametrize("language", i18n.languages())
def test_typed_words_are_distinct_and_the_rules_fit_one_screen(language):
    i18n.Translator(language).use()
    commands = {action.word for action in ACTIONS.values() if action.word}
    words = [i18n.tr(word) for word in (*commands, *VERBS)]
    assert len(set(words)) == len(words)
    assert all(word.isalpha() and word.islower() for word in words)
    assert [read_typed_word(typed_word(word)) for word in _TYPED_WORDS] == list(_TYPED_WORDS)
    assert len(one_screen()) < 24
    assert max(map(width, one_screen() + Style("utf-8").columns(word_help_rows()))) < 80


def test_ukrainian_has_its_plurals_and_court_cards():
    i18n.Translator("uk").use()
    assert [card_count(n) for n in (1, 2, 5, 11, 21, 22)] == [
        *["1 карта", "2 карти", "5 карт", "11 карт", "21 карта", "22 карти"]
    ]
    assert Style("utf-8").cards(["JC", "QD", "KH", "AS"]) == "В♣ Д♦ К♥ Т♠"
    assert read_card(Style("cp1251").card("AS")) == "AS"
    assert Style("ascii").card("QS") == "QS"


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "uk_UA.UTF-8"}, "uk"),
        ({"LANG": "uk_UA.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "hu_HU.UTF-8"}, "hu"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANGUAGE": "de:uk:en", "LANG": "en_GB"}, "uk"),
    ],
)
def test_the_language_comes_from_the_locale(variables, language, monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert i18n.locale_language() == language


def test_another_language_is_one_more_file(tmp_path, monkeypatch):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
    (tmp_path / "de.po").write_text(header + 'msgid "J Q K A"\nmsgstr "B D K A"\n', "utf-8")
    monkeypatch.setattr(i18n, "LOCALES", tmp_path)
    assert i18n.languages() == ["en", "de"]
    i18n.Translator("de").use()
    assert (Style("utf-8").card("QS"), read_card("d♠")) == ("D♠", "QS")


@pytest.mark.parametrize("language", TRANSLATED)
async def test_a_whole_game_in_lines_has_no_english_in_it(language):
    i18n.Translator(language).use()
    rule = f"{typed_word('take')}={typed_word('all')}"
    words = ["unbot", "help", "rules", "rule", "tables"]
    lines = [*map(i18n.tr, words), f"{i18n.tr('rule')} {rule}", f"{i18n.tr('bot')} ?"]
    lines += [f"{i18n.tr('bot')} {level('easy')}", i18n.tr("start"), i18n.tr("hint"), "???"]
    async with open_host(Settings(players=4, seed="мова")) as host, person(host, "Zsó") as player:
        await player.type(*lines)
        await player.enter_until(i18n.tr("Game over. {result}", result=""))
        await player.type(i18n.tr("standings"), i18n.tr("history"))
        table = player.model.state.table
    assert (table.rules["take"], table.players[1].level) == ("all", "easy")
    assert english_words_in(player.text, language) == set()


async def test_two_sessions_in_one_process_each_keep_their_language():
    async with open_host(Settings(players=4, bots=2)) as host, person(host, language="en") as ann:
        async with person(host, "Маша", language="uk") as masha:
            await ann.type("")
            await masha.type("")
    assert ("First cards" in ann.text, "First cards" in masha.text) == (True, False)
    assert ("Перші карти" in ann.text, "Перші карти" in masha.text) == (False, True)
