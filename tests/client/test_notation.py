import pytest

from nlk_client.i18n import Translator
from nlk_client.text.notation import read_card, read_move
from nlk_client.text.style import Style
from nlk_net.game import View
from nlk_net.game.moves import why_illegal

NAMES = ["Ann", "Bob", "Bobby", "Маша"]
DEFENDING = View(0, 2, ("8C", "10H", "QC", "QS"), (4,) * 4, 0, trump="S", table=("10C",))
DEFENCES = ["beat QC", "beat QS", "take"]
GIVING = View(0, 1, ("7C",), (1,) * 4, 9, tops=("7C", "8D", "KS", "8H"), drawn="9S")
GIFTS = ["give 1", "give 3"]


@pytest.mark.parametrize(
    ("card", "spellings"),
    [
        ("10H", "10h,10H,10♥,10♥️,H10,♡10,10 h,th,10 of hearts,10ч"),
        ("QS", "qs,sq,д♠,Д♠,дп,queen of spades"),
        ("AC", "ac,т♣,тт"),
        ("JD", "jd,dj,в♦,вб"),
        ("JC", "treff bubi,treff jumbó,Treff J"),
        ("QH", "kőr dáma,kor dama,kör dáma,KŐR DÁMA,dáma kőr,♥ dáma"),
        ("KD", "káró király,karo kiraly,káró k"),
        ("AS", "pikk ász,pikk asz,pikkász"),
        ("10D", "káró 10,káró 10-es,káró tízes"),
        ("5S", "pikk 5-ös,pikk ötös,pikk otos"),
        (None, "10,h,1h,11h,hh,q,kőr,ász,kőr pikk"),
    ],
)
def test_cards_are_read_as_people_type_them(card, spellings):
    assert {read_card(text) for text in spellings.split(",")} == {card}


@pytest.mark.parametrize(
    ("move", "spellings"),
    [
        ("beat QS", "2, 2) ,qs,BEAT  q♠,beat with qs,play qs,йі,иуфе йі"),
        ("take", "3,take,t,Take 10c,ефлу"),
        ("beat 8C", "8c"),
        (None, "0,4,99999,beat,hello,²³"),
    ],
)
def test_a_move_is_a_number_a_move_or_a_card(move, spellings):
    assert {read_move(text, DEFENCES, DEFENDING, NAMES) for text in spellings.split(",")} == {move}


@pytest.mark.parametrize(
    ("move", "spellings"),
    [
        ("give 1", "1,give 1,bob,give to Bob,give 9s to bob,8d"),
        ("give 3", "2,give 3,маша,Ма,8h"),
        (None, "give,9s,bo,give 7"),
    ],
)
def test_a_gift_goes_by_number_seat_name_or_top_card(move, spellings):
    assert {read_move(text, GIFTS, GIVING, NAMES) for text in spellings.split(",")} == {move}


@pytest.mark.parametrize(
    ("move", "legal", "view", "spellings"),
    [
        ("beat QS", DEFENCES, DEFENDING, "üt pikk dáma,pikk dama,beat qs"),
        ("beat AD", DEFENCES, DEFENDING, "ad,káró ász"),
        ("take", DEFENCES, DEFENDING, "felvesz,take,t"),
        ("give 1", GIFTS, GIVING, "átad Bob,Bob kapja,káró 8"),
    ],
)
def test_a_move_can_be_typed_in_hungarian(move, legal, view, spellings):
    with Translator("hu").in_use():
        assert {read_move(text, legal, view, NAMES) for text in spellings.split(",")} == {move}


@pytest.mark.parametrize(
    ("move", "legal", "view", "reason"),
    [
        ("beat 8C", DEFENCES, DEFENDING, "8♣ does not beat 10♣."),
        ("beat AS", DEFENCES, DEFENDING, "You do not hold A♠."),
        ("pass", DEFENCES, DEFENDING, "You defend: beat 10♣, or take."),
        ("give 2", GIFTS, GIVING, "9♠ is not one rank above K♠."),
        ("give 0", GIFTS, GIVING, "You cannot give a card to yourself."),
        ("keep", GIFTS, GIVING, "9♠ fits another stack, so you must give it."),
    ],
)
def test_a_refused_move_gets_its_reason(move, legal, view, reason):
    assert why_illegal(move, legal, view, Style("utf-8").card) == reason
