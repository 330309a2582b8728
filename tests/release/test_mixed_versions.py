"""Each release and this checkout play together. `make test-release` runs these."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.release import page as pages
from tests.release.stored import moves_in
from tests.support.processes import ENTERS, Processes

FIRST, SECOND = "7eeeea7", "ab7dc93"

UPGRADE = "Ask whoever runs it to upgrade."


def only(release):
    return pytest.mark.parametrize("released", [release], indirect=True)


@pytest.fixture(params=[FIRST, SECOND])
def released(request, tmp_path):
    folder = request.config.getoption("releases")
    if not folder:
        pytest.skip("`make test-release` installs the releases")
    scripts = "Scripts" if sys.platform == "win32" else "bin"
    command = Path(folder, f"release-{request.param}", scripts, "nlk").absolute()
    with Processes(tmp_path, [str(command)]) as processes:
        processes.release = request.param
        yield processes


@pytest.mark.parametrize("old_host", [True, False], ids=["released host", "released clients"])
@pytest.mark.parametrize("flags", [[], ["--tls", "--rule", "take=all"]], ids=["plain", "tls"])
def test_a_bot_and_a_person_play_at_the_other_versions_host(nlk, released, old_host, flags):
    hosts, clients = (released, nlk) if old_host else (nlk, released)
    host = hosts.host("--players", 4, "--bots", 2, *flags)
    bot = clients.start("bot", host.address, "--games", 2)
    ann = clients.start("join", host.address, "--games", 2, "--pace", 0, typing="say hi\n" + ENTERS)
    assert ann.finish().count("The shuffle checks out.") == 2
    assert "> hi" in ann.out
    assert "of 2." in bot.finish()
    assert "WARNING" not in bot.out
    assert "main" in clients.start("tables", host.address).finish()
    assert hosts.start("replay", "--verify").finish().startswith("Verified")


def test_a_game_goes_on_when_a_killed_host_and_its_player_are_upgraded(nlk, released):
    flags = ["--players", 4, "--bots", 3, "--seed", "upgrade"]
    host = released.host(*flags)
    join = ["join", host.address, "--name", "Ann", "--pace", 0, "--games", 1]
    ann = released.start(*join, typing="\n\n")
    ann.read_until("Your move")
    moves = ann.read_until(r"(  1\) .*)\n(?:.*\n)*Your move")[1]
    for process in (host, ann):
        process.kill()
        process.wait()
    nlk.host(*flags, port=host.port)
    output = nlk.start(*join, typing=ENTERS).finish()
    assert "You are back where you were." in output
    assert moves_in(re.search(r"  1\) .*", output)[0]) == moves_in(moves) != []
    assert "The shuffle checks out." in output


@only(FIRST)
def test_a_seed_gives_the_arena_the_same_games(nlk, released):
    (nlk.folder / "any.py").write_text("def choose(turn): return turn.random.choice(turn.legal)")

    def losses(version):
        program = f'cmd:"{released.command[0]}" bot'
        run = ["arena", "any.py", program, "hard", "--games", 8, "--seed", 1, "--json"]
        return re.findall(r'"(?:losses|forfeits)": \d+', version.start(*run).finish())

    assert losses(nlk) == losses(released) != []


def test_at_a_released_host_a_client_plays_on_and_says_once_to_upgrade(nlk, released):
    address = released.host("--players", 4, "--bots", 3).address
    typing = "standings\nlock\nmatch 2\n" + ENTERS
    join = ["join", address, "--match", 3, "--games", 1, "--pace", 0]
    output = nlk.start(*join, typing=typing).finish()
    assert (output.count(UPGRADE), output.count("--match did not apply")) == (1, 1)
    assert "The shuffle checks out." in output
    assert nlk.start("bot", address, "--games", 2).finish().count(UPGRADE) == 1


@only(FIRST)
def test_a_list_that_the_released_host_lacks_leads_to_the_same_advice(nlk, released):
    standings = nlk.start("standings", released.host().address)
    standings.finish(1)
    assert UPGRADE in standings.err


@only(SECOND)
@pytest.mark.parametrize("old_host", [True, False], ids=["released host", "released clients"])
def test_the_other_versions_host_is_managed_and_keeps_an_account(nlk, released, old_host):
    hosts, clients = (released, nlk) if old_host else (nlk, released)
    host = hosts.host("--data", "store", "--players", 4, "--bots", 3)
    join = ["join", host.address, "--name", "Ann", "--pace", 0, "--games", 1]
    for version in (hosts, clients):
        version.start(*join, typing=ENTERS).finish()
        # Without her token, only her account tells the host who she is.
        shutil.rmtree(nlk.folder / "home/tokens")
    standings = clients.start("standings", host.address, "--all-time", "--json").finish()
    players = json.loads(standings)["players"]
    assert {player["name"]: player["games"] for player in players} == {"Ann": 2, "normal bot": 6}
    clients.start("admin", "ban", "203.0.113.7", "--data", "store").finish()
    assert "203.0.113.7" in hosts.start("admin", "bans", "--data", "store").finish()


def play_in_a_browser(hosts, gateways, *, with_key):
    host = hosts.host("--data", "store", "--players", 4, "--bots", 3, "--seed", "g1")
    options = []
    if with_key:
        key = hosts.start("admin", "gateway-key", "--data", "store").finish().strip()
        options = ["--key", key]
    url = pages.start_gateway(gateways, host.address, *options)
    with pages.browser_page() as page:
        pages.enter(page, url, "Ann")
        pages.begin_a_game(page)
        assert pages.play_to_the_end(page) != []
    host.read_until("Ann joins table main")
    host.read_until("Game over at table main")


@pages.needs_chromium
def test_a_visitor_plays_at_the_released_host(nlk, released):
    # The first release has no gateway key.
    play_in_a_browser(hosts=released, gateways=nlk, with_key=released.release != FIRST)


@pages.needs_chromium
@only(SECOND)
def test_a_visitor_plays_through_the_released_gateway(nlk, released):
    play_in_a_browser(hosts=nlk, gateways=released, with_key=True)


@pages.needs_chromium
@only(SECOND)
def test_the_released_page_is_told_of_an_upgrade_and_a_reload_finds_its_seat(nlk, released):
    flags = ["--web", "--players", 4, "--bots", 3, "--seed", "g1"]
    host = released.host(*flags)
    with pages.browser_page() as page:
        pages.enter(page, host.url, "Ann")
        pages.begin_a_game(page)
        moves = pages.offered_moves(page)
        host.terminate()
        host.wait()
        nlk.host(*flags, "--web-port", host.web_port, port=host.port)
        page.get_by_text("The game has been upgraded. Reload this page").wait_for()
        page.reload()
        assert sorted(pages.offered_moves(page)) == sorted(moves)


@pytest.mark.parametrize("token_from", ["this client", "the released client"])
def test_a_killed_player_gets_her_seat_back_at_a_released_host_with_a_password(
    nlk, released, token_from
):
    host = released.host("--players", 4, "--bots", 3, "--password", "titok")
    join = ["join", host.address, "--name", "Ann", "--password", "titok", "--pace", 0]
    ann = (nlk if token_from == "this client" else released).start(*join, typing="\n")
    ann.read_until("Your move")
    ann.kill()
    ann.wait()
    output = nlk.start(*join, "--games", 1, typing=ENTERS).finish()
    assert "You are back where you were." in output
    assert ("as a guest" in output) == (released.release == FIRST)
    assert "main" in nlk.start("tables", host.address, "--password", "titok").finish()
    assert "wrong password" not in host.read_until("Game over").string
