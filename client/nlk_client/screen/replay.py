"""Stepping through a saved game, with all hands open."""

from nlk_client.i18n import tr
from nlk_client.saved_games import state_of
from nlk_client.screen.scene import Choice, LogLine, Scene
from nlk_client.screen.view import SceneApp, TableView
from nlk_client.text.narration import narrate
from nlk_net.game.events import Ended, Out, Trump
from nlk_net.game.record import Record

_KEYS = {
    **dict.fromkeys(["key right", "key enter", "key  "], "forward"),
    **dict.fromkeys(["key left", "key backspace"], "back"),
    **dict.fromkeys(["key down", "key pagedown"], "far forward"),
    **dict.fromkeys(["key up", "key pageup"], "far back"),
    **dict.fromkeys(["key q", "key escape"], "quit"),
    "key home": "start",
    "key end": "end",
    "key 2": "phase two",
}
_FAR = 10


class ReplayApp(SceneApp):
    def __init__(self, record: Record) -> None:
        super().__init__(Scene(open_hands=True))
        self._record = record
        events = record.events
        # How many events each step shows. A bout's end is a step of its own, so that its last
        # card is seen on the table.
        self._steps = [
            count
            for count in range(1, len(events) + 1)
            if count == len(events) or not isinstance(events[count], Trump | Out | Ended)
        ]
        self._trump_at = next((n for n, e in enumerate(events, 1) if isinstance(e, Trump)), 1)
        end, scene = state_of(record), self.table_view.scene
        self._told = [LogLine(narrate(event, end, scene.style)) for event in events]
        scene.keys = [
            Choice("back", tr("back"), "←"),
            Choice("forward", tr("forward"), "→"),
            Choice("far forward", tr("by ten"), "↑↓"),
            Choice("start", tr("deal"), "Home"),
            Choice("phase two", tr("phase two"), "2"),
            Choice("end", tr("end"), "End"),
            Choice("quit", tr("quit"), "q"),
        ]
        self.step = 0
        self._show()

    def on_table_view_acted(self, message: TableView.Acted) -> None:
        action, last = _KEYS.get(message.action, message.action), len(self._steps) - 1
        if action == "quit":
            self.exit()
        targets = {
            "forward": self.step + 1,
            "go on": self.step + 1,
            "back": self.step - 1,
            "far forward": self.step + _FAR,
            "far back": self.step - _FAR,
            "start": 0,
            "phase two": sum(count < self._trump_at for count in self._steps),
            "end": last,
        }
        self.step = max(0, min(last, targets.get(action, self.step)))
        self._show()
        self.table_view.redraw()

    def _show(self) -> None:
        scene, count, events = self.table_view.scene, self._steps[self.step], self._record.events
        scene.game = state_of(self._record, count)
        scene.waiting = getattr(events[count], "seat", None) if count < len(events) else None
        scene.log.clear()
        scene.log.extend(self._told[:count])
        scene.call = tr("Replay: step {n} of {total}", n=self.step + 1, total=len(self._steps))
