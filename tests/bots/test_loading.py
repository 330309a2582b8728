import re
import sys

import pytest

from nlk_lab.bots.loading import BadBot, load_bot
from nlk_net.bots import normal
from nlk_net.bots.failure import BotFailure
from nlk_net.bots.instance import BotInstance
from nlk_net.io.bot_names import name_for
from nlk_net.io.positions import BadPosition, read_position, save_position
from tests.support.games import turns
from tests.support.processes import ROOT

TURN = [turn for _, turn in turns(1, [normal] * 4)][80]
FIRST = "def choose(turn): return turn.legal[0]"
CLASS = "class {}:\n    def choose(self, turn): return turn.legal[{}]\n"


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def write(code, name="mybot.py", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(code, encoding)
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize(
    ("code", "place"),
    [
        (FIRST, 0),
        ("\ufeff# coding: utf-8\r\n" + FIRST, 0),
        (FIRST + "\nif __name__ == '__main__': raise SystemExit", 0),
        (CLASS.format("Last", -1), -1),
        (CLASS.format("Base", 0) + CLASS.format("Last(Base)", -1), -1),
        (CLASS.format("First", 0) + CLASS.format("Last", -1) + "choose = Last", -1),
        ("from __future__ import annotations\nimport dataclasses\n@dataclasses.dataclass\n"
         + CLASS.format("Last", -1) + "    seen: int = 0", -1),
    ],
)  # fmt: skip
def test_a_function_or_a_class_is_found(written, code, place):
    assert len(TURN.legal) > 1
    assert BotInstance(load_bot(written(code)), "").choose(TURN) == TURN.legal[place]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("", "no `def choose(turn)`"),
        ("def choose(turn)", "SyntaxError"),
        ("\0", "no Python file"),
        ("import no_such_module", 'mybot.py", line 1'),
        ("raise SystemExit('\x1b[2J')", "?[2J"),
        (CLASS.format("A", 0) + CLASS.format("B", 0), "A, B. Pick one with `choose = A`"),
    ],
)
def test_a_file_that_is_no_bot_says_why(written, code, said):
    with pytest.raises(BadBot) as caught:
        load_bot(written(code))
    assert said in str(caught.value)
    assert not re.search("nlk_(client|lab|net)", str(caught.value))


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def choose(turn): 1 / 0", "line 1, in choose"),
        ("def choose(turn): raise SystemExit", "SystemExit"),
        ("def choose(turn): turn.legal[0]", "Is a `return` missing?"),
        ("def choose(turn): return 0", "one of the strings in `turn.legal`"),
        ("def choose(turn): return 'fly'", "'fly' is not a move"),
        ("def choose(): pass", "Write `def choose(turn)`"),
        ("async def choose(turn): pass", "Make it a plain `def`"),
    ],
)
def test_a_failure_shows_only_the_authors_own_code(written, code, said):
    with pytest.raises(BotFailure) as caught:
        BotInstance(load_bot(written(code)), "").choose(TURN)
    assert said in str(caught.value)
    assert not re.search("nlk_(client|lab|net)", str(caught.value))
    assert caught.value.position.turn().view == TURN.view


@pytest.mark.parametrize("top", ["import parts.helpers", ""])
def test_two_bots_keep_their_own_modules_of_one_name(written, top):
    code = "\ndef choose(turn):\n from parts.helpers import PLACE\n return turn.legal[PLACE]"
    bots = []
    for place in (0, -1):
        written(f"PLACE = {place}", f"v{place}/parts/helpers.py")
        bots.append(load_bot(written(top + code, f"v{place}/bot.py")))
    assert [BotInstance(bot, "").choose(TURN) for bot in bots * 2] == [
        TURN.legal[0],
        TURN.legal[-1],
    ] * 2


def test_any_file_name_makes_a_name():
    assert [name_for(name) for name in ("a/my.py", "hard", "\x1b.py")] == [
        "My bot",
        "Hard bot",
        "Bot",
    ]
    assert len(name_for("x" * 99)) <= 32


def test_a_position_of_format_1_opens_and_is_saved_unchanged(tmp_path):
    data = (ROOT / "tests/data/position-1.json").read_bytes()
    position = read_position(data)
    assert position.turn().legal == ("throw 8C", "throw 10H", "pass")
    assert save_position(tmp_path, position).read_bytes() == data
    assert read_position(data.decode().encode("utf-16")) == position


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b"{", b"[", "not valid JSON"),
        (b'"version":1', b'"version":2', "Upgrade nlk"),
        (b'"seat":3,"seed"', b'"seat":33,"seed"', "damaged"),
        (b'"AC"', b'"1C"', "damaged"),
        (b'"type":"led"', b'"type":"out"', "damaged"),
    ],
)
def test_a_bad_position_is_refused(old, new, said):
    data = (ROOT / "tests/data/position-1.json").read_bytes()
    with pytest.raises(BadPosition, match=said):
        read_position(data.replace(old, new))
