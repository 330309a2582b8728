import json
import re
from datetime import datetime
from itertools import count
from random import Random

import click
import pytest
import trio

from nlk_client.coach import puzzles, review_text
from nlk_client.coach.history import history_of
from nlk_client.coach.progress import FORMAT, Progress, read_progress, updating_progress
from nlk_client.coach.review import Review
from nlk_client.coach.stats import stats_lines, stats_of
from nlk_client.folders import games_folder
from nlk_client.line.coach import LineCoach
from nlk_client.line.terminal import TerminalConsole
from nlk_client.model.coaching import CoachBoard
from nlk_client.saved_games import save
from nlk_client.session.searcher import SearchProgress, ThreadSearcher
from nlk_client.state.game import GameState
from nlk_client.text.reasons import reason
from nlk_client.text.style import Style
from nlk_net.bots.search.solver import Solver
from nlk_net.game import Game
from nlk_net.game.game import phase_of
from nlk_net.game.record import decode, encode
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.games import HASTY, any_rules, choices, finished
from tests.support.processes import ROOT, TIMEOUT
from tests.support.script import Script, person

STYLE = Style("utf-8")
NAMES = ["Ann", "Badger", "Crane", "Falcon"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("NLK_HOME", str(tmp_path))


def thrown_away():
    """A saved game whose loser missed the one way out of a duel."""
    for replay in map(finished, count()):
        path = save(games_folder(), replay.events, "main", {}, replay.game.outcome.loser)
        if puzzle := puzzles.own_puzzle(history_of(games_folder()).played, (), HASTY):
            return replay, puzzle
        path.unlink()
    raise AssertionError


@pytest.mark.parametrize(
    ("position", "move", "words"),
    [
        ("9C,QS/7H,8D/out/out 7C S 0 1 0 0", "beat 9C", "Badger holds 7♥, and can throw it in."),
        ("8C,QC/7H,8D/out/out 7C S 0 1 0 0", "beat 8C", "them in. You could not beat 7♥ and"),
        ("9C,QC/KH/out/out 7C S 0 1 0 0", "beat 9C", "Nobody can throw in"),
        ("9C,QC/KH/out/out 7C S 0 1 0 0", "take", "You keep 9♣. If you beat with it: Nobody can"),
        ("9C,QC/KH,7C/out/out - S 0 0 1 0", "lead 9C", "Badger cannot beat 9♣, and must take it."),
        ("9C,9D/7S,8H/out/out - S 0 0 1 0", "lead 9C", "holds 7♠. Then you can throw in 9♦."),
        ("9C,9D/KC/out/out - S 0 0 1 0", "lead 9C", "with their last card, K♣."),
    ],
)  # fmt: skip
def test_a_reason_is_a_fact_of_the_position(position, move, words):
    assert words in reason(Game.from_text(f"2 {position} 0 -"), move, NAMES, STYLE)


@pytest.mark.parametrize("seed", range(12))
def test_every_choice_has_a_reason_that_names_only_cards_still_in_play(seed):
    replay = finished(seed, 4 + seed % 6, any_rules(seed))
    for game in choices(replay):
        in_play = set(re.findall(r"\w+", game.to_text()))
        for move in game.legal_moves:
            for alone in (True, False):
                words = reason(game, move, replay.setup.names, Style("ascii"), alone=alone)
                assert words
                assert set(re.findall(r"\b(?:\d+|[JQKA])[CDHS]\b", words)) <= in_play


async def test_a_review_marks_a_thrown_away_duel_and_covers_every_choice():
    replay, puzzle = thrown_away()
    seat = replay.game.outcome.loser
    review = await Review.of(GameState.of(replay, seat), ThreadSearcher(HASTY), lambda _: None)
    own = [(n, move) for g, move, n in replay.steps() if g.to_move == seat and g.legal_moves[1:]]
    assert [(d["events"], d["played"]) for d in review.as_json()["decisions"]] == own
    (mistake,) = [d for d in review.mistakes if d.step == len(puzzle.replay.moves)]
    played, better, *_ = review_text.mistake_text(review, mistake, STYLE)
    assert "(proved lost)" in played
    assert "(proved safe)" in better
    assert (review.curve[mistake.step], review.curve[mistake.step + 1], review.lost) == (0, 1, True)


@pytest.mark.parametrize(("start", "words"), [(0.7, "the deal was to blame"), (0.2, "small slips")])
def test_a_loss_with_no_mistake_is_explained(start, words):
    replay = finished(1)
    review = Review(replay, 0, (), [], {50: start, len(replay.moves): 1}, 50)
    assert words in " ".join(review_text.overview(review))


async def test_a_puzzle_from_a_lost_game_comes_first_and_the_streak_is_kept():
    _, puzzle = thrown_away()
    seat, script = puzzle.replay.game.to_move, Script(interactive=True)

    class Player(CoachBoard):
        errs = False

        async def ask_move(self, prompt):
            game = puzzle_game[0]
            safe = Solver(game.to_move).safe_moves(phase_of(game))
            return next(move for move in prompt.legal if (move in safe) != self.errs)

    puzzle_game, solve = [], puzzles.solve

    async def watched(board, puzzle, words):
        puzzle_game[:] = [puzzle.replay.game]
        return await solve(board, puzzle, words)

    board = Player(LineCoach(script, 0, None), STYLE, 0, ThreadSearcher(HASTY))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(puzzles, "solve", watched)
        for board.errs in (False, False, True):
            games = history_of(games_folder()).played
            await puzzles.give_puzzles(board, games, Random(seat), number=1, depth=None)
    assert script.text.count("from a game that you lost") == 1
    assert re.findall(r"Streak: (\d); best: (\d)", script.text) == [
        ("1", "1"),
        ("2", "2"),
        ("0", "2"),
    ]
    assert "The way out: " in script.text


@pytest.mark.parametrize("depth", [1, 3])
def test_a_generated_puzzle_has_one_way_out(depth):
    puzzle = puzzles.generated_puzzle(Random(depth), depth, tuple(NAMES), HASTY)
    game = puzzle.replay.game
    assert puzzle.depth == depth
    assert len(Solver(game.to_move, 10**9).safe_moves(phase_of(game))) == 1 < len(game.legal_moves)


async def test_the_drill_asks_when_trumps_are_named_and_aids_have_levels():
    settings = Settings(seed="lines", players=4, bots=3)
    async with open_host(settings) as host, person(host, alone=True) as ann:
        assert "drill is on" in await ann.type("drill")
        await ann.enter_until("Who holds")
        assert "Type a number from 1 to 3." in await ann.type("7")
        assert re.search(r"Memory: \d of \d", await ann.enter_until("Memory:"))
        assert read_progress(print).drill_asked == ann.text.count("Who holds")
        cards = [len(re.findall("[♣♦♥♠]", await ann.type("aids", "table"))) for _ in range(3)]
        assert cards[2] < cards[0] < cards[1]


async def test_only_the_owner_turns_hints_off_and_nobody_gets_aids_among_people():
    async with open_host(Settings(seed="lines", players=4, bots=2)) as host:
        async with person(host) as ann, person(host, "Bob") as bob:
            assert "Only Ann, the owner" in await bob.type("hints off")
            await ann.type("hints off")
            assert "turned hints off" in bob.text
            assert "turned hints off" in await bob.type("hint")
            assert "for playing alone" in await bob.type("aids")
            await ann.type("hints on")
            assert "Ask for a hint when" in await bob.type("hint")


async def test_the_line_client_reviews_plays_on_and_goes_back_to_the_table():
    async with open_host(Settings(seed="lines", players=4, bots=3)) as host, person(host) as ann:
        assert "after a game that you played" in await ann.type("review")
        await ann.enter_until("Game over.")
        assert "Your chance of losing" in await ann.type("review")
        await ann.type("play")
        await ann.enter_until("from there")
        assert "Your chance of losing" in await ann.type("")
        assert "Enter: play again" in await ann.type("close")


async def test_being_dealt_in_ends_a_review():
    async with open_host(Settings(seed="lines", players=4, bots=2)) as host:
        async with person(host) as ann, person(host, "Bob") as bob:
            while "Game over." not in ann.text:
                await ann.type("")
                if "Game over." not in ann.text:
                    await bob.type("")
            assert "Play phase two again" in await ann.type("", "review")
            await bob.type("")
            with trio.fail_after(TIMEOUT):
                while ann.text.count("First cards:") < 2:
                    await ann.type()
            assert "pace and a number" in await ann.type("pace")


@pytest.mark.parametrize("columns", [40, 80])
async def test_a_review_says_at_once_that_it_has_begun_and_that_it_compiles(columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    written = []
    monkeypatch.setattr(click, "echo", lambda text, nl: written.append(text))
    board = LineCoach(TerminalConsole(STYLE, keyboard=None), 0, ThreadSearcher(HASTY)).board
    board.tell_progress(SearchProgress())
    assert "Reviewing the game." in "".join(written)
    board.tell_progress(SearchProgress(compiling=True))
    assert "Compiling the search." in "".join(written)


def record_of(seed, levels, seat=0):
    events = finished(seed, len(levels) or 4).events
    return decode(encode(events, datetime.now(), "main", {}, seat, levels))


def test_stats_group_games_by_company_and_suggest_a_level():
    normal = ["person", *["normal"] * 3]
    games = [record_of(seed, normal) for seed in range(90)]
    safe = [record for record in games if record.events[-1].loser != 0]
    old = decode((ROOT / "tests/data/game-1.jsonl").read_bytes())
    others = [old, record_of(1, ["person"] * 5), record_of(2, normal, seat=None)]
    stats = stats_of([*others, *safe], Progress(FORMAT))
    assert [(g.level, g.games) for g in stats.groups] == [
        ("normal", len(safe)),
        ("people", 1),
        ("unknown", 1),
    ]
    assert stats.next_level == "hard"
    assert stats_of(safe[:3], Progress(FORMAT)).next_level == "normal"
    assert stats_of([r for r in games if r not in safe], Progress(FORMAT)).next_level == "easy"
    assert "▁" in "".join(stats_lines(stats, STYLE))
    assert "".join(stats_lines(stats, Style("ascii"))).isascii()


@pytest.mark.parametrize("content", ['{"version": 2}', '{"version": 1, "streak": "', "[]"])
def test_scores_that_cannot_be_read_are_not_written_over(content, tmp_path):
    (tmp_path / "practice.json").write_text(content)
    warnings = []
    with updating_progress(warnings.append) as progress:
        progress.streak += 1
    kept = "practice.json" if content == '{"version": 2}' else "practice-damaged-1.json"
    assert (len(warnings), (tmp_path / kept).read_text()) == (1, content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scores_of_version_1_open(encoding, tmp_path):
    text = (ROOT / "tests/data/practice-1.json").read_text()
    (tmp_path / "practice.json").write_text(text, encoding)
    assert read_progress(pytest.fail) == Progress(**json.loads(text))
