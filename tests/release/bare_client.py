"""A blocking client that knows only protocol.md, so that no change to nlk's own can affect it."""

import socket
import ssl

import msgpack

from tests.support.processes import TIMEOUT


class BareClient:
    """One end of a connection, which sends and receives messages as dictionaries."""

    def __init__(self, connection):
        self.connection = connection
        self.heard = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def say(self, kind, /, **fields):
        body = msgpack.packb({"type": kind, **fields})
        self.connection.sendall(len(body).to_bytes(4, "big") + body)

    def hear(self):
        size = int.from_bytes(self._read(4), "big")
        self.heard.append(msgpack.unpackb(self._read(size)))
        return self.heard[-1]

    def until(self, kind):
        while (message := self.hear())["type"] != kind:
            assert message["type"] != "error", message
        return message

    def catch_up(self):
        """Read all that the host has sent so far."""
        self.say("ping")
        self.until("pong")

    def latest(self, kind):
        return [message for message in self.heard if message["type"] == kind][-1]

    def events(self):
        """Return the events of the latest game."""
        events = [event for message in self.heard for event in message.get("events", [])]
        deals = [index for index, event in enumerate(events) if event["type"] == "dealt"]
        return events[deals[-1] :]

    def _read(self, size):
        data = b""
        while len(data) < size:
            received = self.connection.recv(size - len(data))
            assert received, f"the other end hung up after {self.heard[-1:]}"
            data += received
        return data


def connect_with_tls(port):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return BareClient(context.wrap_socket(socket.create_connection(("127.0.0.1", port), TIMEOUT)))
