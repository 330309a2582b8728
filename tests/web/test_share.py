"""`nlk host --share` with a stand-in for cloudflared, in real processes."""

import json
import os
import re
import signal
from contextlib import suppress

import psutil
import pytest

from tests.support.internet import LINK
from tests.support.processes import ENTERS, ROOT, TIMEOUT, code_block

GAME = ("--players", 4, "--bots", 1, "--seed", "share")


def phone_at(visit, link):
    return visit(link, ignore_https_errors=True)


def test_a_phone_a_terminal_and_a_bot_finish_their_game_after_the_tunnels_death(
    nlk, internet, visit
):
    host = internet.host(*GAME, "--tls", "--trace")

    def join(link):
        flags = ["--games", 1, "--reconnect", 0]
        terminal = nlk.start("join", link, "--name", "Bob", "--pace", 0, *flags, typing=ENTERS)
        return terminal, nlk.start("bot", link, "--name", "Robo", *flags)

    phone = phone_at(visit, host.link).enter("Anna")
    terminal, bot = join(host.link)
    phone.see("Bob")
    phone.see("Robo")
    phone.start()
    assert phone.play_until(lambda moves: "take" in moves)
    seats = internet.admin("tables").splitlines()[1]
    os.kill(internet.starts[0]["pid"], signal.SIGKILL)
    assert "killed by signal 9" in host.read_until("No tunnel is open.*")[0]
    new_link = host.read_until(LINK)[1]
    assert new_link != host.link
    assert new_link.endswith(f"/#{host.key}")
    assert (terminal.wait(TIMEOUT), bot.wait(TIMEOUT)) == (1, 1)
    phone.see("If you are sent a new link, open that one.")

    phone.page.goto(new_link)
    phone.type_name("Anna")
    phone.page.get_by_role("button", name="That is me").click()
    number = phone.page.inner_text(".number")
    assert re.search(rf"{number} +Anna", internet.admin("requests"))
    internet.admin("approve", number)
    phone.page.wait_for_selector('[data-move="take"]')
    # The others have 30 seconds from now, which a busy machine may need just to start them.
    phone.tap("menu")
    phone.tap("ask_to_pause")
    phone.tap("pause", "30")
    terminal, bot = join(new_link)
    terminal.read_until("You are back where you were")
    phone.see("Robo is back")
    phone.page.click('[data-callout-action="unpause"]')
    assert internet.admin("tables").splitlines()[1] == seats
    phone.play_until()
    assert "Game over" in terminal.finish()
    bot.finish()
    standings = json.loads(nlk.start("standings", new_link, "--json").finish())["players"]
    games = {row["name"]: row["games"] for row in standings}
    assert games == {"Anna": 1, "Bob": 1, "Robo": 1, "normal bot": 1}
    host.terminate()
    assert host.key not in host.finish()


def test_strangers_are_kept_out_on_every_port_and_a_new_link_keeps_out_the_old(nlk, internet):
    host = internet.host()
    page = host.link.partition("#")[0]
    for address in (page, host.local_link.partition("#")[0], f"127.0.0.1:{host.port}"):
        assert "by invitation" in nlk.fails("tables", address)
    assert "by invitation" in nlk.fails("join", host.link[:-1])
    assert "main" in nlk.start("tables", f"127.0.0.1:{host.port}", "--password", host.key).finish()
    assert "main" in nlk.start("tables", f"<{host.link}>.", NLK_PASSWORD="another's").finish()
    new_link, local_link = internet.admin("new-link").splitlines()
    assert host.read_until(LINK)[1] == new_link
    assert "by invitation" in nlk.fails("bot", host.link)
    assert "main" in nlk.start("tables", local_link).finish()


def test_the_tunnel_ends_with_a_killed_host_whose_key_stays(nlk, internet):
    host = internet.host()
    tunnel = psutil.Process(internet.starts[0]["pid"])
    host.kill()
    with suppress(psutil.NoSuchProcess):
        while tunnel.status() != psutil.STATUS_ZOMBIE:
            with suppress(psutil.TimeoutExpired):
                tunnel.wait(0.1)
    assert internet.host().key == host.key


def test_the_host_serves_its_network_while_no_tunnel_can_be_opened(nlk, internet):
    (internet.folder / "offline").touch()
    host = internet.start_host()
    assert "failed to request quick Tunnel" in host.read_until("No tunnel is open.*")[0]
    assert "main" in nlk.start("tables", host.read_until(r"go on at:\n +(\S+)")[1]).finish()
    assert "No tunnel is open" in nlk.fails("admin", "status", "--data", "store")
    (internet.folder / "offline").unlink()
    assert "main" in nlk.start("tables", host.read_until(LINK)[1]).finish()


