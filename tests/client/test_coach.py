import json
import re
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import count, product
from random import Random
from types import SimpleNamespace

import click
import pytest
import trio

from nlk_client.coach import puzzles, review_text
from nlk_client.coach.board import Stop
from nlk_client.coach.history import history_of
from nlk_client.coach.lines import step_through_line
from nlk_client.coach.progress import (
    FORMAT,
    Progress,
    ScoresInFile,
    read_progress,
    updating_progress,
)
from nlk_client.coach.review import Review
from nlk_client.coach.stats import stats_lines, stats_of
from nlk_client.folders import games_folder
from nlk_client.line.coach import LineCoach
from nlk_client.line.terminal import TerminalConsole
from nlk_client.model.coaching import CoachBoard
from nlk_client.model.controls import Command
from nlk_client.saved_games import save
from nlk_client.session.hints import hint_for
from nlk_client.session.searcher import SearchProgress, ThreadSearcher
from nlk_client.state.game import GameState
from nlk_client.text.style import Style
from nlk_net.bots import Analysis
from nlk_net.bots.search.solver import Solver
from nlk_net.bots.verdict import Verdict
from nlk_net.game import Replay
from nlk_net.game.game import phase_of
from nlk_net.game.record import decode, encode
from nlk_net.game.rules import STANDARD
from nlk_net.protocol.replies import Prompt
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.games import HASTY, any_rules, finished
from tests.support.processes import ROOT, TIMEOUT
from tests.support.script import Script, person

