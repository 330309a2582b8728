"""The state of a host's child processes.

The system is asked, because it knows what their parents cannot: that an idle process is stopped.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, TypeAlias

import msgspec
import psutil

from nlk_cli.status.report import HostReport
from nlk_net.io.processes.asynchronous import WORKER_COMMAND

SILENT_SECONDS = 10  # A gateway is then five heartbeats behind.

Role: TypeAlias = Literal["gateway", "gateway search", "bot search"]
State: TypeAlias = Literal["running", "stopped", "silent", "down"]


class ChildProcess(msgspec.Struct):
    role: Role
    state: State
    pid: int | None = None
    memory_bytes: int | None = None
    restarts: int | None = None  # Only the gateway's are counted.


def child_processes(report: HostReport) -> list[ChildProcess]:
    """Return the gateway, if there should be one, and the search processes that exist now."""
    children = []
    if report.web:
        children.append(_gateway(report))
    with suppress(psutil.Error):
        children += _searches(psutil.Process(report.pid), "bot search", report.gateway_pid)
    return children


def _gateway(report: HostReport) -> ChildProcess:
    gateway = ChildProcess("gateway", "down", report.gateway_pid)
    if report.gateway_pid:
        gateway.state = "running"
        # If this user may not see the process, its heartbeats still tell how it is.
        with suppress(psutil.Error):
            gateway = _describe(psutil.Process(report.gateway_pid), "gateway")
        if gateway.state == "running" and report.gateway_silent_seconds >= SILENT_SECONDS:
            gateway.state = "silent"
    gateway.restarts = report.gateway_restarts
    return gateway


def _searches(
    parent: psutil.Process, role: Role, gateway_pid: int | None
) -> Iterator[ChildProcess]:
    """Yield the search processes below a parent. Those below the gateway are its own."""
    for process in parent.children():
        role_below: Role = "gateway search" if process.pid == gateway_pid else role
        with suppress(psutil.Error):  # It has just ended.
            below = list(_searches(process, role_below, gateway_pid))
            # On Windows, a virtual environment's Python only starts the real one.
            if not below and process.cmdline()[1:] == WORKER_COMMAND[1:]:
                yield _describe(process, role)
            yield from below


def _describe(process: psutil.Process, role: Role) -> ChildProcess:
    state: State = "running"
    if process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP):
        state = "stopped"
    elif process.status() == psutil.STATUS_ZOMBIE:
        state = "down"
    return ChildProcess(role, state, process.pid, process.memory_info().rss)
