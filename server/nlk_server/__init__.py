"""The host.

Its interface is `nlk host` and protocol.md, and it promises no Python names. The lab uses it only
through `nlk_server.embedding`.
"""

__all__: list[str] = []
