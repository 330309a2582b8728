"""The form for a table's size, match and rules."""

from typing import Any, NamedTuple

from nlk_client.i18n import tr
from nlk_client.state.game import known_rules
from nlk_client.text.rules import option_words
from nlk_client.text.standings import match_text
from nlk_client.text.tables import size_text
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import OPTIONS
from nlk_net.protocol.replies import TableInfo
from nlk_net.protocol.requests import Configure, Join
from nlk_net.text import clean_name


class Field(NamedTuple):
    title: str
    labels: dict[Any, str]  # by value
    value: Any


def fields(table: TableInfo | None) -> dict[str, Field]:
    """With this table's values, or else the standard ones."""
    size, match, rules = (table.size, table.match, table.rules) if table else (None, None, {})
    sizes = {n: size_text(n) for n in (None, *range(MIN_PLAYERS, MAX_PLAYERS + 1))}
    matches = {n: match_text(n) if n else tr("none") for n in (None, *range(1, 11), match)}
    form = {
        "players": Field(tr("Players"), sizes, size),
        "match": Field(tr("Match"), matches, match),
    }
    for name, value in known_rules(rules).options().items():
        title, standard, *others = option_words(name)
        words = [f"{standard} ({tr('standard')})", *others]
        form[name] = Field(title, dict(zip(OPTIONS[name], words, strict=True)), value)
    return form


def request_for(values: dict[str, Any], new_name: str | None) -> Configure | Join:
    """Raises `BadName`."""
    rules = dict(values)
    size, match = rules.pop("players"), rules.pop("match")
    if new_name is None:
        return Configure(size, size is None, rules, match, match is None)
    return Join(clean_name(new_name, tr), False, size, rules, match=match)
