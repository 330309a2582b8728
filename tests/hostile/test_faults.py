"""Particular ways in which a host misbehaves, and an honest host that is only too fast."""

import asyncio
import copy
import tracemalloc
from contextlib import contextmanager
from itertools import chain
from random import Random

import msgpack
import pytest
import trio
from trio.testing import lockstep_stream_pair

from nlk_client.connection import token_store
from nlk_client.connection.wire import Wire
from nlk_client.errors import Garbled, LinkLost
from nlk_client.session.playback import Playback
from nlk_client.state.client import ClientState
from nlk_net.bots import hard, normal
from nlk_net.game import Replay, Setup
from nlk_net.game.public_state import PublicState
from nlk_net.game.referee import MAX_EVENTS, Referee
from nlk_net.protocol.decoding import decode_reply
from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.replies import Events, Prompt, TableInfo
from nlk_net.protocol.requests import Ping
from tests.hostile.clients import COMMANDS, PLAYERS, REQUESTS
from tests.hostile.mock_host import MockHost
from tests.hostile.mutations import Flood
from tests.hostile.recording import HANG_UP, TABLES, record_answers
from tests.hostile.trial import MIB, conversation, meet, warm_up
from tests.support.games import any_rules
from tests.support.rig import Rig
from tests.support.screen import on_screen
from tests.support.script import person

QUICK_PLAYERS = [client for client in PLAYERS if client != "screen"]


def script(*, unknown_rule=False):
    """Return the messages up to the game's end, with no lost link, and the answers to requests."""
    answers = record_answers(TABLES[0])
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann", ready=True)
    rig.play()
    if unknown_rule:
        for holder in ann.all("table") + ann.events("dealt"):
            holder["rules"]["jokers"] = [2, b"\xff"]
    return [*ann.heard, HANG_UP], answers


def events_in(messages, kind):
    told = chain.from_iterable(message.get("events", []) for message in messages)
    return [event for event in told if event["type"] == kind]


def follow(messages):
    state = ClientState()
    for message in messages:
        match decode_reply(msgpack.packb(message)):
            case TableInfo() as table:
                state.see_table(table)
            case Events() as events:
                list(state.see_events(events))
            case Prompt() as prompt:
                state.check_prompt(prompt)
    return state


@pytest.mark.parametrize("client", [*QUICK_PLAYERS, *COMMANDS])
def test_escape_codes_in_a_refusal_are_not_shown(client):
    error = {"type": "error", "code": "banned", "message": "No\x1b[2J\nentry"}
    answers = {REQUESTS[client]: [error]} if client in COMMANDS else {}
    assert meet(client, [] if answers else [error], answers).error


def test_every_text_is_harmless_once_it_is_decoded():
    def decoded(**message):
        return decode_reply(msgpack.packb(message))

    error = decoded(type="error", code="wrong_password", message="No\x1b[2J\u202e")
    assert error.message == "No?[2J?"
    events = decoded(type="events", events=[{"type": "ended", "reason": "\x7f"}])
    assert events.events[0].reason == "?"


@pytest.mark.parametrize("unknown_rule", [False, True])
@pytest.mark.parametrize("client", ["line", "bot"])
def test_a_loser_who_had_gone_out_is_not_believed(client, unknown_rule):
    messages, answers = script(unknown_rule=unknown_rule)
    events_in(messages, "ended")[0]["loser"] = events_in(messages, "out")[0]["seat"]
    outcome = meet(client, messages, answers)
    assert "The host broke the protocol" in outcome.error
    assert outcome.games_saved == 0
    assert "checks out" not in outcome.end_of_output
    assert "Game 1" not in outcome.end_of_output


@pytest.mark.parametrize("unknown_rule", [False, True])
def test_a_card_that_is_drawn_again_is_refused_at_once(unknown_rule):
    messages, _ = script(unknown_rule=unknown_rule)
    first, second, *_ = events_in(messages, "drew")
    second["card"] = first["card"]
    place = next(n for n, message in enumerate(messages) if message.get("events") == [second])
    with pytest.raises(Garbled):
        follow(messages[: place + 1])


