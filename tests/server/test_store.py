import errno
import queue
import shutil
import sqlite3
import stat
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import trio

from nlk_net.game import Rules
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from nlk_server.store import change_log, database, migrations
from nlk_server.store import store as store_module
from nlk_server.store.change_log import ChangeLog
from nlk_server.store.checksums import offer_checksums
from nlk_server.store.errors import StoreError
from nlk_server.store.export import finished_games
from nlk_server.store.folder import LOG_FILES, STORE_FILE
from nlk_server.store.snapshot import write_snapshot
from nlk_server.store.store import locked_store
from tests.support.peer import peer
from tests.support.rig import Rig

DATE = 1e9
DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def start(tmp_path):
    """Each call ends the previous host without warning, and starts one on the same store."""
    with ExitStack() as stack:

        def start(date=None, **settings):
            if start.rig:
                start.rig.store._failed = True  # so that it makes no last checkpoint
            stack.close()
            start.rig, start.date = None, start.date if date is None else date
            calendar = lambda: start.date + (start.rig.now if start.rig else 0)  # noqa: E731
            store = stack.enter_context(locked_store(tmp_path, calendar))
            start.rig = Rig(store, **{"players": 4, **settings})
            return start.rig

        start.stop, start.rig, start.date = stack.close, None, DATE
        yield start


def play_some(rig, moves):
    for _ in range(moves):
        rig.mover.move()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "lock"}


def test_a_game_goes_on_from_any_move_with_the_same_tokens_and_a_fresh_clock(start):
    rig = start(bots=2, level="easy", turn_seconds=60)
    guests = rig.seat("AB")
    while rig.mover:
        rig.mover.move()
        prompts, events, table = [g.prompt for g in guests], guests[0].events(), guests[0].table
        rig.wait(5)
        rig = start(bots=2, level="easy", turn_seconds=60)
        guests = [rig.resume(guest) for guest in guests]
        assert [guest.prompt for guest in guests] == prompts
        assert (guests[0].events(), guests[0].table) == (events, table)
    assert guests[0].events("ended")


def test_scores_dealer_bench_queue_and_watchers_are_kept(start):
    rig = start(bots=3)
    guests = rig.seat("AB", ready=False)
    for _ in range(4):
        rig.play()
        for guest in guests:
            guest.say("ready")
    guests += [rig.join("C"), rig.join("W", watch=True)]
    table, dealer = guests[0].table, guests[0].events("dealt")[-1]["dealer"]
    assert sum(player["losses"] for player in table["players"])

    rig = start(bots=3)
    ann, bob, cid, _ = (rig.resume(guest) for guest in guests)
    assert ann.table == table
    cid.say("leave")
    rig.play()
    ann.say("ready")
    bob.say("ready")
    assert ann.events("dealt")[-1]["dealer"] == (dealer + 1) % 4
    rig.play()
    bob.say("leave")
    assert ann.names == ["Badger", "Crane", "A", "Falcon"]


def test_other_flags_spare_the_running_game_and_reshape_main_after_it(start):
    rig = start(players=5)
    guests = rig.seat("ABCDE")
    new = {"players": 4, "bots": 1, "rules": Rules(take="all")}
    start(**new)
    rig = start(**new)
    ann, *_, eve = (rig.resume(guest) for guest in guests)
    assert (ann.table["size"], ann.table["rules"]["take"]) == (5, "unbeaten")
    rig.play()
    assert (ann.table["size"], ann.table["rules"]["take"]) == (4, "all")
    assert (ann.names, eve.table["queue"]) == (list("ABCD"), ["E"])


def test_the_same_flags_keep_what_players_made_of_main(start):
    ann = start(bots=1).join("Ann")
    ann.say("configure", players=7)
    assert start(bots=1).resume(ann).table["size"] == 7


