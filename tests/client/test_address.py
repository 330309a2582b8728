import socket
import ssl

import pytest

from nlk_client import Address, ClientError
from nlk_client.connection import tls
from nlk_client.errors import Unreachable


@pytest.mark.parametrize(
    ("text", "host", "port"),
    [
        ("localhost", "localhost", 7000),
        (" 127.0.0.1:7001 ", "127.0.0.1", 7001),
        ("laptop.local:7001/", "laptop.local", 7001),
        ("TCP://laptop:7001", "laptop", 7001),
        ('nlk join "[::1]:7001"', "::1", 7001),
        ("<laptop:7001>.", "laptop", 7001),
        ("::1", "::1", 7000),
        ("[::1]", "::1", 7000),
        ("[::1]:7001", "::1", 7001),
        ("[fe80::1%eth0]:1", "fe80::1%eth0", 1),
    ],
)
def test_addresses_are_read_and_written_back(text, host, port):
    assert Address.parse(text) == Address(host, port) == Address.parse(str(Address(host, port)))


@pytest.mark.parametrize(
    "text", ["", ":7000", "7000", "a:", "a:b", "a:0", "a:65536", "[::1", "[a]:1", "http://a", "a b"]
)
def test_a_bad_address_is_refused_with_advice(text):
    with pytest.raises(ValueError, match=r"[Ww]rite|Ports go"):
        Address.parse(text)


def test_a_pasted_tls_address_may_end_in_a_slash():
    assert Address.parse(f"tls://a:1/{'F' * 32}/") == Address("a", 1, True, "f" * 32)


@pytest.mark.parametrize("cause", [ssl.SSLZeroReturnError(), ssl.SSLEOFError(), ConnectionError()])
def test_a_hang_up_in_the_tls_handshake_is_worth_another_try(cause):
    assert isinstance(tls._explain(cause, "a"), Unreachable)


async def test_an_unknown_host_is_named(monkeypatch):
    def no_such_name(*_args, **_kwargs):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    with pytest.raises(ClientError, match=r"Cannot find a machine named nowhere\.invalid"):
        await Address("nowhere.invalid").open()
