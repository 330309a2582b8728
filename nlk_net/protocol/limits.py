"""The numbers that both ends rely on."""

PROTOCOL = 1
# This rises with each release that adds a request or a field to the protocol.
REVISION = 1
DEFAULT_PORT = 7000
MAIN_TABLE = "main"
LADDER_TABLE = "ladder"

MAX_REQUEST_BYTES = 16 * 1024
MAX_REPLY_BYTES = 1024 * 1024
MAX_REQUEST_ITEMS = 1024  # in one array or map
MAX_REPLY_ITEMS = 65_536  # in all arrays and maps of a frame together
MAX_REPLY_TEXT = 4096  # characters
MAX_REPLY_NAME = 64
MAX_LISTED = 100_000  # rows, of all pages together
MAX_LIST_FOOTPRINT = 32 * 1024 * 1024  # bytes of memory, for all pages together
MAX_QUEUE_FOOTPRINT = 512 * 1024  # bytes of memory, for the messages that wait in a client
MAX_NESTING = 32
MAX_INTEGER = 2**31 - 1

MAX_CHAT = 500
MAX_RECENT_CHAT = 20  # lines
MAX_MATCH = 99
MAX_PAUSE_SECONDS = 30 * 60
USUAL_PAUSE_SECONDS = 5 * 60
TABLES_PER_PAGE = 100
ROWS_PER_PAGE = 200  # of standings, and of what the operator lists
RESULTS_TOLD = 10  # A `welcome` tells how this many of a person's latest games ended.
