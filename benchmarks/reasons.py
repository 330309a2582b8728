"""Whether the coach's reasons are true, across table sizes and house rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from random import Random
from typing import get_args

from benchmarks.coach import careless_game
from benchmarks.fact_checker import false_facts
from nlk_net.bots.analysis import Analyser
from nlk_net.bots.reasons.contrast import advantage, contrast
from nlk_net.bots.reasons.facts import Fact, Reason
from nlk_net.bots.search import Search, installed_search
from nlk_net.game import Game, Move, Rules
from nlk_net.game.rules import OPTIONS

_POSITIONS_OF_A_GAME = 12
_LATE_CHOICES = 20  # Half of the positions come from a game's end, where most kinds of fact arise.


def positions() -> Iterator[Game]:
    """Yield choices from games of every size, under random house rules."""
    for seed in count():
        random = Random(seed)
        rules = Rules().with_options({name: random.choice(each) for name, each in OPTIONS.items()})
        replay = careless_game(seed, 4 + seed % 6, rules)
        choices = [game.copy() for game, _, _ in replay.steps() if len(game.legal_moves) > 1]
        late, early = choices[-_LATE_CHOICES:], choices[:-_LATE_CHOICES]
        for part in (late, early):
            yield from random.sample(part, min(len(part), _POSITIONS_OF_A_GAME // 2))


def reasons_in(game: Game, search: Search) -> list[tuple[Move, Reason]]:
    """Return the reasons of a review and of a hint, for the worse and the better of two moves."""
    analyser = Analyser(game, game.to_text(), search, quick=True)
    analyser.sample(game.legal_moves, 2)
    best, *others = analyser.results()
    worse = Random(game.to_text()).choice(others)
    first_look = analyser.results()
    analyser.complete_line(worse, lost=True)
    analyser.complete_line(best, lost=False)
    moves = analyser.results()
    played, better = contrast(game, moves[worse].line, moves[best].line)
    hint = advantage(game, first_look[best].line, first_look[worse].line, None)
    return [(worse, played), (best, better), (best, hint)]


def facts(number: int = 10_000) -> None:
    """Check each fact of the reasons in so many positions. The search's depth plays no part."""
    search = installed_search()
    search = replace(search, analysis_work=search.analysis_work // 100)
    checked: Counter[type] = Counter()
    false = same = 0
    for game in islice(positions(), number):
        found = reasons_in(game, search)
        same += found[0][1] == found[1][1]
        for move, reason in found:
            checked.update(map(type, reason))
            for fact in false_facts(game, move, reason):
                false += 1
                print(f"False: {fact} after {move} in {game.to_text()}")
    unseen = [kind.__name__ for kind in get_args(Fact) if kind not in checked]
    print(f"In {number:,} positions, {false} of {checked.total():,} facts are false.")
    print(f"Both moves had the same reason in {same}. Kinds that never arose: {unseen or 'none'}.")
