"""The coach on a screen of its own, with no table behind it."""

from nlk_client.scene.actions import GAME_KEYS, Action
from nlk_client.scene.coaching import SceneBoard
from nlk_client.screen.view import SceneApp
from nlk_client.session.searcher import Searcher


class CoachApp(SceneApp):
    KEYS = GAME_KEYS

    def __init__(self, pace: float, searcher: Searcher) -> None:
        self.board = SceneBoard(self._redraw, pace, searcher)
        super().__init__(self.board.scene)

    async def act(self, action: Action | None) -> None:
        self.board.act(action)

    def _redraw(self) -> None:
        self.call_later(self.table_view.redraw)
