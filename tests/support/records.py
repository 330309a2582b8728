"""Real games, as a client follows and records them."""

from datetime import UTC, datetime, timedelta
from random import Random

import msgpack

from nlk_client.state.client import ClientState
from nlk_net.bots import normal
from nlk_net.bots.turn import turn_in
from nlk_net.game import Replay, Setup
from nlk_net.game.events import Out
from nlk_net.game.record import encode, new_record
from nlk_net.protocol.decoding import decode_reply
from nlk_net.protocol.replies import Events, Prompt, TableInfo
from tests.support.rig import Rig


def positions(players=4, name="Győző", **settings):
    """Yields the state after each message, with the prompt if that is what came."""
    rig = Rig(players=players, bots=players - 1, **settings)
    guest, state = rig.join(name, ready=True), ClientState()
    rig.play()
    for message in guest.heard:
        reply = decode_reply(msgpack.packb(message))
        if isinstance(reply, TableInfo):
            state.see_table(reply)
        elif isinstance(reply, Events):
            list(state.see_events(reply))
        yield state, reply if isinstance(reply, Prompt) else None


def played(**settings):
    *_, (state, _) = positions(**settings)
    return encode(state.game.events, datetime.now(), "main", state.game.options, state.game.seat)


def game_of(seed, names=("Ann", "Bob", "Crane", "Falcon")):
    """Return the events of a game between `normal` bots, with a cut as at a real host."""
    cuts = (f"cut{seed}", *[""] * (len(names) - 1))
    replay = Replay(Setup(game=f"game{seed}", secret=str(seed), dealer=0, names=names, cuts=cuts))
    random = Random(seed)
    while not replay.game.outcome:
        replay.play(normal(turn_in(replay.game, (), random)))
    return replay.events


def until_first_out(events):
    """Return the events up to the first player's going out, and that player's seat."""
    out = next(event for event in events if isinstance(event, Out))
    return events[: events.index(out) + 1], out.seat


def record_of(events, seat, minute=0, **header):
    date = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=minute)
    return new_record(events, date, "main", {}, seat, **header)
