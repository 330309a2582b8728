"""The steps from an empty file to the current format. A new store takes all of them.

To change the format, add a step. Never edit a step that has been released.
"""

import sqlite3

from nlk_server.store.checksums import offer_checksums
from nlk_server.store.eviction import group_of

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
    # Each row gets a checksum, each result an owner, and the checkpoint counts what is stored.
    """
    ALTER TABLE checkpoint RENAME TO old_checkpoint;
    CREATE TABLE checkpoint (key TEXT PRIMARY KEY, record BLOB NOT NULL, checksum INTEGER);
    INSERT INTO checkpoint (key, record) SELECT '', CAST(printf(
        '{"number":%d,"accounts":%d,"games":%d,"dropped_games":%d}',
        number,
        (SELECT count(*) FROM accounts),
        (SELECT count(*) FROM results),
        (SELECT coalesce(min(id), 1) - 1 FROM results)
    ) AS BLOB) FROM old_checkpoint;
    DROP TABLE old_checkpoint;
    UPDATE checkpoint SET checksum = checksum('checkpoint', key, record);
    ALTER TABLE host ADD COLUMN checksum INTEGER;
    UPDATE host SET checksum = checksum('host', key, record);
    ALTER TABLE accounts ADD COLUMN checksum INTEGER;
    UPDATE accounts SET checksum = checksum('accounts', key, record);
    ALTER TABLE players ADD COLUMN checksum INTEGER;
    UPDATE players SET checksum = checksum('players', key, record);
    ALTER TABLE tables ADD COLUMN checksum INTEGER;
    UPDATE tables SET checksum = checksum('tables', key, record);
    ALTER TABLE games ADD COLUMN checksum INTEGER;
    UPDATE games SET checksum = checksum('games', key, moves);
    ALTER TABLE results ADD COLUMN checksum INTEGER;
    ALTER TABLE results ADD COLUMN bots_only INTEGER;
    ALTER TABLE results ADD COLUMN owner INTEGER;
    UPDATE results SET
        checksum = checksum('results', '', record), bots_only = 0, owner = owner_of(record);
    CREATE INDEX results_by_owner ON results (bots_only, owner);
    """,
]


class NewerFormat(Exception):
    """The store was written by a later version, in a format that this one does not know."""


def migrate(db: sqlite3.Connection) -> None:
    """Begin a transaction, and in it take the steps that are missing. Raises `NewerFormat`."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise NewerFormat(f"format {version}; this one reads {len(MIGRATIONS)}")
    offer_checksums(db)
    if version == len(MIGRATIONS):
        # The changes stay in memory, so that only the commit has to wait for other readers.
        db.executescript("PRAGMA cache_spill = OFF; BEGIN;")
        return
    db.create_function("owner_of", 1, lambda record: group_of(record)[1])
    steps = "".join(MIGRATIONS[version:])
    db.executescript(f"BEGIN EXCLUSIVE; {steps} PRAGMA user_version = {len(MIGRATIONS)};")
