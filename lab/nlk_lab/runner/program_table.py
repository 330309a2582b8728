"""A `cmd:` bot plays at a real table of its own, at which the others' moves are repeated.

The program speaks the ordinary protocol, so it needs a host. But the game is really played in the
worker, like every other game of a contest. So each program gets a table whose other seats are
puppets. When the worker wants the program's move, the puppets first make the moves that the table
has not seen yet. That prompts the program, and the worker waits until its answer has been played.

A thread reads the program's frames, so that its pings are answered while the others think.
"""

import threading
from collections.abc import Callable
from time import perf_counter

from nlk_lab.runner.confinement import Confinement
from nlk_lab.runner.plan import Entrant, Plan
from nlk_lab.runner.program import GETTING_READY, LEFT, EntrantLink, Program
from nlk_lab.runner.results import Forfeit, Forfeited
from nlk_lab.runner.time_limits import START_SECONDS, too_slow
from nlk_net.game import Move, Replay
from nlk_net.io.processes.blocking import TICK_SECONDS, ticks
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.limits import MAIN_TABLE, PROTOCOL
from nlk_net.protocol.replies import Left
from nlk_server.embedding import Deal, DealSetup, PlannedGames


class ProgramBot:
    """The `Contestant` for a `cmd:` bot."""

    def __init__(self, entrant: Entrant, plan: Plan, confinement: Confinement) -> None:
        self._confinement = confinement
        self._entrant = entrant
        self._plan = plan
        self._table: _ProgramTable | None = None

    def start(self, setup: DealSetup, seat: int) -> None:
        seconds = max(self._plan.move_seconds, START_SECONDS)
        if self._table:
            if self._table.wait_until_ready(setup, seconds) is None:
                return
            # A program may end after any game. That is no forfeit, and it is started again.
            self.close()
        program = Program(setup.names[seat], self._entrant, self._confinement, seconds)
        self._table = _ProgramTable(program, setup, self._plan.move_seconds)
        if forfeit := self._table.wait_until_ready(setup, seconds):
            self.close()
            raise Forfeited(forfeit)

    def choose(self, replay: Replay) -> tuple[Move, float]:
        assert self._table
        try:
            return self._table.next_move(replay.moves)
        except Forfeited:
            self.close()
            raise

    def finish(self, replay: Replay, forfeiting_seat: int | None) -> None:
        if self._table:
            self._table.finish(replay.moves, forfeiting_seat)

    def end_batch(self) -> None:
        self.close()

    def close(self) -> None:
        if table := self._table:
            self._table = None
            table.program.close()


class _ProgramTable:
    def __init__(self, program: Program, first: DealSetup, move_seconds: float) -> None:
        self.program = program
        self._move_seconds = move_seconds
        self._games = PlannedGames(len(first.names), first.rules, move_seconds)
        self._setup = first
        self._deal: Deal | None = None  # It is None until this table has dealt `_setup`.
        self._puppets = {name: EntrantLink(name) for name in first.names if name != program.name}
        self._changed = threading.Condition()  # Its lock guards all that both threads use.
        for puppet in self._puppets.values():
            self._games.serve(puppet, requests.Hello(PROTOCOL, puppet.name, bot=True))
            self._games.serve(puppet, requests.Join())
        program.listen(self._hear)

    # The worker's thread calls these.

    def wait_until_ready(self, setup: DealSetup, seconds: float) -> Forfeit | None:
        """Wait for the program to be ready for this game. Return its forfeit, or None."""
        with self._changed:
            self._setup = setup
            self._deal = None
            self._games.commit_to(setup.secret)
            is_ready = self._wait(lambda: self._games.is_ready(self.program), seconds)
            if is_ready or self.program.forfeit:
                return self.program.forfeit
            return too_slow(seconds, "to get ready", GETTING_READY)

    def next_move(self, moves: list[Move]) -> tuple[Move, float]:
        """Return the program's move after these, and the seconds it took. Raises `Forfeited`."""
        with self._changed:
            deal = self._catch_up(moves)
            start = perf_counter()
            if self._wait(lambda: len(deal.moves) > len(moves), self._move_seconds):
                return deal.moves[len(moves)], perf_counter() - start
            raise Forfeited(self.program.forfeit or too_slow(self._move_seconds, "for a move"))

    def finish(self, moves: list[Move], forfeiting_seat: int | None) -> None:
        """Show the program the end of the game."""
        with self._changed:
            if self._deal is None and forfeiting_seat is not None:
                return  # The program has heard nothing of this game, and is still ready.
            deal = self._catch_up(moves)
            if not deal.game.outcome:
                assert forfeiting_seat is not None
                self._games.forfeit(forfeiting_seat)

    def _catch_up(self, moves: list[Move]) -> Deal:
        """Deal the game if that is still to do, and have the puppets make the missing moves."""
        if self._deal is None:
            self._deal = self._games.start_game(self._setup)
        deal = self._deal
        for move in moves[len(deal.moves) :]:
            puppet = self._puppets[deal.setup.names[deal.game.to_move]]
            self._games.serve(puppet, requests.Move(deal.turn, move))
        return deal

    def _wait(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Wait for the condition, a forfeit or the time limit. Return whether it came true."""
        for _ in ticks(seconds):
            if condition() or self.program.forfeit:
                break
            self._changed.wait(TICK_SECONDS)
        return condition()

    # The thread that reads the program calls these.

    def _hear(self, link: EntrantLink, news: bytes | Forfeit) -> None:
        with self._changed:
            # Only the first forfeit counts, and after it the program is no longer served.
            if link.forfeit is None:
                if isinstance(news, Forfeit):
                    link.forfeit = news
                else:
                    self._games.receive(link, news, self._serve_program)
            self._changed.notify_all()

    def _serve_program(self, request: requests.Request) -> None:
        """Serve a request, but give the program its entrant's name and this table in any case."""
        program = self.program
        if isinstance(request, requests.Move):
            self._serve_move(request)
        elif isinstance(request, requests.Hello):
            self._games.serve(program, requests.Hello(request.protocol, program.name, bot=True))
        elif isinstance(request, requests.Join):
            self._games.serve(program, requests.Join())
        elif isinstance(request, requests.Leave):
            # The table must not hear of it, or a house bot would play on for the program.
            program.forfeit = LEFT
            program.send(frame(Left(MAIN_TABLE)))
        elif isinstance(request, requests.ChangeRequest | requests.OwnerRequest):
            raise BadMessage("This table cannot be changed.")
        else:
            self._games.serve(program, request)

    def _serve_move(self, move: requests.Move) -> None:
        try:
            self._games.serve(self.program, move)
        except Refusal as refusal:
            if refusal.code is Code.ILLEGAL_MOVE:
                details = f"It sent {move.move[:40]!r}. {refusal.message}"
                self.program.forfeit = Forfeit("played an illegal move", details)
            raise
