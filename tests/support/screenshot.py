"""Writes the README's screenshot: `python -m tests.support.screenshot FILE`."""

import asyncio
import re
import sys
from pathlib import Path

from tests.support.screen import on_screen


async def screenshot():
    settings = {"players": 6, "bots": 5, "turn_seconds": 60, "seed": "screenshot"}
    async with on_screen(settings, size=(90, 27)) as anna:
        await anna.press("enter")
        await anna.until(lambda: anna.scene.running)
        found = await anna.play_until(lambda p: p.legal[-1] == "take" and len(p.view.table) > 2)
        assert found, "this deal has no such moment any more; choose another seed"
        await anna.see("or take")
        svg = anna.app.export_screenshot()
    # With no web fonts, so that it loads nothing; and with spaces that every viewer keeps.
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.S)
    return svg.replace("&#160;", " ").replace("<text ", '<text xml:space="preserve" ')


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(asyncio.run(screenshot()), encoding="utf-8")
