"""The players that the host knows."""

from itertools import chain, count

from nlk_net.protocol.errors import Code
from nlk_net.text import MAX_NAME
from nlk_server.names import NameBook, checked_name
from nlk_server.player import Player
from nlk_server.seating import HOUSE_BOT_NAMES


class Roster:
    def __init__(self) -> None:
        self._names: NameBook[bool] = NameBook()
        for name in HOUSE_BOT_NAMES:
            self._names.add(name, True)
        # Thousands of bots may share a name; they must not each count up from 2.
        self._high_suffixes = count(20)

    def enrol(self, name: str, bot: bool) -> Player:
        name = wanted = checked_name(name, Code.BAD_NAME, "name")
        suffixes = chain(range(2, 20), self._high_suffixes)
        while self._names.get(name):
            suffix = f" {next(suffixes)}"
            name = wanted[: MAX_NAME - len(suffix)].rstrip() + suffix
        self._names.add(name, True)
        return Player(name, bot)

    def forget(self, player: Player) -> None:
        self._names.remove(player.name)
