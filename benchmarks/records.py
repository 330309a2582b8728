"""The CPU time of the commands that read all of a player's saved games."""

import os
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from benchmarks.processes import NLK
from nlk_net.bots import normal
from nlk_net.bots.turn import turn_in
from nlk_net.game import Replay, Setup
from nlk_net.game.record import encode

_GAMES = 5_000
_NAMES = ("Ann", "Badger", "Crane", "Falcon", "Heron", "Lynx", "Otter", "Stoat", "Wren")


def records() -> None:
    for players in (4, 9):
        with tempfile.TemporaryDirectory() as home:
            _save_games(Path(home, "games"), players)
            for command in (["stats"], ["history", "--all"]):
                seconds = _cpu_seconds(command, home)
                print(f"nlk {' '.join(command)}, {_GAMES:,} games of {players}: {seconds:.2f} s")


def _save_games(folder: Path, players: int) -> None:
    """Save games with the content and the names that the releases gave them."""
    folder.mkdir()
    random = Random(0)
    levels = ["person", *["normal"] * (players - 1)]
    for number in range(_GAMES):
        cuts = (random.randbytes(16).hex(), *[""] * (players - 1))
        setup = Setup(
            game=str(number), secret=str(number), dealer=0, names=_NAMES[:players], cuts=cuts
        )
        replay = Replay(setup)
        while not replay.game.outcome:
            replay.play(normal(turn_in(replay.game, (), random)))
        date = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=number)
        data = encode(replay.events, date, "main", setup.rules.options(), 0, levels)
        (folder / f"{date:%Y%m%d-%H%M%S}-000000.jsonl").write_bytes(data)


def _cpu_seconds(arguments: list[str], home: str) -> float:
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "LANGUAGE": "en", "NLK_HOME": home}
    before = os.times()
    subprocess.run([NLK, *arguments], check=True, capture_output=True, env=environment)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
