"""Real games, as a client follows and records them."""

from datetime import datetime

import msgpack

from nlk_client.state.client import ClientState
from nlk_net.game.record import encode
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
