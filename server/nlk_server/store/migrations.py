"""The steps from an empty file to the current format. A new store takes all of them.

To change the format, add a step. Never edit a step that has been released.
"""

import sqlite3

MIGRATIONS = [
    """
    CREATE TABLE host (record BLOB NOT NULL);
    CREATE TABLE players (key TEXT PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE tables (name TEXT PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE moves (
        game TEXT, number INTEGER, move TEXT NOT NULL, PRIMARY KEY (game, number)
    ) WITHOUT ROWID;
    """
]


class NewerFormat(Exception):
    pass


def migrate(db: sqlite3.Connection) -> None:
    """Take the steps that this store lacks: all of them, or none. Raises `NewerFormat`."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise NewerFormat(f"format {version}; this one reads {len(MIGRATIONS)}")
    if steps := "".join(MIGRATIONS[version:]):
        db.executescript(f"BEGIN; {steps} PRAGMA user_version = {len(MIGRATIONS)}; COMMIT;")
