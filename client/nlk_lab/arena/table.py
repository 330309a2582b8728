"""The games of one batch."""

import random
from time import perf_counter

from nlk_lab.arena.marker import Marker
from nlk_lab.arena.plan import Plan
from nlk_lab.arena.program import ProgramContestant
from nlk_lab.arena.python_bot import PythonContestant
from nlk_lab.arena.results import Forfeited, Result
from nlk_net.game.events import Ended
from nlk_net.game.shuffle import digest
from nlk_server.deal import Deal


class Table:
    def __init__(self, plan: Plan, marker: Marker) -> None:
        self._plan = plan
        self._marker = marker
        self._bots = [
            ProgramContestant(entry.command) if entry.command else PythonContestant(entry)
            for entry in plan.entries
        ]
        self._programs = [bot for bot in self._bots if isinstance(bot, ProgramContestant)]
        self._watched = [bool(entry.file or entry.command) for entry in plan.entries]
        self._awaited = 0
        self._turns_used = 0

    def play(self, number: int) -> Result:
        plan = self._plan
        seating = plan.seating(number)
        deal = Deal(plan.setup(number, seating, self._turns_used))
        result = Result(number, [0.0] * plan.seats, [0] * plan.seats)
        playing: list[ProgramContestant] = []
        try:
            self._seat_all(deal, seating)
            playing = self._programs
            self._play_out(deal, seating, result)
        except Forfeited as forfeited:
            result.loser, result.forfeit = self._awaited, forfeited.forfeit
        self._marker.clear()
        self._turns_used = deal.turns_used + plan.seats
        if result.forfeit:
            playing = self._call_off(deal, seating.index(self._awaited), playing)
        for program in playing:
            program.end(deal)
        if plan.keep_losses and result.loser == 0 and not result.forfeit:
            result.events = deal.events
        return result

    def close(self) -> None:
        for program in self._programs:
            program.close()

    def _seat_all(self, deal: Deal, seating: list[int]) -> None:
        # For bots that use the `random` module instead of `turn.random`.
        random.seed(digest(f"{deal.setup.secret}:module"))
        for entry, bot in enumerate(self._bots):
            self._awaited = entry
            self._marker.set(entry, starting=True)
            bot.sit(deal, seating.index(entry))
        self._marker.clear()
        for program in self._programs:
            program.begin(deal)

    def _play_out(self, deal: Deal, seating: list[int], result: Result) -> None:
        game, marker = deal.game, self._marker
        while not game.outcome:
            entry = self._awaited = seating[game.to_move]
            if self._watched[entry]:
                marker.set(entry)
            start = perf_counter()
            move = self._bots[entry].move(deal)
            if len(game.legal_moves) > 1:
                result.seconds[entry] += perf_counter() - start
                result.choices[entry] += 1
            marker.clear()
            if events := deal.play(move):
                for program in self._programs:
                    program.tell(deal, events)
        result.loser = None if game.outcome.loser is None else seating[game.outcome.loser]

    def _call_off(
        self, deal: Deal, seat: int, playing: list[ProgramContestant]
    ) -> list[ProgramContestant]:
        """Returns the programs that play on."""
        if isinstance(culprit := self._bots[self._awaited], ProgramContestant):
            culprit.close()
        others = [program for program in playing if program is not culprit]
        setup = deal.setup
        ended = deal.game.outcome = Ended("forfeit", seat, setup.secret, digest(setup.next_secret))
        for program in others:
            program.tell(deal, [ended])
        return others
