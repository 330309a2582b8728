"""Writes the README's picture of the page: `python -m tests.support.phone_screenshot FILE`."""

import base64
import sys
import tempfile
from pathlib import Path

from tests.support.browser import Visitor, chromium
from tests.support.processes import Processes


def screenshot(nlk, browser):
    host = nlk.host("--web", "--players", 6, "--bots", 5, "--seed", "phones", "--turn-seconds", 60)
    anna = Visitor(browser, host.url)
    anna.page.get_by_role("textbox").fill("Anna")
    shots = [anna.page.screenshot()]
    anna.enter("Anna").start()
    for verb, cards_in_bout in [("give", 0), ("beat", 3)]:
        found = anna.play_until(
            lambda moves, verb=verb, least=cards_in_bout: (
                moves[-1].startswith(verb) and anna.page.locator(".bout .card").count() >= least
            )
        )
        assert found, "this deal has no such moment any more; choose another seed"
        shots.append(anna.page.screenshot(animations="disabled"))
    sheet = browser.new_page(viewport={"width": 3 * 380, "height": 660})
    style = "float: left; margin: 10px; border-radius: 20px"
    images = (
        f'<img style="{style}" src="data:image/png;base64,{base64.b64encode(shot).decode()}">'
        for shot in shots
    )
    sheet.set_content(f'<body style="margin: 0">{"".join(images)}')
    return sheet.screenshot(type="jpeg", quality=88)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Processes(Path(home)) as nlk, chromium() as browser:
        Path(sys.argv[1]).write_bytes(screenshot(nlk, browser))
