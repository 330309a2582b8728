"""A client with the flaws that its arguments name."""

import os
import socket
import sys
import time

import msgpack

flaws = sys.argv[1:]
if "deaf" in flaws:
    time.sleep(3600)
host, port = os.environ["NLK_ADDRESS"].split(":")
link = socket.create_connection((host, int(port)))
link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
stream = link.makefile("rb")
EVENTS = "dealt drew kept gave trump led beat threw took discarded out ended"


def send(**message):
    body = msgpack.packb(message)
    order = "little" if "little-endian" in flaws else "big"
    link.sendall(len(body).to_bytes(4, order) + body)


def receive():
    if "one-frame-a-read" in flaws:
        return msgpack.unpackb(link.recv(1 << 20)[4:])
    read = link.recv if "short-reads" in flaws else stream.read
    length = int.from_bytes(read(4)[2 if "16-bit" in flaws else 0 :], "big")
    return msgpack.unpackb(read(length))


send(type="hello", protocol=1, name="Flawed")
send(type="join", table="mine" if "own-table" in flaws else os.environ["NLK_TABLE"])
heard, CURIOUS = set(), {"tables", "chat", "error"}
if "curious" in flaws:
    send(type="list_tables")
    send(type="chat", text="hello")
    send(type="configure", players=9)
send(type="ready")
turns = number = 0
while True:
    message = receive()
    heard.add(kind := message["type"])
    assert "strict-types" not in flaws or kind in ("welcome", "table", "events", "turn")
    if kind == "turn":
        assert "strict-fields" not in flaws or len(message) == 4
        assert "curious" not in flaws or (message["seconds"] == 700 and heard >= CURIOUS)
        assert "four-seats" not in flaws or len(message["view"]["counts"]) == 4
        turns += 1
        assert "three-turns" not in flaws or turns <= 3
        if "hangs" in flaws:
            time.sleep(3600)
        move = "draw" if "illegal" in flaws else message["legal"][0]
        send(type="move", turn=message["turn"], move=move)
    if kind == "table":
        assert "standard-rules" not in flaws or message["rules"]["take"] == "unbeaten"
        assert "needs-seat" not in flaws or message["seat"]
    if kind == "error" and "timid" in flaws:
        sys.exit(message["message"])
    if kind == "events":
        assert message["n"] in (0, number)
        number = message["n"] + len(message["events"])
    for event in message.get("events", []):
        assert "strict-events" not in flaws or event["type"] in EVENTS
        if event["type"] == "ended":
            turns = 0
            assert "needs-loser" not in flaws or event["loser"] >= 0
            if "one-game" in flaws or "bad-end" in flaws:
                sys.exit("bad-end" in flaws)
            send(type="ready")
