"""What a client makes of a real game's messages, and of a host that cheats."""

import msgpack
import pytest

from nlk_client.errors import Garbled
from nlk_client.line.board import board, menu
from nlk_client.state.client import ClientState, Verdict
from nlk_client.text.narration import narrate, shuffle_report
from nlk_client.text.rules import house_rule
from nlk_client.text.style import Style, width
from nlk_net.game import Rules, replay, shuffled
from nlk_net.game.cards import CARDS, in_order
from nlk_net.game.rules import OPTIONS, spell
from nlk_net.protocol.decoding import decode_reply
from nlk_net.protocol.replies import Events, Prompt, TableInfo
from tests.support.rig import Rig


def follow(state, messages):
    """Yields each prompt when the state has reached it."""
    for message in messages:
        match decode_reply(msgpack.packb(message)):
            case TableInfo() as table:
                state.see_table(table)
            case Events() as events:
                for event, game in state.see_events(events):
                    assert narrate(event, game, Style("utf-8"))
            case Prompt() as prompt:
                yield prompt


def play(rig, *, before_deal=lambda ready: None, name="Ann"):
    state, ann = ClientState(), rig.join(name)
    list(follow(state, ann.heard))
    ann.heard.clear()
    ready = {"cut": state.ready().cut}
    before_deal(ready)
    ann.say("ready", **ready)
    rig.play()
    return state, ann.heard


def verdict(state, messages):
    list(follow(state, messages))
    return state.verdict


@pytest.mark.parametrize("players", [4, 9])
@pytest.mark.parametrize("rules", [Rules(), Rules(take="all", direction="anticlockwise")])
def test_the_folded_events_agree_with_every_view(players, rules):
    state, messages = play(Rig(players=players, bots=players - 1, level="easy", rules=rules))
    for prompt in follow(state, messages):
        game, view = state.game, prompt.view
        assert tuple(in_order(game.hands[game.seat])) == view.hand
        assert (tuple(map(len, game.hands)), game.talon) == (view.counts, view.talon)
        assert (tuple(game.table), game.trump) == (view.table or (), view.trump)
    assert state.verdict is Verdict.FAIR


def test_an_honest_cut_checks_out():
    assert verdict(*play(Rig(players=4, bots=3, seed=None))) is Verdict.FAIR


def test_an_ignored_cut_is_noticed():
    game = play(Rig(players=4, bots=3, seed=None), before_deal=dict.clear)
    assert verdict(*game) is Verdict.CUT_IGNORED


def test_a_secret_changed_after_the_cut_is_noticed():
    rig = Rig(players=4, bots=3, seed=None)

    def change_secret(_ready):
        rig.lobby.tables.find("main").deals.secret = "better for the house"

    assert verdict(*play(rig, before_deal=change_secret)) is Verdict.SECRET_CHANGED


def test_a_stacked_deck_is_noticed(monkeypatch):
    def stacked(secret, cuts):
        *rest, second_last, last = shuffled(secret, cuts)
        return [*rest, last, second_last]

    with monkeypatch.context() as cheating:
        cheating.setattr(replay, "shuffled", stacked)
        game = play(Rig(players=4, bots=3))
    assert verdict(*game) is Verdict.WRONG_CARDS


def test_a_wrong_secret_is_noticed_and_warned_of():
    state, messages = play(Rig(players=4, bots=3))
    messages[-2]["events"][-1]["secret"] = "another"
    assert verdict(state, messages) is Verdict.WRONG_SECRET
    assert shuffle_report(state.verdict).startswith("WARNING")


@pytest.mark.parametrize("lie", [{"seat": 9}, {"seat": -1}, {"card": "1X"}])
def test_impossible_events_are_the_hosts_fault(lie):
    state, messages = play(Rig(players=4, bots=3))
    events = [event for message in messages for event in message.get("events", [])]
    next(event for event in events if event["type"] == "drew").update(lie)
    with pytest.raises(Garbled):
        verdict(state, messages)


def test_nine_players_and_forty_cards_fit_eighty_columns():
    state, messages = play(Rig(players=9, bots=8), name="李" * 20)
    next(prompt for prompt in follow(state, messages) if prompt.view.phase == 2)
    hand = state.game.hands[state.game.seat] = list(CARDS[12:])
    style = Style("utf-8")
    lines = board(state.game, style) + menu([f"lead {card}" for card in hand], state.game, style)
    assert max(map(width, lines)) < 80
    assert len(lines) < 24


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1251"])
def test_columns_line_up_in_any_script_and_encoding(encoding):
    lines = Style(encoding).columns([(name, "|") for name in ("Győző", "Маша", "李明", "e\u0301")])
    assert len({width(line) for line in lines}) == 1
    assert b"?" not in "".join(lines[:3]).encode(encoding)


def test_every_house_rule_is_explained():
    others = [f"{name}={spell(value)}" for name, values in OPTIONS.items() for value in values[1:]]
    assert len({house_rule(option) for option in others}) == len(others)


def test_a_replayed_game_keeps_its_own_rules_when_the_tables_have_changed():
    rig = Rig(players=4, bots=3, rules=Rules(direction="anticlockwise"))
    ann, state = rig.join("Ann", ready=True), ClientState()
    rig.play()
    ann.say("configure", rules={"direction": "mixed"})
    assert verdict(state, rig.resume(ann).heard) is Verdict.FAIR
    assert (state.rules.direction, state.game.rules.direction) == ("mixed", "anticlockwise")


def test_a_replay_gives_the_seat_though_the_players_name_and_seat_have_changed():
    rig = Rig(players=4, admin_token="operator")
    ann, bob, *_ = rig.seat("ABCD")
    rig.play()
    bob.drop()
    ann.say("leave")
    rig.connect().say("admin", token="operator", action="release", target="B")
    bob, state = rig.resume(bob), ClientState()
    state.name = bob.last("welcome")["name"]
    list(follow(state, bob.heard))
    assert (state.name, state.table.seat, state.game.seat) == ("B 2", 0, 1)
