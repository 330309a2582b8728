"""All that one picture of the screen shows, and what a click on a part of it means."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from nlk_client.model import captions
from nlk_client.model.controls import Button, Command
from nlk_client.model.moves import numbered_moves
from nlk_client.model.notices import LogLine
from nlk_client.model.scene import Scene
from nlk_client.text.decisions import describe
from nlk_client.text.keys import key_name
from nlk_net.game import Card, Move
from nlk_net.game.events import Drew, Gave, Kept


@dataclass(frozen=True)
class PickCard:
    """A click on a card of the hand, whether it can be played or not."""

    card: Card


@dataclass(frozen=True)
class KeyPress:
    """A click that counts as that key."""

    key: str


Target: TypeAlias = Command | PickCard | KeyPress


def play(move: Move) -> Command:
    return Command("move", move)


class Choice(NamedTuple):
    """A move, a button, or a key in the bottom line."""

    target: Target
    label: str
    key: str = ""  # The key is named as the player reads it.


class Flight(NamedTuple):
    """A card on its way. The game already has it where it lands."""

    card: Card
    source: int | str  # The card comes from a seat, from "talon" or from "drawn".
    target: int | str
    start: float
    seconds: float


@dataclass
class Frame(Scene):
    choices: list[Choice] = field(default_factory=list)
    selected: int = 0
    keys: list[Choice] = field(default_factory=list)
    call: str = ""  # The call says what the player is to do, when that is not a move.
    log: list[LogLine] = field(default_factory=list)
    chat: list[LogLine] = field(default_factory=list)
    chatting: bool = False
    flight: Flight | None = None

    @property
    def flying(self) -> Flight | None:
        """Return the flight, unless its card has landed."""
        if self.flight and self.now < self.flight.start + self.flight.seconds:
            return self.flight
        return None

    def number_of(self, target: Target) -> int | None:
        """Return the place among the choices, counted from 1, or None if it is none of them."""
        for number, choice in enumerate(self.choices, 1):
            if choice.target == target:
                return number
        return None


def frame_of(scene: Scene, choices: list[Choice]) -> Frame:
    """Return the scene as a frame, with its notices put into words."""
    return Frame(
        **vars(scene),
        choices=choices,
        call=captions.coach_call(scene),
        log=[notice.line(scene.style) for notice in scene.notices.kept()],
        chat=[notice.line(scene.style) for notice in scene.chat_lines.kept()],
        flight=_flight(scene),
    )


def choices_in(scene: Scene, buttons: list[Button]) -> list[Choice]:
    """Return the moves or the answers that the scene asks for, or else these buttons."""
    if scene.prompt:
        return _moves(scene)
    if scene.question:
        return [
            Choice(Command("answer", str(number)), str(answer), str(number + 1))
            for number, answer in enumerate(scene.question.answers)
        ]
    return [Choice(button.command, button.label, key_name(button.key)) for button in buttons]


def _moves(scene: Scene) -> list[Choice]:
    prompt, game = scene.prompt, scene.game
    assert prompt
    assert game
    choices = []
    for number, move in enumerate(numbered_moves(prompt, game), 1):
        key = key_name("space") if move in ("take", "pass") else str(number)
        choices.append(Choice(play(move), describe(move, game, scene.style), key))
    return choices


def _flight(scene: Scene) -> Flight | None:
    """Return the card that the latest move of phase one has set on its way, if there is one."""
    start, seconds = scene.travel_start, scene.travel_seconds
    if not (scene.latest and scene.game and seconds):
        return None
    match scene.latest[0]:
        case Drew(card=card):
            return Flight(card, "talon", "drawn", start, seconds / 2)
        case Kept(seat, card):
            return Flight(card, "drawn", seat, start, seconds)
        case Gave(seat, to, card):
            return Flight(card, seat if scene.game.gave_own else "drawn", to, start, seconds)
    return None