@pytest.mark.parametrize("client", QUICK_PLAYERS)
def test_one_message_cannot_hold_two_games(client):
    messages, answers = script()
    last = [message for message in messages if "events" in message][-1]
    last["events"].append(events_in(messages, "dealt")[0] | {"game": "another"})
    assert "The host broke the protocol" in meet(client, messages, answers).error


def test_a_game_under_an_unknown_rule_cannot_go_on_for_ever():
    messages, _ = script(unknown_rule=True)
    dealt = events_in(messages, "dealt")[0]
    table = next(message for message in messages if message.get("playing"))
    card = dealt["cards"][0]
    there_and_back = [
        {"type": "gave", "seat": 0, "to": 1, "card": card},
        {"type": "gave", "seat": 1, "to": 0, "card": card},
    ]
    endless = [table, {"type": "events", "events": [dealt]}]
    endless += [{"type": "events", "events": there_and_back * 20}] * (MAX_EVENTS // 40)
    follow(endless[:10])
    with pytest.raises(Garbled):
        follow(endless)


@pytest.mark.parametrize("client", QUICK_PLAYERS)
def test_a_game_that_only_an_unknown_rule_allows_is_played(client):
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann", rules={"take": "all", "giving": "may"}, table="den", players=4)
    ann.say("start")
    rig.play(pick=-1)
    for holder in ann.all("table") + ann.events("dealt"):
        holder["rules"] = {"take": "most", "jokers": [2, b"\xff"]}
    for prompt in ann.all("turn"):
        prompt["legal"].append("shout")
    outcome = meet(client, ann.heard, record_answers(TABLES[0]))
    assert "protocol" not in outcome.error
    assert outcome.games_saved == (1 if client in ("line", "bot") else 0)

    state = follow(ann.heard[: ann.heard.index(ann.last("turn"))])
    prompt = decode_reply(msgpack.packb(ann.last("turn")))
    turn = state.game.turn(prompt, Random(0))
    assert hard(turn) == normal(turn)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("knows_rules", [True, False])
def test_the_referee_allows_every_true_game_and_prompt(seed, knows_rules):
    random, players, rules = Random(seed), 4 + seed % 6, any_rules(seed)
    names = tuple("ABCDEFGHI"[:players])
    setup = Setup(secret=str(seed), dealer=seed % players, names=names, cuts=names, rules=rules)
    replay = Replay(setup)
    game, state = replay.game, PublicState(replay.events[0], rules)
    referee = Referee(state, knows_rules=knows_rules)
    state.apply(replay.events[0])
    while not game.outcome:
        assert referee.allows(game.to_move, game.legal_moves, game.view(game.to_move))
        for event in replay.play(random.choice(game.legal_moves)):
            referee.check(event)
            state.apply(event)


@pytest.mark.parametrize("unknown_rule", [False, True])
@pytest.mark.parametrize("legal", [["take", "take"], [], [""], ["beat 2C", "take"], ["draw"]])
@pytest.mark.parametrize("client", ["line", "bot"])
def test_a_prompt_with_impossible_moves_ends_in_one_line(client, legal, unknown_rule):
    messages, answers = script(unknown_rule=unknown_rule)
    place = next(n for n, message in enumerate(messages) if "take" in message.get("legal", []))
    messages[place]["legal"] = legal
    assert "impossible moves" in meet(client, messages[: place + 1], answers).error


@pytest.mark.parametrize("client", ["tables", "standings", "admin"])
def test_a_list_of_long_pages_is_given_up(client, monkeypatch):
    monkeypatch.setattr("nlk_client.connection.fetching.MAX_LIST_FOOTPRINT", MIB)
    warm_up(client)
    _, answers = conversation(client)
    (page,) = copy.deepcopy(answers[REQUESTS[client]])
    rows = next(value for value in page.values() if isinstance(value, list))
    rows *= 50
    outcome = meet(client, [], {REQUESTS[client]: [Flood(page | {"total": 99_999})]})
    assert "its list takes over 1 MiB" in outcome.error
    assert outcome.most_memory_held < 3 * MIB


def test_a_row_with_huge_house_rules_is_refused():
    _, answers = conversation("tables")
    (page,) = copy.deepcopy(answers["list_tables"])
    page["tables"][0]["rules"] = {f"{n:04000}": True for n in range(200)}
    assert meet("tables", [], {"list_tables": [page]}).error


def test_one_wide_cell_does_not_widen_every_row():
    page = {"type": "listing", "rows": [["x" * 4000, "a"], ["b", "c", "ragged"]], "total": 2}
    last_line = meet("admin", [], {"admin": [page]}).end_of_output.splitlines()[-1]
    assert last_line.split() == ["b", "c", "ragged"]
    assert len(last_line) < 200


@pytest.mark.parametrize(
    "padding",
    [b"\xdc\xff\xff" * 1000 + b"\0" * 65_535, b"\x98" + (b"\xdc\xff\xff" + b"\x80" * 65_535) * 8],
    ids=["claimed items", "real items"],
)
def test_one_frame_cannot_take_much_memory(padding):
    tracemalloc.start()
    with pytest.raises(Refusal):
        decode_reply(b"\x82\xa4type\xa4pong\xa1x" + padding)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * MIB


def test_a_flood_before_the_table_is_given_up():
    warm_up("bot")
    (welcome, *_), answers = script()
    chat = {"type": "chat", "name": "Bob", "text": "x" * 4000}
    outcome = meet("bot", [welcome, Flood(chat)], answers)
    assert "not an NLK host" in outcome.error


def test_a_flood_of_chat_is_read_no_faster_than_it_is_shown():
    warm_up("visit")
    (welcome, table, *game), answers = script()
    chat = {"type": "chat", "name": "Bob", "text": "x" * 4000}
    outcome = meet("visit", [welcome, table, Flood(chat), *game], answers)
    assert outcome.most_memory_held < 2 * MIB
    assert "protocol" not in outcome.error


@pytest.mark.parametrize("games", [None, 40])
async def test_a_watcher_of_bots_at_full_speed_catches_up(games, autojump_clock, monkeypatch):
    rig = Rig(players=4, bots=3)
    watcher, bot = rig.join("Ann", watch=True), rig.join("Bot")
    for _ in range(40):
        bot.say("ready")
        rig.play()
    backlogs, put = [], Playback.put

    def measured_put(playback, reply):
        put(playback, reply)
        backlogs.append(len(playback._backlog))

    monkeypatch.setattr(Playback, "put", measured_put)
    host = MockHost(watcher.heard, {"ping": [{"type": "pong"}]})
    async with person(host, join={"watch": True}, pace=0.5, games=games) as ann:
        await trio.sleep(2)
        state = ann.model.state
        assert state.game.dealt.game == watcher.events("dealt")[-1]["game"]
        assert max(backlogs) < len(watcher.heard) / 2
        # Only a watcher who asked for a number of games is shown each one.
        assert state.games_over == 39 if games else state.games_over < 30


def test_a_host_with_a_new_id_at_each_return_holds_few_tickets(monkeypatch):
    messages, answers = conversation("bot")
    opening = messages[: [message["type"] for message in messages].index("table") + 1]
    returns = []
    for number in range(20):
        returns += [message | {"host": str(number)} for message in opening if "host" in message]
        returns += [message for message in opening if "host" not in message] + [HANG_UP]
    held, most_held, claim = set(), [], token_store.claim_sole_ticket

    @contextmanager
    def counted_claim(folder, identity):
        with claim(folder, identity) as ticket:
            held.add(identity)
            most_held.append(len(held))
            yield ticket
            held.remove(identity)

    monkeypatch.setattr(token_store, "claim_sole_ticket", counted_claim)
    meet("bot", returns, answers)
    assert len(most_held) == 20
    assert max(most_held) < 10


async def test_a_host_that_stops_reading_counts_as_lost(autojump_clock):
    wire = Wire(lockstep_stream_pair()[0])
    await wire.send(Ping())
    with pytest.raises(LinkLost):
        await wire.receive()


def test_the_screen_queues_one_painting_however_much_news_comes():
    async def main():
        async with on_screen() as player:
            for _ in range(1000):
                player.app.redraw()
                player.app.ring()
            assert player.app.message_queue_size < 10

    asyncio.run(main())
