"""The tutorial's script, and the way through it in the line client."""

from contextlib import asynccontextmanager

import pytest
import trio

from nlk_client.coach.tutorial import CLOSING_WORDS, LEARNER, STEPS, Play, game_before, next_move
from nlk_client.line.coach import LineCoach
from nlk_client.model.tutorial import teach
from nlk_net.game import events
from tests.support.script import Script

WORDS_A_MINUTE = 220
SECONDS_FOR_A_TAP = 1.5


@asynccontextmanager
async def learner(pace=0, first_step=0):
    console = Script(interactive=True)
    coach = LineCoach(console, pace, searcher=None)

    async def run():
        await coach.run(lambda board: teach(board, "Ann", ["Stop"], first_step))
        console.done = True

    async with trio.open_nursery() as nursery:
        nursery.start_soon(run)
        await console.type()
        yield console
        nursery.cancel_scope.cancel()


def test_each_step_asks_for_the_suggested_move_and_can_say_why_no_other_will_do():
    for number, step in enumerate(STEPS):
        if isinstance(step, Play):
            replay = game_before(number, "Ann")
            assert (replay.game.to_move, next_move(replay)) == (LEARNER, step.move)
            assert bool(step.otherwise) == (len(replay.game.legal_moves) > 1), step


def test_the_learner_makes_every_kind_of_move_goes_out_and_sees_crane_lose():
    replay = game_before(len(STEPS), "Ann")
    verbs = {step.move.split()[0] for step in STEPS if isinstance(step, Play)}
    assert verbs == {"draw", "give", "keep", "lead", "throw", "beat", "take"}
    assert events.Trump(LEARNER, "KC") in replay.events
    assert events.Out(LEARNER) in replay.events
    assert replay.setup.names[replay.game.outcome.loser] == "Crane"


async def test_it_takes_under_three_minutes(autojump_clock):
    taps = 0
    async with learner(pace=0.5) as ann:
        while not ann.done:
            if ann.question:
                await ann.type("")
                taps += 1
            else:
                await trio.sleep(0.05)
        watching = trio.current_time()
    lessons = [step.text for step in STEPS] + [CLOSING_WORDS]
    assert all(lesson in ann.text.replace("\n| ", " ") for lesson in lessons)
    reading = 60 * len(" ".join(lessons).split()) / WORDS_A_MINUTE
    assert 120 < watching + reading + taps * SECONDS_FOR_A_TAP < 180


@pytest.mark.parametrize(
    ("wanted", "typed", "reason"),
    [
        ("give 1", "crane", "9♥ is not one rank above Q♦."),
        ("give 1", "keep", "so you must give it"),
        ("lead 7S", "as", "That is allowed, but low cards"),
        ("throw KD", "jd", "J♦ matches no rank on the table."),
        ("beat AS", "jd", "J♦ does not beat 8♠. It takes a higher ♠, or a trump: any ♣."),
        ("beat KC", "take", "You may always take, but"),
    ],
)
async def test_a_wrong_move_is_explained_and_the_step_waits(wanted, typed, reason):
    step = [getattr(step, "move", "") for step in STEPS].index(wanted)
    async with learner(first_step=step) as ann:
        asked = ann.question
        assert reason in (await ann.type(typed)).replace("\n", " ")
        assert ann.question == asked
        await ann.type("")
        assert ann.question != asked
