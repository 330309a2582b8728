"""The sheet of rules and the lessons say what the engine does, under every house rule."""

import pytest

from nlk_client.coach.tutorial import STEPS, game_before
from nlk_client.model.lessons import Lessons
from nlk_client.state.game import GameState
from nlk_client.text.rule_sheet import Topic, illustrations, rule_text, sections
from nlk_net.game import Game, Rules
from nlk_net.game.cards import RANK, beats, pack
from nlk_net.game.rules import OPTIONS
from nlk_net.protocol.replies import Prompt

HOUSE_RULES = [{name: value} for name, values in OPTIONS.items() for value in values[1:]]


def sheet(rules):
    return [rule_text(topic, rules) for topics in sections().values() for topic in topics]


def test_every_topic_is_on_the_sheet_and_every_house_rule_changes_it():
    sheets = [sheet(Rules().with_options(options)) for options in [{}, *HOUSE_RULES]]
    assert len(sheets[0]) == len(Topic)
    assert len({tuple(each) for each in sheets}) == len(sheets)


@pytest.mark.parametrize("players", [4, 9])
@pytest.mark.parametrize("ace_wraps", [False, True])
def test_the_examples_of_fitting_are_what_the_engine_allows(players, ace_wraps):
    rules = Rules(ace_wraps=ace_wraps)
    for example in illustrations(Topic.FITTING, rules, players):
        first = [example.played, *example.lying]
        deck = first + [card for card in pack(players) if card not in first]
        game = Game(deck, players=players, dealer=players - 1, rules=rules)
        assert ("give 1" in game.legal_moves) == (example.verdict == "allowed"), example


def test_the_examples_of_beating_and_throwing_in_are_true():
    for example in illustrations(Topic.BEATING, Rules(), 4):
        assert beats(example.played, example.lying[0], "C") == (example.verdict == "allowed")
    for example in illustrations(Topic.THROWING, Rules(), 4):
        matches = RANK[example.played] in [RANK[card] for card in example.lying]
        assert matches == (example.verdict == "allowed")


def lessons_of_a_game(lessons, seconds_between_events):
    events, shown = game_before(len(STEPS), "Ann").events, []
    game = GameState(events[0], 0, {"take": "all"})
    for number, event in enumerate(events):
        game.apply(event)
        lessons.follow(event, game, number * seconds_between_events)
        if str(lessons.shown) not in shown and lessons.shown:
            shown.append(str(lessons.shown))
    return shown, game


def test_lessons_follow_the_house_rules_and_none_comes_twice():
    lessons = Lessons()
    shown, _ = lessons_of_a_game(lessons, seconds_between_events=10)
    assert len(shown) == len(lessons.given) == 12
    assert any("takes every card on the table" in lesson for lesson in shown)
    assert lessons_of_a_game(Lessons(lessons.given), 10)[0] == []


def test_a_lesson_is_not_replaced_before_it_can_be_read_unless_the_player_must_choose():
    lessons = Lessons()
    _, game = lessons_of_a_game(lessons, seconds_between_events=0)
    assert lessons.given == (Topic.GOAL, Topic.TRUMPS)
    lessons.prepare_for(Prompt(1, ("throw 7S", "pass"), None), game, now=0)
    assert "may throw in" in str(lessons.shown)
