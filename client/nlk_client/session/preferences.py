"""What the player asked for, whichever client shows the game."""

from dataclasses import dataclass, field
from pathlib import Path

from nlk_client import i18n
from nlk_net.protocol.requests import Join


@dataclass(frozen=True, kw_only=True)
class Preferences:
    name: str
    language: str = field(default_factory=i18n.current.get)
    join: Join = field(default_factory=Join)
    games: int | None = None
    pace: float = 0
    bell: bool = False
    open_hands: bool = False
    learning: bool = False
    alone: bool = False  # on the built-in host, so there is nobody to talk to and no other table
    records: Path | None = None  # where finished games are saved
