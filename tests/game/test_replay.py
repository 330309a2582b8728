from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlk_net.game import BadRecord, Game, IllegalMove, Replay, Setup
from nlk_net.game.events import Drew
from tests.support.games import any_rules
from tests.support.processes import ROOT, code_blocks


def random_game(seed):
    random, blank = Random(seed), ("",) * (4 + seed % 6)
    setup = Setup(secret=str(seed), dealer=seed % 4, names=blank, cuts=blank, rules=any_rules(seed))
    replay = Replay(setup)
    while legal := replay.game.legal_moves:
        # Some games have players who always take, and so end in a stalemate.
        replay.play(random.choice(legal) if seed % 10 else legal[-1])
    return replay


def looks(game):
    views = [game.view(seat) for seat in range(game.players)]
    return views, game.legal_moves, game.to_move, game.outcome, game.rules, game.dealer


@pytest.mark.parametrize("seed", range(6))
def test_a_replay_follows_from_its_moves_or_from_its_events(seed):
    replay = random_game(seed)
    assert Replay(replay.setup, replay.moves).events == replay.events
    again = Replay.from_events(replay.events, replay.setup.rules, Random())
    assert (again.moves, again.events, again.setup) == (replay.moves, replay.events, replay.setup)
    assert len(set(replay.events)) > 1


def test_game_at_gives_a_game_of_ones_own_at_any_move():
    replay = random_game(1)
    for number, (game, move, _) in enumerate(replay.steps()):
        own = replay.game_at(number)
        assert own.key() == game.key()
        own.play(move)
    assert replay.game_at(len(replay.moves)).outcome == replay.game.outcome
    for number in (-1, len(replay.moves) + 1):
        with pytest.raises(IndexError):
            replay.game_at(number)


def test_a_record_gives_its_replay_or_says_why_not():
    data = (ROOT / "tests/data/game-1.jsonl").read_bytes()
    assert "Győző" in Replay.from_record(data).setup.names
    for bad in (b"", data.replace(b'"dealer":', b'"dealer":9'), data.replace(b'"AC"', b'"1C"')):
        with pytest.raises(BadRecord, match=r"line \d+: "):
            Replay.from_record(bad)


def test_events_with_a_card_drawn_twice_are_no_game():
    replay = random_game(1)
    events = [Drew(e.seat, "AS") if isinstance(e, Drew) else e for e in replay.events]
    with pytest.raises(ValueError, match="not the pack"):
        Replay.from_events(events, replay.setup.rules, Random())


def test_every_position_comes_back_from_its_text_and_plays_on_alike():
    endings = set()
    for replay in map(random_game, range(60)):
        for game, move, _ in replay.steps():
            text = game.to_text()
            twin = Game.from_text(text)
            assert (twin.to_text(), twin.key(), looks(twin)) == (text, game.key(), looks(game))
            real = game.copy()
            assert twin.play(move) == real.play(move)
            assert twin.key() == real.key() != game.key()
        end = Game.from_text(replay.game.to_text())
        assert (end.key(), looks(end)) == (replay.game.key(), looks(replay.game))
        endings.add(end.outcome.reason)
    assert endings == {"last_holder", "draw", "stalemate"}


def test_keys_are_equal_exactly_where_texts_are():
    games = [game.copy() for game, _, _ in random_game(2).steps()]
    assert len({game.key() for game in games * 2}) == len({game.to_text() for game in games})


def test_the_documented_positions_are_real():
    first, second = map(Game.from_text, code_blocks("docs/bots.md", "position")[0].splitlines())
    assert (first.legal_moves, first.view(0).talon) == (("give 0", "give 2"), 25)
    assert second.legal_moves == ("throw 7S", "pass")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "7 fields"),
        ("2 " * 300, "over 500"),
        ("1 7C/7D/7H/7S 8C top 0 0 -", "whole pack"),
        ("2 7C/7C/8C/9C - S 0 0 1 0 0 -", "doubled"),
        ("2 7C/2C/8C/9C - S 0 0 1 0 0 -", "unknown"),
        ("2 7C/7D/8C - S 0 0 1 0 0 -", "4 to 9"),
        ("2 7C/7D/8C/9C - X 0 0 1 0 0 -", "trumps"),
        ("2 7C/7D/8C/9C - S 0 0 2 0 0 -", "follow the attacker"),
        ("2 7C/7D/8C/9C - S 0 0 1 1 0 -", "to move"),
        ("2 7C/7D/8C/9C AC,KC S 0 0 1 0 0 -", "unbeaten"),
        ("2 7C/-/8C/9C - S 0 0 1 0 0 -", "`out`"),
        ("2 7C/7D/8C/9C - S 0 0 1 0 4 -", "0 to 3"),
        ("2 7C/7D/8C/9C - S 0 0 1 0 0 take=some", "take=all"),
    ],
)
def test_a_text_that_is_no_position_says_why(text, fault):
    with pytest.raises(ValueError, match=fault):
        Game.from_text(text)


TEXTS = [game.to_text() for game, _, _ in random_game(6).steps()]


@settings(max_examples=300)
@given(st.sampled_from(TEXTS), st.sampled_from(TEXTS), st.integers(0, 9), st.integers(0, 9))
def test_a_spoiled_text_is_refused_or_can_be_played_to_its_end(text, other, place, source):
    fields, others = text.split(), other.split()
    fields[place % len(fields)] = others[source % len(others)]
    try:
        game = Game.from_text(" ".join(fields))
    except ValueError:
        return
    while not game.outcome:
        game.play(game.legal_moves[0])
    assert game.legal_moves == ()


@pytest.mark.parametrize("move", [None, 3, b"draw", ["draw"]])
def test_a_move_that_is_no_text_is_illegal(move):
    with pytest.raises(IllegalMove, match="strings"):
        random_game(1).game_at(0).play(move)


@pytest.mark.parametrize("seat", [-1, 5])
def test_a_view_needs_a_seat_at_the_table(seat):
    with pytest.raises(ValueError, match="0 to 4"):
        random_game(1).game_at(0).view(seat)


@pytest.mark.parametrize("typed", ["\ufeff{}", "{}\r\n", "lower", "upper", "signs"])
def test_a_position_is_read_as_people_type_it(typed):
    text = "2 7S,AH/9D/out/QC 7C,8C S 0 0 1 0 3 take=all"
    signs = text.replace("S", "♠\ufe0f").replace("H", "♥")
    spellings = {"lower": text.lower(), "upper": text.upper(), "signs": signs}
    assert Game.from_text(spellings.get(typed, typed.format(text))).to_text() == text
