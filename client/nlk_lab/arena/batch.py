"""The games of one batch."""

import random
from time import perf_counter

from nlk_client.bots.bot import Bot, BotInstance
from nlk_client.bots.failure import BadBot, BotFailure
from nlk_client.bots.loading import load_bot
from nlk_lab.arena.lobby import ArenaLobby
from nlk_lab.arena.plan import Plan
from nlk_lab.arena.results import Forfeit, Forfeited, Result
from nlk_lab.arena.watchdog import Watchdog
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move
from nlk_net.game.shuffle import digest
from nlk_server.table.deal import Deal


class Batch:
    """Python bots alone play straight on the rules. With a program, all sit at a real table."""

    def __init__(self, plan: Plan, watchdog: Watchdog) -> None:
        self._plan = plan
        self._watchdog = watchdog
        self._lobby = ArenaLobby(plan) if plan.has_programs else None
        self._bots: dict[int, Bot] = {}  # the Python ones, by entrant
        self._instances: dict[int, BotInstance] = {}
        self._awaited = 0

    def play(self, number: int) -> Result:
        plan, lobby = self._plan, self._lobby
        seating = plan.seating(number)
        setup, result = plan.setup(number, seating), Result.empty(number, plan.seats)
        try:
            self._seat_all(setup.secret, seating)
            deal = lobby.deal(setup) if lobby else Deal(setup)
            self._play_out(deal, seating, result)
            if plan.keep_losses and result.loser == 0:
                result.events = deal.events
        except Forfeited as forfeited:
            result.loser, result.forfeit = self._awaited, forfeited.forfeit
            if lobby:
                lobby.forfeit(self._awaited, seating.index(self._awaited))
        self._watchdog.clear()
        return result

    def close(self) -> None:
        if self._lobby:
            self._lobby.close()

    def _seat_all(self, secret: str, seating: list[int]) -> None:
        # For bots that use the `random` module instead of `turn.random`.
        random.seed(digest(f"{secret}:module"))
        for number, entrant in enumerate(self._plan.entrants):
            self._awaited = number
            self._watchdog.set(number, starting=True)
            if not entrant.command:
                # By seat: the luck of the bots' own choices rotates with the cards.
                seed = digest(f"{secret}:seat:{seating.index(number)}")[:16]
                self._instances[number] = BotInstance(self._loaded(number), seed)
            if self._lobby:
                self._lobby.seat(number, secret)
        self._watchdog.clear()

    def _loaded(self, number: int) -> Bot:
        entrant = self._plan.entrants[number]
        try:
            if number not in self._bots:
                self._bots[number] = (
                    entrant.file.load() if entrant.file else load_bot(entrant.source)
                )
        except BadBot as error:
            raise Forfeited(Forfeit("could not be loaded", str(error), final=True)) from None
        return self._bots[number]

    def _play_out(self, deal: Deal, seating: list[int], result: Result) -> None:
        game, watchdog, lobby = deal.game, self._watchdog, self._lobby
        while not game.outcome:
            number = self._awaited = seating[game.to_move]
            entrant, has_choice = self._plan.entrants[number], len(game.legal_moves) > 1
            if entrant.file or entrant.command:
                watchdog.set(number)
            start, move = perf_counter(), game.legal_moves[0]
            if lobby and entrant.command:
                lobby.play(number, deal, None)
            elif has_choice or entrant.file:
                move = self._choose(number, deal)
            if has_choice:
                result.seconds[number] += perf_counter() - start
                result.choices[number] += 1
            watchdog.clear()
            if not lobby:
                deal.play(move)
            elif not entrant.command:
                lobby.play(number, deal, move)
        result.loser = None if game.outcome.loser is None else seating[game.outcome.loser]

    def _choose(self, number: int, deal: Deal) -> Move:
        instance = self._instances[number]
        try:
            return instance.choose(turn_in(deal.game, deal.events, instance.random))
        except BotFailure as failure:
            raise Forfeited(Forfeit(failure.deed, failure.details, failure.position)) from None