def test_dropping_the_seed_makes_the_next_deal_unpredictable(start):
    def ending(seed):
        first = start(bots=3).join("Ann", ready=True)
        rig = start(bots=3, seed=seed)
        ann = rig.resume(first)
        assert ann.table["seeded"]
        rig.play()
        (ended,) = ann.events("ended")
        assert ann.table["commitment"] == ended["next_commitment"]
        assert ("seeded" in ann.table) == (seed is not None)
        ann.say("leave")
        return ended

    seeded, unseeded = ending("tests"), ending(None)
    assert seeded["secret"] == unseeded["secret"]
    assert seeded["next_commitment"] != unseeded["next_commitment"]


@pytest.mark.parametrize(("hours_down", "known"), [(5.9, True), (6.1, False), (7 * 24, False)])
def test_downtime_counts_towards_expiry(start, hours_down, known):
    rig = start(bots=3)
    ann = rig.join("Ann", ready=True)
    rig.wait(10 * 3600)  # connected all along
    rig = start(bots=3, date=DATE + (10 + hours_down) * 3600)
    assert rig.resume(ann).closed != known
    assert rig.join("Bob").table["playing"] == known


def test_the_store_holds_only_the_last_game_and_no_token(start, tmp_path):
    rig = start(bots=3)
    ann = rig.join("Ann")
    for number in range(5):
        ann.say("ready")
        rig.play()
        passer = rig.join(f"p{number}", table=f"t{number}", players=4)
        for kind in ("add_bot", "add_bot", "add_bot", "ready", "leave"):
            passer.say(kind)
    assert not any(ann.token.encode() in data for data in contents(tmp_path).values())
    start.stop()
    with closing(database.connect(tmp_path / STORE_FILE)) as db:
        stored = database.read(db)
    assert list(stored.moves) == [ann.events("dealt")[-1]["game"]]
    assert list(stored.tables) == ["main"]


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_only_its_owner_can_read_the_store(start, tmp_path):
    start().join("Ann")
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}


def sql(statement):
    def spoil(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)
            # With right checksums, it is left to the checks behind them to find the fault.
            offer_checksums(db)
            db.execute("UPDATE games SET checksum = checksum('games', key, moves)")
            db.execute("UPDATE tables SET checksum = checksum('tables', key, record)")

    return spoil


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (sql("PRAGMA user_version = 99"), "newer nlk"),
        (sql("PRAGMA application_id = 7"), "no NLK store"),
        (sql("UPDATE games SET moves = substr(moves, 6)"), "damaged"),
        (sql("UPDATE games SET moves = 'take,'"), "damaged"),
        (sql("DELETE FROM players"), "damaged"),
        (sql("DELETE FROM tables"), "damaged"),
        (sql("UPDATE tables SET record = '{'"), "damaged"),
        (sql("DROP TABLE host"), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(b"hello" * 500), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:3000]), "damaged"),
    ],
)
def test_a_newer_or_damaged_store_is_refused_and_untouched(start, tmp_path, spoil, words):
    rig = start()
    rig.seat("ABCD")
    play_some(rig, 5)
    start.stop()
    spoil(tmp_path / STORE_FILE)
    before = contents(tmp_path)
    with pytest.raises(StoreError, match=f"{words}.*--fresh"):
        start()
    assert contents(tmp_path) == before


def killed_host_of_format_one(folder, scratch, then=""):
    """All of the store is still in its write-ahead log."""
    with closing(sqlite3.connect(scratch / STORE_FILE)) as db:
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;")
        db.executescript((DATA / "store-1.sql").read_text("utf-8") + then)
        for file in scratch.iterdir():
            shutil.copy(file, folder)
    assert len(contents(folder)) == 2


@pytest.mark.parametrize(
    ("then", "words"),
    [("PRAGMA user_version = 99;", "newer"), ("DELETE FROM moves WHERE number = 2;", "damaged")],
)
def test_a_refused_store_keeps_its_write_ahead_log_too(
    start, tmp_path_factory, tmp_path, then, words
):
    killed_host_of_format_one(tmp_path, tmp_path_factory.mktemp("old"), then)
    before = contents(tmp_path)
    with pytest.raises(StoreError, match=words):
        start()
    assert contents(tmp_path) == before


