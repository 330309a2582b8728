"""The coach on a screen of its own, with no table behind it."""

import trio

from nlk_client.i18n import tr
from nlk_client.model.actions import ACTIONS
from nlk_client.model.coaching import CoachBoard
from nlk_client.model.notices import Notice
from nlk_client.model.scene import Scene
from nlk_client.screen.frame import Choice, Frame, KeyPress, Target, frame_of
from nlk_client.screen.keys import Keyboard
from nlk_client.screen.view import FrameApp
from nlk_client.session.searcher import Searcher
from nlk_client.text.style import Style


class CoachApp(FrameApp):
    """An app that shows a coach's board of its own, and serves as that board's `Display`."""

    def __init__(self, pace: float, searcher: Searcher) -> None:
        super().__init__(trio.lowlevel.current_clock().current_time)
        self.board = CoachBoard(self, Style("utf-8"), pace, searcher)
        self._keyboard = Keyboard()

    def redraw(self) -> None:
        self._keyboard.follow(self.board.scene, [])
        self.call_later(self.table_view.redraw)

    def tell(self, notice: Notice) -> None:
        """Do nothing, since the frame shows the scene's log."""

    def ring(self) -> None:
        """Do nothing, since the coach has no clock and so needs no bell."""

    def make_frame(self) -> Frame:
        frame = frame_of(self.board.scene, self._keyboard.choices)
        frame.selected = self._keyboard.selected
        frame.keys = keys_of_coach(self.board.scene)
        return frame

    async def act(self, target: Target) -> None:
        if command := self._keyboard.command_for(target, with_coach=True):
            self.board.perform(command)
        self.redraw()


def keys_of_coach(scene: Scene) -> list[Choice]:
    """Return the bottom line for while the coach is in front."""
    labels = {"hint": tr("hint")} if scene.offers_hint else {}
    labels["back"] = tr("back")
    keys = {ACTIONS[name].keys[0]: label for name, label in labels.items()}
    return [Choice(KeyPress(key), label, key) for key, label in keys.items()]
