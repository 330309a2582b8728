"""Giving a bot the turns of a saved position or game again."""

import os
import re
import sys
import threading
import traceback
from pathlib import Path
from typing import NamedTuple

from nlk_lab.formatting import align_columns
from nlk_lab.runner.plan import module_seed_for, seed_for
from nlk_lab.runner.time_limits import MORE_TIME, TOOK_OVER
from nlk_net.bots.failure import describe_turn
from nlk_net.bots.instance import Bot, BotInstance
from nlk_net.bots.turn import Position, Turn
from nlk_net.game import BadRecord, Move, Replay, record
from nlk_net.io.files import MIB, FileProblem, TooLarge, read_bytes
from nlk_net.io.positions import BadPosition, read_position
from nlk_net.text import decode_text, harmless_lines

_MAX_MIB = record.MAX_BYTES // MIB
_FORMAT_NAMED_WITHIN = 200  # A saved game names its format within this many characters.
_ABOUT_THE_LIST = (
    "Forced moves are left out, and --turn N shows one turn. "
    "The random numbers are the same only in a game that the arena saved."
)
_TOOK_OVER_SECONDS = re.compile(rf'"{TOOK_OVER} ([0-9]{{1,5}}(?:\.[0-9]+)?) s')


class Retry(NamedTuple):
    """The turns to give again: `position` itself, and the same seat's turns before it."""

    position: Position
    played: tuple[Move, ...] = ()  # A saved game tells which move was made at each of them.
    list_all: bool = False  # Otherwise only the last turn is shown.
    time_limit: float = 0  # The position was saved because the bot took over so many seconds.


def read_retry(path: Path, seat: int | None, turn: int | None) -> Retry:
    """Read a saved position, or a seat's turns in a saved game. Raises `BadPosition`."""
    try:
        data = read_bytes(path, _MAX_MIB)
        text = decode_text(data)
    except TooLarge:
        limit = f"A saved position or game has at most {_MAX_MIB} MiB."
        raise BadPosition(f"{path} is too large. {limit}") from None
    except FileProblem as problem:
        raise BadPosition(str(problem)) from None
    except UnicodeDecodeError:
        raise BadPosition(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if record.FORMAT in text[:_FORMAT_NAMED_WITHIN]:
        return _retry_of_game(data, path, seat, turn)
    if seat is not None or turn is not None:
        raise BadPosition(f"{path} is no saved game, so it takes neither --turn nor --seat.")
    took_over = _TOOK_OVER_SECONDS.search(text)
    return Retry(read_position(data, path), time_limit=float(took_over[1]) if took_over else 0)


def _retry_of_game(data: bytes, path: Path, seat: int | None, turn: int | None) -> Retry:
    try:
        replay = Replay.from_record(data)
    except BadRecord as error:
        raise BadPosition(f"{path} cannot be read, at {error}") from None
    if seat is None:
        seat = record.decode(data).header.seat
    if seat is None or seat not in range(replay.game.players):
        raise BadPosition(f"{path} needs a --seat from 0 to {replay.game.players - 1}.")

    moves = []
    events_before_move = []
    for game, move, event_count in replay.steps():
        if game.to_move == seat:
            moves.append(move)
            events_before_move.append(event_count)
    last_turn = len(moves) if turn is None else turn
    if last_turn > len(moves):
        raise BadPosition(f"{path} has turns 1 to {len(moves)} for seat {seat}.")

    position = Position(
        seat=seat,
        seed=seed_for(replay.setup.secret, seat),
        rules=replay.setup.rules,
        events=tuple(replay.events[: events_before_move[last_turn - 1]]),
        module_seed=module_seed_for(replay.setup.secret),
    )
    return Retry(
        position,
        played=tuple(moves[:last_turn]),
        list_all=turn is None,
    )


def run_retry(bot: Bot, retry: Retry, seconds: float) -> str:
    """Give the bot the turns, and return what it does now, in words. Raises `BotFailure`.

    A move that takes over `seconds` ends this process, and shows where the bot was.
    """
    instance = BotInstance(bot, retry.position.seed, retry.position.module_seed)
    choices = [(turn, _choose_in_time(instance, turn, seconds)) for turn in retry.position.turns()]
    if retry.list_all:
        rows = [["Turn", "In the game", "Now"]]
        for index, (turn, move) in enumerate(choices):
            played = retry.played[index]
            if len(turn.legal) > 1:
                rows.append([str(index + 1), played, "the same" if move == played else move])
        return "\n".join([*align_columns(rows), "", _ABOUT_THE_LIST])

    _, last_move = choices[-1]
    outcome = f"{bot.source} plays {last_move!r}, which is legal."
    if retry.played:
        outcome += f" In the game it was {retry.played[-1]!r}."
    return f"{describe_turn(retry.position.turn())}\n\n{outcome}"


def _choose_in_time(instance: BotInstance, turn: Turn, seconds: float) -> Move:
    def stop() -> None:
        frames = traceback.extract_stack(sys._current_frames()[bots_thread])
        if any(os.path.basename(frame.filename) == "bdb.py" for frame in frames):
            return  # Its author is in the debugger.
        first = next(n for n, frame in enumerate(frames) if frame.name == "_choose_in_time") + 2
        text = f"The bot took over {seconds:g} s for a move. {MORE_TIME} It was here:\n"
        text += "".join(traceback.format_list(frames[first:]))
        print(harmless_lines(f"{text}\n{describe_turn(turn)}"), file=sys.stderr, flush=True)
        os._exit(1)

    bots_thread = threading.get_ident()
    timer = threading.Timer(seconds, stop)
    timer.daemon = True
    if seconds:
        timer.start()
    try:
        return instance.choose(turn)
    finally:
        timer.cancel()
