"""Which command a key or a click means."""

from nlk_client.model.actions import reachable
from nlk_client.model.controls import Button, Command
from nlk_client.model.scene import Scene
from nlk_client.screen.frame import Choice, KeyPress, PickCard, Target, choices_in, play
from nlk_net.game.moves import card_verb

_STEP_BY_KEY = {"left": -1, "up": -1, "shift+tab": -1, "right": 1, "down": 1, "tab": 1}


class Keyboard:
    """The choices on the screen, and the selected one, which the arrows and digits move."""

    def __init__(self) -> None:
        self.choices: list[Choice] = []
        self.selected = 0
        self._scene = Scene()
        self._asked: object = None
        self._hints_given = 0
        self._digits = 0  # The digits that have been typed so far make this number.

    def follow(self, scene: Scene, buttons: list[Button]) -> None:
        """Offer what the scene asks for, or else the buttons, and select the usual choice."""
        was_selected = self._selected_target()
        self._scene, self.choices = scene, choices_in(scene, buttons)
        asked = scene.prompt or scene.question
        is_new = asked is not self._asked or scene.hints_given != self._hints_given
        self._asked, self._hints_given = asked, scene.hints_given
        if is_new:
            self._digits = 0
        if is_new and scene.prompt:
            self._select(play(scene.suggested))
        elif is_new and scene.question:
            self.selected = scene.question.default
        else:
            # The selection stays with its button. If that has gone, it is on the safe first one.
            self._select(was_selected)

    def command_for(self, target: Target, *, with_coach: bool) -> Command | None:
        """Return the command for a key or a click, or None if it at most moves the selection."""
        match target:
            case KeyPress(key):
                return self._command_for_key(key, with_coach=with_coach)
            case PickCard(card):
                prompt = self._scene.prompt
                if prompt and prompt.view.phase == 2:
                    return play(f"{card_verb(prompt.legal)} {card}")
                return None
        return target

    def _command_for_key(self, key: str, *, with_coach: bool) -> Command | None:
        if key in _STEP_BY_KEY:
            if self.choices:
                self.selected = (self.selected + _STEP_BY_KEY[key]) % len(self.choices)
            return None
        if key == "enter":
            return self._selected_target()
        if len(key) == 1 and key in "0123456789":
            return self._command_for_digit(int(key)) if self._asked else None
        for action in reachable(with_coach=with_coach):
            if key in action.keys:
                return Command(action.name)
        return None

    def _command_for_digit(self, digit: int) -> Command | None:
        """Select by number, and choose as soon as no further digit could follow."""
        count = len(self.choices)
        number = 10 * self._digits + digit
        if number > count:
            number = digit
        self._digits = number
        if not 1 <= number <= count:
            return None
        self.selected = number - 1
        return self._selected_target() if 10 * number > count else None

    def _selected_target(self) -> Command | None:
        if not self.choices:
            return None
        target = self.choices[self.selected].target
        return target if isinstance(target, Command) else None

    def _select(self, target: Target | None) -> None:
        targets = [choice.target for choice in self.choices]
        self.selected = targets.index(target) if target in targets else 0
