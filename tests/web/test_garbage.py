import gc
import sys
import weakref

import trio

from nlk_client.web.garbage import GROWTH, collect_garbage_on_growth


class Cycle:
    def __init__(self, blocks):
        self.itself = self
        self.load = [[] for _ in range(blocks)]


async def test_garbage_is_collected_once_there_is_much_of_it_and_not_before(autojump_clock):
    async with trio.open_nursery() as nursery:
        nursery.start_soon(collect_garbage_on_growth)
        await trio.sleep(5)
        little = weakref.ref(Cycle(10_000))
        await trio.sleep(5)
        assert little() is not None
        much = weakref.ref(Cycle(int((GROWTH - 1) * sys.getallocatedblocks())))
        await trio.sleep(5)
        assert (little(), much()) == (None, None)
        nursery.cancel_scope.cancel()
    assert gc.isenabled()
