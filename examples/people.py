"""A whole NLK client for people; see ../protocol.md. Run `python people.py HOST PORT NAME`.

It knows no rules: it asks the host for the view, and offers the moves that the host lists.
"""

import os
import socket
import sys
import threading
import time
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import msgpack

HELP = "Type: tables, join TABLE, watch TABLE, bot, ready, say TEXT, leave, quit, or a move."
REQUESTS = {"tables": "list_tables", "bot": "add_bot", "ready": "ready", "leave": "leave"}
# After these errors the host hangs up, and it would do so again.
HOPELESS = {"bad_name", "banned", "replaced", "tls_required", "too_many_guesses", "wrong_password"}
state = SimpleNamespace(link=None, token=None, prompt=None, drawn=None, names=[], chat=set())
lock = threading.Lock()  # Only the thread that holds it may send, print or change the state.


def show(*parts: object) -> None:
    """Print one line. Others chose some of its text, so no control character may get through."""
    line = " ".join(map(str, parts))
    print("".join(letter if letter.isprintable() else "?" for letter in line), flush=True)


def send(kind: str, **fields: object) -> None:
    body = msgpack.packb({"type": kind, **fields})
    if state.link:
        with suppress(OSError):  # The reading notices a lost connection.
            state.link.sendall(len(body).to_bytes(4, "big") + body)


def draw(view: dict[str, Any]) -> None:
    for seat, name in enumerate(view["names"]):
        top = view["tops"][seat] if view["phase"] == 1 else ""
        show(f"Seat {seat}, {name}: {view['counts'][seat]} cards", top)
    if view["phase"] == 1:
        show(f"Talon: {view['talon']}. Drawn:", view.get("drawn", "nothing"))
    else:
        show(f"Trumps: {view['trump']}. On the table:", *view["table"])
    if state.prompt:
        show("Your cards:", *view["hand"])
        show("Your move:", ", ".join(state.prompt["legal"]))


def hear(message: dict[str, Any]) -> None:
    if message["type"] in ("welcome", "events", "left") or message.get("code") == "timeout":
        state.prompt = None
    match message["type"]:
        case "welcome" if not message.get("revision"):
            sys.exit("That host is too old to answer `get_view`. Ask for an upgrade.")
        case "welcome":
            state.token = message["token"]
            show(f"You are {message['name']}.", HELP)
            if not message.get("table"):
                send("list_tables")
        case "tables":
            for table in message["tables"]:
                show(f"Table {table['table']}, {table['free']} free:", *table["names"])
        case "table" if message.get("paused_by"):
            show(message["paused_by"], "has paused the table.")
        case "table" if not message["playing"]:
            players = message["players"]
            show(f"At {message['table']}:", *[player["name"] for player in players])
            show("Not ready:", *[player["name"] for player in players if not player["ready"]])
            if seconds := message.get("wait_ends_in"):
                show(f"In {seconds} seconds, the game starts without them.")
        case "events":
            for event in message["events"]:
                if event["type"] == "dealt":
                    state.names = event["names"]
                elif event["type"] == "ended":
                    loser = event.get("loser")
                    show("Game over.", "Nobody" if loser is None else state.names[loser], "loses.")
                elif "seat" in event and not message.get("replay"):
                    show(" ", state.names[event["seat"]], event["type"], event.get("card", ""))
            send("get_view")
        case "turn" if len(message["legal"]) == 1:
            send("move", turn=message["turn"], move=message["legal"][0])
        case "turn":
            state.prompt, state.drawn = message, None
            send("get_view")
        case "view" if message.get("game") and state.drawn != (message["game"], message["n"]):
            state.drawn = (message["game"], message["n"])  # Several requests may get one view.
            draw(message)
        case "chat" | "recent_chat":
            for line in message.get("lines", [message]):
                if line["id"] not in state.chat:
                    state.chat.add(line["id"])
                    show(f"<{line['name']}>", line["text"])
        case "error":
            show(message["message"])
            if message["code"] in HOPELESS:
                sys.exit(1)
            if message["code"] == "bad_token":
                state.token = None


def read_keyboard() -> None:
    # Python cannot exit cleanly while a thread waits in `sys.stdin`, so this opens its own copy.
    for line in open(os.dup(0), encoding=sys.stdin.encoding, errors="replace"):  # noqa: SIM115
        word, _, rest = line.strip().partition(" ")
        with lock:
            if word == "quit":
                break
            if word in REQUESTS:
                send(REQUESTS[word])
            elif word in ("join", "watch"):
                send("join", table=rest, watch=word == "watch")
            elif word == "say":
                send("chat", text=rest)
            elif state.prompt and line.strip() in state.prompt["legal"]:
                send("move", turn=state.prompt["turn"], move=line.strip())
                state.prompt = None
            else:
                show(HELP)
    with lock:
        send("leave")
        os._exit(0)


def keep_pinging() -> None:
    while True:  # If the link dies, no `pong` comes, and so the reading times out.
        time.sleep(5)
        with lock:
            send("ping")


if len(sys.argv) != 4 or not sys.argv[2].isdecimal():
    sys.exit("Usage: python people.py HOST PORT NAME")
address, password = (sys.argv[1], int(sys.argv[2])), os.environ.get("NLK_PASSWORD")
sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
threading.Thread(target=read_keyboard, daemon=True).start()
threading.Thread(target=keep_pinging, daemon=True).start()
with suppress(KeyboardInterrupt):
    while True:
        with suppress(OSError, ValueError), socket.create_connection(address, timeout=20) as link:
            with lock:
                state.link = link
                send("hello", protocol=1, name=sys.argv[3], token=state.token, password=password)
            with link.makefile("rb") as stream:
                while 0 < (length := int.from_bytes(stream.read(4), "big")) <= 2**20:
                    message = msgpack.unpackb(stream.read(length))
                    with lock:
                        hear(message)
        with lock:
            show("There is no connection to the host. Trying again...")
        time.sleep(1)
