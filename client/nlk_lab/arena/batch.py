"""The games of one batch."""

import random
from time import perf_counter

from nlk_client.bots.bot import Bot, BotInstance
from nlk_client.bots.failure import BadBot, BotFailure
from nlk_client.bots.loading import load_bot
from nlk_lab.arena.plan import Entrant, Plan
from nlk_lab.arena.program import ProgramContestant
from nlk_lab.arena.results import Forfeit, Forfeited, Result
from nlk_lab.arena.watchdog import Watchdog
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move
from nlk_net.game.events import Ended
from nlk_net.game.shuffle import digest
from nlk_server.deal import Deal


class Batch:
    def __init__(self, plan: Plan, watchdog: Watchdog) -> None:
        self._plan = plan
        self._watchdog = watchdog
        self._bots = [
            ProgramContestant(entrant.command) if entrant.command else PythonContestant(entrant)
            for entrant in plan.entrants
        ]
        self._programs = [bot for bot in self._bots if isinstance(bot, ProgramContestant)]
        self._watched = [bool(entrant.file or entrant.command) for entrant in plan.entrants]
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
        self._watchdog.clear()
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
        for entrant, bot in enumerate(self._bots):
            self._awaited = entrant
            self._watchdog.set(entrant, starting=True)
            bot.sit(deal, seating.index(entrant))
        self._watchdog.clear()
        for program in self._programs:
            program.begin(deal)

    def _play_out(self, deal: Deal, seating: list[int], result: Result) -> None:
        game, watchdog = deal.game, self._watchdog
        while not game.outcome:
            entrant = self._awaited = seating[game.to_move]
            if self._watched[entrant]:
                watchdog.set(entrant)
            start = perf_counter()
            move = self._bots[entrant].move(deal)
            if len(game.legal_moves) > 1:
                result.seconds[entrant] += perf_counter() - start
                result.choices[entrant] += 1
            watchdog.clear()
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


class PythonContestant:
    """`sit` and `move` raise `Forfeited`."""

    def __init__(self, entrant: Entrant) -> None:
        self._entrant = entrant
        self._bot: Bot | None = None

    def sit(self, deal: Deal, seat: int) -> None:
        entrant = self._entrant
        try:
            self._bot = self._bot or (
                entrant.file.load() if entrant.file else load_bot(entrant.source)
            )
        except BadBot as error:
            raise Forfeited(Forfeit("could not be loaded", str(error), final=True)) from None
        # By seat: the luck of the bots' own choices rotates with the cards.
        self._instance = BotInstance(self._bot, digest(f"{deal.setup.secret}:seat:{seat}")[:16])

    def move(self, deal: Deal) -> Move:
        game = deal.game
        if len(game.legal_moves) == 1 and not self._entrant.file:
            return game.legal_moves[0]
        try:
            return self._instance.choose(turn_in(game, deal.events, self._instance.random))
        except BotFailure as failure:
            raise Forfeited(Forfeit(failure.deed, failure.details, failure.position)) from None
