"""The numbers that both ends rely on."""

PROTOCOL = 1
# The revision rises with each release that adds a request or a field to the protocol.
REVISION = 1
PRIVATE_TABLES_SINCE = 1  # A host of a lower revision ignores a table's key.
OWN_GAMES_SINCE = 1  # A host of a lower revision gives out no games, and keeps no progress.
DEFAULT_PORT = 7000
MAIN_TABLE = "main"
LADDER_TABLE = "ladder"
BRIDGE_PATH = "bridge"  # It follows the address of the page.

MAX_REQUEST_BYTES = 16 * 1024
MAX_REPLY_BYTES = 1024 * 1024
MAX_REQUEST_ITEMS = 1024  # The limit applies to each array or map.
MAX_REPLY_ITEMS = 65_536  # The limit applies to all arrays and maps of a frame together.
MAX_REPLY_TEXT = 4096  # A text is measured in characters.
MAX_REPLY_NAME = 64
MAX_LISTED = 100_000  # The rows of all pages count together.
MAX_LIST_FOOTPRINT = 32 * 1024 * 1024  # All pages together may take this many bytes of memory.
MAX_QUEUE_FOOTPRINT = 512 * 1024  # The messages that wait in a client may take this many bytes.
MAX_NESTING = 32
MAX_INTEGER = 2**31 - 1

MAX_CHAT = 500
MAX_RECENT_CHAT = 20  # The chat is measured in lines.
# A line of chat that is exactly one of these is a reaction.
REACTIONS = ("👏", "😂", "😮", "😭", "😈", "🤔")
MAX_DEVICES = 10  # An account has at most this many.
MAX_DEVICE_LABEL = 40
MAX_SIGN_IN_REQUESTS = 20
MAX_GAMES_LISTED = 200  # An account's list has its latest games.
MAX_PROGRESS = 2000  # An account's progress is measured in characters.
MAX_MATCH = 99
MAX_PAUSE_SECONDS = 30 * 60
USUAL_PAUSE_SECONDS = 5 * 60
TABLES_PER_PAGE = 100
ROWS_PER_PAGE = 200  # The standings and the operator's lists come in pages.
RESULTS_TOLD = 10  # A `welcome` tells how this many of a person's latest games ended.
LADDER_GAMES_SHOWN = 5  # The ladder's standings name this many of each entrant's latest games.
