"""The host. Its interface is `nlk host` and protocol.md; it promises no Python names."""

__all__: list[str] = []
