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
    """,
    # Commits go to the change logs first, each game's moves become one row, and results are kept.
    """
    CREATE TABLE checkpoint (number INTEGER NOT NULL);
    INSERT INTO checkpoint VALUES (0);
    ALTER TABLE tables RENAME COLUMN name TO key;
    ALTER TABLE host RENAME TO old_host;
    CREATE TABLE host (key TEXT PRIMARY KEY, record BLOB NOT NULL);
    INSERT INTO host SELECT '', record FROM old_host;
    DROP TABLE old_host;
    CREATE TABLE games (key TEXT PRIMARY KEY, moves TEXT NOT NULL);
    INSERT INTO games
        SELECT game, CASE max(number) WHEN count(*) THEN group_concat(move || ',', '') ELSE '?,' END
        FROM (SELECT * FROM moves ORDER BY game, number) GROUP BY game;
    DROP TABLE moves;
    CREATE TABLE accounts (key TEXT PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE results (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
    """,
    # Records have new fields with defaults, such as a table's pause. An older host would drop them.
    "",
]


class NewerFormat(Exception):
    """The store was written by a later version, in a format that this one does not know."""


def migrate(db: sqlite3.Connection) -> None:
    """Begin a transaction, and in it take the steps that are missing. Raises `NewerFormat`."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise NewerFormat(f"format {version}; this one reads {len(MIGRATIONS)}")
    steps = "".join(MIGRATIONS[version:])
    db.executescript(f"BEGIN; {steps} PRAGMA user_version = {len(MIGRATIONS)};")
