"""What a contest writes to a log about how far it has come."""

from types import SimpleNamespace

import pytest

from nlk_lab.runner import progress
from nlk_lab.runner.progress import Progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    return clock


@pytest.mark.parametrize("resumed_after", [0, 40])
def test_a_slow_start_puts_no_line_before_an_error(clock, capsys, resumed_after):
    line = Progress(100, resumed_after=resumed_after)
    clock.seconds = 60
    line.show()
    assert capsys.readouterr().err == ""


def test_a_log_gets_a_line_now_and_then_and_never_the_same_count_twice(clock, capsys):
    line = Progress(100)
    for seconds, games in [(1, 5), (10, 10), (11, 20), (20, 20), (30, 20), (40, 50)]:
        clock.seconds = seconds
        line.games = games
        line.show()
    assert capsys.readouterr().err.splitlines() == [
        "10 of 100 games (10%), about 1:30 left",
        "20 of 100 games (20%), about 1:20 left",
        "50 of 100 games (50%), about 0:40 left",
    ]
