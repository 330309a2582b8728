"""What goes wrong between a client and its host."""


class ClientError(Exception):
    """Play cannot go on. The message is one line that says why, and what to do."""


class LinkLost(ClientError):
    """The connection closed or broke."""


class Garbled(ClientError):
    """The peer sent something that protocol.md does not allow."""
