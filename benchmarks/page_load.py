"""Loading the page in Chromium on slow 4G: a first visit, a later one, and a return to a seat."""

import statistics
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Page

from benchmarks.processes import NLK, free_port, running_host
from tests.support.browser import chromium, chromium_path

RUNS = 9
# This is Lighthouse's "Slow 4G". The throughputs are in bytes a second.
SLOW_4G = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 1_600_000 / 8,
    "uploadThroughput": 750_000 / 8,
}
# The page itself notes the moment, so the time leaves out how long Playwright takes to ask.
_NOTE_WHEN_SHOWN = """
new MutationObserver(() => {
    if (document.querySelector("input[name=name], .seat")) window.shownAt ??= performance.now();
}).observe(document, {childList: true, subtree: true});
"""


@dataclass
class Load:
    seconds: float = 0
    requests: int = 0  # Only those that reach the gateway count.
    received: int = 0  # These bytes include the headers, and the messages on the WebSocket.


def _load(context: BrowserContext, url: str) -> tuple[Page, Load]:
    """Open the page in a new tab. What it fetches after it can be used counts too."""
    page, load = context.new_page(), Load()

    def count_response(event: dict[str, Any]) -> None:
        if event["encodedDataLength"] > 0:
            load.requests += 1
            load.received += event["encodedDataLength"]

    def count_message(event: dict[str, Any]) -> None:
        load.received += len(event["response"]["payloadData"].encode())

    devtools = context.new_cdp_session(page)
    devtools.on("Network.loadingFinished", count_response)
    devtools.on("Network.webSocketFrameReceived", count_message)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", SLOW_4G)
    page.goto(url, wait_until="networkidle")
    load.seconds = page.wait_for_function("() => window.shownAt").json_value() / 1000
    devtools.detach()
    return page, load


def _visits(browser: Browser, url: str) -> dict[str, Load]:
    with browser.new_context(viewport={"width": 360, "height": 640}) as context:
        context.add_init_script(_NOTE_WHEN_SHOWN)
        page, first = _load(context, url)
        page.close()
        page, later = _load(context, url)
        page.get_by_role("textbox").fill("Ann")
        page.keyboard.press("Enter")
        page.wait_for_selector(".seat")
        page.close()
        _, seated = _load(context, url)
    return {"a first visit": first, "a later visit": later, "a return to a seat": seated}


def page_load(beside: Path | None = None) -> None:
    """Measure this version, and in turn with it the one in the environment `beside`."""
    if not chromium_path():
        print("page_load needs Chromium, on the PATH or in NLK_CHROMIUM.")
        return
    commands = {"this version": NLK}
    if beside:
        commands["ab7dc93"] = str(beside / "bin" / "nlk")
    loads: dict[str, list[Load]] = defaultdict(list)
    with ExitStack() as stack:
        ports = {}
        for version, nlk in commands.items():
            ports[version] = free_port()
            stack.enter_context(running_host("--web", "--web-port", str(ports[version]), nlk=nlk))
        browser = stack.enter_context(chromium())
        for run in range(RUNS):
            for version, port in ports.items():
                url = f"http://lan.test:{port}/?table=run{run}"
                for visit, load in _visits(browser, url).items():
                    loads[f"{version}, {visit}"].append(load)
    for name, each in loads.items():
        seconds = [load.seconds for load in each]
        print(
            f"{name}: median {statistics.median(seconds):.2f} s, "
            f"from {min(seconds):.2f} to {max(seconds):.2f} s; "
            f"{max(load.requests for load in each)} requests, "
            f"{max(load.received for load in each) / 1000:.1f} KB"
        )
