"""A child for the tests of child processes. It does what each message says."""

import os
import subprocess
import sys
import time

from nlk_net.io.processes.messages import Parent

SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
_LEAVES_AN_ORPHAN = (
    "import subprocess as s, sys; print(s.Popen(sys.argv[1:], stdout=s.DEVNULL).pid)"
)


def grow_tree():
    """Start a plain child, one in a session of its own, and an orphan. Return their ids."""
    plain = subprocess.Popen(SLEEPER)
    in_own_session = subprocess.Popen(SLEEPER, start_new_session=True)
    orphan = subprocess.check_output([sys.executable, "-S", "-c", _LEAVES_AN_ORPHAN, *SLEEPER])
    return [plain.pid, in_own_session.pid, int(orphan)]


def start_own_child():
    """Be a parent too. Return the ids of the child and of its tree."""
    from nlk_net.io.processes.blocking import Child

    children.append(Child([sys.executable, __file__]))
    return [int(pid) for pid in children[-1].ask(b"tree", 600).split()]


children = []
parent = Parent()
for message in parent:
    print("noise", repr(sys.stdin.read()), flush=True)
    if message == b"exit":
        sys.exit(3)
    elif message == b"fork and exit":
        if os.fork():
            os._exit(3)
        time.sleep(600)
    elif message == b"pid":
        parent.send(b"%d" % os.getpid())
    elif message in (b"tree", b"nest"):
        others = grow_tree() if message == b"tree" else start_own_child()
        parent.send(b" ".join(b"%d" % pid for pid in [os.getpid(), *others]))
    else:
        parent.send(message)
