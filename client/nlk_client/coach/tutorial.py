"""The tutorial's script: one prepared game, in steps that each explain one thing.

The deck was chosen so that a game of `normal` bots is short, and leads seat 0 through every kind of
move. The learner has that seat, and is asked for the moves that the bot would make there.
"""

from dataclasses import dataclass
from typing import TypeAlias

from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move, Replay
from nlk_net.game.replay import Setup
from nlk_net.text import mark

LEARNER = 0
_BOTS = ("Badger", "Crane", "Falcon")
_DECK = """
    7S 8D QD AD 9H JD QS 7C JS 7D 10C KH AH 10D 9C 8C
    JH KD QH 9D 7H 8S JC AC KS AS QC 10H 8H 10S 9S KC
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Read:
    """A step that waits until the learner has read it."""

    text: str


@dataclass(frozen=True)
class Play:
    """A step that asks the learner for one move."""

    move: Move
    text: str
    otherwise: str = ""  # It says why the other legal moves are not wanted.


@dataclass(frozen=True)
class Watch:
    """A step in which this many moves are made. With no text, the last one stays in view."""

    moves: int
    text: str = ""
    hurried: bool = False


Step: TypeAlias = Read | Play | Watch

_BEAT_IT = mark("You may always take, but then you hold one card more. Beat it instead.")

STEPS: tuple[Step, ...] = (
    Read(mark("Welcome to NLK! Get rid of your cards: the last player who holds any loses.")),
    Play(
        "draw",
        mark(
            "First, everybody builds a stack. Yours is at the bottom. "
            "Draw a card from the face-down pile, the talon."
        ),
    ),
    Play(
        "give 1",
        mark(
            "A card that is one rank above somebody's top card must go to them, in any suit. "
            "Give your 9 to Badger, who shows an 8."
        ),
    ),
    Play("draw", mark("After giving a card away, you draw again.")),
    Play(
        "keep",
        mark("Nobody shows a 10, so this jack goes on your own stack. That ends your turn."),
    ),
    Watch(8, mark("The others do the same. Try to remember who gets what.")),
    Play(
        "give 2",
        mark(
            "Before you draw, your own top card must go too, if it fits. Give your queen to Crane."
        ),
    ),
    Watch(45, mark("So it goes on, until the talon runs out. Let us skip ahead."), hurried=True),
    Play("draw", mark("Draw the last card. It is special.")),
    Watch(1),
    Read(mark("The last card names the trump suit: clubs. A trump beats every other suit.")),
    Play(
        "lead 7S",
        mark(
            "Your stack is now your hand, and play turns clockwise. You drew last, so you "
            "attack first. Lead your 7 at Badger."
        ),
        mark("That is allowed, but low cards are the hardest to get rid of. Lead your 7."),
    ),
    Watch(1),
    Read(
        mark(
            "Badger beats it with a higher card of the same suit. "
            "Now the others may throw in any rank that is on the table."
        )
    ),
    Watch(5, mark("Falcon throws in a 7, and Crane a 9. Badger must beat each one.")),
    Play(
        "throw KD",
        mark("Now a king is on the table, so you can throw in your king of diamonds."),
        mark("That is allowed, but the king of diamonds is a free card to shed. Throw it in."),
    ),
    Watch(1),
    Read(
        mark(
            "Badger beat all four. With four players, an attack has at most four cards. "
            "These cards leave the game, and Badger attacks next."
        )
    ),
    Watch(10, mark("The attack moves round the table, towards you.")),
    Play(
        "beat AS",
        mark("Falcon attacks you with the 8 of spades. Beat it with a higher spade."),
        mark("That is allowed, but your ace of spades does it, and saves your trump."),
    ),
    Watch(1),
    Play(
        "beat KC",
        mark(
            "Falcon throws in an ace. No diamond is higher, but a trump beats it. Play your club."
        ),
        _BEAT_IT,
    ),
    Watch(2),
    Play(
        "take",
        mark(
            "You cannot beat Crane's king, so take it. "
            "You pick up only that card, and miss your turn to attack."
        ),
    ),
    Watch(3, mark("Two cards to go.")),
    Play("beat JD", mark("Falcon attacks you again. Beat it."), _BEAT_IT),
    Watch(1),
    Play("beat KH", mark("One more!"), _BEAT_IT),
    Watch(2, mark("With no cards left, you are out, and safe. The others play on.")),
    Read(mark("Crane is left with cards, and loses. Everybody else wins. That is the game!")),
)
CLOSING_WORDS = mark(
    "In a real game a clock may run, and a move with no choice is made for you if you wait. "
    "The marked move is only the usual one, and a hint gives the best."
)


def game_before(step: int, learner_name: str) -> Replay:
    """Return the game as it stands when the step with this number begins."""
    setup = Setup(secret="", dealer=3, names=(learner_name, *_BOTS), cuts=("",) * 4)
    replay = Replay(setup, deck=_DECK)
    for earlier in STEPS[:step]:
        if isinstance(earlier, Play):
            replay.play(earlier.move)
        elif isinstance(earlier, Watch):
            for _ in range(earlier.moves):
                replay.play(next_move(replay))
    return replay


def next_move(replay: Replay) -> Move:
    """Return the move that is made while the learner watches."""
    game = replay.game
    return yardstick(game.legal_moves, game.view(game.to_move).trump)
