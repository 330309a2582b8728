"""The games of a batch, as a worker plays them."""

from collections.abc import Iterator

from msgspec.structs import replace

from nlk_lab.runner.confinement import Confinement
from nlk_lab.runner.contestants import Contestant, HouseBot, PythonBot
from nlk_lab.runner.plan import Batch, Entrant, Fixture, Plan, module_seed_for, seed_for, with_names
from nlk_lab.runner.program_table import ProgramBot
from nlk_lab.runner.results import Forfeited, Result
from nlk_net.bots.turn import Position
from nlk_net.game import Replay


class BatchPlayer:
    """It plays one batch after another, and keeps the processes of entrants who play on."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._contestants: dict[int, Contestant] = {}  # The key is the entrant's number.
        self._confinements: dict[int, Confinement] = {}
        self._have_lost: set[int] = set()  # A loss of each has been kept in this batch.

    def play(self, batch: Batch) -> Iterator[Result]:
        """Yield a result for each fixture, in order."""
        self._prepare_contestants(batch)
        self._have_lost.clear()
        dropped: set[int] = set()
        for fixture in batch:
            if dropped.intersection(fixture.seating):
                yield Result(fixture.number, fixture.seating, skipped=True)
                continue
            result = self._play_game(fixture)
            self._collect_output(result)
            yield result
            if result.forfeit and self._plan.drops_at_forfeit:
                assert result.loser is not None
                dropped.add(result.loser)
        for contestant in self._contestants.values():
            contestant.end_batch()

    def _prepare_contestants(self, batch: Batch) -> None:
        """Close the contestants that this batch does not need, and make those that it lacks."""
        needed: set[int] = set()
        for fixture in batch:
            needed.update(fixture.seating)
        for number in self._contestants.keys() - needed:
            self._contestants.pop(number).close()
        for number in needed - self._contestants.keys():
            entrant = self._plan.entrants[number]
            self._confinements[number] = Confinement(self._plan, entrant)
            self._contestants[number] = self._contestant_for(entrant, self._confinements[number])

    def _contestant_for(self, entrant: Entrant, confinement: Confinement) -> Contestant:
        if entrant.command:
            return ProgramBot(entrant, self._plan, confinement)
        if entrant.file:
            return PythonBot(entrant, self._plan, confinement)
        return HouseBot(entrant.source)

    def _collect_output(self, result: Result) -> None:
        for bot in result.seating:
            if output := self._confinements[bot].take_output():
                result.output[bot] = output

    def _keeps_loss_of(self, bot: int) -> bool:
        is_first = bot not in self._have_lost
        self._have_lost.add(bot)
        return (self._plan.keep_losses and bot == 0) or (self._plan.hands_out and is_first)

    def _play_game(self, fixture: Fixture) -> Result:
        plan = self._plan
        seated = [self._contestants[entrant] for entrant in fixture.seating]
        result = Result(
            fixture.number, fixture.seating, seconds=[0.0] * plan.seats, choices=[0] * plan.seats
        )
        setup = plan.setup(fixture, viewer=0)
        replay = Replay(setup)
        started: list[Contestant] = []
        forfeiting_seat = None
        try:
            for seat, contestant in enumerate(seated):
                # Only at an anonymous table does each seat see other names.
                contestant.start(plan.setup(fixture, seat) if plan.anonymous else setup, seat)
                started.append(contestant)
            _play_moves(replay, seated, result)
        except Forfeited as forfeited:
            if len(started) < plan.seats:
                forfeiting_seat = len(started)
                result.forfeit = forfeited.forfeit
            else:
                forfeiting_seat = replay.game.to_move
                position = _position_in(replay, plan.setup(fixture, forfeiting_seat).names)
                result.forfeit = replace(forfeited.forfeit, position=position)
            result.loser = fixture.seating[forfeiting_seat]
            result.forfeit = self._confinements[result.loser].explain(result.forfeit)
        else:
            if result.loser is not None and self._keeps_loss_of(result.loser):
                result.events = replay.events
        for contestant in started:
            contestant.finish(replay, forfeiting_seat)
        return result


def _play_moves(replay: Replay, seated: list[Contestant], result: Result) -> None:
    """Play to the end, and note the times and the loser in `result`. Raises `Forfeited`."""
    game = replay.game
    while not game.outcome:
        seat = game.to_move
        move, seconds = seated[seat].choose(replay)
        if len(game.legal_moves) > 1:
            result.seconds[seat] += seconds
            result.choices[seat] += 1
        replay.play(move)
    if game.outcome.loser is not None:
        result.loser = result.seating[game.outcome.loser]


def _position_in(replay: Replay, names: tuple[str, ...]) -> Position:
    """Return the turn of the seat that is to move, as `nlk retry` needs it."""
    seat = replay.game.to_move
    return Position(
        seat=seat,
        seed=seed_for(replay.setup.secret, seat),
        rules=replay.setup.rules,
        events=tuple(with_names(replay.events, names)),
        module_seed=module_seed_for(replay.setup.secret),
    )
