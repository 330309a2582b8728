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
from nlk_lab.runner.results import RunError
from nlk_lab.tournament.entrants import read_entries
from nlk_lab.tournament.ratings import ratings
from nlk_lab.tournament.results_file import FORMAT, VERSION, Header, open_results
from nlk_lab.tournament.schedule import Schedule
from nlk_net.game import Rules
from tests.support.processes import ROOT, TIMEOUT

FIRST = "def choose(turn): return turn.legal[0]"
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
        if (folder / "club-results/results.jsonl").read_bytes().count(b"\\n") <= 2:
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
        for weight, (_, (low, high)) in zip(weights, ratings(losses, 8, range(8)), strict=True):
            covered.append(low < 1500 - 400 * (log10(weight) - mean) < high)
    assert 0.93 < sum(covered) / len(covered) < 0.97


def test_broken_entrants_are_disqualified_and_the_rest_are_apart(nlk):
    files = {"normal.py": NORMAL, "typo.py": "def choose(:", "_helper.py": ""}
    files |= {"crash.py": "def choose(turn): 1 / 0"}
    for name in "ab":
        files |= {f"{name}/bot.py": SPY.format(name), f"{name}/w.txt": name}
    write(nlk.folder / "club", files)
    run = nlk.start(
        "tournament", "club", "--games", 60, "--move-seconds", 700, "--seed", 1, "--json"
    )
    summary = json.loads(run.finish(traceback=True))
    bots = {each["name"]: each for each in summary["standings"]}
    assert [bool(each["disqualified"]) for each in bots.values()] == [False] * 3 + [True] * 2
    assert "SyntaxError" in bots["typo"]["disqualified"]
    assert "ZeroDivisionError" in bots["crash"]["disqualified"]
    assert bots["crash"]["games"] == bots["crash"]["losses"] == bots["crash"]["forfeits"]
    assert [(bots[name]["games"], bots[name]["forfeits"]) for name in "ab"] == [(60, 0)] * 2


def test_an_entrant_that_hangs_is_disqualified_and_shown_where_it_was(nlk):
    # The others are house bots, which have no clock, so only the one that hangs meets the limit.
    entrants = [f'[[entrant]]\nname = "{name}"\nlevel = "easy"' for name in "abc"]
    entrants.append('[[entrant]]\nname = "hang"\nfile = "hang.py"')
    files = {"club.toml": "\n".join(entrants), "hang.py": "def choose(turn):\n while 1: pass"}
    write(nlk.folder, files)
    options = ["--games", 60, "--move-seconds", 1, "--seed", 1, "--json"]
    summary = json.loads(nlk.start("tournament", "club.toml", *options).finish())
    bots = {each["name"]: each for each in summary["standings"]}
    assert [bool(each["disqualified"]) for each in bots.values()] == [False] * 3 + [True]
    assert [(bots[name]["games"], bots[name]["forfeits"]) for name in "abc"] == [(60, 0)] * 3
    hang = next(f for f in summary["forfeit_records"] if f["bot"] == bots["hang"]["entrant"])
    assert 'hang.py", line 2 in choose' in hang["details"]
    position = nlk.folder / "club-results" / hang["file"]
    assert "which is legal" in nlk.start("retry", "easy", position).finish()


def test_a_killed_tournament_resumes_to_the_same_result(nlk):
    moody = "import random\nn = 0\ndef choose(t):\n global n; n += 1\n"
    moody += " return t.legal[-(n % 5 < random.random())]"
    waits = WAITS_FOR_THE_KILL.format(str(nlk.folder))
    write(nlk.folder / "club", {"a.py": waits, "b.py": NORMAL, "c.py": moody, "d/bot.py": moody})
    command = ["tournament", "club", "--games", 160, "--move-seconds", TIMEOUT, "--json"]
    run, file = nlk.start(*command, "--jobs", 1), nlk.folder / "club-results/results.jsonl"
    while not (file.exists() and file.read_bytes().count(b"\n") > 2):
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
    assert "games = 160, not 9" in nlk.fails(*command, "--games", 9)
    write(nlk.folder / "club", {"a.py": NORMAL})
    assert "have changed" in nlk.fails(*command)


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
    options = ["--games", 12, "--players", 5, "--move-seconds", TIMEOUT]
    shown = nlk.start("tournament", "club.toml", *options).finish()
    assert "typo is disqualified: it could not be loaded: Cannot read" in shown
    page = (nlk.folder / "club-results/standings.html").read_text("utf-8")
    assert ("=c&lt;i&gt;" in page, "<i>" in page, page.count("<circle")) == (True, False, 4)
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
        (TOML.replace("level =", "level\xa0=").encode(), r"That line is 'level\\xa0="),
        (f"```toml{TOML}```".encode(), "That line is '```toml'"),
        (b"", "has 0"),
        (b" " * (1 << 20) + b"#", "over 1 MiB"),
    ],
    ids=range(12),
)
def test_a_list_as_people_save_it(tmp_path, data, said):
    write(tmp_path, {"sub/bot.py": FIRST})
    (path := tmp_path / "club.toml").write_bytes(data)
    if said:
        with pytest.raises(RunError, match=said):
            read_entries(path)
    else:
        assert [entry.name for entry in read_entries(path) if not entry.problem] == [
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
        assert sum(game.was_completed for game in file.games.values()) == 12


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
    assert [rating.value for rating in ratings({}, 3, [])] == [1500] * 3


def test_only_the_tournament_command_loads_numpy_and_jinja():
    commands = {name for section in COMMANDS.values() for name in section} - {"tournament"}
    modules = [f"nlk_cli.commands.{name}" for name in commands]
    modules += ["nlk_lab.runner.worker", "nlk_lab.runner.bot_process"]
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "jinja2"}.isdisjoint(loaded)
    assert "nlk_lab.arena.run" in loaded


@pytest.mark.parametrize(
    "text", ["my notes", "my notes\n", '{"format":"nlk-tournament","version":2}\n']
)
def test_another_file_is_left_as_it_is(tmp_path, text):
    write(tmp_path, {"results.jsonl": text})
    with pytest.raises(RunError, match="another folder"), open_results(tmp_path):
        pass
    assert (tmp_path / "results.jsonl").read_text() == text
