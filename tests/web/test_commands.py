import re
import socket
import ssl

import httpx
import pytest

from benchmarks.visitor import Visitor
from nlk_client.text.qr_code import qr_lines
from nlk_net.io.certificate import OWN_FILE, own_certificate
from tests.support.processes import TIMEOUT
from tests.support.rig import Guest, Rig

WEB = ["--bind", "127.0.0.1", "--web-port", 0]


def status(url, **options):
    return httpx.get(url, trust_env=False, timeout=TIMEOUT, **options).status_code


def test_the_host_prints_the_code_and_its_gateway_ends_with_it(nlk):
    host = nlk.host("--web")
    host.read_until(re.escape("\n    ".join(qr_lines(host.url))))
    assert status(host.url) == 200
    with socket.create_connection(("127.0.0.1", host.web_port)) as idle:
        host.kill()
        with pytest.raises(ConnectionError):  # noqa: PT012
            while not idle.recv(1):
                socket.create_connection(("127.0.0.1", host.web_port)).close()


async def test_a_visitor_gets_a_hint(nlk):
    host = nlk.host("--web", "--players", 4, "--bots", 3, "--seed", "web")
    visitor = Visitor(host.web_port)
    await visitor.enter("Ann", settings={"pace": 0})
    async with visitor.page() as page:
        await page.tap("ready")
        await page.until(lambda _: page.moves)
        await page.tap("hint")
        await page.until(lambda view: view["log"][-1]["text"].startswith("Hint"))
        (suggested,) = (move for move in page.moves if move["suggested"])
        assert suggested["label"] in page.view["log"][-1]["text"]


def test_a_plain_host_mentions_the_page_and_the_lobby_shows_it(nlk):
    nlk.host().read_until("With --web")
    flags = ["--play", "--port", 0, "--web-url", "HTTPS://Cards.Example.org:443/nlk"]
    output = nlk.start("host", "--web", *WEB, *flags, typing="quit\nquit\n").finish()
    assert "\n".join(qr_lines("https://cards.example.org/nlk/")) in output


def test_with_a_certificate_the_page_is_https(nlk, tmp_path):
    own_certificate(tmp_path)
    host = nlk.host("--web", "--tls-cert", tmp_path / OWN_FILE)
    trusting = ssl.create_default_context(cafile=tmp_path / OWN_FILE)
    trusting.check_hostname, trusting.verify_flags = False, ssl.VERIFY_X509_PARTIAL_CHAIN
    with httpx.Client(
        base_url=host.url, verify=trusting, trust_env=False, timeout=TIMEOUT
    ) as client:
        client.headers["Origin"] = host.url.rstrip("/")
        assert "Secure" in client.post("start", json={}).headers["set-cookie"]
        assert client.post("enter", json={"name": "Ann"}).json() == {}


def test_what_is_wrong_is_said_in_one_line(nlk):
    host = nlk.host("--data", "store")
    assert "give --web too" in nlk.fails("host", "--web-port", 1)
    assert "such as https://" in nlk.fails("host", "--web", "--web-url", "javascript:x")
    busy = ["--bind", "127.0.0.1", "--web-port", host.port]
    assert "another with --web-port" in nlk.fails("host", "--web", "--port", 0, *busy)
    assert "another with --web-port" in nlk.fails("web", host.address, *busy)
    assert "gateway-key" in nlk.fails("web", host.address, *WEB, "--key", "wrong")


def test_a_gateway_elsewhere_takes_the_hosts_key(nlk):
    host = nlk.host("--data", "store")
    key = nlk.start("admin", "gateway-key", "--data", "store").finish()
    nlk.start("web", host.address, *WEB).read_until("With no --key")
    web = nlk.start("web", host.address, *WEB, "--web-proxy", "127.0.0.1", NLK_GATEWAY_KEY=key)
    url = web.read_until(r"open:\n +(\S+)/")[1]
    headers = {"Origin": url, "X-Forwarded-For": "192.0.2.7"}
    with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=TIMEOUT) as client:
        client.post("/start", json={})
        client.post("/enter", json={"name": "Ann"})
    assert "192.0.2.7" in nlk.start("admin", "players", "--data", "store").finish()


@pytest.mark.parametrize(
    ("host_key", "fields", "code"),
    [
        ("key", {"key": "guess"}, "bad_key"),
        (None, {"key": ""}, "bad_key"),
        ("key", {"address": "operator"}, "bad_message"),
    ],
)
def test_no_client_can_claim_an_address(host_key, fields, code):
    guest = Guest(Rig(gateway_key=host_key), "192.0.2.1")
    assert guest.refused("forward", **{"key": "key", "address": "192.0.2.2"} | fields) == code
    assert guest.source == "192.0.2.1"