def test_a_host_that_is_killed_at_any_point_of_a_checkpoint_loses_nothing(start, monkeypatch):
    rig = start(bots=3)
    ann = rig.join("Ann", ready=True)
    for stage in ["not begun", "database written", "done"] * 2:
        ann.move()
        checkpoint = rig.store.due_checkpoint(rig.now + 60)
        ann.move()  # into the other log, meanwhile
        with monkeypatch.context() as patch:
            if stage == "database written":
                patch.setattr(ChangeLog, "empty", lambda _: None)
            if stage != "not begun":
                checkpoint()
        ann.move()
        events, rig = ann.events(), start(bots=3)
        ann = rig.resume(ann)
        assert ann.events() == events


@pytest.mark.parametrize("damage", [b"", b"\0" * 50, b"\xff" * 50])
def test_after_a_power_cut_the_game_goes_on_from_the_last_whole_commit(start, tmp_path, damage):
    rig = start(bots=3)
    ann = rig.join("Ann", ready=True)
    events, log = ann.events(), tmp_path / LOG_FILES[0]
    sound = log.stat().st_size
    ann.move()
    rig.store.due_checkpoint(60)  # which never runs
    ann.move()  # this one reaches the disk, but follows a gap
    log.write_bytes(log.read_bytes()[: sound + 9] + damage)
    ann = start(bots=3).resume(ann)
    assert ann.events() == events
    ann.move(-1)
    assert start(bots=3).resume(ann).events() == ann.events()


def test_a_change_of_date_forgets_nobody_and_keeps_nobody(start):
    rig = start()
    ann, bob = rig.join("Ann"), rig.join("Bob")
    ann.drop()
    start.date += 365 * 24 * 3600
    rig.wait(2)
    bob.drop()
    start.date -= 365 * 24 * 3600 - 7 * 3600
    rig.wait(2)
    rig = start(date=start.date + 5)
    assert not rig.resume(ann).closed
    rig.wait(6 * 3600)
    assert rig.resume(bob).closed


def test_fresh_sets_the_old_store_aside_whole(start, tmp_path):
    ann = start(bots=3).join("Ann", ready=True)
    start.stop()
    with locked_store(tmp_path) as store:
        aside = store.set_aside()
        assert Rig(store).resume(ann).last("error")["code"] == "bad_token"
    with locked_store(aside, lambda: DATE) as store:
        assert Rig(store, players=4, bots=3).resume(ann).prompt == ann.prompt


@pytest.mark.parametrize("killed", [False, True])
def test_a_store_of_format_one_opens_whole(start, tmp_path, tmp_path_factory, killed):
    if killed:
        killed_host_of_format_one(tmp_path, tmp_path_factory.mktemp("old"))
    else:
        with closing(sqlite3.connect(tmp_path / STORE_FILE)) as db:
            db.executescript((DATA / "store-1.sql").read_text("utf-8"))
    start(bots=3)
    rig = start(bots=3)
    ann = rig.hello("", token="a" * 32)
    assert ann.names == ["Badger", "Crane", "Ann", "Маша"]
    assert [player["losses"] for player in ann.table["players"]] == [1, 1, 0, 0]
    assert (ann.table["queue"], len(ann.events())) == (["Late"], 66)
    rig.wait(30)
    rig.play()
    assert ann.events("ended")


def fill(log):
    """The disk takes three more bytes."""
    file = log._file

    def write(data):
        file.write(data[:3])
        raise OSError(errno.ENOSPC, "No space left on device")

    log._file = SimpleNamespace(
        write=write, close=file.close, truncate=file.truncate, fileno=file.fileno
    )


async def test_a_stalled_disk_holds_up_no_game_and_only_threads_wait_for_it(
    tmp_path, mock_clock, monkeypatch
):
    waiting, released = threading.Semaphore(0), threading.Event()

    def stalled(real):
        def wait_and_call(*arguments):
            assert threading.current_thread() is not threading.main_thread()
            waiting.release()
            released.wait()
            real(*arguments)

        return wait_and_call

    monkeypatch.setattr(store_module, "CHECKPOINT_BYTES", 1)
    with locked_store(tmp_path) as store:
        async with open_host(Settings(players=4, bots=3), store=store) as host:
            monkeypatch.setattr(database, "write", stalled(database.write))
            monkeypatch.setattr(change_log, "flush_file", stalled(change_log.flush_file))
            async with peer(InProcess(host)) as ann:
                try:
                    await ann.say("hello", protocol=1, name="Ann")
                    token = (await ann.hear())["token"]
                    mock_clock.jump(1)
                    for _ in ("the sync", "the checkpoint"):
                        await trio.to_thread.run_sync(waiting.acquire)
                    await ann.say("join")
                    ended = await ann.play_game()
                finally:
                    released.set()
        monkeypatch.undo()
    with locked_store(tmp_path) as store:
        assert Rig(store, players=4, bots=3).hello("", token=token).events("ended") == [ended]


