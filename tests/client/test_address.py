import socket

import pytest

from nlk_client import Address, ClientError


@pytest.mark.parametrize(
    ("text", "host", "port"),
    [
        ("localhost", "localhost", 7000),
        (" 127.0.0.1:7001 ", "127.0.0.1", 7001),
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


async def test_an_unknown_host_is_named(monkeypatch):
    def no_such_name(*_args, **_kwargs):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    with pytest.raises(ClientError, match=r"Cannot find a machine named nowhere\.invalid"):
        await Address("nowhere.invalid").open()
