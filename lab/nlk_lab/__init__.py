"""For bot authors: the arena, the client check and the learning environment."""

__all__: list[str] = []
