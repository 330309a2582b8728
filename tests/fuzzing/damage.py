"""Damage a store at random places. Each time, all must be read or the loss must be reported.

    python -m tests.fuzzing.damage FIRST_SEED SEEDS

A trial damages a copy of a store, which was either stopped or killed with changes in both logs. It
then does what an operator would: export, start, and start with --fresh if that is advised.
"""

import logging
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random
from unittest.mock import patch

from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Settings
from nlk_server.store import database
from nlk_server.store.errors import StoreError
from nlk_server.store.export import Incomplete, finished_games
from nlk_server.store.folder import STORE_FILE, store_files
from nlk_server.store.pages import PAGE_SIZE
from nlk_server.store.store import locked_store
from tests.support.rig import Rig

DATE = 1e9
GAMES = 24
MOST_GAMES_IN_A_PAGE = 4


@dataclass
class Sample:
    """A sound store, and what it holds."""

    folder: Path
    games: dict
    state: object


def make_samples(folder):
    running = folder / "stopped"
    random = Random(0)
    # With the same ids and tokens, a seed always damages the same bytes.
    same_ids = patch("secrets.token_hex", lambda size: random.randbytes(size).hex())
    with same_ids, locked_store(running, lambda: DATE) as store:
        rig = Rig(store, players=4, bots=3)
        for number in range(GAMES):
            guest = rig.join(f"Player {number}", table=f"table {number}", players=4)
            for kind in ("add_bot", "add_bot", "add_bot", "ready"):
                guest.say(kind)
            rig.play()
            if number % 2:
                guest.say("leave")
            if number in (5, GAMES - 7):
                store.due_checkpoint(60 * number)()
            if number == GAMES - 4:
                unfinished_checkpoint = store.due_checkpoint(60 * number)
        rig.join("Ann", ready=True).move()
        store.due_sync(0)()
        shutil.copytree(running, folder / "killed", ignore=shutil.ignore_patterns("lock"))
        unfinished_checkpoint()
    samples = []
    for name in ("stopped", "killed"):
        games, _ = export(folder / name)
        shutil.copytree(folder / name, folder / f"{name} and started")
        state, _ = start(folder / f"{name} and started")
        assert len(games) == GAMES
        samples.append(Sample(folder / name, games, state))
    return samples


def export(folder):
    """Return the games by name, and what was said of damage."""
    games = {}
    try:
        games.update(finished_games(folder))
    except Incomplete as error:
        return games, str(error)
    return games, None


def start(folder, *, fresh=False):
    """Start a host and let it check its store. Return what it has, and what it said of damage."""
    with locked_store(folder, lambda: DATE) as store:
        if fresh:
            store.set_aside()
        store.load(Lobby(Settings()), 0)
        store.due_upkeep(0)()
        said = [*store.notes, store.status().trouble or ""]
        return database.read(store._db), " ".join(said).strip()


def damage(path, random):
    """Damage a file. Return how, and the most games that this may cost."""
    data = bytearray(path.read_bytes())
    how = random.choice(["bit", "bit", "bit", "header", "zeros", "noise", "cut", "deleted"])
    place = random.randrange(len(data))
    most_lost = MOST_GAMES_IN_A_PAGE
    if how == "bit":
        data[place] ^= 1 << random.randrange(8)
    elif how == "header":  # The start of a page, or of the file, matters most.
        page = random.choice([0, place - place % PAGE_SIZE])
        data[min(page + random.randrange(12 if page else 120), len(data) - 1)] = place % 256
    elif how == "zeros":
        page = place - place % PAGE_SIZE
        data[page : page + PAGE_SIZE] = bytes(len(data[page : page + PAGE_SIZE]))
    elif how == "noise":
        size = min(random.choice([2, 50, 512]), len(data) - place)
        data[place : place + size] = random.randbytes(size)
        most_lost *= 2
    else:
        del data[random.choice([0, place]) :]
        most_lost = GAMES
    path.write_bytes(data)
    if how == "deleted" and len(store_files(path.parent)) > 1:  # With no file, there is no store.
        path.unlink()
    return how, most_lost


def contents(folder):
    return {path.name: path.read_bytes() for path in store_files(folder)}


def trial(seed, samples, folder):
    """Run one trial in a new folder, and return counts of what happened."""
    random = Random(seed)
    sample = random.choice(samples)
    shutil.copytree(sample.folder, folder)
    files = store_files(folder)
    counts = Counter(trials=1)
    most_lost = 0
    # Only one file is damaged. A log that loses its end together with the mark looks whole.
    path = random.choice([folder / STORE_FILE, *files])
    for _ in range(random.choice([1, 1, 1, 3])):
        if path.exists() and path.stat().st_size:
            how, cost = damage(path, random)
            most_lost += cost
            counts[f"damage: {how}"] += 1
    damaged = contents(folder)

    games, said = export(folder)
    assert games.items() <= sample.games.items(), "a game was exported wrong"
    assert len(games) == GAMES or said, "the export lost games in silence"
    assert GAMES - len(games) <= most_lost, "the export lost more than was damaged"
    assert contents(folder) == damaged, "the export changed the store"
    counts["exports that lost games and said so" if len(games) < GAMES else "whole exports"] += 1

    try:
        state, said = start(folder)
    except StoreError as error:
        state, said = None, str(error)
        assert "--fresh" in said, said
        assert contents(folder) == damaged, "a refused store was changed"
    if "--fresh" in said:
        counts["starts that advised --fresh"] += 1
        before_fresh = contents(folder)
        state, said = start(folder, fresh=True)
        assert_kept(before_fresh, folder)
        for copies in folder.glob("damaged-*"):  # The host warns for as long as they are there.
            shutil.rmtree(copies)
        assert start(folder)[1] == "", "the new store is not sound"
        check_accounts(state, sample.state, said, was_cut=most_lost >= GAMES)
    elif said:
        counts["starts that reported a loss in the logs"] += 1
        assert_kept({name: damaged[name] for name in damaged if name != STORE_FILE}, folder)
        assert state.host.id == sample.state.host.id
    else:
        counts["starts with nothing lost"] += 1
        assert state == sample.state, "the start lost something in silence"
    assert export(folder) == (games, None), "the host kept less than the export"
    return counts


def assert_kept(files, folder):
    kept = [contents(copies) for copies in folder.glob("damaged-*")]
    assert any(files.items() <= copy.items() for copy in kept), "the damaged files were not kept"


def check_accounts(state, sound, said, *, was_cut):
    if state.accounts != sound.accounts:
        assert "account" in said.split(" were saved.")[1], "accounts were lost in silence"
    for key, account in state.accounts.items():
        assert account == sound.accounts[key], "an account was saved wrong"
    if not was_cut:
        assert state.host.id == sound.host.id, "the host's id was lost"


def main(first_seed, seeds):
    logging.disable()
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        samples = make_samples(Path(scratch))
        for seed in range(first_seed, first_seed + seeds):
            folder = Path(scratch, "trial")
            try:
                counts += trial(seed, samples, folder)
            except Exception as error:
                print(f"Seed {seed}: {error!r}", flush=True)
                counts["failures"] += 1
            shutil.rmtree(folder)
    for name, count in sorted(counts.items()):
        print(f"{count:8,} {name}")
    return 1 if counts["failures"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
