"""The files that are sent to a cluster with the Python entrants.

A bot may import modules or open data from beside itself, so its whole folder is sent. `pack` reads
the folders, names them "0", "1" and so on, and makes the plan's paths relative to those names. On
a worker, `unpack` writes the files under a temporary folder and points the plan's paths there.
"""

import os
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from nlk_lab.runner.plan import Limits, Plan
from nlk_net.text import harmless

# These limits apply to each folder.
MAX_MIB = 64
MAX_FILES = 2000
_MAX_FILES_LISTED = 10 * MAX_FILES

_SKIPPED_FOLDERS = ("__pycache__", "node_modules")
# A subfolder that holds one of these is an environment or a run's results.
_SKIPPED_IF_HOLDING = ("pyvenv.cfg", "results.jsonl")

FilesByPath: TypeAlias = dict[str, bytes]


def pack(plan: Plan) -> tuple[Plan, FilesByPath]:
    """Return the plan with relative paths, and the files that it needs, each folder once."""
    folder_names: dict[Path, str] = {}
    files: FilesByPath = {}
    entrants = []
    left_behind = {*plan.limits.hidden, *(entrant.own_folder for entrant in plan.entrants)}
    for entrant in plan.entrants:
        if not entrant.file:
            entrants.append(entrant)
            continue
        path = Path(entrant.file.path)
        is_in_own_folder = bool(entrant.own_folder) and path.is_relative_to(entrant.own_folder)
        folder = Path(entrant.own_folder) if is_in_own_folder else path.parent
        is_lone = plan.limits.sandbox and not is_in_own_folder
        if is_lone:
            name = f"lone-{len(entrants)}"
        elif folder in folder_names:
            name = folder_names[folder]
        else:
            name = folder_names[folder] = str(len(folder_names))
            for inner, data in _read_folder(folder, path, left_behind, plan.limits).items():
                files[f"{name}/{inner}"] = data
        file = replace(entrant.file, path=f"{name}/{path.relative_to(folder).as_posix()}")
        files[file.path] = file.code
        # No other folder is sent, so it can be told to start only within this one.
        start = Path(entrant.folder).resolve()
        start_folder = (
            f"{name}/{start.relative_to(folder).as_posix()}" if start.is_relative_to(folder) else ""
        )
        entrants.append(replace(entrant, file=file, folder=start_folder, own_folder=name))
    return replace(plan, entrants=tuple(entrants)), files


def unpack(plan: Plan, files: FilesByPath, root: Path) -> Plan:
    """Write the files under `root`, and return the plan with its paths pointing there."""
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    entrants = []
    for entrant in plan.entrants:
        if not entrant.file:
            entrants.append(entrant)
            continue
        file = replace(entrant.file, path=str(root / entrant.file.path))
        start_folder = str(root / entrant.folder) if entrant.folder else ""
        own_folder = str(root / entrant.own_folder)
        entrants.append(replace(entrant, file=file, folder=start_folder, own_folder=own_folder))
    return replace(plan, entrants=tuple(entrants))


def _read_folder(folder: Path, bot: Path, left_behind: set[str], limits: Limits) -> FilesByPath:
    paths = list(islice(_list_files(folder, bot, left_behind), _MAX_FILES_LISTED))
    if limits.sandbox:  # A link must not bring in what the sandbox would hide.
        paths = [path for path in paths if path.resolve() == path]
    if len(paths) > MAX_FILES or sum(path.stat().st_size for path in paths) > MAX_MIB << 20:
        most = f"{MAX_MIB} MiB or {MAX_FILES:,} files"
        note = f"{folder} holds over {most}, so only its Python files travel."
        print(harmless(note), file=sys.stderr)
        paths = [path for path in paths if path.suffix == ".py"][:MAX_FILES]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _list_files(root: Path, bot: Path, left_behind: set[str]) -> Iterator[Path]:
    """Yield the readable files that are not hidden, those nearest to `root` first."""
    folders = deque([root])
    while folders:
        for path in sorted(folders.popleft().glob("[!.]*")):
            is_left_behind = str(path) in left_behind and not bot.is_relative_to(path)
            if is_left_behind or not os.access(path, os.R_OK):
                continue
            if path.is_file():
                yield path
            elif path.is_dir() and (bot.is_relative_to(path) or not _is_skipped(path)):
                folders.append(path)


def _is_skipped(folder: Path) -> bool:
    if folder.name in _SKIPPED_FOLDERS:
        return True
    return any(os.path.exists(folder / name) for name in _SKIPPED_IF_HOLDING)
