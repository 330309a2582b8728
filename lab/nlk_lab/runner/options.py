"""The options that the arena, a comparison and a tournament share, and the plan that they make."""

import math
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from nlk_client.folders import data_folder
from nlk_lab.runner.plan import Entrant, Limits, Plan
from nlk_net.game import Rules

_SEED_BYTES = 16  # A bot is told hashes of the seed, and must not be able to find it by trying.


@dataclass(frozen=True)
class ContestOptions:
    seed: str | None  # With None, the plan gets a new seed.
    rules: Mapping[str, object]  # These house rules differ from the standard ones.
    move_seconds: float  # 0 means no limit.
    jobs: int | None  # None means one for each core.
    scheduler: str | None  # With the address of a Dask scheduler, the games are played there.
    limits: Limits

    def plan(self, entrants: Iterable[Entrant], seats: int) -> Plan:
        """Return the plan for these entrants, with all of its switches off."""
        # The data folder has the user's accounts, and the positions of deals that may come again.
        hidden = (*self.limits.hidden, str(data_folder().resolve()))
        return Plan(
            entrants=tuple(entrants),
            seats=seats,
            seed=secrets.token_hex(_SEED_BYTES) if self.seed is None else self.seed,
            rules=Rules().with_options(self.rules),
            move_seconds=math.inf if self.move_seconds == 0 else self.move_seconds,
            limits=replace(self.limits, hidden=hidden),
        )
