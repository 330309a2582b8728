"""The files that release ab7dc93 left behind. tests/data/README.md tells what they hold."""

import json
import os
import re
import shutil
from contextlib import contextmanager

from tests.support.processes import ROOT, Processes

DATA = ROOT / "tests/data/ab7dc93"
SEEN = json.loads((DATA / "seen.json").read_text("utf-8"))  # what the release told its clients
PORT = 27493
PASSWORD = "szia"
FLAGS = [
    *("--data", "store", "--tls", "--password", PASSWORD, "--ladder", "--seed", "pin"),
    *("--players", 4, "--bots", 3, "--rule", "take=all"),
]

# Python imports `sitecustomize` at its start, so this also reaches the children of a command.
_SITECUSTOMIZE = """
import time
real_time = time.time
offset = {date} - real_time()
time.time = lambda: real_time() + offset
"""


@contextmanager
def after_the_kill(folder, seconds=60):
    """Yield today's `nlk` in a copy of the files, with its calendar set to just after the kill.

    Kicks, players, token files and a visitor's return all expire, so the real date will not do.
    """
    shutil.copytree(DATA, folder, dirs_exist_ok=True)
    for path in folder.rglob("*"):
        os.utime(path, (SEEN["killed_at"], SEEN["killed_at"]))
    calendar = folder / "calendar"
    calendar.mkdir()
    code = _SITECUSTOMIZE.format(date=SEEN["killed_at"] + seconds)
    (calendar / "sitecustomize.py").write_text(code)
    with Processes(folder) as nlk:
        search_path = [str(calendar)]
        if "PYTHONPATH" in nlk.env:
            search_path.append(nlk.env["PYTHONPATH"])
        nlk.env["PYTHONPATH"] = os.pathsep.join(search_path)
        yield nlk


def moves_in(menu):
    """Return the moves in a line of the line client's menu, which releases number differently."""
    return sorted(move.strip() for move in re.split(r"\d+\) ", menu)[1:])
