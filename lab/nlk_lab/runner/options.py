"""The options that the arena, a comparison and a tournament share, and the plan that they make."""

import math
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from nlk_lab.runner.plan import Entrant, Plan
from nlk_net.game import Rules

_SEED_BYTES = 3


@dataclass(frozen=True)
class ContestOptions:
    seed: str | None  # With None, the plan gets a new seed.
    rules: Mapping[str, object]  # These house rules differ from the standard ones.
    move_seconds: float  # 0 means no limit.
    jobs: int | None  # None means one for each core.
    scheduler: str | None  # With the address of a Dask scheduler, the games are played there.

    def plan(
        self,
        entrants: Iterable[Entrant],
        seats: int,
        *,
        anonymous: bool = False,
        disqualifies: bool = False,
        keep_losses: bool = False,
    ) -> Plan:
        """Return the plan for these entrants. `Plan` explains the three switches."""
        return Plan(
            entrants=tuple(entrants),
            seats=seats,
            seed=secrets.token_hex(_SEED_BYTES) if self.seed is None else self.seed,
            rules=Rules().with_options(self.rules),
            move_seconds=math.inf if self.move_seconds == 0 else self.move_seconds,
            anonymous=anonymous,
            disqualifies=disqualifies,
            keep_losses=keep_losses,
        )
