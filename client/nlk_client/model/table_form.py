"""The fields of a table's size, match and house rules, and the request that their values make.

A value is written as people type it, so `players=any`, `match=3` and `take=all` mean the same in a
form and on a typed line.
"""

from collections.abc import Mapping

from nlk_client.i18n import later, tr
from nlk_client.model.blocks import ChoiceField, Option
from nlk_client.model.controls import Refused
from nlk_client.state.game import known_rules
from nlk_client.text.rules import option_words
from nlk_client.text.standings import match_text
from nlk_client.text.tables import size_text
from nlk_net.game import BadRule
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import OPTIONS, parse_option, spell
from nlk_net.protocol.limits import MAX_MATCH
from nlk_net.protocol.replies import TableInfo
from nlk_net.protocol.requests import Configure

PRIVATE = "private"
YES = "yes"
_ANY_SIZE = "any"
_SIZES = range(MIN_PLAYERS, MAX_PLAYERS + 1)
_MATCHES_OFFERED = range(1, 11)


def fields(table: TableInfo | None) -> list[ChoiceField]:
    """Return the fields with this table's values, or with no table the standard ones."""
    if table is None:
        return [_size_field(None), _match_field(None), *_rule_fields({})]
    return [_size_field(table.size), _match_field(table.match), *_rule_fields(table.rules)]


def privacy_field() -> ChoiceField:
    """Return the field that only a new table has."""
    options = [Option("no", tr("anybody at this host")), Option(YES, tr("only who has its link"))]
    return ChoiceField(PRIVATE, tr("Who can come"), "no", options)


def _size_field(size: int | None) -> ChoiceField:
    options = [Option(_ANY_SIZE, size_text(None))]
    options += [Option(str(players), size_text(players)) for players in _SIZES]
    return ChoiceField("players", tr("Players"), str(size) if size else _ANY_SIZE, options)


def _match_field(match: int | None) -> ChoiceField:
    lengths = list(_MATCHES_OFFERED)
    if match and match not in lengths:
        lengths.append(match)
    options = [Option("0", tr("none"))]
    options += [Option(str(losses), match_text(losses)) for losses in lengths]
    return ChoiceField("match", tr("Match"), str(match or 0), options)


def _rule_fields(rules: Mapping[str, object]) -> list[ChoiceField]:
    rule_fields = []
    for name, value in known_rules(rules).options().items():
        title, standard, *others = option_words(name)
        labels = [f"{standard} ({tr('standard')})", *others]
        values = map(spell, OPTIONS[name])
        options = [Option(*pair) for pair in zip(values, labels, strict=True)]
        rule_fields.append(ChoiceField(name, title, spell(value), options))
    return rule_fields


def changed_values(values: Mapping[str, str], table: TableInfo) -> dict[str, str]:
    """Return those of a form's values that differ from the ones with which it was opened.

    Sending the others too would undo what somebody else has changed meanwhile.
    """
    opened_with = {field.name: field.value for field in fields(table)}
    return {name: value for name, value in values.items() if value != opened_with.get(name)}


def request_for(values: Mapping[str, str]) -> Configure:
    """Return the request that sets these values and leaves the rest. Raises `Refused`."""
    request = Configure()
    rules = {}
    for name, value in values.items():
        if name == "players":
            request.players = _read_size(value)
            request.any_size = request.players is None
        elif name == "match":
            request.match = _read_match(value)
            request.no_match = request.match is None
        else:
            try:
                rule, chosen = parse_option(f"{name}={value}", tr)
            except BadRule as error:
                raise Refused(str(error)) from None
            rules[rule] = chosen
    if rules:
        request.rules = rules
    return request


def _read_size(value: str) -> int | None:
    if value == _ANY_SIZE:
        return None
    if value not in map(str, _SIZES):
        raise Refused(later("Type size and 4 to 9, or size any."))
    return int(value)


def _read_match(value: str) -> int | None:
    if value == "0":
        return None
    if value not in map(str, range(1, MAX_MATCH + 1)):
        raise Refused(later("Type match and a number of losses, as in: match 3"))
    return int(value)
