"""A link gives the same result however it is pasted, and its keys show nowhere by accident."""

import pytest

from nlk_client.connection.invitation import Invitation
from nlk_client.text.links import link_tail
from nlk_net.protocol.framing import frame
from nlk_net.protocol.replies import DeviceCode, Listing, Said
from nlk_net.protocol.requests import Hello, Join, Prove
from nlk_net.protocol.tracing import Tracer

KEY, TABLE_KEY = "0123456789abcdef" * 2, "fedcba9876543210" * 2
NAME = "four-random-words.trycloudflare.com"
LINK = f"https://{NAME}/?private=a+d%C3%A9n#{KEY}.{TABLE_KEY}"


@pytest.mark.parametrize(
    "pasted",
    [
        f" {LINK}\n",
        f"{LINK}.",
        f"<{LINK}>",
        f"“{LINK}”",
        f"nlk join '{LINK}'",
        f"Play with us (here: {LINK}), at eight!",
        f"[cards]({LINK})",
        f"\u200e{LINK}\u200b",
        LINK.removeprefix("https://"),
        LINK.replace("https", "Https").replace(NAME, NAME.upper() + ":443"),
        LINK.replace("?", "\\?").replace("=", "\\=").replace("#", "\\#"),
        LINK.replace("/?", "/index.html?fbclid=abc&amp;"),
        LINK.replace("/?", "?"),
        LINK.replace("#", "%23"),
    ],
)
def test_a_link_is_read_as_people_paste_it(pasted):
    invitation = Invitation.parse(pasted)
    assert invitation.text == LINK
    assert invitation.place() == Join("a dén", key=TABLE_KEY)
    assert invitation.endpoint.origin == f"https://{NAME}"
    assert KEY not in repr(invitation) + str(invitation.endpoint)


@pytest.mark.parametrize(
    ("pasted", "text"),
    [
        (f"{NAME}#{KEY}", f"https://{NAME}/#{KEY}"),
        (f"192.168.1.20:7080/#{KEY}", f"http://192.168.1.20:7080/#{KEY}"),
        ("http://192.168.1.20:7080.", "http://192.168.1.20:7080/"),
        ("http://[::1]:7080", "http://[::1]:7080/"),
        (
            "https://kártya.example/cards?table=den#_=_",
            "https://xn--krtya-xqa.example/cards/?table=den",
        ),
        (f"cards.example/nlk/#{KEY}", f"https://cards.example/nlk/#{KEY}"),
        ("[https://a.test/](https://a.test/)", "https://a.test/"),
        ("**https://a.test/**", "https://a.test/"),
        ("cards.example:7001", "cards.example:7001"),
        (f'"cards.example?private=den#.{KEY}"', f"cards.example:7000?private=den#.{KEY}"),
    ],
)
def test_other_links_and_addresses(pasted, text):
    assert Invitation.parse(pasted).text == text
    assert Invitation.parse(text).text == text


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        (LINK[:-3], "cut short"),
        (LINK.partition("#")[0], "cut short"),
        ("https://a.test:99999/", "is not a link"),
        ("https:///", "is not a link"),
        ("http://[::1/", "is not a link"),
        ("https://a.test/" + "a" * 3000, "at most 2000"),
    ],
)
def test_a_spoiled_link_is_refused_with_its_cause(pasted, cause):
    with pytest.raises(ValueError, match=cause):
        Invitation.parse(pasted)


def test_another_table_than_the_links_does_not_get_its_key():
    assert Invitation.parse(LINK).place("other") == Join("other")


def test_a_trace_shows_no_key_and_no_code():
    lines = []
    tracer = Tracer(lines.append)
    for request in (Hello(1, "Ann", password=KEY), Join(key=TABLE_KEY), Prove(device_code="7KQ2")):
        tracer.from_client(frame(request))
    for reply in (
        Said("Ann", LINK),
        Listing(((LINK, "7KQ2-M9XD is the code"),), 1),
        DeviceCode("7KQ2", "Ann", 1),
    ):
        tracer.from_host(frame(reply))
    assert len(lines) == 6
    assert [line for line in lines if KEY in line or TABLE_KEY in line or "7KQ2" in line] == []


@pytest.mark.parametrize("table", ["Room #1", "St.", "a&b=c", "100%", "(den)*", "why?"])
@pytest.mark.parametrize("key", ["", KEY])
def test_our_own_link_leads_to_its_table_whatever_that_is_called(table, key):
    invitation = Invitation.parse(f"https://{NAME}/{link_tail(Join(table), key)}")
    assert (invitation.table, invitation.host_key) == (table, key)
