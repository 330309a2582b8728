"""Stepping through a saved game, with all hands open."""

from nlk_client.i18n import tr
from nlk_client.saved_games import state_of
from nlk_client.scene.actions import REPLAY_KEYS, Action, Command, Step, choice_for
from nlk_client.scene.scene import LogLine, Scene
from nlk_client.screen.view import SceneApp
from nlk_client.state.game import Aids
from nlk_client.text.narration import narrate
from nlk_net.game.events import Ended, Out, Trump
from nlk_net.game.record import Record

_FAR = 10


class ReplayApp(SceneApp):
    KEYS = REPLAY_KEYS

    def __init__(self, record: Record) -> None:
        super().__init__(Scene(aids=Aids.ALL))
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
        scene.keys = [choice_for(step) for step in Step if step.value.label]
        self.step = 0
        self._show()

    async def act(self, action: Action | None) -> None:
        if action is Step.QUIT:
            self.exit()
        last = len(self._steps) - 1
        targets: dict[Action | None, int] = {
            Step.FORWARD: self.step + 1,
            Command.PRESS: self.step + 1,
            Step.BACK: self.step - 1,
            Step.FAR_FORWARD: self.step + _FAR,
            Step.FAR_BACK: self.step - _FAR,
            Step.START: 0,
            Step.PHASE_TWO: sum(count < self._trump_at for count in self._steps),
            Step.END: last,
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
