"""What goes wrong between a client and its host."""


class ClientError(Exception):
    """Play cannot go on. The message is one line that says why, and what to do."""


class Unreachable(ClientError):
    """Trying again later may work."""


class LinkLost(Unreachable):
    """The connection closed, broke or fell silent."""


class Garbled(ClientError):
    """The peer sent something that protocol.md does not allow."""


class PasswordNeeded(ClientError):
    """The host has a password, and none was given."""
