"""Tools for bot authors: contests between bots, the client check and learning environments."""

__all__: list[str] = []
