"""How the hard and expert bots, the analysis and the coach look ahead.

There are two searches. The plain one is ordinary Python. The compiled one needs Numba, from the
extra `fast`, and is so much quicker that it is given larger budgets. A `Search` says which of
the two to use, and holds every budget. A command, a child process or a public function calls
`installed_search()` and passes the result down, so no other code asks whether Numba is installed.

Budgets count work and never time, so that a seed gives the same move on any machine. The unit of
work is one bout played out.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from random import Random

from nlk_net.bots.search.guesses import plain_gift_chances
from nlk_net.bots.search.guidance import prefers_network
from nlk_net.bots.search.loading import load_compiled
from nlk_net.bots.search.solver import DUEL_CARDS, Solver
from nlk_net.bots.search.tree import PlainTree, Tree
from nlk_net.game import Move
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.text import mark

NO_EXPERT = mark('The expert needs the extra `fast`. In a clone, run: pip install ".[fast]"')
COMPILING = mark("Compiling the search. This takes some seconds, and happens only once.")
# A contest sets this in the environment of an entrant's program, which may play by `run_bot`.
FORBIDDING_VARIABLE = "NLK_NO_HOUSE_SEARCH"

_is_forbidden = False


def log_compiling() -> None:
    logging.getLogger(__name__).warning(COMPILING)


class _NotCached(Exception):
    """Raising it stops Numba as it starts to compile."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """The plain or the compiled search, with its budgets. It can be sent to another process.

    For other budgets, use `dataclasses.replace(installed_search(), hard_round_work=100)`.
    """

    compiled: bool

    # The hard bot never uses compiled code, so that it plays alike on every machine.
    hard_gift_work: int = 14_000  # One choice in phase one gets this much work.
    hard_round_work: int = 5_000  # One round of the tree search gets this much work.
    hard_rounds: int = 7  # The search may stop after fewer rounds.
    hard_solver_positions: int = 5_000  # An attempt to solve a small duel stops here.

    expert_guesses: int = 10_000  # All moves together get about this many guesses at the talon.
    expert_round_work: int = 100_000
    expert_rounds: int = 8  # The search may stop after fewer rounds.
    expert_nodes: int = 200_000  # The expert's tree has room for this many nodes.

    analysis_work: int  # One sample of one move gets this much work.
    analysis_samples: int = 4  # Each move gets this many samples at an effort of 1.
    # A sample in phase one makes this many guesses at the talon's order.
    analysis_guesses: int = 10
    analysis_solver_positions: int = 300  # Outside a small duel, an attempt at a proof stops here.
    line_visits: int  # The likely line goes on only from a position with this many visits.

    # A move that may be a mistake gets up to this many rounds of further samples.
    review_rounds: int
    own_puzzle_cards: int  # A puzzle from the player's own game has at most this many cards.
    generated_puzzle_cards: int  # Any other puzzle has at most this many cards.

    def load(self, on_compile: Callable[[], None] = log_compiling) -> None:
        """Make the search ready in this process, so that its first use is not slow.

        `on_compile` is called once if the code is not in Numba's cache, and so has to be compiled.
        Raises `ImportError` if Numba is broken.
        """
        if self.compiled:
            load_compiled(on_compile)

    def load_quietly(self) -> None:
        """Load the search, for a caller that has already said that it has to be compiled."""
        self.load(on_compile=lambda: None)

    def load_if_cached(self) -> bool:
        """Load the search unless it would have to be compiled. Return whether it is ready."""

        def refuse() -> None:
            raise _NotCached

        try:
            self.load(refuse)
        except _NotCached:
            return False
        return True

    def tree(
        self, phase: PhaseTwo, seat: int, random: Random, nodes: int, habits: Sequence[float] = ()
    ) -> Tree:
        """Return a new tree search from `phase`, which counts the losses of `seat`.

        A compiled tree has room for `nodes` nodes, and with none it only plays out. A plain one
        grows as it needs to.
        """
        if not self.compiled:
            return PlainTree(phase, seat, random, habits)
        code = load_compiled(log_compiling)
        if nodes and prefers_network(phase, seat, habits):
            return code.guided_tree(phase, seat, random, nodes, habits)
        return code.tree(phase, seat, random, nodes, habits)

    def gift_chances(self, phase: PhaseOne, random: Random, work: int) -> dict[Move, float]:
        """Return each legal move's chance of losing. All the moves share the `work`.

        Each move meets the same guesses at the talon, whose real order is not used.
        """
        if self.compiled:
            return load_compiled(log_compiling).gift_chances(phase, random, work)
        return plain_gift_chances(phase, random, work)

    def solver(self, seat: int) -> Solver:
        """Return a solver that never gives up, for the small duels of one game."""
        if self.compiled:
            return Solver(seat, solve_bout=load_compiled(log_compiling).duel(seat).is_safe)
        return Solver(seat)


PLAIN_SEARCH = Search(
    compiled=False,
    analysis_work=2_500,
    line_visits=4,
    review_rounds=4,
    own_puzzle_cards=10,
    generated_puzzle_cards=8,
)
COMPILED_SEARCH = Search(
    compiled=True,
    analysis_work=160_000,
    line_visits=20,
    review_rounds=12,
    own_puzzle_cards=DUEL_CARDS,
    generated_puzzle_cards=10,
)


def forbid_searches() -> None:
    """Have `hard`, `expert` and `analyse` fail in this process, which is that of an entrant."""
    global _is_forbidden
    _is_forbidden = True


def installed_search() -> Search:
    """Return the compiled search if Numba is installed, and otherwise the plain one."""
    if _is_forbidden:
        raise RuntimeError("This contest forbids the house's searches: hard, expert and analyse.")
    return COMPILED_SEARCH if has_numba() else PLAIN_SEARCH


@cache
def has_numba() -> bool:
    return find_spec("numba") is not None
