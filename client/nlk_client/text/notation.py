"""Cards and moves as people type them."""

import re
import unicodedata
from collections.abc import Sequence

from nlk_client.i18n import tr
from nlk_client.text.decisions import VERBS
from nlk_client.text.style import court_letters
from nlk_net.game import Card, Move, View
from nlk_net.game.cards import RANKS
from nlk_net.game.moves import BARE_VERBS, CARD_VERBS, card_verb, split


def _spellings(**by_meaning: str) -> dict[str, str]:
    return {word: meaning for meaning, words in by_meaning.items() for word in words.split()}


_RANKS = {rank: rank for rank in RANKS[:-4]} | {"t": "10", "ten": "10"}
_RANKS |= _spellings(J="j jack в валет", Q="q queen д дама", K="k king к король", A="a ace т а туз")
_SUITS = _spellings(
    C="c club clubs ♣ ♧ т х с трефа треф хрест",
    D="d diamond diamonds ♦ ♢ б бубна бубон",
    H="h heart hearts ♥ ♡ ч чирва чирв",
    S="s spade spades ♠ ♤ п піка пік",
)
_CARDS = {
    spelling: rank + suit
    for r, rank in _RANKS.items()
    for s, suit in _SUITS.items()
    for spelling in (s + r, r + s)
}
_BARE_MOVES = {verb: verb for verb in BARE_VERBS} | {verb[0]: verb for verb in BARE_VERBS}
_UKRAINIAN_KEYS = str.maketrans("йцукенгшщзфівапролдячсмить", "qwertyuiopasdfghjklzxcvbnm")


def as_latin_keys(text: str) -> str:
    """What the same keys would have typed had the Ukrainian layout not been on."""
    return text.translate(_UKRAINIAN_KEYS)


def read_card(text: str) -> Card | None:
    # U+FE0F makes a suit sign an emoji.
    text = re.sub(r"\bof\b|[\s\ufe0f-]", "", text.lower())
    # The letters that the player sees come first, whatever they mean in another language.
    for rank, letter in court_letters().items():
        if text.startswith(letter.lower()) and (suit := _SUITS.get(text[len(letter) :])):
            return rank + suit
    return _CARDS.get(text)


def read_move(text: str, legal: Sequence[Move], view: View, names: Sequence[str]) -> Move | None:
    """The move that was meant, whether it is legal or not; None if it cannot be told."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return _read(text, legal, view, names) or _read(as_latin_keys(text), legal, view, names)


def _read(text: str, legal: Sequence[Move], view: View, names: Sequence[str]) -> Move | None:
    if number := re.fullmatch(r"([0-9]{1,3})[.)]?", text):
        return legal[int(number[1]) - 1] if 1 <= int(number[1]) <= len(legal) else None
    verb, rest = split(text)
    verb = {tr(known): known for known in VERBS}.get(verb, verb)
    if verb in _BARE_MOVES and not rest:
        return _BARE_MOVES[verb]
    if verb in BARE_VERBS and read_card(rest):
        return verb
    if verb in CARD_VERBS and (card := read_card(re.sub(r"^(in|with) ", "", rest))):
        return f"{verb} {card}"
    if view.phase == 1:
        return _read_gift(rest if verb == "give" else text, legal, view, names)
    if card := read_card(rest if verb == "play" else text):
        return f"{card_verb(legal)} {card}"
    return None


def _read_gift(text: str, legal: Sequence[Move], view: View, names: Sequence[str]) -> Move | None:
    """By seat number, by name or the start of one, or by the top card to put it on."""
    tops = view.tops or ()
    gifts = [move for move in legal if split(move)[0] == "give"]
    card = read_card(text)
    if not text or (card and card == (view.drawn or tops[view.seat])):
        return gifts[0] if len(gifts) == 1 else None
    if card in tops:
        return f"give {tops.index(card)}"
    if text in map(str, range(len(names))):
        return f"give {text}"
    folded = [name.casefold() for name in names]
    for whom in (text, re.sub(r"^(\S+ )?to ", "", text)):
        starting = [seat for seat, name in enumerate(folded) if name.startswith(whom)]
        if whom in folded or len(starting) == 1:
            return f"give {folded.index(whom) if whom in folded else starting[0]}"
    return None
