"""Stepping through a saved game, with all hands open."""

from enum import Enum
from typing import NamedTuple

from nlk_client.i18n import tr
from nlk_client.model.notices import LogLine
from nlk_client.saved_games import state_of
from nlk_client.screen.frame import Choice, Frame, KeyPress, Target
from nlk_client.screen.view import FrameApp
from nlk_client.state.game import Aids
from nlk_client.text.narration import narrate, unfinished_note
from nlk_client.text.style import Style
from nlk_net.game.events import Ended, Out, Trump
from nlk_net.game.record import Record
from nlk_net.text import mark

_FAR = 10
_LINES_LOGGED = 60


class _Keys(NamedTuple):
    names: tuple[str, ...]
    label: str = ""  # Keys with no label are left out of the bottom line.
    shown: str = ""


class _Step(Enum):
    BACK = _Keys(("left", "backspace"), mark("back"), "←")
    FORWARD = _Keys(("right", "enter", "space"), mark("forward"), "→")
    FAR_BACK = _Keys(("up", "pageup"))
    FAR_FORWARD = _Keys(("down", "pagedown"), mark("by ten"), "↑↓")
    START = _Keys(("home",), mark("deal"), "Home")
    PHASE_TWO = _Keys(("2",), mark("phase two"), "2")
    END = _Keys(("end",), mark("end"), "End")
    QUIT = _Keys(("q", "escape"), mark("quit"), "q")


class ReplayApp(FrameApp):
    def __init__(self, record: Record) -> None:
        super().__init__()
        self.step = 0
        self._record = record
        events = record.events
        # Each step is the number of events that it shows. The events that follow from a move join
        # its step, but a discard has its own, so that a bout's last card is seen.
        self._steps = [
            count
            for count in range(1, len(events) + 1)
            if count == len(events) or not isinstance(events[count], Trump | Out | Ended)
        ]
        self._first_of_phase_two = 0
        for step, count in enumerate(self._steps):
            if any(isinstance(event, Trump) for event in events[:count]):
                self._first_of_phase_two = step
                break
        end, style = state_of(record), Style("utf-8")
        self._told = [LogLine(narrate(event, end, style)) for event in events]

    def make_frame(self) -> Frame:
        count, events = self._steps[self.step], self._record.events
        log = self._told[:count]
        if count == len(events) and not self._record.finished:
            log.append(LogLine(unfinished_note(self._record)))
        labelled = [step.value for step in _Step if step.value.label]
        return Frame(
            aids=Aids.ALL,
            game=state_of(self._record, count),
            waiting=getattr(events[count], "seat", None) if count < len(events) else None,
            log=log[-_LINES_LOGGED:],
            call=tr("Replay: step {n} of {total}", n=self.step + 1, total=len(self._steps)),
            keys=[Choice(KeyPress(keys.names[0]), tr(keys.label), keys.shown) for keys in labelled],
        )

    async def act(self, target: Target) -> None:
        for step in _Step:
            if isinstance(target, KeyPress) and target.key in step.value.names:
                self._take(step)

    def _take(self, step: _Step) -> None:
        if step is _Step.QUIT:
            self.exit()
            return
        last = len(self._steps) - 1
        wanted = {
            _Step.FORWARD: self.step + 1,
            _Step.BACK: self.step - 1,
            _Step.FAR_FORWARD: self.step + _FAR,
            _Step.FAR_BACK: self.step - _FAR,
            _Step.START: 0,
            _Step.PHASE_TWO: self._first_of_phase_two,
            _Step.END: last,
        }[step]
        self.step = max(0, min(last, wanted))
        self.table_view.redraw()
