import os
import sys
from pathlib import Path

import psutil
import pytest
import trio
import trio.testing

from nlk_net.io.processes import asynchronous, blocking
from nlk_net.io.processes.messages import ChildDied, ChildFailed, ChildHung
from tests.support.processes import TIMEOUT
from tests.support.trees import freeze, is_running, wait_for_end

CHILD = [sys.executable, str(Path(__file__).with_name("child.py"))]
MORE_THAN_A_PIPE_HOLDS = bytes(range(256)) * 8192


class Blocking:
    """Gives a blocking child the methods of one for trio, so that each test covers both."""

    def __init__(self, command):
        self._child = blocking.Child(command)

    @classmethod
    async def start(cls, command):
        return cls(command)

    async def ask(self, question, seconds):
        return self._child.ask(question, seconds)

    async def end(self):
        return self._child.end()


@pytest.fixture(params=[Blocking, asynchronous.Child], ids=["blocking", "trio"])
def kind(request):
    """After the test, no process that it started is left, not even a guard."""
    before = set(psutil.Process().children())
    yield request.param
    assert set(psutil.Process().children()) <= before


@pytest.fixture
async def child(kind):
    child = await kind.start(CHILD)
    yield child
    await child.end()


async def pids(child, question):
    return [int(pid) for pid in (await child.ask(question, TIMEOUT)).split()]


async def test_any_bytes_make_a_message_whatever_the_child_prints(child):
    for message in (b"", b"two\r\nlines\x1a", MORE_THAN_A_PIPE_HOLDS):
        assert await child.ask(message, TIMEOUT) == message


async def test_a_death_is_told_with_its_status_and_ends_the_tree(child):
    _, plain, _, orphan = tree = await pids(child, b"tree")
    in_own_session = psutil.Process(tree[2])
    for _ in range(2):
        with pytest.raises(ChildDied, match="exited with status 3"):
            await child.ask(b"exit", TIMEOUT)
    wait_for_end(plain, orphan)
    if psutil.POSIX:  # It has left the group and lost its parent, so nothing leads to it.
        in_own_session.kill()


@pytest.mark.parametrize("question", [b"", MORE_THAN_A_PIPE_HOLDS], ids=["reading", "writing"])
async def test_a_stopped_child_has_hung(child, question):
    (pid,) = await pids(child, b"pid")
    freeze(pid)
    with pytest.raises(ChildHung, match=r"said nothing for 0\.05 seconds"):
        await child.ask(question, 0.05)
    wait_for_end(pid)


@pytest.mark.parametrize("question", [b"tree", b"nest"])
async def test_ending_a_child_ends_its_whole_tree(child, question):
    tree = await pids(child, question)
    assert all(map(is_running, tree))
    await child.end()
    wait_for_end(*tree)


async def test_a_tree_dies_with_a_killed_parent_even_if_it_is_stopped(child):
    parent, *tree = await pids(child, b"nest")
    freeze(tree[0])
    psutil.Process(parent).kill()
    wait_for_end(*tree)


async def test_a_missing_program_leaves_nothing_behind(kind):
    with pytest.raises(FileNotFoundError):
        await kind.start(["no-such-program"])


async def test_text_in_place_of_a_message_is_a_failure(kind):
    child = await kind.start([sys.executable, "-S", "-c", "print('Hello, world')"])
    with pytest.raises(ChildDied):
        await child.ask(b"", TIMEOUT)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot fork")
def test_a_death_is_noticed_while_a_fork_holds_the_pipe():
    with pytest.raises(ChildDied, match="exited with status 3"):
        blocking.Child(CHILD).ask(b"fork and exit", TIMEOUT)


def test_a_stall_counts_as_one_short_tick(monkeypatch):
    clock = iter(range(0, 10**6, 3600))
    monkeypatch.setattr(blocking.time, "monotonic", lambda: next(clock))
    count = len(list(blocking.ticks(0.9)))
    monkeypatch.undo()
    assert count == 5


async def test_a_stall_does_not_use_up_a_time_limit(mock_clock):
    async with await asynchronous.Child.start(CHILD) as child, trio.open_nursery() as nursery:
        (pid,) = await pids(child, b"pid")
        freeze(pid)
        answers = []

        async def ask():
            answers.append(await child.ask(b"late", 10))

        nursery.start_soon(ask)
        await trio.testing.wait_all_tasks_blocked()
        mock_clock.jump(3600)
        await trio.testing.wait_all_tasks_blocked()
        psutil.Process(pid).resume()
    assert answers == [b"late"]


async def test_a_worker_returns_and_raises_and_is_replaced_only_after_a_failure():
    async with asynchronous.Worker(TIMEOUT) as worker:
        first = await worker.call(os.getpid)
        with pytest.raises(ValueError, match="invalid literal"):
            await worker.call(int, "seven")
        assert await worker.call(os.getpid) == first
        with pytest.raises(ChildFailed, match="exited with status 5"):
            await worker.call(os._exit, 5)
        second = await worker.call(os.getpid)
        assert second != first
    wait_for_end(second)


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither niceness nor sessions")
async def test_a_worker_of_low_priority_is_nice_within_our_session():
    async with asynchronous.Worker(TIMEOUT, low_priority=True) as worker:
        assert await worker.call(os.nice, 0) == min(os.nice(0) + 10, 19)
        assert await worker.call(os.getsid, 0) == os.getsid(0)
        assert await worker.call(os.getpgrp) != os.getpgrp()
