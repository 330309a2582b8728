import csv
import json
import shlex
import shutil
import subprocess
import sys
import time
from collections import Counter
from itertools import combinations
from math import log10
from random import Random

import pytest

from nlk_cli.main import COMMANDS
from nlk_lab.runner.plan import Entrant
from nlk_lab.runner.results import ForfeitRecord, RunError
from nlk_lab.tournament.entrants import read_field
from nlk_lab.tournament.entries import Entry
from nlk_lab.tournament.ratings import Ratings
from nlk_lab.tournament.results_file import FORMAT, VERSION, Header, StoredGame, open_results
from nlk_lab.tournament.schedule import Schedule
from nlk_lab.tournament.standings import TournamentTally
from nlk_net.game import Rules
from tests.support.processes import ROOT, TIMEOUT

FIRST = "def choose(turn): return turn.legal[0]"
TRUSTING = ["--trust", "--json"]  # The sandbox has tests of its own.
NORMAL = "from nlk_net.bots import normal as choose"
SPY = """
seen, own = set(), open("w.txt").read()
assert own == {!r}

class Spy:
    def __init__(self):
        self.is_new = True

    def choose(self, turn):
        dealt = turn.events[0]
        assert not (self.is_new and dealt.commitment in seen)
        assert all(name == "You" or name.startswith("Opponent") for name in dealt.names)
        assert turn.seconds == 700
        self.is_new = False
        seen.add(dealt.commitment)
        return turn.legal[0]
"""
# Once there are results it stands still, so that the tournament cannot end before it is killed.
WAITS_FOR_THE_KILL = """
import pathlib
import time

folder = pathlib.Path({!r})

def choose(turn):
    while not (folder / "killed").exists():
        if b"\\n[" not in (folder / "club-results/results.jsonl").read_bytes():
            break
        time.sleep(0.01)
    return turn.legal[0]
"""
TOML = """
[[entrant]]
name = "Győző"
file = 'sub\\bot.py'
[[entrant]]
name = "b"
level = "easy"
[[entrant]]
name = "=c<i>"
folder = "sub"
[[entrant]]
name = "typo"
file = "nowhere.py"
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def schedule(entrants, seats, games):
    made = Schedule(
        range(entrants), range(entrants, entrants + seats), seats, Counter(), Counter(), Random(1)
    )
    return list(made.batches(range(games)))


@pytest.mark.parametrize(
    ("entrants", "seats"), [(4, 4), (5, 9), (7, 4), (16, 4), (16, 9), (50, 6), (200, 4)]
)
def test_games_seats_and_meetings_are_balanced(entrants, seats):
    batches = schedule(entrants, seats, 900 * seats)
    games = [game for batch in batches for game in batch]
    assert [game.number for game in games] == list(range(900 * seats))
    assert all(len(set(game.seating)) == seats for game in games)
    assert max(len({bot for game in batch for bot in game.seating}) for batch in batches) <= 24
    sat = Counter(
        place for game in games for place in enumerate(game.seating) if place[1] < entrants
    )
    assert max(sat.values()) - min(sat.values()) <= 2
    met = Counter(pair for game in games for pair in combinations(sorted(game.seating), 2))
    counts = [met[pair] // seats for pair in combinations(range(entrants), 2)]
    assert max(counts) - min(counts) <= (8 if entrants < 50 else 16)


def test_intervals_cover_planted_strengths():
    random, covered = Random(1), []
    tables = [game.seating for batch in schedule(8, 4, 800) for game in batch]
    for _ in range(100):
        weights, losses = [random.lognormvariate(0, 0.7) for _ in range(8)], Counter()
        for table in tables:
            (loser,) = random.choices(table, [weights[bot] for bot in table])
            losses[loser, tuple(bot for bot in table if bot != loser)] += 1
        mean = sum(map(log10, weights)) / 8
        for weight, (_, (low, high)) in zip(
            weights, map(Ratings(losses, 8, range(8)).of, range(8)), strict=True
        ):
            covered.append(low < 1500 - 400 * (log10(weight) - mean) < high)
    assert 0.93 < sum(covered) / len(covered) < 0.97


def test_broken_entrants_are_disqualified_and_the_rest_are_apart(nlk):
    files = {"normal.py": NORMAL, "typo.py": "def choose(:", "_helper.py": ""}
    files |= {"crash.py": "def choose(turn): 1 / 0"}
    for name in "ab":
        files |= {f"{name}/bot.py": SPY.format(name), f"{name}/w.txt": name}
    write(nlk.folder / "club", files)
    run = nlk.start(
        "tournament", "club", "--games", 60, "--move-seconds", 700, "--seed", 1, *TRUSTING
    )
    summary = json.loads(run.finish(traceback=True))
    bots = {each["name"]: each for each in summary["standings"]}
    assert [bool(each["disqualified"]) for each in bots.values()] == [False] * 3 + [True] * 2
    assert "SyntaxError" in bots["typo"]["disqualified"]
    assert "ZeroDivisionError" in bots["crash"]["disqualified"]
    assert summary["passed_over"] == [{"name": "_helper.py", "reason": "Its name begins with _."}]
    assert 20 <= bots["crash"]["games"] == bots["crash"]["losses"] == bots["crash"]["forfeits"]
    assert [(bots[name]["games"], bots[name]["forfeits"]) for name in "ab"] == [(60, 0)] * 2


def test_an_entrant_that_hangs_loses_and_is_shown_where_it_was(nlk):
    # The others are house bots, which have no clock, so only the one that hangs meets the limit.
    entrants = [f'[[entrant]]\nname = "{name}"\nlevel = "easy"' for name in "abc"]
    entrants.append('[[entrant]]\nname = "hang"\nfile = "hang.py"')
    files = {
        "club.toml": "\n".join(entrants),
        "hang.py": "def choose(turn):\n while turn.view.seat == 0: pass\n return turn.legal[0]",
    }
    write(nlk.folder, files)
    options = ["--games", 4, "--move-seconds", 1, "--seed", 1, *TRUSTING]
    summary = json.loads(nlk.start("tournament", "club.toml", *options).finish())
    bots = {each["name"]: each for each in summary["standings"]}
    assert [bots[name]["games"] for name in bots] == [4] * 4
    assert bots["hang"]["losses"] >= bots["hang"]["forfeits"] >= 1
    hang = next(f for f in summary["forfeit_records"] if f["bot"] == bots["hang"]["entrant"])
    assert 'hang.py", line 2 in choose' in hang["details"]
    position = nlk.folder / "club-results" / hang["file"]
    assert "which is legal" in nlk.start("retry", "easy", position).finish()
    retry = nlk.start("retry", "hang.py", position)
    assert 'hang.py", line 2, in choose' in retry.finish(1) + retry.err


def test_a_killed_tournament_resumes_to_the_same_result(nlk):
    moody = "import random\nn = 0\ndef choose(t):\n global n; n += 1\n"
    moody += " return t.legal[-(n % 5 < random.random())]"
    waits = WAITS_FOR_THE_KILL.format(str(nlk.folder))
    write(nlk.folder / "club", {"a.py": waits, "b.py": NORMAL, "c.py": moody, "d/bot.py": moody})
    command = ["tournament", "club", "--games", 160, "--move-seconds", TIMEOUT, *TRUSTING]
    run, file = nlk.start(*command, "--jobs", 1), nlk.folder / "club-results/results.jsonl"
    while not (file.exists() and b"]]\n" in file.read_bytes()):
        assert run.poll() is None
        time.sleep(0.005)
    run.kill()
    run.wait()
    (nlk.folder / "killed").touch()
    file.write_bytes(file.read_bytes() + b"[[12,[0,")
    resumed = nlk.start(*command)
    summary = json.loads(resumed.finish())
    assert "Resuming after" in resumed.err
    assert summary == json.loads(
        nlk.start(*command, "--out", "again", "--seed", summary["seed"]).finish()
    )
    assert "players = 4, not 5" in nlk.fails(*command, "--players", 5)
    assert len(summary["seed"]) == 32


def test_late_changed_and_restored_entrants_do_not_restart_the_contest(nlk):
    club, results = nlk.folder / "club", nlk.folder / "club-results/results.jsonl"
    files = {f"{name}.py": NORMAL for name in "abcd"}
    write(club, files | {"e/bot.py": "from helper import choose", "e/helper.py": NORMAL})

    def run(games=40):
        before = results.read_bytes() if results.exists() else b""
        options = ["--games", games, "--move-seconds", TIMEOUT, "--jobs", 1, *TRUSTING]
        process = nlk.start("tournament", "club", "--seed", "late", *options)
        summary = json.loads(process.finish())
        assert results.read_bytes().startswith(before)
        return {each["name"]: each for each in summary["standings"]}, summary, process.err

    first, *_ = run()
    write(club, {"e/helper.py": FIRST})
    changed, summary, said = run()
    assert "e has changed" in said
    assert changed["e"]["entrant"] != first["e"]["entrant"]
    assert changed["e"]["games"] >= 32 <= 40 <= summary["games"]
    write(club, {"e/helper.py": NORMAL, "late.py": NORMAL})
    restored, _, said = run()
    assert ("e is as it was before" in said, "late is new" in said) == (True, True)
    assert restored["e"]["entrant"] == first["e"]["entrant"]
    assert restored["e"]["games"] >= first["e"]["games"]
    assert restored["late"]["games"] >= 40 * 4 // 6
    longer, summary, _ = run(games=120)
    # Both have missed a run. With this seed, one of them lacks its share after 120 games.
    assert 120 < summary["games"] <= 124
    assert min(longer["late"]["games"], longer["e"]["games"]) == 120 * 4 // 6
    batches = [json.loads(line) for line in results.read_text().splitlines() if line[0] == "["]
    numbers = [game[0] for batch in batches for game in batch]
    assert len(numbers) == len(set(numbers))


def tally_of(games, bots=4):
    entries = {bot: Entry(str(bot), Entrant("normal")) for bot in range(bots)}
    stored = []
    for number, (loser, forfeits) in enumerate(games):
        forfeit = ForfeitRecord(loser, number, "crashed", "", None, None) if forfeits else None
        stored.append(StoredGame(number, tuple(range(bots)), loser, forfeit))
    return TournamentTally(entries, range(bots, bots + 4), stored)


def test_a_forfeit_is_rated_just_as_the_loss_that_it_replaces():
    losers = [3, 3, 2, 3, 1, 3, 0, 2] * 10
    played_on = tally_of([(loser, False) for loser in losers]).standings(None)
    crashed = tally_of([(loser, loser == 3) for loser in losers]).standings(None)
    assert [each.rating for each in crashed] == [each.rating for each in played_on]
    assert [each.tied_with_next for each in crashed] == [True, True, False, False]
    anchored = tally_of([(loser, False) for loser in losers]).standings("2")
    assert (anchored[2].name, anchored[2].interval) == ("2", (1500, 1500))


def test_only_forfeiting_all_of_the_first_games_disqualifies():
    assert tally_of([(0, True)] * 19 + [(1, False)] + [(0, True)] * 100).disqualified == {}
    assert tally_of([(0, True), (1, True)] * 20).disqualified.keys() == {0, 1}


def test_each_entrant_gets_a_folder_with_nothing_of_the_others(nlk):
    chatty = "def choose(turn):\n print({!r})\n assert turn.random.random() > 0.01\n"
    chatty += " return turn.legal[0]"
    listed = "".join(
        f'[[entrant]]\nname = "{n}"\nfile = "{n}.py"\nid = "=0{n}"\n'
        for n in ("ann", "bob", "cy", "di")
    )
    files = {f"{name}.py": chatty.format(f"{name}'s secret") for name in ("ann", "bob", "cy", "di")}
    write(nlk.folder, files | {"club.toml": listed})
    options = ["--games", 60, "--move-seconds", TIMEOUT, "--seed", "the-seed", "--anchor", "easy"]
    nlk.start("tournament", "club.toml", *options, *TRUSTING).finish(traceback=True)
    out = nlk.folder / "club-results"
    (folder,) = out.glob("entrants/ann-*")
    text = "".join(path.read_text("utf-8") for path in folder.iterdir())
    assert [word in text for word in ("ann is in place", "ann's secret", "AssertionError")] == [
        True
    ] * 3
    assert [word in text for word in ("bob", "the-seed")] == [False] * 2
    page = (out / "standings.html").read_text("utf-8")
    assert ("anchored on easy (the house)" in page, "the-seed" in page) == (True, False)
    assert [word in page for word in ("crashed", "ann.py", "turn.random")] == [True, False, False]
    assert "which is legal" in nlk.start("retry", "easy", next(folder.glob("*.json"))).finish()
    assert "In the game" in nlk.start("retry", "easy", next(folder.glob("lost-*"))).finish()
    with (out / "standings.csv").open(encoding="utf-8-sig") as file:
        ann = {row["name"]: row for row in csv.DictReader(file)}["ann"]
    assert (ann["id"], ann["feedback_folder"]) == ("'=0ann", folder.name)
    assert f"ann is in place {ann['place']} of 5" in text


def test_a_tournament_from_before_a_house_rule_resumes_only_with_its_standard_value(tmp_path):
    def begin(rules):
        with open_results(tmp_path) as results:
            results.begin(Header(FORMAT, VERSION, "1", 8, 4, rules, None, {}))

    older = Rules().options()
    del older["take"]
    begin(older)
    begin(Rules().options())
    with pytest.raises(RunError, match="was begun with rules"):
        begin(Rules(take="all").options())


def test_a_toml_file_with_a_program_and_names_that_stay_text(nlk):
    command = shlex.join([sys.executable, "client.py"])
    program = f'[[entrant]]\nname = "program"\nfolder = "sub"\ncommand = {json.dumps(command)}'
    write(nlk.folder, {"sub/bot.py": FIRST, "club.toml": TOML + program})
    shutil.copy(ROOT / "tests/lab/client.py", nlk.folder / "sub")
    options = ["--games", 12, "--players", 5, "--seed", 1, "--move-seconds", TIMEOUT, "--trust"]
    shown = nlk.start("tournament", "club.toml", *options).finish()
    assert "typo is disqualified: it could not be loaded: Cannot read" in shown
    page = (nlk.folder / "club-results/standings.html").read_text("utf-8")
    assert ("=c&lt;i&gt;" in page, "<i>" in page, page.count("<circle")) == (True, False, 4)
    assert "Disqualified: it could not be loaded</td>" in page
    with (nlk.folder / "club-results/standings.csv").open(encoding="utf-8-sig") as file:
        games = {row["name"]: row["games"] for row in csv.DictReader(file)}
    assert games == {"Győző": "12", "b": "12", "'=c<i>": "12", "program": "12", "typo": "0"}


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (TOML.encode("utf-8-sig"), None),
        (TOML.replace("\n", "\r\n").encode(), None),
        (TOML.encode("utf-16"), "Save it as UTF-8"),
        (TOML.encode("cp1250"), "Save it as UTF-8"),
        (TOML.replace('"', "”").encode(), "straight quotes"),
        (TOML.replace("'sub", '"sub\\U').encode(), "around a backslash"),
        (TOML.replace("level", "levle").encode(), "levle"),
        (TOML.replace('"typo"', '"b"').encode(), "2 entrants are called 'b'"),
        (TOML.replace("level =", "level\xa0=").encode(), "no-break space"),
        (f"```toml{TOML}```".encode(), "Markdown"),
        (TOML.replace("\n", "\r").encode(), "CR line endings"),
        (b"", "has 0"),
        (b" " * (1 << 20) + b"#", "over 1 MiB"),
    ],
    ids=range(13),
)
def test_a_list_as_people_save_it(tmp_path, data, said):
    write(tmp_path, {"sub/bot.py": FIRST})
    (path := tmp_path / "club.toml").write_bytes(data)
    if said:
        with pytest.raises(RunError, match=said):
            read_field(path, tmp_path / "out", tmp_path)
    else:
        assert [
            entry.name
            for entry in read_field(path, tmp_path / "out", tmp_path).entries
            if not entry.problem
        ] == [
            "Győző",
            "b",
            "=c<i>",
        ]


def test_results_of_version_1_open(tmp_path):
    shutil.copy(ROOT / "tests/data/tournament-1.jsonl", tmp_path / "results.jsonl")
    with open_results(tmp_path) as file:
        assert sum(bool(game.seating and not game.forfeit) for game in file.games.values()) == 12
        assert any(game.forfeit and game.forfeit.position for game in file.games.values())
        with pytest.raises(RunError, match="Another tournament"), open_results(tmp_path):
            pass


def test_results_that_notepad_saved_still_open(tmp_path):
    text = (ROOT / "tests/data/tournament-1.jsonl").read_text("utf-8")
    (tmp_path / "results.jsonl").write_text(text, "utf-8-sig", newline="\r\n")
    with open_results(tmp_path) as file:
        assert sum(bool(game.seating) and not game.forfeit for game in file.games.values()) == 12


@pytest.mark.parametrize(
    ("game", "said"),
    [
        ("[99,[0,1,2,77],0]", "a bot that is not there"),
        ("[99,[0,1,2],0]", "wrong number of seats"),
    ],
)
def test_a_game_that_cannot_be_rated_is_refused_with_its_line(tmp_path, game, said):
    header = (ROOT / "tests/data/tournament-1.jsonl").read_text("utf-8").splitlines()[0]
    write(tmp_path, {"results.jsonl": f"{header}\n[{game}]\n"})
    with pytest.raises(RunError, match=f"line 2: .*{said}"), open_results(tmp_path):
        pass


def test_results_with_cr_line_endings_are_not_cut_off(tmp_path):
    data = b"\r".join((ROOT / "tests/data/tournament-1.jsonl").read_bytes().splitlines())
    (tmp_path / "results.jsonl").write_bytes(data)
    with pytest.raises(RunError, match="CR line endings"), open_results(tmp_path):
        pass
    assert (tmp_path / "results.jsonl").read_bytes() == data


def test_with_no_losses_everybody_has_the_mean_rating():
    assert [Ratings({}, 3, []).of(bot).value for bot in range(3)] == [1500] * 3


def test_only_the_tournament_command_loads_numpy_and_jinja():
    commands = {name for section in COMMANDS.values() for name in section} - {"tournament"}
    modules = [f"nlk_cli.commands.{name}" for name in commands]
    modules += ["nlk_lab.runner.worker", "nlk_lab.runner.bot_process"]
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "jinja2"}.isdisjoint(loaded)
    assert "nlk_lab.arena.run" in loaded


@pytest.mark.parametrize(
    "text", ["my notes", "my notes\n", '{"format":"nlk-tournament","version":3}\n']
)
def test_another_file_is_left_as_it_is(tmp_path, text):
    write(tmp_path, {"results.jsonl": text})
    with pytest.raises(RunError, match="another folder"), open_results(tmp_path):
        pass
    assert (tmp_path / "results.jsonl").read_text() == text


def test_results_of_version_2_open(tmp_path):
    shutil.copy(ROOT / "tests/data/tournament-2.jsonl", tmp_path / "results.jsonl")
    with open_results(tmp_path) as file:
        numbers = {
            name: file.numbers[name, fingerprint] for name, fingerprint in file.roster.items()
        }
        assert numbers == {"a": 0, "b": 1, "c": 2, "d": 8, "e": 9}
        assert (file.stage.stop, file.stage.bots) == (len(file.games), [0, 1, 2, 8, 9])


@pytest.mark.parametrize(("entrants", "late"), [(8, 4), (5, 4), (60, 30), (9, 1)])
def test_latecomers_never_fill_a_table(entrants, late):
    played = Counter(dict.fromkeys(range(late, entrants), 100))
    made = Schedule(range(entrants), (), 4, played, Counter(), Random(1), range(late))
    tables = [game.seating for batch in made.batches(range(400)) for game in batch]
    assert all(0 < len([bot for bot in table if bot < late]) < 4 for table in tables)


def test_a_bot_that_no_longer_loads_though_it_is_unchanged_stops_the_run_and_loses_nothing(nlk):
    files = {f"{name}.py": "from _helper import choose" for name in "abcd"}
    write(nlk.folder / "club", files | {"_helper.py": NORMAL})
    command = ["tournament", "club", "--seed", 1, "--move-seconds", TIMEOUT, "--jobs", 1, *TRUSTING]
    nlk.start(*command, "--games", 4).finish()
    write(nlk.folder / "club", {"_helper.py": ""})
    stopped = nlk.start(*command, "--games", 8)
    stopped.finish(1, traceback=True)
    assert "has played before, but now it could not be loaded" in stopped.err
    write(nlk.folder / "club", {"_helper.py": NORMAL})
    assert json.loads(nlk.start(*command, "--games", 8).finish())["forfeit_records"] == []


def test_bots_that_always_fail_get_no_place_however_short_the_contest(nlk):
    late = "def choose(turn):\n assert turn.view.phase == 1\n return turn.legal[0]"
    files = {"early.py": "def choose(turn): 1 / 0", "late.py": late, "a.py": NORMAL, "b.py": NORMAL}
    write(nlk.folder / "club", files)
    options = ["--games", 4, "--seed", 1, "--move-seconds", TIMEOUT, "--jobs", 1, *TRUSTING]
    summary = json.loads(nlk.start("tournament", "club", *options).finish(traceback=True))
    out = {each["name"] for each in summary["standings"] if each["disqualified"]}
    assert (out, summary["games"]) == ({"early", "late"}, 4)
