"""How a message is refused."""

from enum import StrEnum


class Code(StrEnum):
    BAD_FRAME = "bad_frame"
    UNSUPPORTED_PROTOCOL = "unsupported_protocol"
    BAD_NAME = "bad_name"
    BAD_TOKEN = "bad_token"
    BAD_MESSAGE = "bad_message"
    TABLE_FULL = "table_full"
    ILLEGAL_MOVE = "illegal_move"
    STALE_TURN = "stale_turn"
    HOST_STOPPING = "host_stopping"
    HOST_ERROR = "host_error"


# After these the host closes the connection.
FATAL = frozenset(
    {
        Code.BAD_FRAME,
        Code.UNSUPPORTED_PROTOCOL,
        Code.BAD_NAME,
        Code.BAD_TOKEN,
        Code.HOST_STOPPING,
        Code.HOST_ERROR,
    }
)


class Refusal(Exception):
    """The peer's mistake, never ours. The host answers it with an `error`."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
