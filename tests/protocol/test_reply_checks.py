"""Every name in a `table` message has a limit, whichever field holds it."""

import pytest

from nlk_net.protocol.replies import Kicked, TableInfo
from nlk_net.protocol.reply_checks import Excessive, made_safe

FIELDS = [
    lambda name: {"kicked": (Kicked(name),)},
    lambda name: {"kicked": (Kicked("Bob", by=name),)},
    lambda name: {"at_door": (name,)},
    lambda name: {"speakers": (name,)},
]


@pytest.mark.parametrize("field", FIELDS)
def test_a_name_is_made_harmless_and_a_long_one_is_refused(field):
    def table(name):
        return TableInfo("main", (), {}, False, "", **field(name))

    assert made_safe(table("A\x1b")) == table("A?")
    with pytest.raises(Excessive):
        made_safe(table("x" * 65))
