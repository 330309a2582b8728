"""Scenes on a canvas, with no terminal. Text alone must tell all, as it does with NO_COLOR."""

import math
import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlk_client import i18n
from nlk_client.coach.tutorial import CLOSING_WORDS, STEPS, game_before
from nlk_client.model.notices import Remark
from nlk_client.model.scene import Scene
from nlk_client.screen import theme
from nlk_client.screen.canvas import Canvas, cells, clip
from nlk_client.screen.draw.layout import lay_out
from nlk_client.screen.draw.paint import paint
from nlk_client.screen.draw.seats import seat_boxes
from nlk_client.screen.frame import Flight, Frame, PickCard, choices_in, frame_of
from nlk_client.state.game import Aids, GameState
from nlk_client.text.style import width, wrap
from nlk_net.game.cards import CARDS
from nlk_net.protocol.replies import Prompt
from tests.support.records import positions


def scene_of(state, prompt=None, **fields):
    scene = Frame(table=state.table, game=state.game, verdict=state.verdict, **fields)
    if prompt:
        scene.prompt = prompt
        scene.choices = choices_in(scene, [])
    return scene


def first(condition, **settings):
    return next((state, p) for state, p in positions(**settings) if p and condition(p))


@pytest.mark.parametrize("language", i18n.languages())
@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_nine_players_nine_pairs_and_forty_cards_fit(size, language):
    i18n.Translator(language).use()
    state, prompt = first(lambda p: p.view.phase == 2, players=9)
    game, names = state.game, [f"{n}李明李明李明李明李明" for n in range(9)]
    game.names, game.hands[game.seat], game.table = names, list(CARDS[12:]), list(CARDS[:17])
    legal = (*(f"beat {card}" for card in CARDS[12:]), "take")
    scene = scene_of(state, msgspec.structs.replace(prompt, legal=legal))
    canvas = paint(scene, *size)
    assert all(name[:8] in str(canvas) for name in names)
    assert all(width("".join(row)) == size[0] for row in canvas.text)
    boxes = {action: box for box, action in canvas.targets}
    for card in CARDS[12:]:
        box = boxes[PickCard(card)]
        rank, sign = ("".join(canvas.text[box.y + n][box.x + 1 : box.x + 3]) for n in (1, 2))
        assert (rank.strip(), sign[0]) == (scene.style.rank(card), scene.style.sign(card))
        assert ("*" in sign) == (card[-1] == game.trump)
        assert canvas.target_at(box.x + 1, box.y + 1) == PickCard(card)
    felt = lay_out(*size, open_hands=False).felt
    assert len(re.findall("[♣♦♥♠]", "".join(map("".join, canvas.text[felt.y : felt.bottom])))) >= 17


@pytest.mark.parametrize("players", range(4, 10))
@pytest.mark.parametrize("size", [(80, 24), (100, 30), (116, 24), (140, 40), (480, 154)])
def test_seats_go_clockwise_from_the_bottom_and_never_overlap(players, size):
    layout = lay_out(*size, open_hands=False)
    boxes, centre = seat_boxes(layout, players, own=2), layout.ring
    taken = [
        (x, y) for box in boxes for x in range(box.x, box.right) for y in range(box.y, box.bottom)
    ]
    assert len(set(taken)) == len(taken)
    assert all(0 <= x < size[0] and layout.felt.y <= y < layout.felt.bottom for x, y in taken)
    middle = centre.centred(boxes[0].width, boxes[0].height)
    angles = [math.atan2(middle.x - box.x, box.y - middle.y) % math.tau for box in boxes]
    assert sorted(range(players), key=angles.__getitem__) == [*range(2, players), 0, 1]


@pytest.mark.parametrize("players", [4, 9])
def test_every_moment_of_a_game_can_be_drawn_at_any_size(players):
    sizes = [(80, 24), (40, 12), (140, 40), (1, 1), (79, 50), (200, 24)]
    for number, (state, prompt) in enumerate(positions(players)):
        scene = scene_of(state, prompt, aids=[*Aids, Aids.NONE][number % 4])
        size = sizes[number % len(sizes)]
        canvas = paint(scene, *size)
        assert [len(row) for row in canvas.text] == [size[0]] * size[1]


