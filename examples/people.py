"""A whole NLK client for people; see ../protocol.md. Run `python people.py HOST PORT NAME`.

One thread reads the host and another the keyboard. Each queues calls of the client's methods, and
the main thread makes them one at a time. The client knows no rules: it asks the host for the view.
"""

import os
import queue
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import msgpack

HELP = "Type: tables, join TABLE, watch TABLE, bot, ready, say TEXT, leave, quit, or a move."
REQUESTS = {"tables": "list_tables", "bot": "add_bot", "ready": "ready", "leave": "leave"}
# After these errors the host hangs up, and it would do so again.
HOPELESS = {"bad_name", "banned", "replaced", "tls_required", "too_many_guesses", "wrong_password"}
Fields = dict[str, Any]
news: queue.Queue[tuple[Any, ...]] = queue.Queue(maxsize=100)


def show(*parts: object) -> None:
    """Print one line. Others chose some of its text, so no control character may get through."""
    line = " ".join(map(str, parts))
    print("".join(letter if letter.isprintable() else "?" for letter in line), flush=True)


def read_host(address: tuple[str, int]) -> None:
    while True:
        with suppress(OSError, ValueError), socket.create_connection(address, timeout=20) as link:
            news.put((client.connected, link))
            with link.makefile("rb") as stream:
                while 0 < (length := int.from_bytes(stream.read(4), "big")) <= 2**20:
                    news.put((client.heard, msgpack.unpackb(stream.read(length))))
        news.put((client.lost,))
        time.sleep(1)


def read_keyboard() -> None:
    # Python cannot exit cleanly while a thread waits in `sys.stdin`, so this opens its own copy.
    with open(os.dup(0), encoding=sys.stdin.encoding, errors="replace") as keyboard:
        for line in keyboard:
            news.put((client.typed, line.strip()))
    news.put((client.typed, "quit"))


class Client:
    def __init__(self, name: str) -> None:
        self.name = name
        self.link: socket.socket | None = None
        self.token: str | None = None
        self.prompt: Fields | None = None
        self.drawn: object = None  # This keeps the same view from being drawn twice.
        self.names: list[str] = []  # These are the players of the latest game, by seat.
        self.chat_shown: set[str] = set()

    def send(self, kind: str, **fields: object) -> None:
        body = msgpack.packb({"type": kind, **fields})
        if self.link:
            with suppress(OSError):  # The reading thread notices a lost connection.
                self.link.sendall(len(body).to_bytes(4, "big") + body)

    def connected(self, link: socket.socket) -> None:
        self.link = link
        password = os.environ.get("NLK_PASSWORD")
        self.send("hello", protocol=1, name=self.name, token=self.token, password=password)

    def lost(self) -> None:
        show("There is no connection to the host. Trying again...")
        self.link = self.prompt = self.drawn = None

    def typed(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        if word == "quit":
            self.send("leave")
            sys.exit()
        elif word in REQUESTS:
            self.send(REQUESTS[word])
        elif word in ("join", "watch"):
            self.send("join", table=rest, watch=word == "watch")
        elif word == "say":
            self.send("chat", text=rest)
        elif self.prompt and line in self.prompt["legal"]:
            self.send("move", turn=self.prompt["turn"], move=line)
            self.prompt = None
        else:
            show(HELP)

    def heard(self, message: Fields) -> None:
        match message["type"]:
            case "welcome" if not message.get("revision"):
                sys.exit("That host is too old to answer `get_view`. Ask for an upgrade.")
            case "welcome":
                self.token = message["token"]
                show(f"You are {message['name']}.", HELP)
                if not message.get("table"):
                    self.send("list_tables")
            case "left":
                self.prompt = None
                self.send("list_tables")
            case "tables":
                for table in message["tables"]:
                    show(f"Table {table['table']}, {table['free']} free:", *table["names"])
            case "table" if not message["playing"]:
                players = message["players"]
                show(f"At {message['table']}:", *[player["name"] for player in players])
                show("Not ready:", *[player["name"] for player in players if not player["ready"]])
            case "events":
                self.prompt = None
                for event in message["events"]:
                    self.tell(event, message.get("replay", False))
                self.send("get_view")
            case "turn" if len(message["legal"]) == 1:
                self.send("move", turn=message["turn"], move=message["legal"][0])
            case "turn":
                self.prompt = message
                self.send("get_view")
            case "view" if message.get("game"):
                self.draw(message)
            case "chat" | "recent_chat":
                for line in message.get("lines", [message]):
                    if line["id"] not in self.chat_shown:
                        self.chat_shown.add(line["id"])
                        show(f"<{line['name']}>", line["text"])
            case "error":
                show(message["message"])
                if message["code"] in HOPELESS:
                    sys.exit(1)
                elif message["code"] == "bad_token":
                    self.token = None
                elif message["code"] == "timeout":
                    self.prompt = None

    def tell(self, event: Fields, is_replay: bool) -> None:
        if event["type"] == "dealt":
            self.names = event["names"]
        elif event["type"] == "ended":
            loser = event.get("loser")
            show("Game over.", "Nobody" if loser is None else self.names[loser], "loses.")
        elif "seat" in event and not is_replay:
            show(" ", self.names[event["seat"]], event["type"], event.get("card", ""))

    def draw(self, view: Fields) -> None:
        if self.drawn == (view["game"], view["n"], self.prompt) or view.get("over"):
            return
        self.drawn = (view["game"], view["n"], self.prompt)
        for seat, name in enumerate(view["names"]):
            top = view["tops"][seat] if view["phase"] == 1 else ""
            show(f"Seat {seat}, {name}: {view['counts'][seat]} cards", top)
        if view["phase"] == 1:
            show(f"Talon: {view['talon']}. Drawn:", view.get("drawn", "nothing"))
        else:
            show(f"Trumps: {view['trump']}. On the table:", *view["table"])
        if view.get("hand"):
            show("Your cards:", *view["hand"])
        if self.prompt:
            show("Your move:", ", ".join(self.prompt["legal"]))


if len(sys.argv) != 4 or not sys.argv[2].isdecimal():
    sys.exit("Usage: python people.py HOST PORT NAME")
sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
client = Client(sys.argv[3])
threading.Thread(target=read_host, args=[(sys.argv[1], int(sys.argv[2]))], daemon=True).start()
threading.Thread(target=read_keyboard, daemon=True).start()
with suppress(KeyboardInterrupt):
    while True:
        try:
            method, *arguments = news.get(timeout=5)
        except queue.Empty:
            client.send("ping")  # If no `pong` comes, the reading times out and connects again.
        else:
            method(*arguments)
