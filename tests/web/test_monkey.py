"""No move is played that was not aimed at. tests/support/monkey.py has a command for long runs."""

from collections import Counter

from tests.support.monkey import aimed_and_played


def test_every_move_with_a_choice_is_the_one_that_the_monkey_aimed_at(nlk, visit):
    aimed, played = aimed_and_played(nlk, visit, 0, Counter())
    assert played
    assert aimed == played


def test_the_monkey_catches_a_page_whose_controls_do_not_rest(nlk, visit):
    # A stray move depends on timing, so one game may have none. Every third seed is on a phone.
    games = (aimed_and_played(nlk, visit, seed, Counter(), rest_ms=0) for seed in range(0, 30, 3))
    assert any(aimed != played for aimed, played in games)
