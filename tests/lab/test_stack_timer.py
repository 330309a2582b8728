import faulthandler

from nlk_lab.runner.stack_timer import HANG_HEADING, StackTimer


def test_the_stack_of_running_python_code_is_never_read_without_the_gil(tmp_path, monkeypatch):
    timers = []
    monkeypatch.setattr(faulthandler, "dump_traceback_later", lambda s, file: timers.append(s))
    monkeypatch.setattr(faulthandler, "cancel_dump_traceback_later", timers.clear)
    path = tmp_path / "stack"
    with path.open("ab", buffering=0) as file:
        StackTimer(file).set(0.01)
        while "in test_the_stack_of_running" not in path.read_text():
            pass
    assert path.read_text().startswith(HANG_HEADING)
    assert timers == []
