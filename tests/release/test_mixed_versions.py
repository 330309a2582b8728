"""The last release and this checkout play together. `make test-release` runs these."""

import re
from pathlib import Path

import pytest

from benchmarks.visitor import Visitor
from tests.support.processes import ENTERS, Processes


@pytest.fixture
def released(request, tmp_path):
    command = request.config.getoption("released")
    if not command:
        pytest.skip("`make test-release` installs the release")
    with Processes(tmp_path, [str(Path(command).absolute())]) as processes:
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
    assert re.search(r"  1\) .*", output)[0] == moves
    assert "The shuffle checks out." in output


def test_a_seed_gives_the_arena_the_same_games(nlk, released):
    (nlk.folder / "any.py").write_text("def choose(turn): return turn.random.choice(turn.legal)")

    def losses(version):
        program = f'cmd:"{released.command[0]}" bot'
        run = ["arena", "any.py", program, "hard", "--games", 8, "--seed", 1, "--json"]
        return re.findall(r'"(?:losses|forfeits)": \d+', version.start(*run).finish())

    assert losses(nlk) == losses(released) != []


def test_what_the_released_host_cannot_do_is_said_plainly(nlk, released):
    address = released.host().address
    standings = nlk.start("standings", address)
    standings.finish(1)
    assert "too old" in standings.err
    typing = "standings\nlock\nmatch 2\nbegin\nquit\n"
    output = nlk.start("join", address, "--match", 3, typing=typing).finish()
    assert (output.count("too old"), output.count("--match did not apply")) == (4, 1)


async def test_a_visitor_plays_at_the_released_host(nlk, released):
    host = released.host("--players", 4, "--bots", 3)
    web = nlk.start("web", host.address, "--bind", "127.0.0.1", "--web-port", 0)
    visitor = Visitor(int(web.read_until(r"on port (\d+)")[1]))
    assert await visitor.enter("Ann", settings={"pace": 0}) is None
    async with visitor.page() as page:
        await page.tap("ready")
        await page.until(lambda view: view["hand"] is not None or view["centre"].get("leftWith"))
        assert len(page.view["seats"]) == 4
