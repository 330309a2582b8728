"""Reading a tournament's entrants from a folder or a TOML file.

A mistake in the list stops the tournament. A mistake in one bot, such as a missing file, only
disqualifies that bot.
"""

from collections import Counter
from functools import partial
from pathlib import Path

from nlk_lab.runner.results import RunError
from nlk_lab.tournament.entries import (
    MAX_NAME,
    Entry,
    Field,
    PassedOver,
    describe_passed_over,
    entry_for,
    file_name_for,
    house_bot,
    submitted,
)
from nlk_lab.tournament.listing import TOML_FORM, read_listed
from nlk_lab.tournament.submissions import (
    BadSubmission,
    find_bot,
    holds_one_bot,
)
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.text import harmless

MAX_ENTRANTS = 200
_FOLDER_FORM = "Each Python file, folder or zip archive is one."


def read_field(path: Path, out: Path, unpacked: Path, *, least: int = MIN_PLAYERS) -> Field:
    """Return the entrants of a folder or a TOML file, or the one of a single submission.

    `out` is the folder of the results, and archives are unpacked within `unpacked`.
    Raises `RunError` and `OSError`.
    """
    is_one = path.suffix.lower() in (".py", ".zip") or (
        least == 1 and path.is_dir() and holds_one_bot(path)
    )
    if is_one:
        field, form = _read_items([path.resolve()], unpacked), _FOLDER_FORM
    elif path.is_dir():
        # Windows compares paths without their case, so the names are sorted as plain text.
        items = sorted(path.iterdir(), key=lambda item: item.name)
        field, form = (
            _read_items([item for item in items if item.resolve() != out.resolve()], unpacked),
            _FOLDER_FORM,
        )
    else:
        field, form = read_listed(path, out, unpacked), TOML_FORM
    if not least <= len(field.entries) <= MAX_ENTRANTS:
        limits = f"A tournament has {least} to {MAX_ENTRANTS} entrants"
        lines = [f"{limits}, and {path} has {len(field.entries)}. {form}"]
        raise RunError("\n".join([*lines, *map(describe_passed_over, field.passed_over)]))
    _check_names([entry.name for entry in field.entries])
    return field


def with_anchor(field: Field, level: str) -> tuple[Field, str]:
    """Return the field with a house bot of this level in it, and its name. Raises `BadBot`."""
    for entry in field.entries:
        if entry.is_house_bot and entry.entrant.source == level:
            return field, entry.name
    anchor = Entry(f"{level} (the house)", house_bot(level))
    _check_names([anchor.name, *(entry.name for entry in field.entries)])
    return field._replace(entries=[*field.entries, anchor]), anchor.name


def _read_items(items: list[Path], unpacked: Path) -> Field:
    field = Field([], [])
    for item in items:
        try:
            if item.name.startswith(("_", ".")) and len(items) > 1:
                raise BadSubmission(f"Its name begins with {item.name[0]}.")
            found = find_bot(item, unpacked / file_name_for(item.name))
            name = harmless(item.name if item.is_dir() else item.stem).strip()[:MAX_NAME]
            if not name or any(entry.name == name for entry in field.entries):
                name = harmless(item.name).strip()[-MAX_NAME:] or repr(item.name)
            field.entries.append(entry_for(name, partial(submitted, found), set()))
        except BadSubmission as problem:
            field.passed_over.append(PassedOver(harmless(item.name), harmless(str(problem))))
        except OSError as error:
            reason = f"It cannot be read: {error.strerror}."
            field.passed_over.append(PassedOver(harmless(item.name), reason))
    return field


def _check_names(names: list[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise RunError(f"{times} entrants are called {name[:MAX_NAME]!r}. Rename one.")
        if not 0 < len(name) <= MAX_NAME:
            raise RunError(f"A name has 1 to {MAX_NAME} characters, unlike {name[:MAX_NAME]!r}.")
