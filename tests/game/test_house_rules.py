import pytest

from nlk_net.game import BadRule, Rules
from nlk_net.game.rules import parse_option


@pytest.mark.parametrize(
    ("typed", "option"),
    [
        ("take=all", ("take", "all")),
        ("Ace-Wraps = True", ("ace_wraps", True)),
        ("ace_wraps=false", ("ace_wraps", False)),
    ],
)
def test_an_option_is_read_as_people_type_it(typed, option):
    assert parse_option(typed) == option


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("tak=all", "The rules are giving, "), ("take", "take=all"), ("take=some", "take=unbeaten")],
)
def test_a_mistyped_option_lists_the_right_ones(typed, advice):
    with pytest.raises(BadRule, match=advice):
        parse_option(typed)


@pytest.mark.parametrize("options", [{"ace_wraps": 1}, {"take": ["all"]}, {"jokers": True}])
def test_a_value_of_another_type_or_an_unknown_option_is_refused(options):
    with pytest.raises(BadRule):
        Rules().with_options(options)
