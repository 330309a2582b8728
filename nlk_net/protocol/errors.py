"""How a message is refused."""

from enum import StrEnum


class Code(StrEnum):
    BAD_FRAME = "bad_frame"
    UNSUPPORTED_PROTOCOL = "unsupported_protocol"
    WRONG_PASSWORD = "wrong_password"
    BAD_NAME = "bad_name"
    BAD_TOKEN = "bad_token"
    REPLACED = "replaced"
    TLS_REQUIRED = "tls_required"
    TOO_MANY_CONNECTIONS = "too_many_connections"
    TOO_MANY_GUESSES = "too_many_guesses"
    TOO_MANY_MESSAGES = "too_many_messages"
    SILENT = "silent"
    HOST_STOPPING = "host_stopping"
    HOST_ERROR = "host_error"
    BAD_PROOF = "bad_proof"
    BAD_KEY = "bad_key"
    BANNED = "banned"
    NAME_HELD = "name_held"
    WRONG_CODE = "wrong_code"
    SIGN_IN_REFUSED = "sign_in_refused"
    NOT_BRIDGED = "not_bridged"

    BAD_MESSAGE = "bad_message"
    NO_EXPERT = "no_expert"
    TABLE_FULL = "table_full"
    TOO_MANY_TABLES = "too_many_tables"
    TOO_MANY_WATCHERS = "too_many_watchers"
    TOO_MUCH_CHAT = "too_much_chat"
    ILLEGAL_MOVE = "illegal_move"
    STALE_TURN = "stale_turn"
    TIMEOUT = "timeout"
    NOT_OWNER = "not_owner"
    KICKED = "kicked"
    MUTED = "muted"


# After these the host closes the connection.
FATAL = frozenset(Code) - {
    Code.BAD_MESSAGE,
    Code.NO_EXPERT,
    Code.TABLE_FULL,
    Code.TOO_MANY_TABLES,
    Code.TOO_MANY_WATCHERS,
    Code.TOO_MUCH_CHAT,
    Code.ILLEGAL_MOVE,
    Code.STALE_TURN,
    Code.TIMEOUT,
    Code.NOT_OWNER,
    Code.KICKED,
    Code.MUTED,
}


class Needs(StrEnum):
    """What a shared host would let a client in with."""

    LINK = "link"
    LINK_OR_PASSWORD = "link_or_password"


class Refusal(Exception):
    """The peer's mistake, never ours. The host answers it with an `error`."""

    def __init__(self, code: Code, message: str, needs: Needs | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.needs = needs
