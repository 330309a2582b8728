"""Writes the README's moving picture: `python -m tests.support.phone_screenshot FILE`.

A real game is played on the page at the usual pace, and three stretches of it are kept.
"""

import io
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from tests.support.browser import Visitor, chromium
from tests.support.processes import Processes

_THINKING_SECONDS = 0.9


class Frame(NamedTuple):
    seconds: float
    png: bytes
    stage: str


def _stage(page):
    if page.locator('[data-action="ready"]').count():
        return "over"
    return "phase two" if page.locator(".bout").count() else "phase one"


def record_game(anna):
    """Play the suggested moves to the end of the game, and return the screenshots on the way."""
    page, frames, offered_at = anna.page, [], None
    anna.start()
    while not frames or frames[-1].stage != "over":
        now = time.monotonic()
        frames.append(Frame(now, page.screenshot(), _stage(page)))
        if not page.locator(".suggested:enabled").count():
            offered_at = None
        elif offered_at is None:
            offered_at = now
        elif now - offered_at > _THINKING_SECONDS:
            page.locator(".suggested").click()
            offered_at = None
    while time.monotonic() < now + 2:
        frames.append(Frame(time.monotonic(), page.screenshot(), "over"))
    return frames


def moving_picture(frames):
    """Return a GIF of the first moves, the start of phase two and the end."""
    starts = {}
    for frame in frames:
        starts.setdefault(frame.stage, frame.seconds)
    stretches = [
        (starts["phase one"], starts["phase one"] + 6),
        (starts["phase two"] - 1, starts["phase two"] + 13),
        (starts["over"] - 3, starts["over"] + 1.5),
    ]
    pictures, durations = [], []
    for frame, following in pairwise(frames):
        if any(start <= frame.seconds < end for start, end in stretches):
            picture = Image.open(io.BytesIO(frame.png)).convert("RGB")
            pictures.append(picture.quantize(64, Image.Quantize.FASTOCTREE))
            durations.append(round(1000 * (following.seconds - frame.seconds)))
    gif = io.BytesIO()
    pictures[0].save(
        gif, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0
    )
    return gif.getvalue()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Processes(Path(home)) as nlk, chromium() as browser:
        host = nlk.host("--web", "--players", 4, "--bots", 3, "--seed", "phones")
        visitor = Visitor(browser, host.url, pace=0.5, patient=True).enter("Anna")
        Path(sys.argv[1]).write_bytes(moving_picture(record_game(visitor)))
