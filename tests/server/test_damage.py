"""Damage to the store is never silent, and never total."""

import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from nlk_server.store import database, recovery, salvage
from nlk_server.store.errors import StoreError
from nlk_server.store.folder import LOG_FILES, STORE_FILE
from nlk_server.store.pages import PAGE_SIZE, read_rows
from nlk_server.store.store import locked_store
from tests.fuzzing.damage import DATE, GAMES, export, make_samples, start, trial
from tests.release.stored import DATA
from tests.support.processes import Processes
from tests.support.rig import Rig


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return make_samples(tmp_path_factory.mktemp("samples"))


def run_trials(samples, folder, seeds):
    counts = Counter()
    for seed in range(seeds):
        counts += trial(seed, samples, folder / str(seed))
    return counts


def test_random_damage_loses_nothing_in_silence(samples, tmp_path):
    counts = run_trials(samples, tmp_path, 40)
    assert len([name for name in counts if name.startswith("starts")]) == 3, counts
    assert counts["exports that lost games and said so"]


def count_without_checking(db, kind, right_checksum):
    return db.execute(f"SELECT count(*) FROM {kind}").fetchone()[0]


@pytest.mark.parametrize(
    ("target", "name", "fault"),
    [
        (recovery, "missing_after", lambda number, logs: 0),
        (database, "_check_rows", count_without_checking),
        (salvage, "read_rows", lambda path: []),
    ],
)
def test_the_trials_notice_a_planted_fault(samples, tmp_path, monkeypatch, target, name, fault):
    monkeypatch.setattr(target, name, fault)
    with pytest.raises(AssertionError, match=r"in silence|more than was damaged|wrong|kept less"):
        run_trials(samples, tmp_path, 200)


def flip_a_bit(path, place):
    data = bytearray(path.read_bytes())
    data[place] ^= 1
    path.write_bytes(data)


def wipe_page(path, number):
    with path.open("r+b") as file:
        file.seek(number * PAGE_SIZE)
        file.write(bytes(PAGE_SIZE))


def test_the_games_after_a_flipped_bit_in_a_log_are_saved_and_none_is_played_again(tmp_path):
    killed = tmp_path / "killed"
    with locked_store(tmp_path / "running", lambda: DATE) as store:
        rig = Rig(store, players=4, bots=3)
        bob = rig.join("Bob", table="den")
        ann = rig.join("Ann", ready=True)
        place = (store.folder / LOG_FILES[0]).stat().st_size + 20
        for _ in range(8):
            rig.play()
            ann.say("ready")
        shutil.copytree(store.folder, killed, ignore=shutil.ignore_patterns("lock"))
    flip_a_bit(killed / LOG_FILES[0], place)
    damaged = (killed / LOG_FILES[0]).read_bytes()

    with locked_store(killed, lambda: DATE) as store:
        rig = Rig(store, players=4, bots=3)
        (kept,) = killed.glob("damaged-*")
        assert (kept / LOG_FILES[0]).read_bytes() == damaged
        assert "1 change cannot be read" in store.notes[0]
        assert str(kept) in store.notes[0]
        assert (store.status().games, rig.lobby.accounts.tonight(0)[-1].games % 8) == (8, 0)
        assert rig.resume(bob).table["table"] == "den"
        ann = rig.resume(ann)
        assert (ann.closed, ann.events()) == (False, [])
        assert str(kept) in store.status().trouble
        shutil.rmtree(kept)
        assert store.status().trouble is None


def test_no_single_page_costs_the_host_its_id_or_more_than_its_own_games(samples, tmp_path):
    sample = samples[0]
    for page in range((sample.folder / STORE_FILE).stat().st_size // PAGE_SIZE):
        folder = tmp_path / str(page)
        shutil.copytree(sample.folder, folder)
        wipe_page(folder / STORE_FILE, page)
        saved = salvage.salvage(folder)
        assert saved.host_id == sample.state.host.id
        assert len(saved.results) >= GAMES - 4
        assert saved.lost_games in (None, GAMES - len(saved.results))


def test_a_released_store_without_its_first_page_keeps_its_games_accounts_and_bans(tmp_path):
    for name in ("sound", "damaged"):
        shutil.copytree(DATA / "store", tmp_path / name)
    wipe_page(tmp_path / "damaged" / STORE_FILE, 0)
    with pytest.raises(StoreError, match=r"damaged.*--fresh"):
        start(tmp_path / "damaged")
    sound, _ = start(tmp_path / "sound", fresh=True)
    saved, said = start(tmp_path / "damaged", fresh=True)
    assert "5 finished games were saved" in said
    assert (saved.host, saved.accounts) == (sound.host, sound.accounts)
    assert export(tmp_path / "damaged") == export(tmp_path / "sound")


def test_pages_give_the_rows_that_sqlite_gives(tmp_path):
    sizes = [0, 1, 57, 58, 4000, *range(4040, 4070), 5000, 8150, 8200, 30_000]
    rows = [(f"ключ {size}", b"x" * size, -(size**4), size % 2, None) for size in sizes]
    with closing(sqlite3.connect(tmp_path / "file")) as db, db:
        db.execute("CREATE TABLE anything (a, b, c, d, e)")
        db.executemany("INSERT INTO anything VALUES (?, ?, ?, ?, ?)", rows)
    found = sorted(read_rows(tmp_path / "file"))
    assert [tuple(values) for _, values in found] == rows


def test_the_commands_lead_on_from_a_damaged_store(samples, tmp_path):
    path = tmp_path / "store" / STORE_FILE
    shutil.copytree(samples[0].folder, path.parent)
    flip_a_bit(path, path.read_bytes().index(b'"loser":') + 8)
    wipe_page(path, 0)
    with Processes(tmp_path) as nlk:
        command = nlk.start("admin", "export", "games", "--data", "store")
        assert f"Wrote {GAMES - 1} games" in command.finish(1)
        assert "1 finished game could not be read" in command.err
        assert len(list((tmp_path / "games").iterdir())) == GAMES - 1
        refused = nlk.start("host", "--bind", "127.0.0.1", "--port", 0, "--data", "store")
        refused.finish(1)
        assert "--fresh" in refused.err
        nlk.host("--data", "store", "--fresh").read_until(f"{GAMES - 1} finished games were saved")


def test_an_operator_who_plays_is_told_of_damage_too(samples, tmp_path):
    shutil.copytree(samples[1].folder, tmp_path / "store")
    flip_a_bit(tmp_path / "store" / LOG_FILES[0], 20)
    with Processes(tmp_path) as nlk:
        flags = ["--bind", "127.0.0.1", "--port", 0, "--data", "store"]
        host = nlk.start("host", "--play", "--plain", *flags, typing="quit\n")
        host.finish()
        assert "The change logs are damaged" in host.err
