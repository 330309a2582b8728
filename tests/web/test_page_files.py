"""How the page's files are cached, and what an open page does after an upgrade."""

import re
import select
import shutil
import socket
import sys
import threading
from contextlib import suppress
from socketserver import ThreadingTCPServer

import httpx
import pytest
from playwright.sync_api import expect

from nlk_client.web.page_files import STATIC
from tests.support.processes import TIMEOUT

ALONE = ["--players", 4, "--bots", 3, "--seed", "g1"]
NLK_WITH_OTHER_FILES = """
import pathlib, runpy, sys
from nlk_client.web import page_files
page_files.STATIC = pathlib.Path(sys.argv.pop(1))
runpy.run_module("nlk_cli", run_name="__main__")
"""


class Gateway:
    """`nlk web`, which can be replaced by one whose page has changed."""

    def __init__(self, nlk):
        self._nlk, self._host = nlk, nlk.host(*ALONE)
        self._files = shutil.copytree(STATIC, nlk.folder / "static")
        self.port = 0
        self._start()

    def _start(self):
        web = ["web", self._host.address, "--bind", "127.0.0.1", "--web-port", str(self.port)]
        command = [sys.executable, "-c", NLK_WITH_OTHER_FILES, str(self._files), *web]
        self._process = self._nlk.spawn(command)
        self.url, port = self._process.read_until(r"open:\n +(\S+:(\d+)/)").groups()
        self.port = int(port)

    def upgrade(self):
        self._process.kill()
        self._process.wait()
        with (self._files / "cards.js").open("a") as cards:
            cards.write("document.documentElement.dataset.upgraded = '';\n")
        self._start()


def test_only_an_address_with_the_contents_version_may_be_kept(nlk):
    gateway = Gateway(nlk)
    with httpx.Client(base_url=gateway.url, trust_env=False, timeout=TIMEOUT) as client:
        index = client.get("/")
        unchanged = {"If-None-Match": index.headers["etag"]}
        assert index.headers["cache-control"] == "no-cache"
        assert client.get("/", headers=unchanged).status_code == 304
        addresses = re.findall(r'(?:href|src)="([^#"]+)"', index.text)
        assert len(addresses) > 5
        for address in addresses:
            response = client.get(address)
            assert response.content == (STATIC / address.rpartition("/")[2]).read_bytes()
            assert "immutable" in response.headers["cache-control"]
            assert response.headers["content-encoding"] == "gzip"
        for refusal in ("identity", "br, gzip; q=0"):
            response = client.get("main.js", headers={"Accept-Encoding": refusal})
            assert "content-encoding" not in response.headers
            assert (response.headers["cache-control"], "Room" in response.text) == (
                "no-cache",
                True,
            )

        gateway.upgrade()
        upgraded = client.get("/", headers=unchanged)
        assert upgraded.status_code == 200
        for address in addresses:
            assert address not in upgraded.text
            assert client.get(address).headers["cache-control"] == "no-cache"


class Proxy(ThreadingTCPServer):
    """A reverse proxy that has the page under /cards/, and can answer in the gateway's place."""

    daemon_threads = True

    def __init__(self, gateway_port):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/cards/"
        self.paths = []  # These have been asked for.
        self.answers = {}  # Each is given once, for the path that ends in its key.
        self._gateway_port = gateway_port
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    def answer(self, path_end, body="", *, status=200, kind="text/html", times=1):
        head = f"HTTP/1.1 {status} X\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}"
        self.answers[path_end] = [f"{head}\r\n\r\n{body}".encode()] * times

    def finish_request(self, browser, _address):
        address = ("127.0.0.1", self._gateway_port)
        with suppress(OSError), socket.create_connection(address) as gateway:
            while True:
                source = select.select([browser, gateway], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                if source is gateway:
                    browser.sendall(data)
                elif answer := self._own_answer(data):
                    browser.sendall(answer)
                else:
                    gateway.sendall(data.replace(b" /cards/", b" /", 1))

    def _own_answer(self, data):
        request = re.match(rb"(?:GET|POST) (\S+)", data)
        if not request:
            return None
        path = request[1].decode()
        self.paths.append(path)
        for path_end, answers in list(self.answers.items()):
            if answers and path.endswith(path_end):
                return answers.pop()
        return None


def test_at_a_sub_path_a_page_is_cached_and_reloads_into_its_seat_after_an_upgrade(nlk, visit):
    gateway = Gateway(nlk)
    with Proxy(gateway.port) as proxy:
        paths = proxy.paths
        ann = visit(proxy.url, patient=True).enter("Ann")  # Any route turns the cache off.
        ann.start()
        moves = ann.moves()
        assert [path for path in paths if not path.startswith("/cards/")] == []

        paths.clear()
        ann.page.reload()
        assert ann.moves() == moves
        scripts_and_styles = [path for path in paths if path.endswith((".js", ".css"))]
        assert scripts_and_styles == []

        ann.page.click("#open-chat")
        ann.page.keyboard.type("Sent.\nHalf a")
        paths.clear()
        gateway.upgrade()
        ann.page.wait_for_selector("html[data-upgraded] .seat")
        ann.page.keyboard.type(" line.\n")
        expect(ann.page.locator("#chat p").last).to_have_text("Ann Half a line.")
        assert (ann.moves(), paths.count("/cards/")) == (moves, 1)

        ann.page.reload()
        assert ann.moves() == moves
        expect(ann.page.locator("#line")).to_have_value("")


def test_a_page_whose_files_are_gone_reloads_but_never_in_a_loop(nlk, visit):
    host = nlk.host("--web")
    index = httpx.get(host.url, trust_env=False, timeout=TIMEOUT).text
    with Proxy(host.web_port) as proxy:
        ann = visit(proxy.url).enter("Ann")

        def serve_old_page(version, times=1):
            old_index = re.sub(r"static/\w+/", f"static/{version}/", index)
            proxy.answer("/cards/", old_index, times=times)

        def count_loads_until(selector):
            proxy.paths.clear()
            ann.page.reload(wait_until="commit")
            ann.page.wait_for_selector(selector)
            return proxy.paths.count("/cards/")

        serve_old_page("gone")
        assert count_loads_until(".seat.own") == 2

        # One old file is still in a cache, and does not fit today's others. The greeting would
        # tell of the upgrade too, so it is left out.
        serve_old_page("mixed")
        proxy.answer("/mixed/dom.js", kind="text/javascript")
        proxy.answer("/mixed/greeting.js", kind="text/javascript")
        assert count_loads_until(".seat.own") == 2
        assert "does not provide an export" in ann.problems.pop()

        serve_old_page("stuck", times=10)
        assert count_loads_until(':text("The game has been upgraded. Reload this page")') == 2
        proxy.answers.clear()
        assert count_loads_until(".seat.own") == 1


@pytest.mark.parametrize(
    ("failures", "shown"), [(1, ".seat.own"), (10, ':text("A part of this page did not load.")')]
)
def test_a_file_of_the_table_that_fails_to_load_costs_one_reload(nlk, visit, failures, shown):
    with Proxy(nlk.host("--web").web_port) as proxy:
        proxy.answer("/felt.js", status=502, times=failures)
        ann = visit(proxy.url)
        ann.type_name("Ann")
        ann.page.wait_for_selector(shown)
        assert proxy.paths.count("/cards/") == 2
