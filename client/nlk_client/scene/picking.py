"""Which move a key or a click means."""

from nlk_client.scene import choices
from nlk_client.scene.actions import Action, Command, Digit, PickCard, Play
from nlk_client.scene.scene import LogLine, Scene, Tone
from nlk_client.session.hints import suggestion
from nlk_client.text.decisions import refusal
from nlk_net.game import Move
from nlk_net.game.moves import card_verb
from nlk_net.protocol.replies import Prompt


class Picker:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._typed = 0

    def open(self, prompt: Prompt) -> None:
        scene, self._typed = self._scene, 0
        assert scene.game
        scene.prompt, scene.choices = prompt, choices.moves(prompt, scene.game, scene.style)
        scene.select(Play(suggestion(prompt)))

    def close(self) -> None:
        self._scene.prompt, self._scene.choices, self._scene.selected = None, [], 0

    def pick(self, action: Action | None) -> Move | None:
        """A legal one. The reason why another is not goes to the log."""
        scene, prompt = self._scene, self._scene.prompt
        assert prompt
        match action:
            case Command.PRESS:
                action = scene.chosen
            case Command.DECLINE if prompt.legal[-1] in ("take", "pass"):
                action = Play(prompt.legal[-1])
            case Digit(digit):
                action = self._by_digit(digit)
            case PickCard(card) if prompt.view.phase == 2:
                action = Play(f"{card_verb(prompt.legal)} {card}")
        if not isinstance(action, Play):
            return None
        if action.move in prompt.legal:
            return action.move
        scene.log.append(LogLine(refusal(action.move, prompt, scene.style), Tone.NOTICE))
        return None

    def _by_digit(self, digit: int) -> Action | None:
        """The move, once the digits so far can mean only one. Until then they select."""
        count, number = len(self._scene.choices), 10 * self._typed + digit
        number = self._typed = number if number <= count else digit
        if not 1 <= number <= count:
            return None
        self._scene.selected = number - 1
        return self._scene.chosen if number * 10 > count else None
