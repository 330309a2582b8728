"""Each mistake gives one helpful line and a non-zero exit."""

import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from nlk_cli.commands.admin import admin
from nlk_cli.main import main
from tests.support.processes import NLK


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("join localhost:seven", "HOST:PORT"),
        ("join", "Missing argument"),
        ("tables --password localhost", "Put it first"),
        ("join localhost --pace nan", "seconds"),
        ("join localhost --games 0", "--games"),
        ("join localhost --name " + "x" * 40, "at most 32"),
        ("join localhost --wach", "--watch"),
        ("play --rule take=some", "take=unbeaten, take=all"),
        ("play --rule jokers=2", "The rules are giving"),
        ("play --players 3", "4<=x<=9"),
        ("bot localhost --bot wise", "easy"),
        ("host --bind 127.0.0.1 --players 4 --bots 5", "more than the 4 seats"),
        ("host --bind 127.0.0.1 --port 70000", "65535"),
        ("host --bind 192.0.2.254 --port 0", "not an address of this machine"),
    ],
)
def test_a_bad_option(arguments, advice, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["nlk", *arguments.split()])
    with pytest.raises(SystemExit) as stopped:
        main()
    (line,) = capsys.readouterr().err.splitlines()
    assert stopped.value.code
    assert advice in line


@pytest.mark.skipif(sys.platform == "win32", reason="its console is always there")
def test_a_password_with_no_terminal_to_type_it_at(nlk):
    command = [*NLK, "host", "--bind", "127.0.0.1", "--port", "0", "--password"]
    options = {"capture_output": True, "text": True, "start_new_session": True}
    host = subprocess.run(command, input="", env=nlk.env, **options)
    assert host.returncode == 1
    assert "set NLK_PASSWORD" in host.stderr


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ('{"version": 1, "address": "", "token": ""}', "admin.json is damaged"),
        ('{"version": 1, "addr', "admin.json is damaged"),
        ('{"version": 2}', "Upgrade nlk"),
    ],
)
def test_an_admin_file_that_cannot_be_used(content, advice, tmp_path):
    (tmp_path / "admin.json").write_text(content)
    result = CliRunner().invoke(admin, ["players", "--data", str(tmp_path)])
    assert result.exit_code == 1
    assert advice in result.output


def test_a_port_in_use(nlk):
    with socket.create_server(("127.0.0.1", 0)) as other:
        line = nlk.fails("host", "--bind", "127.0.0.1", "--port", other.getsockname()[1])
    assert all(words in line for words in ("already in use", "AirPlay", "--port"))


@pytest.mark.parametrize("command", ["join", "bot", "tables"])
def test_a_refused_connection(nlk, command):
    with socket.create_server(("127.0.0.1", 0)) as closed_soon:
        port = closed_soon.getsockname()[1]
    assert "refused. Is `nlk host` running" in nlk.fails(command, f"127.0.0.1:{port}")


def test_a_web_server_is_no_host(nlk):
    with socket.create_server(("127.0.0.1", 0)) as server:
        client = nlk.start("join", f"127.0.0.1:{server.getsockname()[1]}")
        with server.accept()[0] as link:
            link.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            client.finish(1)
    assert "not an NLK host" in client.err


def test_a_latecomer_at_a_full_table_waits_and_gets_the_next_seat(nlk):
    host = nlk.host("--players", 4)
    clients = [nlk.start("join", host.address, "--name", name) for name in "ABCD"]
    for client in clients:
        client.read_until("Waiting for")
    bot = nlk.start("bot", host.address)
    bot.read_until("Waiting for a seat")
    nlk.start("join", host.address, "--name", "Late").read_until("in the queue")
    clients[0].finish()
    clients[1].read_until("Late sits down")


def test_a_host_that_goes_away(nlk):
    host = nlk.host()
    client = nlk.start("bot", host.address, "--reconnect", 0.3)
    client.read_until("Joined")
    host.kill()
    client.finish(1)
    assert "Reconnecting" in client.out
    (line,) = client.err.splitlines()
    assert "The host has gone away" in line