STYLE = Style("utf-8")
SEARCHER = ThreadSearcher(HASTY)
NAMES = ["Ann", "Badger", "Crane", "Falcon"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("NLK_HOME", str(tmp_path))


def thrown_away():
    """A saved game whose loser missed the one way out of a duel."""
    for replay in map(finished, count()):
        loser = replay.game.outcome.loser
        lost = puzzles.LostGame("", replay.events, {}, loser)
        if loser is not None and (puzzle := puzzles.own_puzzle(lost, HASTY)):
            save(games_folder(), replay.events, "main", {}, loser)
            return replay, puzzle
    raise AssertionError


class Reader(CoachBoard):
    """A board at which the player gives these moves, and the answers that have these labels."""

    def __init__(self, *replies):
        super().__init__(LineCoach(Script(interactive=True), 0, None), STYLE, 0, SEARCHER)
        self.replies = list(replies)
        self.pages = []  # Each question adds the table's cards and the words that are shown.

    async def ask_move(self, prompt, hints=False):
        return self.replies.pop(0)

    async def ask(self, question, answers, default=0):
        shown = [str(question), *(self.scene.panel.lines if self.scene.panel else [])]
        self.pages.append((list(self.scene.game.table), " ".join(shown)))
        return [str(answer) for answer in answers].index(self.replies.pop(0))


@pytest.mark.parametrize("seed", range(3))
async def test_among_people_a_hint_names_no_card_that_is_face_down(seed):
    replay = finished(seed, 4 + seed, any_rules(seed))
    searcher = ThreadSearcher(replace(HASTY, analysis_work=10, analysis_solver_positions=30))
    steps = [step for step, (game, _, _) in enumerate(replay.steps()) if game.legal_moves[1:]]
    hidden_named = {True: 0, False: 0}
    for step, among_people in product(steps[-24:] + steps[:4], hidden_named):
        so_far = replay.until(step)
        view = so_far.game.view(so_far.game.to_move)
        prompt, state = Prompt(0, so_far.game.legal_moves, view), GameState.of(so_far, view.seat)
        hint = await hint_for(prompt, state, searcher, pytest.fail, among_people=among_people)
        named = set(re.findall(r"\b(?:\d+|[JQKA])[CDHS]\b", hint.words(Style("ascii"))))
        face_up = {*view.hand, *(view.table or view.tops or ()), view.drawn}
        hidden_named[among_people] += len(named - face_up)
    assert hidden_named[True] == 0 < hidden_named[False]


async def test_a_hint_that_has_to_wait_says_so(autojump_clock):
    class Busy(ThreadSearcher):
        async def run_hint(self, function, *arguments):
            await trio.sleep(5)
            return function(*arguments)

    _, puzzle = thrown_away()
    game, said = puzzle.replay.game, []
    prompt = Prompt(0, game.legal_moves, game.view(game.to_move))
    state = GameState.of(puzzle.replay, game.to_move)
    hint = await hint_for(prompt, state, Busy(HASTY), said.append, among_people=False)
    assert [hint.move] == Solver(game.to_move).safe_moves(phase_of(game))
    assert list(map(str, said)) == ["Your hint is waiting its turn."]


async def test_a_line_is_stepped_through_both_ways_and_another_move_gets_its_verdict():
    replay, puzzle = thrown_away()
    game, start = puzzle.replay.game, len(puzzle.replay.moves)
    (right,) = Solver(game.to_move).safe_moves(phase_of(game))
    wrong = replay.moves[start]
    steps = ["Forward", "Step back", "Step back", "Try another move", right]
    board = Reader(*steps, "Step back", "Try another move", wrong, "Done")
    await step_through_line(board, puzzle.replay, replay.moves[start:])
    first, second, first_again, before, tried_right, _, tried_wrong = board.pages
    assert first == first_again != second
    assert before == (list(game.view(0).table), " It is your move here.")
    assert re.search(r"No mistake: .* \(proved safe\)", tried_right[1])
    assert re.search(r"A mistake: .*\(proved lost\).* Better: ", tried_wrong[1])


async def test_a_review_marks_a_thrown_away_duel_and_covers_every_choice():
    replay, puzzle = thrown_away()
    seat = replay.game.outcome.loser
    review = await Review.of(GameState.of(replay, seat), ThreadSearcher(HASTY), lambda _: None)
    own = [(n, move) for g, move, n in replay.steps() if g.to_move == seat and g.legal_moves[1:]]
    decisions = review_text.as_json(review)["decisions"]
    assert [(d["events"], d["played"]) for d in decisions] == own
    for decision in decisions:
        assert len(set(decision.get("reasons", {}).values())) == (2 if decision["mistake"] else 0)
    (mistake,) = [d for d in review.mistakes if d.step == len(puzzle.replay.moves)]
    played, better, *_ = review_text.mistake_text(review, mistake, STYLE)
    assert "(proved lost)" in played
    assert "(proved safe)" in better
    assert (review.curve[mistake.step], review.curve[mistake.step + 1], review.lost) == (0, 1, True)


@pytest.mark.parametrize(("start", "words"), [(0.7, "worse off"), (0.2, "as well off")])
def test_a_loss_with_no_mistake_is_explained(start, words):
    replay = finished(1)
    review = Review(replay, 0, (), [], {50: start, len(replay.moves): 1}, 50)
    assert words in " ".join(review_text.overview(review))


class Solving(Reader):
    """Its player makes a losing move for each `False` among the replies, and else a safe one."""

    async def ask_move(self, prompt, hints=False):
        game = Replay.from_events(self.scene.game.events, STANDARD, Random(0)).game
        safe = Solver(game.to_move).safe_moves(phase_of(game))
        errs = self.replies[:1] == [False] and not self.replies.pop(0)
        return next(move for move in prompt.legal if (move in safe) != errs)

    def say(self, words):
        self.pages.append(([], str(words)))


async def puzzles_with(*replies, number=1):
    board, games = Solving(*replies), partial(puzzles.lost_among, history_of(games_folder()).played)
    await puzzles.give_puzzles(board, games, ScoresInFile(), Random(0), number=number)
    return [text for _, text in board.pages]


async def test_a_puzzle_from_a_lost_game_comes_first_and_the_streak_is_kept():
    thrown_away()
    text = " ".join([*await puzzles_with(), *await puzzles_with()])
    assert text.count("from a game that you lost") == 1
    assert re.findall(r"Streak: (\d); best: (\d)", text) == [("1", "1"), ("2", "2")]


async def test_a_failed_puzzle_shows_why_and_can_be_tried_again_but_counts_once():
    thrown_away()
    replies = [False, "Show why", "Done", "Solution", "Try again"]
    task, why, _line, _, way_out, task_again, solved = await puzzles_with(*replies)
    assert re.search(r"No: .* loses\. \w", why)
    assert "The way out" not in why
    assert re.search(r"The way out: .*\. \w", way_out)
    assert (task_again, solved) == (
        task,
        "Solved, but only a first try counts. Streak: 0; best: 0.",
    )
    assert (read_progress(print).puzzles_tried, read_progress(print).puzzles_solved) == (1, 0)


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
        assert "Hint: " in await ann.type("hint")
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


@pytest.mark.parametrize(
    ("lose", "is_calibrated", "shown"),
    [(0.001, True, "about 5% to lose"), (0.62, True, "about 60%"), (0.7, False, "probably lost")],
)
def test_a_chance_is_a_figure_only_where_that_is_calibrated(lose, is_calibrated, shown):
    verdict = Verdict("pass", {"pass": Analysis(lose, 0, ("pass",), None)}, None, is_calibrated)
    assert shown in review_text.verdict_text(verdict, GameState.of(finished(1), 0), STYLE)


async def test_going_back_during_a_search_goes_back_only_once(nursery):
    display = SimpleNamespace(redraw=lambda: None)
    board = CoachBoard(display, Style("utf-8"), 0, ThreadSearcher(HASTY))

    async def search():
        with board.searching():
            board.perform(Command("back"))
            await trio.sleep_forever()

    async def answer():
        board.perform(Command("answer", "1"))

    with pytest.raises(Stop):
        await search()
    nursery.start_soon(answer)
    assert await board.ask("Again?", ["No", "Yes"]) == 1
