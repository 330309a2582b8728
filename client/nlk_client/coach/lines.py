"""Stepping through the line that shows why a move is good or bad, forwards and back.

Wherever the player had a choice, they can try another move. It gets a verdict, and its line takes
the place of the rest.
"""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum

from nlk_client.coach.board import Board, Practice, Stop, choose
from nlk_client.coach.review_text import verdict_text
from nlk_client.i18n import Phrase, tr
from nlk_client.state.game import GameState
from nlk_client.text.decisions import in_full
from nlk_client.text.names import player_names
from nlk_client.text.reasons import step_text
from nlk_client.text.style import Style
from nlk_net.bots.reasons.facts import Step
from nlk_net.bots.verdict import judge
from nlk_net.game import Move, Replay
from nlk_net.text import mark


class _Choice(Enum):
    FORWARD = mark("Forward")
    BACKWARD = mark("Step back")
    TRY = mark("Try another move")
    DONE = mark("Done")


async def step_through_line(board: Board, start: Replay, line: Sequence[Move]) -> None:
    """Show a line whose first move is the player's, until they have had enough. Raises `Stop`."""
    await _Stepper(board, start, line).run()


class _Stepper:
    def __init__(self, board: Board, start: Replay, line: Sequence[Move]) -> None:
        self._board = board
        self._seat = start.game.to_move
        self._first = len(start.moves)
        self._follow(start, line)
        self._played = 1  # So many moves of the line are on the table.
        self._verdicts: dict[int, Phrase] = {}  # Each stands after so many moves of the line.

    async def run(self) -> None:
        while True:
            stops = self._stops()
            self._show()
            earlier = [stop for stop in stops if stop < self._played]
            further = [stop for stop in stops if stop > self._played]
            choices = [_Choice.FORWARD] if further else []
            choices += [_Choice.BACKWARD] if earlier else []
            choices += [_Choice.TRY, _Choice.DONE]
            match await choose(self._board, "", choices, 0 if further else len(choices) - 1):
                case _Choice.FORWARD:
                    self._played = further[0]
                case _Choice.BACKWARD:
                    self._played = earlier[-1]
                case _Choice.TRY:
                    with suppress(Stop):  # Going back from there leads to this step.
                        await self._try_another_move()
                case _Choice.DONE:
                    return

    def _after(self, moves: int) -> Replay:
        return self._whole.until(self._first + moves)

    def _follow(self, start: Replay, line: Sequence[Move]) -> None:
        self._whole = start.until(len(start.moves))
        for move in line:
            self._whole.play(move)
        # Each move of the line has its step, and whether its player had a choice.
        self._steps = [
            (Step(game.to_move, move), len(game.legal_moves) > 1)
            for game, move, _ in self._whole.steps()
        ][self._first :]

    def _stops(self) -> list[int]:
        """Return the numbers of moves after which there is something to see."""
        steps = [step for step, _ in self._steps]
        stops = [0]
        for number, step in enumerate(steps, 1):
            is_asked_on = number < len(steps) and steps[number].move.startswith(("pass", "throw"))
            if step.move != "pass" or step.seat == self._seat or not is_asked_on:
                stops.append(number)
        return stops

    def _show(self) -> None:
        board, replay = self._board, self._after(self._played)
        state = GameState.of(replay, self._seat)
        board.set_up(state)
        if self._played in self._verdicts:
            board.explain(self._verdicts[self._played])
        elif self._played == 0:
            board.explain(Phrase(lambda: tr("It is your move here.")))
        else:
            before = GameState.of(self._after(self._played - 1), self._seat)
            step, _ = self._steps[self._played - 1]
            is_last = len(replay.moves) == len(self._whole.moves)
            board.explain(Phrase(_step_page, step, before, state, is_last, board.style))

    async def _try_another_move(self) -> None:
        """Go back to the player's latest choice, and judge the move that they make there."""
        board = self._board
        steps = self._steps[: self._played + 1]
        choice = max(
            n for n, (step, is_free) in enumerate(steps) if is_free and step.seat == self._seat
        )
        practice = Practice(board, self._after(choice), self._seat)
        move = await practice.ask()
        with board.searching():
            verdict = await board.searcher.run(judge, practice.game, move, board.searcher.search)
        self._follow(practice.replay, verdict.moves[move].line)
        self._played = choice + 1
        self._verdicts = {moves: text for moves, text in self._verdicts.items() if moves <= choice}
        self._verdicts[self._played] = Phrase(verdict_text, verdict, practice.state, board.style)


def _step_page(step: Step, before: GameState, after: GameState, is_last: bool, style: Style) -> str:
    assert after.seat is not None
    if before.trump is None:
        clause = in_full(step.move, before, style)
    elif step.move == "pass" and step.seat != after.seat:
        clause = tr("nobody else throws in")
    else:
        clause = step_text(step, after.seat, player_names(after.names), style)
    text = f"{clause[:1].upper()}{clause[1:]}."
    if not is_last:
        return text
    if after.ended and after.ended.loser == after.seat:
        return f"{text} {tr('Then you have lost.')}"
    if not after.hands[after.seat]:
        return f"{text} {tr('Then you are out.')}"
    return f"{text} {tr('The line ends here.')}"