async def test_a_commit_is_synced_within_a_second(tmp_path, mock_clock, monkeypatch):
    synced = queue.SimpleQueue()
    log = tmp_path / LOG_FILES[0]
    with locked_store(tmp_path) as store:
        async with open_host(Settings(), store=store) as host, peer(InProcess(host)) as ann:
            monkeypatch.setattr(
                change_log, "flush_file", lambda file: synced.put(Path(file.name).read_bytes())
            )
            await ann.say("hello", protocol=1, name="Ann")
            await ann.hear()
            mock_clock.jump(0.5)
            on_disk = await trio.to_thread.run_sync(partial(synced.get, timeout=60))
            assert b"Ann" in on_disk
            assert on_disk == log.read_bytes()


def test_a_sync_covers_the_log_that_a_checkpoint_has_yet_to_write(start, monkeypatch):
    rig = start(bots=3)
    ann = rig.join("Ann", ready=True)
    rig.store.due_checkpoint(60)  # which never runs
    ann.move()
    synced = []
    monkeypatch.setattr(change_log, "flush_file", lambda file: synced.append(Path(file.name).name))
    rig.store.due_sync(60)()
    assert synced == list(LOG_FILES)
    assert rig.store.due_sync(61) is None


@contextmanager
def another_program(folder, begin):
    with closing(sqlite3.connect(folder / STORE_FILE)) as db:
        db.execute(begin)
        db.execute("SELECT count(*) FROM results").fetchall()
        yield


def play_a_game(rig, guest):
    guest.say("ready")
    rig.play()


@pytest.mark.parametrize("begin", ["BEGIN", "BEGIN EXCLUSIVE"])
def test_the_games_go_on_while_another_program_holds_a_lock(
    start, tmp_path, monkeypatch, caplog, begin
):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0)
    rig = start(bots=3)
    ann = rig.join("Ann")
    troubles = []
    with another_program(tmp_path, begin):
        for minute in (1, 2, 3):
            play_a_game(rig, ann)
            rig.store.due_checkpoint(60 * minute)()
            troubles.append(rig.store.status().trouble)
    assert troubles[0] is None
    assert "Another program" in troubles[1]
    assert caplog.text.count("Another program") == 1
    for minute in (4, 5):
        rig.store.due_checkpoint(60 * minute)()
    assert rig.store.status().trouble is None
    assert [(tmp_path / name).stat().st_size for name in LOG_FILES] == [0, 0]
    assert len(list(finished_games(tmp_path))) == rig.store.status().games == 3


def test_a_host_starts_and_stops_beside_a_reader_and_loses_nothing(start, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0)
    rig = start(bots=3)
    ann = rig.join("Ann")
    with another_program(tmp_path, "BEGIN"):
        for _ in range(3):
            play_a_game(rig, ann)
            start.stop()
            rig = start(bots=3)
            ann = rig.resume(ann)
    play_a_game(rig, ann)
    rig.store.due_checkpoint(60)()
    assert start(bots=3).store.status().games == len(list(finished_games(tmp_path))) == 4
    start.stop()
    with another_program(tmp_path, "BEGIN EXCLUSIVE"), pytest.raises(StoreError, match="Close it"):
        start()


