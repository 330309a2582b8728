"""A `cmd:` bot at the arena's table."""

from contextlib import suppress

from msgspec.structs import replace

from nlk_lab.arena.program_host import ProgramHost
from nlk_lab.arena.results import Forfeit, Forfeited
from nlk_net.game import Move
from nlk_net.game.events import Event
from nlk_net.game.refusals import why_illegal
from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import MAIN_TABLE
from nlk_net.protocol.replies import Error, SeatInfo, TableInfo
from nlk_server.deal import Deal
from nlk_server.table import stale_turn


class ProgramContestant:
    """`sit` and `move` raise `Forfeited`. They wait for ever: the supervisor keeps the time."""

    def __init__(self, command: tuple[str, ...]) -> None:
        self._command = command
        self._host: ProgramHost | None = None

    def sit(self, deal: Deal, seat: int) -> None:
        table = _table(deal, seat)
        if self._host:
            with suppress(Forfeited):  # a program may end after any number of games
                return self._host.await_ready(table)
            self.close()
        self._host = ProgramHost(self._command, table)
        return self._host.await_ready(table)

    def tell(self, deal: Deal, events: list[Event]) -> None:
        assert self._host
        self._host.send(deal.report(events, None))

    def move(self, deal: Deal) -> Move:
        assert self._host
        prompt = deal.prompt(None)
        self._host.send(prompt)
        while (answer := self._host.next_move()).turn != prompt.turn:
            self._host.send(Error(Code.STALE_TURN, stale_turn().message, "move"))
        if answer.move not in prompt.legal:
            why = why_illegal(answer.move, prompt.legal, prompt.view)
            details = f"It sent {answer.move[:40]!r}, and `legal` was {prompt.legal}. {why}"
            raise Forfeited(Forfeit("played an illegal move", details))
        return answer.move

    def begin(self, deal: Deal) -> None:
        assert self._host
        self._host.ready = False
        self._host.send(replace(self._host.table, playing=True), deal.report(deal.events, None))

    def end(self, deal: Deal) -> None:
        assert self._host
        self._host.send(replace(self._host.table, commitment=digest(deal.setup.next_secret)))

    def close(self) -> None:
        if self._host:
            self._host.close()
        self._host = None


def _table(deal: Deal, seat: int) -> TableInfo:
    """Before the deal."""
    setup = deal.setup
    return TableInfo(
        table=MAIN_TABLE,
        players=tuple(
            SeatInfo(name, bot=True, connected=True, ready=number != seat, losses=0)
            for number, name in enumerate(setup.names)
        ),
        rules=setup.rules.options(),
        playing=False,
        commitment=digest(setup.secret),
        seat=seat,
        size=len(setup.names),
        seeded=True,
    )
