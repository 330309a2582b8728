"""The scenarios that a client is put through. protocol.md allows a host to do all of this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from nlk_net.game.rules import OPTIONS, STANDARD, Rules
from nlk_net.protocol.errors import Code

Fields: TypeAlias = dict[str, Any]

_UNKNOWN_FIELDS = {
    "new_number": 7,
    "new_map": {"type": "turn", "list": [1, "two", {"three": True}]},
}


def _unchanged(message: Fields) -> list[Fields]:
    return [message]


def _with_long_queue(message: Fields) -> list[Fields]:
    if message["type"] == "table" and message["playing"]:
        queue = [f"Waiting player number {n}" for n in range(30_000)]
        return [{**message, "queue": queue}, message]
    return [message]


def _as_draw(message: Fields) -> list[Fields]:
    """Let the loser go out just before the end, so that the game has no loser."""
    events = message.get("events")
    if events and events[0]["type"] == "dealt":
        # A client that checks the moves must be told of a house rule that allows this.
        events[0]["rules"]["nobody_loses"] = True
    if events and "loser" in events[-1]:
        ended = events[-1]
        events.insert(-1, {"type": "out", "seat": ended.pop("loser")})
        ended["reason"] = "draw"
    return [message]


def _with_new_fields(message: Fields) -> list[Fields]:
    inner = [*message.get("events", []), *message.get("players", []), message.get("view", {})]
    for fields in (message, *inner):
        fields.update(_UNKNOWN_FIELDS)
    return [message]


def _with_new_message(message: Fields) -> list[Fields]:
    if message["type"] == "turn":
        return [{"type": "weather", **_UNKNOWN_FIELDS}, message]
    return [message]


def _with_new_event(message: Fields) -> list[Fields]:
    if message["type"] == "events" and message["events"][0]["type"] != "dealt":
        message["events"].insert(0, {"type": "sneezed", **_UNKNOWN_FIELDS})
    return [message]


def _with_errors(message: Fields) -> list[Fields]:
    if message["type"] == "events" and message["events"][0]["type"] == "dealt":
        text = "This is nlk check's test of an error that is not fatal."
        stale = {"type": "error", "code": Code.STALE_TURN.value, "message": text, "re": "move"}
        return [message, stale, {"type": "error", "code": "new_code", "message": text}]
    return [message]


@dataclass(frozen=True)
class Scenario:
    name: str
    advice: str  # It is shown if the client fails.
    players: int = 4
    rules: Rules = STANDARD
    games: int = 1
    sits_first: bool = False  # The bots join after the client, which so gets seat 0.
    # `rewrite` returns the messages that the client is sent in place of one of the host's.
    rewrite: Callable[[Fields], list[Fields]] = _unchanged
    delivery: Literal["whole", "split", "merged"] = "whole"
    excused: tuple[Code, ...] = ()  # These errors from the host do not fail the client.
    resumes: bool = False  # The connection is cut once. A client need not pass such a scenario.
    # While the client is away, it loses its game and then moves one seat down.
    changes_seat: bool = False
    remark: str = ""  # It is shown with the client's output if the client passes.


SCENARIOS = [
    Scenario(
        "4 seats",
        "Connect to NLK_ADDRESS, and send `hello`, `join` and `ready`. Answer each `turn` with its "
        'number and one of its `legal` strings. See "A whole bot" in protocol.md.',
    ),
    Scenario(
        "9 seats",
        "Seats go up to 8, and nine players use the cards from 2 up. Count the seats in "
        "`view.counts`.",
        players=9,
    ),
    Scenario(
        "house rules",
        "House rules change what is allowed. Choose from `legal`, and do not work it out.",
        players=6,
        rules=STANDARD.with_options({name: values[-1] for name, values in OPTIONS.items()}),
    ),
    Scenario(
        "several games",
        "Stay connected and send `ready` after each `ended` event. Start afresh at each `dealt`.",
        games=3,
    ),
    Scenario(
        "seat 0, no loser",
        'Seat 0 is a seat, and not "none". After a draw, `ended` has no `loser`.',
        sits_first=True,
        rewrite=_as_draw,
    ),
    Scenario(
        "split frames",
        "A read may give part of a frame, even part of its length. Read until you have all 4 "
        "bytes, and then until you have the whole body.",
        delivery="split",
    ),
    Scenario(
        "merged frames",
        "A read may give several frames. Handle each whole one, and keep the bytes that are left.",
        delivery="merged",
    ),
    Scenario(
        "large frame",
        "A frame may be 1 MiB long, which takes many reads. Use all 4 bytes of its length.",
        rewrite=_with_long_queue,
    ),
    Scenario(
        "unknown fields",
        "Ignore fields that you do not know, at any depth. Turn off your decoder's strict mode.",
        rewrite=_with_new_fields,
    ),
    Scenario(
        "unknown messages",
        "Skip a message whose `type` you do not know.",
        rewrite=_with_new_message,
    ),
    Scenario(
        "unknown events",
        "Skip an event whose `type` you do not know, and go on with the rest of its list.",
        rewrite=_with_new_event,
    ),
    Scenario(
        "non-fatal error",
        "Log an `error` and read on. If it is fatal, the host closes the connection.",
        rewrite=_with_errors,
        excused=(Code.STALE_TURN,),
    ),
    Scenario(
        "resuming",
        "To keep a seat across a lost connection, connect again with the `token` of `welcome` in "
        '`hello`. See "Coming back" in protocol.md.',
        excused=(Code.STALE_TURN,),
        resumes=True,
    ),
    Scenario(
        "changed seat",
        "Come back with your `token`. A game may have ended meanwhile, so send `ready` again. Your "
        "seat in a replay is the replay's `seat`, and in the next game that of the latest `table`. "
        'See "Replays" in protocol.md.',
        games=2,
        excused=(Code.STALE_TURN,),
        resumes=True,
        changes_seat=True,
        remark="It lost its first game in seat 3 while it was away, and came back to seat 2. "
        "If it keeps a score, see that it counted that loss.",
    ),
]
