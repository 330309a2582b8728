"""The configurations in docs/hosting.md under the real programs, and what a proxy can get wrong."""

import os
import re
import shlex
import shutil
import socket
import time

import pytest
from ifaddr import IP, Adapter

from nlk_cli.options import web_port_for
from nlk_net.io import listeners
from tests.support.internet import free_port
from tests.support.processes import ENTERS, ROOT, TIMEOUT, code_block

_NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    {server}
}}
"""
_CADDY = "{{\n admin off\n auto_https off\n servers {{\n protocols h1 h2\n }}\n}}\n{site}"


def club(nlk, url):
    """Start the host with the command that the docs give."""
    docs = (ROOT / "docs/hosting.md").read_text("utf-8")
    command = re.search(r"nlk host (.*--web-proxy.*)", docs)[1]
    command = command.replace("--password", "--password szia")
    web_port = free_port()
    flags = shlex.split(command.replace("https://cards.example.org/", url))
    game = ["--players", 4, "--bots", 3, "--turn-seconds", 0]
    host = nlk.start("host", *flags, *game, "--port", 0, "--web-port", web_port, "--data", "store")
    host.read_until(f"Your proxy must lead to port {web_port}")
    host.web_port = web_port
    return host


def start_proxy(nlk, internet, program, port, web_port, changes=()):
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    if not path:
        pytest.skip(f"no {program} on the PATH")
    text = code_block("docs/hosting.md", "caddyfile" if program == "caddy" else "nginx")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    text = text.replace(":7080", f":{web_port}")
    file, pem = internet.folder / f"{program}-{port}", internet.certificate
    if program == "caddy":
        local = f"club.test:{port} {{\n bind 127.0.0.1\n tls {pem} {pem}"
        file.write_text(_CADDY.format(site=text.replace("cards.example.org {", local)))
        command = [path, "run", "--adapter", "caddyfile", "--config", file]
    else:
        text = re.sub(r"/etc/letsencrypt/\S+;", f"{pem};", text)
        text = text.replace("listen 443", f"listen 127.0.0.1:{port}")
        file.write_text(_NGINX.format(folder=internet.folder, server=text))
        command = [path, "-e", "stderr", "-c", file]
    proxy = nlk.spawn(command)
    deadline = time.monotonic() + TIMEOUT
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert proxy.poll() is None, proxy.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def enter(visitor):
    visitor.type_name("Anna")
    visitor.page.fill("[type=password]", "szia")
    visitor.page.press("[type=password]", "Enter")
    return visitor


@pytest.mark.parametrize("program", ["caddy", "nginx"])
def test_a_phone_and_a_terminal_play_through_the_docs_proxy(nlk, internet, visit, program):
    port = free_port()
    url = f"https://club.test:{port}/"
    host = club(nlk, url)
    start_proxy(nlk, internet, program, port, host.web_port)
    claim = {"X-Forwarded-For": "192.0.2.1"}
    phone = enter(visit(url, ignore_https_errors=True, extra_http_headers=claim))
    phone.page.wait_for_selector(".seat")
    flags = ["--name", "Bob", "--password", "szia", "--games", 1, "--pace", 0]
    terminal = nlk.start("join", url, *flags, typing=ENTERS)
    phone.see("Bob")
    assert "192.0.2.1" not in internet.admin("players")
    phone.start()
    phone.play_until()
    assert "guest" not in terminal.finish()
    host.terminate()
    assert "proxy" not in host.finish()


def test_the_page_and_the_log_name_what_a_proxy_gets_wrong(nlk, internet, visit):
    host = club(nlk, "https://club.test/")

    def behind_nginx(*changes, path=""):
        port = free_port()
        start_proxy(nlk, internet, "nginx", port, host.web_port, changes)
        return visit(f"https://www.club.test:{port}/{path}", ignore_https_errors=True)

    def dropping(header):
        return "proxy_http_version 1.1;", f'proxy_http_version 1.1; proxy_set_header {header} "";'

    behind_nginx(("proxy_set_header Host $http_host;", "")).see("pass on the header Host")
    host.read_until("A page at https://www.club.test.* pass on the header Host")
    behind_nginx(dropping("Origin")).see("The header Origin did not reach the game")
    host.read_until("no valid Origin")
    visitor = behind_nginx(dropping("Cookie"))
    visitor.type_name("Anna")
    visitor.see("a proxy in front of the game drops them")
    host.read_until("sent no cookie")
    only_get = "proxy_http_version 1.1;", "proxy_http_version 1.1; limit_except GET { deny all; }"
    behind_nginx(only_get).see("must pass on POST requests")
    behind_nginx(path="cards/").see("must give this as --web-url")
    host.read_until("A proxy asked for /cards/")
    behind_nginx(("X-Forwarded-For $remote_addr", "X-Real-IP $remote_addr")).see("Your name")
    host.read_until("gives no address in X-Forwarded-For")
    visitor = enter(behind_nginx(("proxy_set_header Upgrade $http_upgrade;", "")))
    visitor.see("must pass on the header Upgrade")
    host.read_until("came without its Upgrade")
    assert "does not pass on WebSockets" in nlk.fails("tables", visitor.url)


@pytest.mark.parametrize("target", [":7080;", ":7080/;"])
def test_a_proxy_may_pass_on_its_sub_path_or_take_it_off(nlk, internet, target):
    port = free_port()
    url = f"https://club.test:{port}/cards/"
    host = club(nlk, url)
    changes = [("location / ", "location /cards/ "), (":7080;", target)]
    start_proxy(nlk, internet, "nginx", port, host.web_port, changes)
    assert "main" in nlk.start("tables", url.rstrip("/"), "--password", "szia").finish()


def test_a_visit_over_https_does_not_block_a_later_one_over_http(nlk, internet, visit):
    port = free_port()
    host = club(nlk, f"https://club.test:{port}/")
    start_proxy(nlk, internet, "nginx", port, host.web_port)
    visitor = visit(f"https://club.test:{port}/", ignore_https_errors=True)
    visitor.see("Your name")
    visitor.page.goto(f"http://club.test:{host.web_port}/")
    enter(visitor).page.wait_for_selector(".seat")


def test_the_pages_default_port_is_one_that_browsers_open():
    assert [web_port_for(port) for port in (7000, 10000, 6585)] == [7080, 10081, 6670]
    assert web_port_for(10000, behind_proxy=True) == 10080


@pytest.mark.parametrize(
    ("name", "prefix"),
    [("tun0", 24), ("utun4", 24), ("wg0", 24), ("TAP-Windows Adapter V9", 24), ("office", 32)],
)
def test_the_lan_comes_before_a_vpn(monkeypatch, name, prefix):
    vpn = Adapter(name, name, [IP("10.8.0.2", prefix, name)])
    adapters = [vpn, Adapter("wlan0", "wlan0", [IP("10.0.0.5", 24, "wlan0")])]
    monkeypatch.setattr(listeners.ifaddr, "get_adapters", lambda: adapters)
    assert listeners.interface_addresses() == ["10.0.0.5", "10.8.0.2"]