def test_a_checkpoint_that_fails_late_writes_nothing_twice(start, tmp_path, monkeypatch):
    def fail(_log):
        raise OSError(errno.EIO, "Input/output error")

    rig = start(bots=3)
    play_a_game(rig, rig.join("Ann"))
    with monkeypatch.context() as patch:
        patch.setattr(ChangeLog, "empty", fail)
        rig.store.due_checkpoint(60)()
    assert rig.store.due_checkpoint(61) is None
    rig.store.due_checkpoint(70)()
    assert len(list(finished_games(tmp_path))) == 1


async def test_on_a_full_disk_nothing_unstored_is_announced(tmp_path, autojump_clock):
    heard, settings = [], Settings(players=4, bots=3, seed="full")

    async def play(host):
        async with peer(InProcess(host)) as ann:
            await ann.say("hello", protocol=1, name="Ann")
            await ann.say("join")
            await ann.say("ready")
            while message := await ann.hear():
                heard.append(message)
                if message["type"] == "turn":
                    if len(heard) > 40:
                        fill(store._logs[0])
                    await ann.say("move", turn=message["turn"], move=message["legal"][0])

    async with trio.open_nursery() as nursery:
        with locked_store(tmp_path) as store, pytest.raises(StoreError, match="disk is full"):  # noqa: PT012
            async with open_host(settings, store=store) as host:
                nursery.start_soon(play, host)
                await trio.sleep_forever()

    assert heard[-1]["code"] == "host_stopping"
    assert "cannot save" in heard[-1]["message"]
    with locked_store(tmp_path) as store:
        ann = Rig(store, players=4, bots=3).hello("", token=heard[0]["token"])
    assert ann.events() == [event for message in heard for event in message.get("events", [])]
    assert ann.prompt


def test_an_older_store_takes_each_missing_migration_in_order_and_only_once(start, monkeypatch):
    ann = start(bots=3).join("Ann", ready=True)
    steps = ["CREATE TABLE later (step);", "INSERT INTO later VALUES (2);"]
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, *steps])
    start(bots=3)
    rig = start(bots=3)
    assert rig.resume(ann).prompt == ann.prompt
    assert rig.store._db.execute("SELECT step FROM later").fetchall() == [(2,)]


def test_a_migration_that_fails_leaves_the_store_as_it_was(start, monkeypatch, tmp_path):
    start(bots=3).join("Ann", ready=True)
    start.stop()
    before = contents(tmp_path)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, "DROP TABLE host; ?;"])
    with pytest.raises(StoreError):
        start()
    assert contents(tmp_path) == before


def test_a_checkpoint_reaches_the_disk_itself_on_macos_too(start):
    db = start().store._db
    pragmas = ("fullfsync", "checkpoint_fullfsync", "synchronous")
    assert [db.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas] == [1, 1, 3]


def test_every_upsert_names_its_target_as_sqlite_3_34_needs(start):
    rig, statements = start(bots=3), []
    rig.store._db.set_trace_callback(statements.append)
    rig.join("Ann", ready=True)
    start.stop()
    upserts = [statement for statement in statements if "ON CONFLICT" in statement]
    assert upserts
    assert all("ON CONFLICT (" in statement for statement in upserts)


def test_a_replay_gives_ones_seat_though_it_was_lost_before_a_restart(start):
    rig = start()
    _, bob, *_ = rig.seat("ABCD")
    rig.play()
    bob.drop()
    rig.wait(60)
    bob = start().resume(bob)
    assert (bob.table["seat"], bob.last("events")["seat"]) == (3, 1)


def test_a_snapshot_is_a_whole_store_with_all_that_was_committed(start, tmp_path_factory):
    rig = start(bots=3)
    ann = rig.join("Ann", ready=True)
    rig.play()
    rig.store.due_checkpoint(60)()
    ann.say("ready")
    rig.play()
    ann.say("ready")
    ann.move()
    folder = tmp_path_factory.mktemp("copy")
    write_snapshot(rig.store.folder, folder / STORE_FILE)
    assert list(contents(folder)) == [STORE_FILE]
    with pytest.raises(FileExistsError):
        write_snapshot(rig.store.folder, folder / STORE_FILE)
    with locked_store(folder, lambda: DATE) as copy:
        assert Rig(copy, players=4, bots=3).resume(ann).prompt == ann.prompt
        assert copy.status().games == rig.store.status().games == 2
