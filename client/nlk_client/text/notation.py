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
    """Turn `meaning="word word"` into a table from each word to its meaning."""
    meanings = {}
    for meaning, words in by_meaning.items():
        for word in words.split():
            meanings[word] = meaning
    return meanings


# Hungarian words are listed without their accents, which `read_card` drops.
_HUNGARIAN_ACCENTS = str.maketrans("áéíóöőúüű", "aeiooouuu")
_HUNGARIAN_NUMBERS = {
    "2": "kettes 2es",
    "3": "harmas 3as",
    "4": "negyes 4es",
    "5": "otos 5os",
    "6": "hatos 6os",
    "7": "hetes 7es",
    "8": "nyolcas 8as",
    "9": "kilences 9es",
    "10": "tizes 10es",
}
_RANKS = {
    **{rank: rank for rank in RANKS if rank.isdigit()},
    "t": "10",
    "ten": "10",
    **_spellings(J="j jack в валет", Q="q queen д дама", K="k king к король", A="a ace т а туз"),
    **_spellings(J="bubi jumbo", Q="dama", K="kiraly", A="asz", **_HUNGARIAN_NUMBERS),
}
_SUITS = _spellings(
    C="c club clubs ♣ ♧ т х с трефа треф хрест treff",
    D="d diamond diamonds ♦ ♢ б бубна бубон karo",
    H="h heart hearts ♥ ♡ ч чирва чирв kor",
    S="s spade spades ♠ ♤ п піка пік pikk",
)


def _card_spellings() -> dict[str, Card]:
    """Return the card for each way to write a rank and a suit, in either order."""
    cards = {}
    for rank_word, rank in _RANKS.items():
        for suit_word, suit in _SUITS.items():
            cards[suit_word + rank_word] = rank + suit
            cards[rank_word + suit_word] = rank + suit
    return cards


_CARDS = _card_spellings()
# A move without a card may be typed as its first letter.
_BARE_MOVES = {verb: verb for verb in BARE_VERBS} | {verb[0]: verb for verb in BARE_VERBS}
_UKRAINIAN_KEYS = str.maketrans("йцукенгшщзфівапролдячсмить", "qwertyuiopasdfghjklzxcvbnm")


def as_latin_keys(text: str) -> str:
    """Return what the same keys would have typed had the Ukrainian layout not been on."""
    return text.translate(_UKRAINIAN_KEYS)


def read_card(text: str) -> Card | None:
    """Return the card that is meant by a text such as "qh", "♥Q" or "queen of hearts", or None."""
    # U+FE0F makes a suit sign an emoji.
    text = re.sub(r"\bof\b|[\s\ufe0f-]", "", text.lower())
    # The letters that the player sees come first, whatever they mean in another language.
    for rank, letter in court_letters().items():
        rest = text[len(letter) :]
        if text.startswith(letter.lower()) and rest in _SUITS:
            return rank + _SUITS[rest]
    return _CARDS.get(text.translate(_HUNGARIAN_ACCENTS))


def read_move(text: str, legal: Sequence[Move], view: View, names: Sequence[str]) -> Move | None:
    """Return the move that was meant, whether it is legal or not, or None if it cannot be told."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    move = _read(text, legal, view, names)
    if move is None:
        move = _read(as_latin_keys(text), legal, view, names)
    return move


def _read(text: str, legal: Sequence[Move], view: View, names: Sequence[str]) -> Move | None:
    if match := re.fullmatch(r"([0-9]{1,3})[.)]?", text):
        number = int(match[1])  # The choices are listed from 1.
        return legal[number - 1] if 1 <= number <= len(legal) else None

    word, rest = split(text)
    english_verbs = {tr(verb): verb for verb in VERBS}
    verb = english_verbs.get(word, word)
    if verb in _BARE_MOVES and not rest:
        return _BARE_MOVES[verb]
    if verb in BARE_VERBS and read_card(rest):
        return verb  # The card in "take 9s" adds nothing.
    if verb in CARD_VERBS and (card := read_card(re.sub(r"^(in|with) ", "", rest))):
        return f"{verb} {card}"
    if view.phase == 1:
        return _read_gift(rest if verb == "give" else text, legal, view, names)
    if card := read_card(rest if verb == "play" else text):
        return f"{card_verb(legal)} {card}"
    return None


def _read_gift(text: str, legal: Sequence[Move], view: View, names: Sequence[str]) -> Move | None:
    """Read who is to get a card: the top card of their stack, their seat number or their name.

    If the text is empty or only names the card to give, there must be just one legal gift.
    """
    tops = view.tops or ()
    card = read_card(text)
    if not text or (card and card == _card_to_give(view)):
        gifts = [move for move in legal if split(move)[0] == "give"]
        return gifts[0] if len(gifts) == 1 else None
    if card in tops:
        return f"give {tops.index(card)}"
    if text in [str(seat) for seat in range(len(names))]:
        return f"give {text}"
    seat = _seat_named(text, names)
    if seat is None:
        # As in "9s to anna", or "anna kapja", which is how a gift is shown in Hungarian.
        seat = _seat_named(re.sub(r"^(\S+ )?to | kapja$", "", text), names)
    return None if seat is None else f"give {seat}"


def _card_to_give(view: View) -> Card | None:
    if view.drawn:
        return view.drawn
    return view.tops[view.seat] if view.tops else None


def _seat_named(text: str, names: Sequence[str]) -> int | None:
    """Return the seat with that name, or else the only one whose name starts so, or None."""
    folded = [name.casefold() for name in names]
    if text in folded:
        return folded.index(text)
    seats = [seat for seat, name in enumerate(folded) if name.startswith(text)]
    return seats[0] if len(seats) == 1 else None
