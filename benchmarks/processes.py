"""Starting a host, and measuring what a process has used. This reads /proc, so it needs Linux."""

import re
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NLK = str(Path(sys.executable).with_name("nlk"))
_TICKS_PER_SECOND = 100  # /proc uses this rate, whatever the kernel's own is.


@contextmanager
def running_host(*flags: str, nlk: str = NLK) -> Iterator[tuple[int, int]]:
    """Run a host on loopback, with a store of its own. Yields its process id and its port."""
    with tempfile.TemporaryDirectory() as data:
        command = [nlk, "host", "--bind", "127.0.0.1", "--port", "0", "--data", data, *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as host:
            try:
                assert host.stdout
                port = re.search(r"port (\d+)", host.stdout.readline())
                assert port
                # The rest of the log is read and dropped, so that its pipe never fills.
                threading.Thread(target=host.stdout.read, daemon=True).start()
                yield host.pid, int(port[1])
            finally:
                host.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def cpu_seconds(pid: int) -> float:
    # The fields are counted from after the program's name, which may hold spaces.
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks = int(fields[11]), int(fields[12])
    return (user_ticks + system_ticks) / _TICKS_PER_SECOND


def resident_kib(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    _, _, after_label = status.partition("VmRSS:")
    return int(after_label.split()[0])
