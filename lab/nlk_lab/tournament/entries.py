"""A tournament's entrants, each with its name and the fingerprint by which a change is noticed."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from nlk_lab.bots.loading import BadBot, prepare_level, read_bot
from nlk_lab.processes import CannotRun
from nlk_lab.runner.plan import Entrant
from nlk_lab.tournament.submissions import (
    BadSubmission,
    Submission,
    contents_hash,
    files_in,
)
from nlk_net.bots.levels import LEVEL_NAMES, LEVEL_VERSIONS
from nlk_net.game.shuffle import digest
from nlk_net.text import harmless

MAX_NAME = 100
_MAX_FILE_NAME = 50


class Entry(NamedTuple):
    name: str
    entrant: Entrant
    problem: str = ""  # An entrant that cannot play has the reason here.
    contents: str = ""  # It is a hash of the files in the entrant's own folder.
    details: Mapping[str, str] = {}  # The TOML file has these further fields.

    @property
    def fingerprint(self) -> str:
        """Return a hash of all that it runs. `results.jsonl` stores it, so it must never change."""
        version = LEVEL_VERSIONS.get(self.entrant.source) if self.is_house_bot else None
        return digest(ascii((self.released_fingerprint, self.contents, version)))[:16]

    @property
    def released_fingerprint(self) -> str:
        """Return the hash that format 1 has, which leaves out all but the bot's main file."""
        content: object
        if self.entrant.file:
            content = self.entrant.file.code
        elif self.entrant.command:
            content = self.entrant.command
        elif self.problem:
            content = self.problem
        else:
            content = self.entrant.source
        return digest(ascii(content))[:16]

    @property
    def is_house_bot(self) -> bool:
        return not (self.entrant.file or self.entrant.command or self.problem)


class PassedOver(msgspec.Struct):
    """Something in the folder of entrants that is no entrant."""

    name: str
    reason: str


class Field(NamedTuple):
    entries: list[Entry]
    passed_over: list[PassedOver]


def describe_passed_over(item: PassedOver) -> str:
    return harmless(f"{item.name} is no entrant. {item.reason}")


def file_name_for(name: str) -> str:
    """Return a name for a file that is safe on any system, and is no other entrant's."""
    plain = re.sub(r"[^\w-]+", "_", name)[:_MAX_FILE_NAME]
    return f"{plain}-{digest(ascii(name))[:6]}"


def submitted(found: Submission) -> Entrant:
    file = read_bot(str(found.file))
    own_folder = str(found.folder.resolve()) if found.folder else ""
    return Entrant(file.source, file, folder=os.path.dirname(file.path), own_folder=own_folder)


def entry_for(name: str, make: Callable[[], Entrant], not_own: set[Path] | None) -> Entry:
    """With None for `not_own`, only the files that the entrant names count as its contents."""
    try:
        entrant = make()
        contents = ""
        if entrant.own_folder and not_own is not None:
            folder = Path(entrant.own_folder)
            contents = contents_hash(folder, files_in(folder, not_own))
        elif entrant.command:
            contents = contents_hash(Path(entrant.folder), map(Path, entrant.own_files))
    except (BadBot, BadSubmission, CannotRun, OSError) as error:
        return Entry(name, Entrant(name), problem=f"could not be loaded: {error}")
    return Entry(name, entrant, contents=contents)


def house_bot(level: str) -> Entrant:
    if level not in LEVEL_NAMES:
        raise BadBot(f"The levels are {', '.join(LEVEL_NAMES)}.")
    prepare_level(level)
    return Entrant(level)
