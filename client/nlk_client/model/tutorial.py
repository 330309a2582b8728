"""The way through the tutorial, which is the same in every client. It needs no host."""

from collections.abc import Sequence

from nlk_client.coach.board import Practice
from nlk_client.coach.tutorial import (
    CLOSING_WORDS,
    LEARNER,
    STEPS,
    Play,
    Read,
    Watch,
    game_before,
    next_move,
)
from nlk_client.i18n import Words, later
from nlk_client.model.coaching import CoachBoard
from nlk_client.model.scene import TutorialProgress

_SLOWEST_TO_FOLLOW = 0.8  # A learner gets at least this many seconds for each move.
_HURRIED_PACE = 0.1


async def teach(
    board: CoachBoard, learner_name: str, ways_on: Sequence[Words], first_step: int = 0
) -> int:
    """Lead the learner through the game from that step, and return the way on that they choose.

    Raises `Stop` if they skip the rest.
    """
    practice = Practice(board, game_before(first_step, learner_name), LEARNER)
    scene = board.scene
    has_pauses = board.pace > 0  # A pace of 0 turns off every pause.
    usual_pace = max(board.pace, _SLOWEST_TO_FOLLOW) if has_pauses else 0
    for number, step in list(enumerate(STEPS))[first_step:]:
        scene.tutorial = TutorialProgress(number, len(STEPS))
        if step.text:
            scene.lesson = later(step.text)
        hurries = has_pauses and isinstance(step, Watch) and step.hurried
        board.pace = _HURRIED_PACE if hurries else usual_pace
        match step:
            case Read():
                await board.ask("", [later("Next")])
            case Play():
                await _insist_on(step, board, practice)
            case Watch(moves):
                for _ in range(moves):
                    await practice.play(next_move(practice.replay))
    scene.tutorial = TutorialProgress(len(STEPS), len(STEPS))
    scene.lesson = later(CLOSING_WORDS)
    return await board.ask("", ways_on)


async def _insist_on(step: Play, board: CoachBoard, practice: Practice) -> None:
    """Ask until the learner makes the step's move, which is also the one that a board suggests."""
    while await practice.ask() != step.move:
        board.say(later(step.otherwise))
    await practice.play(step.move)
