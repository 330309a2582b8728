"""What the host's owner chooses."""

from dataclasses import dataclass

from nlk_net.game.rules import STANDARD, Rules


@dataclass(frozen=True, kw_only=True)
class Settings:
    # The shape of the table `main`
    players: int | None = None
    bots: int = 0
    level: str = "normal"
    rules: Rules = STANDARD

    seed: str | None = None
