"""Starting an entrant's process within the plan's limits, and keeping what it prints.

The system stops any one process a little above the limit on memory. But it does not add up several,
nor count the processes of root. So a thread also looks at all of an entrant's processes together.
"""

import os
import re
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

import psutil

from nlk_lab.runner import launcher, sandbox
from nlk_lab.runner.plan import Entrant, Plan
from nlk_lab.runner.results import Forfeit
from nlk_net.bots.search import FORBIDDING_VARIABLE
from nlk_net.io.files import MIB
from nlk_net.io.processes.blocking import Process

SANDBOX_MEMORY_MIB = 1024  # It holds unless the organiser gives another limit.
MOST_PROCESSES = 32
_MOST_THREADS = 256
_SLACK_MIB = 128  # A process reserves more memory than it uses, as for its threads' stacks.
_LOOK_SECONDS = 0.5
_MOST_OUTPUT = 8192  # So many bytes are kept between two games.

P = TypeVar("P", bound=Process)


class Confinement:
    """It belongs to one entrant, whose process may be started again and again."""

    def __init__(self, plan: Plan, entrant: Entrant) -> None:
        self.is_sandbox = plan.limits.sandbox
        # A sandbox must not be given the organiser's terminal.
        self.keeps_output = plan.hands_out or self.is_sandbox
        self.memory_mib = plan.limits.memory_mib or (SANDBOX_MEMORY_MIB if self.is_sandbox else 0)
        self.process: Process | None = None
        self.passed_limit: Forfeit | None = None
        self._plan = plan
        self._entrant = entrant
        self._output = bytearray()

    def start(
        self,
        kind: type[P],
        command: Sequence[str],
        variables: Mapping[str, str],
        pass_fds: Sequence[int] = (),
        listener_to: int = 0,
    ) -> P:
        """Start the command, whose first word is a whole path. Raises `OSError`.

        A sandbox sends its listening socket through the descriptor `listener_to`.
        """
        entrant, program = self._entrant, command[0]
        if self.memory_mib and sys.platform != "win32":
            limits = [(self.memory_mib + _SLACK_MIB) * MIB, 0, 0, listener_to]
            if self.is_sandbox:
                limits[1:3] = _MOST_THREADS, sandbox.SCRATCH_MIB * MIB
            command = [sys.executable, "-I", "-S", launcher.__file__, *map(str, limits), *command]
        if self.is_sandbox:
            command = sandbox.in_sandbox(self._plan, entrant, command, program)
        environment = {**(sandbox.environment() if self.is_sandbox else os.environ), **variables}
        if not self._plan.limits.house_search:
            environment[FORBIDDING_VARIABLE] = "1"
        output = None
        if self.keeps_output:
            environment["PYTHONUNBUFFERED"] = "1"
            reading, output = os.pipe()
            threading.Thread(target=self._read_output, args=[reading], daemon=True).start()
        try:
            self.process = process = kind(
                command,
                cwd=entrant.folder or None,
                env=environment,
                output=output,
                pass_fds=pass_fds,
            )
        finally:
            if output is not None:
                os.close(output)
        self.passed_limit = None
        if self.memory_mib:
            _watch.add(self)
        return process

    def explain(self, forfeit: Forfeit) -> Forfeit:
        """Return the forfeit, with what the limits or the sandbox have to do with it."""
        if self.passed_limit:
            cause = self.passed_limit
        elif self.memory_mib and "MemoryError" in forfeit.details.rpartition("\n")[2]:
            cause = self.too_much_memory(forfeit.details)
        elif self.is_sandbox and (advice := _advice_on(forfeit.details.rpartition("\n")[2])):
            cause = Forfeit(forfeit.reason, f"{forfeit.details}\n{advice}")
        else:
            return forfeit
        return Forfeit(cause.reason, cause.details, forfeit.position, forfeit.final)

    def look_now(self) -> Forfeit | None:
        """Return the forfeit for a limit that is passed at this moment, or None."""
        if not (self.memory_mib and self.process):
            return None
        try:
            descendants = psutil.Process(self.process.pid).children(recursive=True)
        except psutil.Error:
            return None
        return _limit_passed(self, [self.process.pid, *(each.pid for each in descendants)])

    def too_much_memory(self, details: str = "") -> Forfeit:
        return Forfeit(f"used over {self.memory_mib:,} MiB of memory", details)

    def take_output(self) -> str:
        taken = self._output[:]
        del self._output[: len(taken)]
        return taken.decode(errors="replace").replace("\r\n", "\n")

    def _read_output(self, descriptor: int) -> None:
        with open(descriptor, "rb", buffering=0) as pipe:
            while data := pipe.read(_MOST_OUTPUT):
                self._output += data[: max(0, _MOST_OUTPUT - len(self._output))]


class _Watch:
    """It kills the entrants that pass a limit, in a thread that starts with the first of them."""

    def __init__(self) -> None:
        self._watched: dict[Process, Confinement] = {}
        self._thread: threading.Thread | None = None

    def add(self, confinement: Confinement) -> None:
        assert confinement.process
        self._watched[confinement.process] = confinement
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, name="limits", daemon=True)
            self._thread.start()

    def _run(self) -> None:
        while True:
            time.sleep(_LOOK_SECONDS)
            children = defaultdict(list)
            for each in psutil.process_iter(["ppid"]):
                children[each.info["ppid"]].append(each.pid)
            for process, confinement in list(self._watched.items()):
                if process.poll() is not None:
                    del self._watched[process]
                elif forfeit := _limit_passed(confinement, _tree_of(process.pid, children)):
                    confinement.passed_limit = forfeit
                    process.kill()


def _advice_on(error: str) -> str:
    if "Read-only file system" in error:
        return f"In the sandbox, a bot can write only under {sandbox.SCRATCH}."
    if re.search("Connection refused|Network is unreachable|name resolution", error):
        return "In the sandbox, a bot has no network."
    return ""


def _tree_of(root: int, children: Mapping[int, list[int]]) -> list[int]:
    tree = [root]
    for pid in tree:
        tree += children.get(pid, [])
    return tree


def _limit_passed(confinement: Confinement, tree: list[int]) -> Forfeit | None:
    if confinement.is_sandbox and len(tree) > MOST_PROCESSES:
        return Forfeit(f"ran over {MOST_PROCESSES} processes")
    used = 0
    for pid in tree:
        with suppress(psutil.Error):
            used += psutil.Process(pid).memory_info().rss
    if used <= confinement.memory_mib * MIB:
        return None
    return confinement.too_much_memory(
        f"It held {used // MIB:,} MiB, with all that it had started."
    )


_watch = _Watch()
