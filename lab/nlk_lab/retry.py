"""Giving a bot the turns of a saved position or game again."""

from typing import NamedTuple

from nlk_lab.formatting import align_columns
from nlk_lab.runner.plan import module_seed_for, seed_for
from nlk_net.bots.failure import describe_turn
from nlk_net.bots.instance import Bot, BotInstance, seed_modules
from nlk_net.bots.turn import Position
from nlk_net.game import BadRecord, Move, Replay, record
from nlk_net.io.positions import BadPosition, read_position


class Retry(NamedTuple):
    position: Position
    played: tuple[Move, ...] = ()  # in a saved game, at each of the seat's turns
    listed: bool = False  # every choice, and not just the last turn
    module_seed: str = "0"


def retry_of(data: bytes, seat: int | None, turn: int | None) -> Retry:
    """Raises `BadPosition`."""
    if record.FORMAT.encode() not in data[:200].replace(b"\0", b""):
        if seat is not None or turn:
            raise BadPosition("is no saved game, so it takes neither --turn nor --seat.")
        return Retry(read_position(data))
    try:
        replay = Replay.from_record(data)
    except BadRecord as error:
        raise BadPosition(f"cannot be read, at {error}") from None
    seat = record.decode(data).header.seat if seat is None else seat
    if seat is None or seat not in range(replay.game.players):
        raise BadPosition(f"needs a --seat from 0 to {replay.game.players - 1}.")
    turns = [(move, events) for game, move, events in replay.steps() if game.to_move == seat]
    if turn and turn > len(turns):
        raise BadPosition(f"has turns 1 to {len(turns)} for seat {seat}.")
    played, counts = zip(*turns[:turn], strict=True)
    secret, events = replay.setup.secret, tuple(replay.events[: counts[-1]])
    position = Position(
        seat=seat, seed=seed_for(secret, seat), rules=replay.setup.rules, events=events
    )
    return Retry(position, played, turn is None, module_seed_for(secret))


def retried(bot: Bot, retry: Retry) -> str:
    """What it does now, in words. Raises `BotFailure`."""
    seed_modules(retry.module_seed)
    instance = BotInstance(bot, retry.position.seed)
    choices = [(turn.legal, instance.choose(turn)) for turn in retry.position.turns()]
    if not retry.listed:
        then = f" In the game it was {retry.played[-1]!r}." if retry.played else ""
        now = f"{bot.source} plays {choices[-1][1]!r}, which is legal.{then}"
        return f"{describe_turn(retry.position.turn())}\n\n{now}"
    rows = [["Turn", "In the game", "Now"]]
    for number, ((legal, move), played) in enumerate(zip(choices, retry.played, strict=True), 1):
        rows += [[str(number), played, "the same" if move == played else move]] * (len(legal) > 1)
    return "\n".join([*align_columns(rows), "", "--turn N shows one."])
