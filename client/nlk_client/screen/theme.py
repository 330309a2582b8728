"""Colours. Nothing rests on them alone: each meaning also has a word or a sign."""

from nlk_client.scene.scene import Tone
from nlk_client.screen.canvas import Ink

_NIGHT, _WHITE, _GREY, _GOLD = "#121417", "#f2f2f2", "#a3a9b0", "#ffd75f"

ROOM = Ink(_WHITE, _NIGHT)
FELT = Ink(_WHITE, "#0b4a30")
BAR = Ink(_WHITE, "#2a2f36")

PLAIN = Ink(_WHITE)
STRONG = Ink(_WHITE, bold=True)
FAINT = Ink(_GREY)
ON_FELT = Ink("#b4d8c4")
GOLD = Ink(_GOLD, bold=True)
ATTACK = Ink("#ffaf87", bold=True)
DEFEND = Ink("#87d7ff", bold=True)
CHAT = Ink("#87d7ff")
RED_TEXT = Ink("#ff8787")

# Reversed, so that they stand out with no colours too.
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

CARD_PAPER, TRUMP_PAPER, IDLE_PAPER, IDLE_TRUMP_PAPER = "#ffffff", "#fff2b3", "#b2b2b2", "#b8b08a"
CARD_EDGE, CHOSEN_EDGE, CARD_RED, CARD_BLACK = "#585858", "#0000d7", "#c00000", "#000000"
CARD_BACK = Ink("#afc7ff", "#1f3f8f")
