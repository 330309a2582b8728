"""The files that travel to a cluster with the Python entrants."""

import os
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from nlk_lab.runner.plan import Entrant, Plan
from nlk_net.text import harmless

MAX_MIB = 32  # of one folder
MAX_FILES = 2000
_LOOKED_AT = 10 * MAX_FILES
# A folder below that holds one of these is another entrant, an environment or a run's results.
_MARKS = ("bot.py", "pyvenv.cfg", "results.jsonl")

Parcel: TypeAlias = dict[str, bytes]  # by relative path


def pack(plan: Plan) -> tuple[Plan, Parcel]:
    """The plan's paths become relative to the parcel, which has each folder once."""
    places: dict[Path, str] = {}
    parcel: Parcel = {}

    def packed(entrant: Entrant) -> Entrant:
        if not entrant.file:
            return entrant
        path = Path(entrant.file.path)
        if path.parent not in places:
            place = places[path.parent] = str(len(places))
            parcel.update(
                (f"{place}/{name}", data) for name, data in _contents(path.parent).items()
            )
        place, at_home = places[path.parent], Path(entrant.folder).resolve() == path.parent
        parcel[name := f"{place}/{path.name}"] = entrant.file.code
        return replace(entrant, file=replace(entrant.file, path=name), folder=place * at_home)

    return replace(plan, entrants=tuple(map(packed, plan.entrants))), parcel


def unpack(plan: Plan, parcel: Parcel, root: Path) -> Plan:
    for name, data in parcel.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)

    def unpacked(entrant: Entrant) -> Entrant:
        if not entrant.file:
            return entrant
        file = replace(entrant.file, path=str(root / entrant.file.path))
        return replace(entrant, file=file, folder=entrant.folder and str(root / entrant.folder))

    return replace(plan, entrants=tuple(map(unpacked, plan.entrants)))


def _contents(folder: Path) -> Parcel:
    sizes = dict(islice(_files(folder), _LOOKED_AT))
    if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_MIB << 20:
        limits = f"{MAX_MIB} MiB or {MAX_FILES:,} files"
        print(
            harmless(f"{folder} holds over {limits}, so only its Python files travel."),
            file=sys.stderr,
        )
        sizes = dict(islice(((p, n) for p, n in sizes.items() if p.suffix == ".py"), MAX_FILES))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sizes}


def _files(root: Path) -> Iterator[tuple[Path, int]]:
    """With their sizes, the nearest first."""
    folders = deque([root])
    while folders:
        for path in sorted(folders.popleft().glob("[!.]*")):
            if not os.access(path, os.R_OK):
                continue
            if path.is_file():
                yield path, path.stat().st_size
            elif path.is_dir() and path.name not in ("__pycache__", "node_modules"):
                folders += [path] * (not any(os.path.exists(path / mark) for mark in _MARKS))
