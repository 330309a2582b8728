"""Collecting the gateway's garbage only when there may be much of it.

Play makes no cycles of references, so Python frees its objects at once. Yet Python's collector goes
through every visitor's latest objects about once a second, and all pages stand still meanwhile.
Cycles come from visits and connections that have ended. So the gateway turns that collector off,
and makes one full collection whenever its memory has grown by a good part.
"""

import gc
import sys
from typing import NoReturn

import psutil
import trio

GROWTH = 1.5
_CHECK_SECONDS = 1


async def collect_garbage_on_growth() -> NoReturn:
    gc.freeze()  # The modules are here for good, so no collection needs to go through them.
    gc.disable()
    try:
        while True:
            await _wait_for_growth()
            gc.collect()
    finally:
        gc.enable()
        gc.unfreeze()


async def _wait_for_growth() -> None:
    # Python's count of blocks misses what a library such as OpenSSL holds. The system's count
    # seldom falls, and so it misses garbage that fills memory which was freed before.
    process = psutil.Process()
    most_blocks = GROWTH * sys.getallocatedblocks()
    most_bytes = GROWTH * process.memory_info().rss
    while sys.getallocatedblocks() <= most_blocks and process.memory_info().rss <= most_bytes:
        await trio.sleep(_CHECK_SECONDS)
