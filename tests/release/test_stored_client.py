"""Today's clients and lab read the files that release ab7dc93 wrote."""

import hashlib
import json
import re
import sys

import pexpect
import pytest

from nlk_net.game import Replay
from nlk_net.game.rules import STANDARD
from tests.release.stored import DATA, FLAGS, PASSWORD, PORT, SEEN, after_the_kill, moves_in
from tests.support.processes import ENTERS, TIMEOUT

RECENT_HOSTS = [SEEN["address"], "127.0.0.1:27494"]
HOSTED_GAME = "home/games/20261229-165016-075422.jsonl"
LOST_GAME = "home/games/20261229-165132-222096.jsonl"
TOURNAMENT = [
    *("tournament", "entrants/entrants.toml", "--games", 24, "--rule", "take=all"),
    *("--out", "tournament", "--jobs", 1, "--move-seconds", 0, "--trust", "--json"),
]


@pytest.fixture
def nlk(tmp_path):
    with after_the_kill(tmp_path) as processes:
        yield processes


@pytest.fixture
def host(nlk):
    return nlk.host(*FLAGS)


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def anns_token_file(nlk, port):
    """A token file is named after the host's address, and so after its port."""
    address = SEEN["address"].replace(f"127.0.0.1:{PORT}", f"localhost:{port}")
    stem = hashlib.sha256(f"{address} person Ann".encode()).hexdigest()[:16]
    return nlk.folder / f"home/tokens/{stem}-1.json"


def assert_ann_finishes_her_game(nlk, host):
    join = ["join", host.address, "--name", "Ann", "--password", PASSWORD]
    output = nlk.start(*join, "--pace", 0, "--games", 1, typing=ENTERS).finish()
    assert "You are back where you were." in output
    assert moves_in(re.search(r"  1\) .*", output)[0]) == moves_in(SEEN["moves"]["Ann"]) != []
    assert "The shuffle checks out." in output


def test_a_token_file_alone_returns_a_player_to_her_seat(nlk, host):
    (nlk.folder / "home/account.json").unlink()
    anns_token_file(nlk, PORT).rename(anns_token_file(nlk, host.port))
    assert_ann_finishes_her_game(nlk, host)


def test_the_account_file_alone_returns_a_player_to_her_seat_and_results(nlk, host):
    anns_token_file(nlk, PORT).unlink()
    assert_ann_finishes_her_game(nlk, host)
    asked = nlk.start("standings", host.address, "--all-time", "--json", "--password", PASSWORD)
    games = {player["name"]: player["games"] for player in json.loads(asked.finish())["players"]}
    assert games["Ann"] == 2


def test_the_recent_hosts_stay_when_another_is_joined(nlk):
    address = nlk.host().address
    nlk.start("join", address, typing="quit\n").finish()
    assert read_json(nlk.folder / "home/recent-hosts.json")["hosts"] == [address, *RECENT_HOSTS]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no POSIX pseudo-terminal")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_the_recent_hosts_are_offered(nlk):
    command, *arguments = [*nlk.command, "join"]
    env = {**nlk.env, "TERM": "xterm"}
    terminal = pexpect.spawn(command, arguments, env=env, encoding="utf-8", timeout=TIMEOUT)
    nlk.callback(terminal.close, force=True)
    for address in RECENT_HOSTS:
        assert terminal.expect_exact([address, "The address that the host printed"]) == 0


def test_the_practice_scores_are_shown(nlk):
    stats = json.loads(nlk.start("stats", "--json").finish())
    assert stats["puzzles"] == {"tried": 4, "solved": 3, "streak": 1, "best_streak": 2}
    assert stats["drill"] == {"asked": 20, "right": 8}
    # The file knows the reviewed game by a fingerprint, which must still be that of its record.
    assert (stats["games"], stats["reviewed"], stats["mistakes_per_game"]) == (2, 1, 2)


def test_a_solved_puzzle_is_not_set_again_and_the_scores_grow(nlk):
    shown = nlk.start("puzzle", "--count", 1, "--seed", 1, "--pace", 0, typing=ENTERS).finish()
    assert "a game that you lost" not in shown
    then = read_json(DATA / "home/practice.json")
    now = read_json(nlk.folder / "home/practice.json")
    expected = then | {"puzzles_tried": 5, "streak": 0}
    assert {key: now[key] for key in then} == expected


def test_the_saved_games_are_listed_and_verified(nlk):
    rows = [" ".join(line.split()) for line in nlk.start("history").finish().splitlines()]
    assert rows[1].endswith("main 4 You lose. Badger, Crane, Falcon (normal)")
    assert rows[2].endswith("main 4 Falcon loses. Badger, Crane, Falcon (normal)")
    verified = nlk.start("replay", HOSTED_GAME, "--verify").finish()
    assert verified == "Verified: every move (97) and the shuffle.\n"
    verified = nlk.start("replay", LOST_GAME, "--verify").finish()
    assert verified == "Verified: every move (102) and the shuffle.\n"
    replay = Replay.from_record((DATA / LOST_GAME).read_bytes())
    assert replay.setup.names == ("Badger", "Crane", "Falcon", "Ann")
    assert replay.game.outcome.loser == 3


def test_a_bot_fails_again_at_its_saved_position(nlk):
    position = "home/positions/1ddd27e454.json"
    shown = nlk.start("retry", "easy", position).finish()
    assert "turn.view.hand = ('8D', '8H', 'JC')" in shown
    assert "turn.view.counts = (5, 0, 2, 3)" in shown
    assert "take='all'" in shown
    # It resigns only if it gets the same random numbers, through all its earlier turns.
    again = nlk.start("retry", "entrants/clumsy.py", position)
    again.finish(1)
    assert "`choose` returned 'resign'." in again.err
    assert "turn.view.counts = (5, 0, 2, 3)" in again.err


def test_the_position_of_a_forfeit_opens(nlk):
    shown = nlk.start("retry", "easy", "tournament/forfeits/91bd9b7d1c.json").finish()
    assert "turn.view.table = ('8S', 'QS', 'QD')" in shown


@pytest.mark.parametrize("batches_lost", [0, 3], ids=["finished", "interrupted"])
def test_a_tournament_goes_on_under_its_own_fingerprints(nlk, batches_lost):
    results = nlk.folder / "tournament/results.jsonl"
    lines = results.read_bytes().splitlines(keepends=True)
    results.write_bytes(b"".join(lines[: len(lines) - batches_lost]))
    (nlk.folder / "tournament/standings.csv").unlink()
    kept = results.read_bytes()
    run = nlk.start(*TOURNAMENT)
    summary = json.loads(run.finish())

    then = read_json(DATA / "tournament-summary.json")
    then["rules"] = STANDARD.options() | then["rules"]  # House rules may have been added since.
    for key in ("seed", "complete", "rules"):
        assert summary[key] == then[key]
    assert "has changed" not in run.err
    assert results.read_bytes().startswith(kept)
    assert summary["games"] >= then["games"]
    if not batches_lost:
        assert (results.read_bytes(), summary["forfeit_records"]) == (kept, then["forfeit_records"])
        losses = [
            {each["name"]: each["losses"] for each in told["standings"]} for told in (summary, then)
        ]
        assert losses[0] == losses[1]