def test_a_replaced_gateway_keeps_the_tunnel(nlk, internet):
    host = internet.host()
    status = json.loads(internet.admin("status", "--json"))
    os.kill(status["children"][0]["pid"], signal.SIGKILL)
    host.read_until("It is back")
    assert "main" in nlk.start("tables", host.link).finish()
    assert len(internet.starts) == 1


def test_a_users_own_tunnel_is_left_out_of_it(nlk, internet):
    (nlk.folder / ".cloudflared").mkdir()
    (nlk.folder / ".cloudflared" / "config.yml").write_text("ingress: []")
    nlk.env |= {"TUNNEL_NAME": "mine", "NLK_PASSWORD": "szia", "TUNNEL_TRANSPORT_PROTOCOL": "http2"}
    internet.host()
    (start,) = internet.starts
    assert "--config=" in start["arguments"]
    passed_on = {name for name in start["variables"] if re.match("TUNNEL_|NLK_PASSWORD", name)}
    assert passed_on == {"TUNNEL_TRANSPORT_PROTOCOL"}


def test_with_no_cloudflared_it_says_how_to_install_it(nlk):
    line = nlk.fails("host", "--share", "--bind", "127.0.0.1", "--port", 0, PATH=str(nlk.folder))
    assert re.search("needs .* cloudflared.*(Install|Download) it", line)
    assert not (nlk.folder / "home").exists()


def test_the_operator_who_plays_is_shown_each_link_and_the_log_file_has_no_key(nlk, internet):
    host = internet.start_host("--play", "--name", "Olga", "--trace", "--bots", 3, "--pace", 0)
    link = host.read_until(LINK)[1]
    ann = nlk.start("join", link, "--name", "Ann", "--reconnect", 0)
    ann.read_until("Welcome to NLK")
    ann.type("code\n")
    code = ann.read_until(r"\n(\w{4}-\w{4})\n")[1]
    os.kill(internet.starts[0]["pid"], signal.SIGKILL)
    new_link = host.read_until(r"The link has changed.*\n +(\S+)")[1]
    laptop = nlk.start("join", new_link, "--name", "Ann", "--code", code, NLK_HOME="laptop")
    laptop.type("devices\n")
    laptop.read_until(r"(?s)you are Ann, .*this device.*2\. nlk")
    newest_link = internet.admin("new-link").splitlines()[0]
    assert host.read_until(r"The link has changed.*\n +(\S+)")[1] == newest_link
    host.finish()
    log = (nlk.folder / "store" / "host.log").read_text("utf-8")
    assert new_link.partition("#")[0] + "#***" in log
    assert not re.search("|".join([link[-32:], newest_link[-32:], code]), log)


def test_the_bot_in_protocol_md_plays_from_another_origin_at_a_private_table(nlk, internet, visit):
    library = ROOT / "examples/javascript/node_modules/@msgpack/msgpack/dist.umd/msgpack.min.js"
    if not library.exists():
        pytest.skip("needs `npm install` in examples/javascript")
    host = internet.host()
    link = host.link.replace("#", "?private=den#") + "." + "7" * 32
    ann = nlk.start("join", link, "--name", "Ann", "--pace", 0, "--games", 1)
    ann.read_until("Private")
    other_site = phone_at(visit, host.local_link.partition("#")[0] + "health")
    other_site.page.add_script_tag(path=library)
    script = "const {encode, decode} = MessagePack;" + code_block("protocol.md", "js")
    other_site.page.add_script_tag(content=script)
    with other_site.page.expect_console_message(lambda message: message.text == "Game over."):
        other_site.page.evaluate("link => play(link)", link)
        ann.read_until("Browser bot")
        assert "den" not in nlk.start("tables", host.link).finish()
        assert "Ann, Browser bot" in nlk.start("tables", link).finish()
        ann.type("start\n" + ENTERS)
        assert "Game over" in ann.finish()


def test_the_new_link_alone_leads_a_terminal_back_to_its_name_and_its_private_table(nlk, internet):
    host = internet.host()
    private = host.link.replace("#", "?private=den#") + "." + "5" * 32
    bob = nlk.start("join", private, "--name", "Bob", "--reconnect", 0)
    bob.read_until("den")
    os.kill(internet.starts[0]["pid"], signal.SIGKILL)
    new_link = host.read_until(LINK)[1]
    assert bob.wait(TIMEOUT) == 1
    nlk.start("join", new_link).read_until("You are back where you were")
    assert re.search(r"private \w+ +waiting, called den .* Bob", internet.admin("tables"))
