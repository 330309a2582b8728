"""The games of a batch, as a worker plays them."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from nlk_lab.runner.contestants import Contestant, HouseBot, PythonBot
from nlk_lab.runner.plan import Batch, Fixture, Plan, seed_for
from nlk_lab.runner.program_table import ProgramBot
from nlk_lab.runner.results import Forfeited, Result, keeps_forfeiting
from nlk_net.bots.turn import Position
from nlk_net.game import Replay


class BatchPlayer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._contestants: dict[int, Contestant] = {}  # by entrant

    def play(self, batch: Batch) -> Iterator[Result]:
        self._keep_only({entrant for fixture in batch for entrant in fixture.seating})
        games: Counter[int] = Counter()
        forfeits: Counter[int] = Counter()
        dropped: set[int] = set()
        for fixture in batch:
            if dropped.intersection(fixture.seating):
                yield Result(fixture.number, fixture.seating, skipped=True)
                continue
            yield (result := self._play(fixture))
            games.update(fixture.seating)
            if result.forfeit and self._plan.disqualifies and (loser := result.loser) is not None:
                forfeits[loser] += 1
                if result.forfeit.final or keeps_forfeiting(forfeits[loser], games[loser]):
                    dropped.add(loser)
        for contestant in self._contestants.values():
            contestant.end_batch()

    def _keep_only(self, entrants: set[int]) -> None:
        for number in self._contestants.keys() - entrants:
            self._contestants.pop(number).close()
        for number in entrants - self._contestants.keys():
            entrant, plan = self._plan.entrants[number], self._plan
            if entrant.command:
                self._contestants[number] = ProgramBot(entrant, plan)
            elif entrant.file:
                self._contestants[number] = PythonBot(entrant, plan.move_seconds)
            else:
                self._contestants[number] = HouseBot(entrant.source)

    def _play(self, fixture: Fixture) -> Result:
        plan, seating = self._plan, fixture.seating
        seated = [self._contestants[entrant] for entrant in seating]
        result = Result(fixture.number, seating, [0.0] * plan.seats, [0] * plan.seats)
        setup, started = plan.setup(fixture, 0), 0
        replay = Replay(setup)
        game, forfeiting_seat = replay.game, None
        try:
            for seat, contestant in enumerate(seated):
                contestant.start(plan.setup(fixture, seat) if plan.anonymous else setup, seat)
                started += 1
            while not game.outcome:
                seat = game.to_move
                move, seconds = seated[seat].choose(replay)
                if len(game.legal_moves) > 1:
                    result.seconds[seat] += seconds
                    result.choices[seat] += 1
                replay.play(move)
            result.loser = None if game.outcome.loser is None else seating[game.outcome.loser]
            result.events = replay.events if plan.keep_losses and result.loser == 0 else None
        except Forfeited as forfeited:
            result.loser, result.forfeit, forfeiting_seat = seating[seat], forfeited.forfeit, seat
            if started == plan.seats:
                seed, events = seed_for(setup.secret, seat), tuple(replay.events)
                position = Position(seat=seat, seed=seed, rules=plan.rules, events=events)
                result.forfeit = replace(result.forfeit, position=position)
        for contestant in seated[:started]:
            contestant.finish(replay, forfeiting_seat)
        return result
