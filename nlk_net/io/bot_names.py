"""The name under which a bot sits at a table."""

from pathlib import Path

from nlk_net.text import BadName, clean_name

_MAX_STEM = 24  # A name must still have room for " bot" and a number.


def name_for(source: str) -> str:
    """Return a name made from a level or a bot's file. A `bot.py` is named after its folder."""
    path = Path(source)
    stem = path.absolute().parent.resolve().name if path.name == "bot.py" else path.stem
    try:
        return clean_name(f"{stem[:_MAX_STEM].capitalize()} bot")
    except BadName:
        return "Bot"
