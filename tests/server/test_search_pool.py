import os

import psutil
import pytest
import trio

from nlk_net.bots import normal
from nlk_server.bots.pool import SearchPool
from tests.support.games import HASTY
from tests.support.rig import Rig
from tests.support.trees import freeze, run_clock_until, running_module, wait_for_end


def search_processes():
    return set(running_module(os.getpid(), "nlk_net.io.processes.calls"))


@pytest.mark.parametrize("fate", ["killed", "stopped"])
async def test_a_failed_process_costs_one_normal_move_and_is_replaced(fate, mock_clock, caplog):
    rig = Rig(players=4, bots=3, level="hard", search=HASTY)
    rig.join("Ann", ready=True)
    send_answer, answers = trio.open_memory_channel(1)

    async def search(*, run_clock=False):
        """Return the next search's move, the move that was played, and what `normal` would play."""
        rig.play()
        pool.wake()
        if run_clock:
            await run_clock_until(mock_clock, lambda: answers.statistics().current_buffer_used)
        job, move = await answers.receive()
        moves_before, normals_move = len(job.deal.moves), normal(job.deal.position().turn())
        rig.lobby.searched(job, move, rig.now)
        rig.commit()
        return move, job.deal.moves[moves_before], normals_move

    async with trio.open_nursery() as nursery:
        pool = SearchPool(rig.lobby, nursery, lambda *answer: send_answer.send_nowait(answer))
        move, played, _ = await search()
        assert move == played
        first = search_processes()
        for pid in first:
            if fate == "killed":
                psutil.Process(pid).kill()
            else:
                freeze(pid)

        move, played, normals_move = await search(run_clock=fate == "stopped")
        assert (move, played) == (None, normals_move)
        assert ("said nothing" in caplog.text) == (fate == "stopped")
        wait_for_end(*first)

        move, played, _ = await search()
        assert move == played
        second = search_processes()
        assert second
        nursery.cancel_scope.cancel()
    wait_for_end(*second)
