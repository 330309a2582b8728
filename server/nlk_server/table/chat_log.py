"""The latest lines of a table's chat, for players who come back.

A player gets only lines that they would have heard had their connection held, so nothing that was
said before they joined. The lines are kept in memory and never stored: what people say does not
belong on the operator's disk. A restart therefore forgets them, and a line's id is random, so that
a client cannot take a line from after a restart for one that it has already shown.
"""

import secrets
from typing import NamedTuple

from nlk_net.protocol.limits import MAX_RECENT_CHAT, REACTIONS
from nlk_net.protocol.replies import ChatLine, Said
from nlk_server.table.player import Player

# The limit bounds the memory of a host whose every table is full of long lines.
CHARACTERS_KEPT = 2000


class _Entry(NamedTuple):
    number: int
    account: str  # The speaker has this account.
    line: ChatLine


class ChatLog:
    __slots__ = ("_entries", "lines_said")

    def __init__(self) -> None:
        self.lines_said = 0
        self._entries: list[_Entry] = []

    def add(self, speaker: Player, text: str, seat: int | None) -> Said:
        """Keep a line, unless it is a reaction, and return the message that tells of it."""
        line = ChatLine(secrets.token_hex(6), speaker.name, text)
        entries = self._entries
        if text not in REACTIONS:
            entries.append(_Entry(self.lines_said, speaker.account, line))
        speaker.last_line = self.lines_said
        self.lines_said += 1
        del entries[:-MAX_RECENT_CHAT]
        while sum(len(entry.line.text) for entry in entries) > CHARACTERS_KEPT:
            del entries[0]
        return Said(line.name, text, seat, line.id)

    def remove_lines_of(self, speaker: Player) -> None:
        self._entries = [entry for entry in self._entries if entry.account != speaker.account]

    def lines_for(self, player: Player) -> tuple[ChatLine, ...]:
        """Return the kept lines that were said since this player joined, the oldest first."""
        first = player.lines_before_joining
        return tuple(entry.line for entry in self._entries if entry.number >= first)
