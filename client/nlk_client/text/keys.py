"""The names of keys, as a player reads them."""

from nlk_client.i18n import tr


def key_name(key: str) -> str:
    """Return the name to show for a key that is given as Textual spells it."""
    if key == "space":
        return tr("Space")
    if key == "escape":
        return "Esc"
    if key == "enter":
        return "Enter"
    if len(key) == 2 and key.startswith("f"):
        return key.upper()
    if key.startswith("ctrl+"):
        return "Ctrl-" + key.removeprefix("ctrl+").upper()
    return key