def test_playable_cards_are_numbered_and_raised_and_the_selected_one_is_marked():
    state, prompt = first(lambda p: p.legal[-1] == "take" and 1 < len(p.legal) <= len(p.view.hand))
    canvas = paint(scene_of(state, prompt), 80, 24)
    rows = {a.card: box.y for box, a in canvas.targets if isinstance(a, PickCard)}
    raised = {card for card, y in rows.items() if y == min(rows.values())}
    assert raised == {move[5:] for move in prompt.legal[:-1]}
    assert str(canvas).splitlines()[21].count("1") == 1
    assert all(sign in str(canvas) for sign in ("╔", "▲", "[Space: take]", "YOUR MOVE"))


def test_a_throw_in_offer_is_loud_for_its_player_and_nameless_for_the_rest():
    state, prompt = first(lambda p: p.legal[-1] == "pass", players=9)
    mine = paint(scene_of(state, prompt), 80, 24)
    assert "THROW IN?" in str(mine)
    assert "[Space: pass]" in str(mine)
    assert mine.inks[16][0] == theme.THROW_IN
    theirs = str(paint(scene_of(state), 80, 24))
    assert "Throw-ins..." in theirs
    assert "►" not in theirs


def test_a_card_travels_and_lands_only_at_the_end():
    state, _ = first(lambda p: p.view.talon < 20 and not p.view.drawn)
    card, places = state.game.hands[1][-1], []
    for now in (0, 0.4, 0.6, 1):
        scene = scene_of(state, flight=Flight(card, "drawn", 1, 0, 1), now=now)
        lines = str(paint(scene, 80, 24)).splitlines()[:13]
        (place,) = [
            (y, line.index(face))
            for y, line in enumerate(lines)
            if (face := scene.style.card(card)) in line
        ]
        places.append(place)
    assert len(set(places)) == 4


def test_other_hands_are_shown_only_when_open():
    state, _ = first(lambda p: p.view.phase == 2 and not p.view.table)

    def signs(**fields):
        felt = str(paint(scene_of(state, **fields), 80, 24)).splitlines()[1:13]
        return len(re.findall("[♣♦♥♠]", "".join(felt)))

    assert signs() == 1  # trumps
    assert signs(aids=Aids.ALL) == 1 + sum(len({c[-1] for c in hand}) for hand in state.game.hands)


@pytest.mark.parametrize("language", i18n.languages())
def test_every_lesson_fits_its_three_lines(language):
    i18n.Translator(language).use()
    lessons = [step.text for step in STEPS if step.text] + [CLOSING_WORDS]
    assert max(len(wrap(i18n.tr(lesson), 78)) for lesson in lessons) <= 3


@given(st.lists(st.tuples(st.integers(-3, 12), st.text("a李e\u0301\x1b\u200d👩", max_size=6))))
def test_a_row_keeps_its_width_whatever_is_put_over_what(puts):
    canvas = Canvas(10, 1, theme.ROOM)
    for x, text in puts:
        canvas.put(x, 0, text, theme.PLAIN)
        assert len(cells(clip(text, 3))) <= 3
    assert len(cells("".join(canvas.text[0]))) == 10
    assert "\x1b" not in str(canvas)


@pytest.mark.parametrize("players", [4, 9])
def test_the_end_shows_the_losers_cards_and_who_went_out_when(players):
    state = next(state for state, _ in positions(players) if state.game and state.game.ended)
    scene, game = scene_of(state), state.game
    text = str(paint(scene, 80, 24))
    assert all(f"out, no. {n}" in text for n in range(1, players))
    assert scene.style.card(game.sorted_hand(game.ended.loser)[0]) in text
    assert f"{game.names[game.ended.loser]} loses." in text or "You lose." in text


def test_a_lesson_gives_way_to_the_reason_for_a_wrong_move():
    replay = game_before(1, "Ann")
    prompt = Prompt(0, replay.game.legal_moves, replay.game.view(0))
    scene = Scene(game=GameState.of(replay, 0), prompt=prompt, lesson=i18n.later("Next"))

    def painted():
        return str(paint(frame_of(scene, choices_in(scene, [])), 80, 24))

    assert "Next" in painted()
    scene.keep(Remark("Not like that."))
    assert "Not like that." in painted()
