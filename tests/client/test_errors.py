"""Which exception comes out when several tasks fail at once."""

import traceback

import pytest

from nlk_client.errors import ClientError, LinkLost, ungrouped


def raised_from(*errors):
    with pytest.raises(BaseException) as caught, ungrouped():  # noqa: PT011
        raise BaseExceptionGroup("outer", [errors[0], BaseExceptionGroup("inner", errors[1:])])
    return caught.value


def test_a_bug_is_not_hidden_by_a_client_error_before_it():
    bug = KeyError("seat")
    assert raised_from(LinkLost("The host has gone away."), bug) is bug
    assert "The host has gone away." in "".join(traceback.format_exception(bug))


@pytest.mark.parametrize("kinds", [(LinkLost, ClientError), (KeyError, KeyError)])
def test_of_like_errors_the_first_is_raised_and_names_the_second(kinds):
    first, second = kinds[0]("first"), kinds[1]("second")
    assert raised_from(first, second) is first
    assert repr(second) in "".join(traceback.format_exception(first))


def test_a_bug_beside_an_exit_stays_in_the_group():
    group = raised_from(SystemExit(0), KeyError("seat"))
    assert group.subgroup(SystemExit)
    assert group.subgroup(KeyError)
