"""Bringing the database up to date from the change logs, and finding what those have lost.

The commits are applied in order, as far as the first one that is missing. A move makes sense only
after the one before it, so the tables go on from there. But finished games, accounts and bans stand
on their own, and are taken from the later commits too. A table at which such a game ended is
closed, since it would otherwise play that game again, from a deal that its players have seen.
"""

import sqlite3
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from nlk_net.text import counted
from nlk_server.store import database
from nlk_server.store.change_log import Changes, Commit, Logs
from nlk_server.store.records import ResultRecord

_LASTING_KINDS = ("host", "accounts")


@dataclass(frozen=True)
class Recovery:
    changes: Changes  # They were applied in order, up to the first missing commit.
    missing: int  # So many commits are known to be missing.
    later: int  # So many sound commits follow the first missing one.
    torn: bool  # A log ends in part of a commit.

    @property
    def loss(self) -> str | None:
        """Return a sentence on what the logs have lost, or None if they are whole."""
        if self.missing:
            return (
                f"The change logs are damaged: {counted(self.missing, 'change')} cannot be read, "
                "and any game that ended in one is lost."
            )
        if self.torn:
            return "A change log ends in a change that cannot be read, as after a power cut."
        return None


def recover(db: sqlite3.Connection, logs: Logs) -> Recovery:
    """Write to the database what only the logs hold. The caller commits."""
    changes = Changes(database.last_commit(db))
    while commit := logs.commits.get(changes.number + 1):
        changes.add(commit)
    database.write(db, changes)
    later = commits_after(changes.number, logs)
    missing = missing_after(changes.number, logs)
    if missing:
        _rescue(db, later, changes.number + missing + len(later))
    return Recovery(changes, missing, len(later), logs.torn)


def commits_after(number: int, logs: Logs) -> list[Commit]:
    return [logs.commits[each] for each in sorted(logs.commits) if each > number]


def missing_after(number: int, logs: Logs) -> int:
    """Return how many commits after this one are known to have been made, and are not there."""
    last = max(number, logs.synced, *logs.commits)
    return last - number - len(commits_after(number, logs))


def _rescue(db: sqlite3.Connection, commits: list[Commit], last_number: int) -> None:
    """Write what lasts from the commits that follow a gap."""
    changes = Changes(last_number)
    for commit in commits:
        changes.results += commit.results
        for kind, key, record in commit.rows:
            if kind in _LASTING_KINDS:
                changes.rows[kind, key] = record
    results = [msgspec.json.decode(record, type=ResultRecord) for record in changes.results]
    names = {result.table for result in results}
    games = {result.setup.game for result in results}

    stored = database.read(db)
    for name, table in stored.tables.items():
        # A table may have been renamed before its game ended.
        if name in names or (table.game and table.game.game in games):
            changes.rows["tables", name] = None
            if table.game:
                changes.rows["games", table.game.game] = None
    for key, player in stored.players.items():
        if ("tables", player.table) in changes.rows:
            unseated = replace(player, table=None, watching=False)
            changes.rows["players", key] = msgspec.json.encode(unseated)
    database.write(db, changes)
