"""The name under which a bot sits at a table."""

from pathlib import Path

from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.text import BadName, clean_name, says_bot

_MAX_STEM = 24  # A name must still have room for " bot" and a number.


def name_for(source: str) -> str:
    """Return a name made from a level or a bot's file. A `bot.py` is named after its folder."""
    stem = _stem(source)
    return _cleaned(stem if says_bot(stem) else f"{stem} bot")


def name_at_host(source: str) -> str:
    """Return `name_for`, unless a host's standings have that name for its own bots."""
    level = _stem(source).lower()
    return f"Remote {level} bot" if level in LEVEL_NAMES else name_for(source)


def account_name_for(source: str) -> str:
    """Return the name from which the account and the saved token of an unnamed bot follow.

    It is the name that releases showed. Changing it would lose every such bot its account.
    """
    return _cleaned(f"{_stem(source)} bot")


def _stem(source: str) -> str:
    path = Path(source)
    stem = path.absolute().parent.resolve().name if path.name == "bot.py" else path.stem
    return stem[:_MAX_STEM].capitalize()


def _cleaned(name: str) -> str:
    try:
        return clean_name(name)
    except BadName:
        return "Bot"
