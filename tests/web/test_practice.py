"""A visitor's games, puzzles, statistics and aids."""

import json
import shutil

import msgspec
import pytest

from nlk_client.coach.at_host import AtHost, read_scores
from nlk_client.coach.progress import Progress
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.web import gateway
from nlk_net.protocol.limits import MAX_PROGRESS
from nlk_net.protocol.replies import KeptProgress
from nlk_server.store.store import locked_store
from tests.support.games import HASTY
from tests.support.gateway import play_first_moves, serving, sitting, told
from tests.support.processes import ROOT


@pytest.fixture(autouse=True)
def hasty_searches(monkeypatch):
    monkeypatch.setattr(gateway, "VisitorSearcher", lambda *_: ThreadSearcher(HASTY))


def open_cards(page):
    return sum(len(seat.get("cards") or []) for seat in page.view["seats"])


async def answer(page, label):
    await page.until(lambda view: label in [each["label"] for each in view["buttons"]])
    button = next(each for each in page.view["buttons"] if each["label"] == label)
    await page.tap("answer", button["argument"])


async def test_a_stored_game_is_listed_reviewed_and_counted(tmp_path):
    with locked_store(tmp_path) as store:
        async with (
            serving(store=store) as (_, port),
            sitting(port, "Ann", action="my_games") as ann,
        ):
            await ann.until(told("You have not finished a game here yet."))
            await ann.tap("play_bots")
            await ann.until(lambda _: ann.moves)
            await play_first_moves(ann)
            await ann.tap("my_games")
            await ann.until(told("review_stored"))
            await ann.tap("review_stored", "0")
            await ann.until(told("You began phase two"))
            await answer(ann, "Close")
            await ann.tap("statistics")
            await ann.until(told("in 1 reviewed game"))
            assert told("Against: normal. Players: 4")(ann.view)


async def test_a_puzzles_score_is_kept_at_the_host_and_in_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("NLK_HOME", str(tmp_path))
    async with serving() as (lobby, port), sitting(port, "Ann") as ann:
        await ann.tap("puzzles")
        while not told("Streak: ")(ann.view):
            if ann.moves:
                await ann.tap("move", ann.moves[0]["move"], turn=ann.moves[0]["turn"])
            await ann.receive()
        await answer(ann, "Stop")
        await ann.tap("statistics")
        await ann.until(told("of 1 solved"))
        account = lobby.accounts.get(lobby.roster.by_name.get("Ann").account)
        assert json.loads(account.progress)["puzzles_tried"] == 1
    assert list(tmp_path.iterdir()) == []


async def test_aids_and_the_drill_work_only_among_house_bots():
    settings = {"pace": 0, "aids": "all", "drill": True}
    async with serving(players=4, bots=2) as (_, port):
        async with sitting(port, "Ann", settings=settings) as ann, sitting(port, "Bob") as bob:
            await ann.tap("ready")
            await bob.tap("ready")
            await ann.until(lambda view: view["call"])
            await ann.tap("aids")
            await ann.until(told("That is for playing alone"))
            assert open_cards(ann) == 0
        async with sitting(port, "Cleo", action="play_bots", settings=settings) as cleo:
            while not told("Who holds")(cleo.view):
                if cleo.moves:
                    assert open_cards(cleo) > 0
                    await cleo.tap("move", cleo.moves[0]["move"], turn=cleo.moves[0]["turn"])
                await cleo.receive()
            assert open_cards(cleo) == 0
            # A puzzle takes the drill's place, and the game goes on after it.
            await cleo.tap("puzzles")
            await cleo.until(lambda view: not told("Who holds")(view))
            await cleo.tap("back")
            await cleo.until(lambda view: view["mode"] == "play" and cleo.moves)


async def test_the_page_says_that_a_releases_games_belong_to_nobody(tmp_path):
    shutil.copytree(ROOT / "tests/data/ab7dc93/store", tmp_path / "store")
    with locked_store(tmp_path / "store") as store:
        async with (
            serving(store=store) as (_, port),
            sitting(port, "Ann", action="my_games", claim="new") as ann,
        ):
            await ann.until(told("Those belong to nobody"))
            assert told("You have not finished a game here yet.")(ann.view)


class Host:
    """It stands in for the session's questions, and keeps the text that it is sent."""

    def __init__(self, text):
        self.text = text

    def send(self, request):
        self.text = getattr(request, "text", self.text)

    async def answer_to(self, _request, _kind):
        return KeptProgress(self.text)


async def test_scores_stay_within_the_hosts_bound_however_much_is_played():
    def play_much(progress):
        progress.mistakes = {f"{number:08}": 99 for number in range(1000)}
        progress.own_puzzles = list(progress.mistakes)
        progress.puzzles_tried = progress.puzzles_solved = progress.drill_asked = 10**9

    host = Host("")
    await AtHost(host.send, host).update(play_much, pytest.fail)
    assert len(host.text) <= MAX_PROGRESS
    assert read_scores(KeptProgress(host.text)).own_puzzles[-1] == "00000999"


@pytest.mark.parametrize("text", ['{"version": 2, "streak": 5}', "another client's"])
async def test_scores_that_another_program_has_kept_are_left_alone(text):
    host, warnings = Host(text), []
    await AtHost(host.send, host).update(lambda progress: None, warnings.append)
    assert (host.text, len(warnings)) == (text, 1)


def test_scores_of_version_1_open():
    text = (ROOT / "tests/data/practice-1.json").read_text()
    assert read_scores(KeptProgress(text)) == msgspec.json.decode(text, type=Progress)
