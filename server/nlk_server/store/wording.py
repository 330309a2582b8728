"""Words that the store's reports share."""


def count_of(number: int, noun: str) -> str:
    """Return, for example, "1 game" or "1,500 games"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
