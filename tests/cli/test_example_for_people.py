"""examples/people.py, as a person would use it."""

import socket
import sys

from tests.support.processes import ROOT, TIMEOUT
from tests.support.rig import frame

PEOPLE = [sys.executable, str(ROOT / "examples/people.py"), "127.0.0.1"]
QUESTION = r"Your move: ([^,\n]+).*"


def test_it_plays_and_chats_through_a_restart_of_the_host(nlk):
    flags = ["--players", 4, "--bots", 2, "--seed", "people"]
    host = nlk.host(*flags)
    anna = nlk.spawn([*PEOPLE, str(host.port), "Anna"])
    anna.read_until("Table main, 4 free: Badger Crane")
    anna.type("join main\nbot\nsay Szia\nready\n")
    anna.read_until("<Anna> Szia")
    question = anna.read_until(QUESTION)

    host.kill()
    host.wait(TIMEOUT)
    anna.read_until("no connection")
    nlk.host(*flags, port=host.port)
    anna.read_until("You are Anna[.]")
    assert anna.read_until(QUESTION)[0] == question[0]
    anna.type("say Back again\n")
    anna.read_until("<Anna> Back again")

    while question[1]:
        anna.type(f"{question[1]}\n")
        question = anna.read_until(rf"{QUESTION}|Game over[.] \w+ loses")
    anna.type("quit\n")
    anna.finish()


def test_it_shows_each_line_once_and_no_control_character(nlk):
    evil = "\x1b[2J\x9b\r\n\u202e"
    first, second = ({"id": text, "name": evil, "text": text + evil} for text in ("one", "two"))
    messages = [
        {"type": "welcome", "protocol": 1, "name": evil, "token": "t", "revision": 1},
        {"type": "tables", "tables": [{"table": evil, "free": 1, "names": [evil]}]},
        {"type": "chat", **first},
        {"type": "recent_chat", "lines": [first, second]},
        {"type": "error", "code": "replaced", "message": evil},
    ]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        anna = nlk.spawn([*PEOPLE, str(listener.getsockname()[1]), "Anna"])
        with listener.accept()[0] as link:
            link.sendall(b"".join(map(frame, messages)))
            anna.wait(TIMEOUT)
    lines = anna.finish(1).removesuffix("\n").split("\n")
    assert len(lines) == len(messages)
    assert all(line.isprintable() for line in lines)
    assert [line.split()[1][:3] for line in lines[2:4]] == ["one", "two"]
