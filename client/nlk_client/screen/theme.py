"""The screen's colours. Nothing rests on them alone: each meaning also has a word or a sign."""

from nlk_client.model.notices import Tone
from nlk_client.screen.canvas import Ink

_NEAR_BLACK = "#121417"
_WHITE = "#f2f2f2"
_GREY = "#a3a9b0"
_GOLD = "#ffd75f"

# The whole screen, the table and the lines around it each have a background.
ROOM = Ink(_WHITE, _NEAR_BLACK)
FELT = Ink(_WHITE, "#0b4a30")
BAR = Ink(_WHITE, "#2a2f36")

# The inks for text keep the background that is there.
PLAIN = Ink(_WHITE)
STRONG = Ink(_WHITE, bold=True)
FAINT = Ink(_GREY)
ON_FELT = Ink("#b4d8c4")
GOLD = Ink(_GOLD, bold=True)
ATTACK = Ink("#ffaf87", bold=True)
DEFEND = Ink("#87d7ff", bold=True)
CHAT = Ink("#87d7ff")
RED_TEXT = Ink("#ff8787")

# These inks are reversed, so that they also stand out on a terminal with no colours.
YOUR_MOVE = Ink(_GOLD, "#000000", bold=True, reverse=True)
THROW_IN = Ink("#ff87ff", "#000000", bold=True, reverse=True)
WARNING = Ink("#ff8787", "#000000", bold=True, reverse=True)

LESSON = Ink(_WHITE, "#1c3f6e")
QR_CODE = Ink("#ffffff", "#000000")
BUTTON = Ink(_WHITE, "#3a414b")

TONES = {
    Tone.PLAIN: PLAIN,
    Tone.STRONG: STRONG,
    Tone.QUIET: ON_FELT,
    Tone.NOTICE: GOLD,
    Tone.TALK: CHAT,
    Tone.WARNING: WARNING,
}
ROLES = {"loses": RED_TEXT, "attacks": ATTACK, "defends": DEFEND, "away": RED_TEXT}

CARD_PAPER = "#ffffff"
TRUMP_PAPER = "#fff2b3"
IDLE_PAPER = "#b2b2b2"
IDLE_TRUMP_PAPER = "#b8b08a"
CARD_EDGE = "#585858"
CHOSEN_EDGE = "#0000d7"
CARD_RED = "#c00000"
CARD_BLACK = "#000000"
CARD_BACK = Ink("#afc7ff", "#1f3f8f")
