"""The secrets that people pass to each other: the keys in a link, and the code for a new device."""

import re
import secrets
import unicodedata

KEY_PATTERN = "[0-9a-f]{32}"  # A host's key and a private table's both have 128 bits.

# These are the 32 signs of Crockford's Base32, so eight of them hold 40 bits.
_CODE_SIGNS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_CODE_LENGTH = 8
# People read O for 0 and I or L for 1, and a Cyrillic keyboard has letters that look like ours.
_MISREAD = str.maketrans("OILАВСЕНКМОРТХУІ", "011ABCEHKM0PTXY1")
# A key follows the # of a link, which a player may also paste into the chat.
_KEYS_IN_LINK = re.compile(f"#[0-9a-f.]*{KEY_PATTERN}", re.IGNORECASE)
_DEVICE_CODE = re.compile(rf"(?<!\S)[{_CODE_SIGNS}]{{4}}-[{_CODE_SIGNS}]{{4}}(?![\w-])")


def new_key() -> str:
    return secrets.token_hex(16)


def without_keys(text: str) -> str:
    """Return a text with stars in place of any link's keys, and of any device's code."""
    return _DEVICE_CODE.sub("***", _KEYS_IN_LINK.sub("#***", text))


def new_device_code() -> str:
    """Return a code in the form in which it is shown, such as "7KQ2-M9XD"."""
    signs = "".join(secrets.choice(_CODE_SIGNS) for _ in range(_CODE_LENGTH))
    return f"{signs[:4]}-{signs[4:]}"


def plain_device_code(typed: str) -> str:
    """Return the signs of a code, however it was spaced, capitalised or misread."""
    upper = unicodedata.normalize("NFKC", typed).upper().translate(_MISREAD)
    return "".join(sign for sign in upper if sign.isalnum())
