"""What a session is told at its start: what the player chose, and where they are playing."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from nlk_client.state.game import Aids
from nlk_net.protocol.requests import Join


@dataclass(frozen=True, kw_only=True)
class Preferences:
    """What the player chose, by a flag or on the page."""

    name: str
    join: Join = field(default_factory=Join)
    games: int | None = None  # They leave after this many.
    pace: float = 0  # This many seconds pass between two moves.
    bell: bool = False
    aids: Aids = Aids.NONE
    drill: bool = False
    lessons: bool = False
    lessons_given: tuple[str, ...] = ()  # The lessons on these topics are not given again.
    level: str = "normal"  # The bots that they add are of this level.


@dataclass(frozen=True, kw_only=True)
class Reach:
    """How friends reach the host. A tunnel's new name or a new key changes it during a session."""

    page: str = ""  # They can open the page at this address.
    address: str = ""  # This client has joined at this address, which may be a page's too.
    key: str = field(default="", repr=False)  # A shared host's links have it.
    # If this player runs the host, friends at a terminal join with these commands.
    commands: tuple[str, ...] | None = None
    tunnel: Literal["", "opening", "open", "down"] = ""  # Only the one who runs it is told.
    trouble: str = ""  # The tunnel is down for this reason.


NO_REACH = Reach()


@dataclass(frozen=True, kw_only=True)
class SessionConfig:
    """What the command or the gateway that opens the session has arranged."""

    alone: bool = False  # The host runs in this process, and nobody else can reach it.
    deal_at_once: bool = False
    # In phase one, a move with no choice waits this long for the player to make it themselves.
    forced_move_seconds: float = 0
    one_match: bool = False  # The session ends with the first match.
    reach: Reach = NO_REACH  # It is the one at the start.
    records: Path | None = None  # Finished games are saved in this folder.
    scores_at_host: bool = False  # A gateway's visitor has no files for games and scores.
    # A gateway slows a session that takes too much of its time. It is awaited for each message.
    throttle: Callable[[], Awaitable[None]] | None = None

    @property
    def hosting(self) -> bool:
        """Return whether the host that friends play at stops when this session ends."""
        return self.reach.commands is not None
