"""We replace a name inside Textual. These tests fail if a new Textual no longer goes through it."""

import codecs
import os
from types import SimpleNamespace

import pytest
from textual.events import Key

from nlk_client.screen.terminal_input import tolerate_stray_bytes

pytest.importorskip("termios", reason="the Windows console gives characters, not bytes")


@pytest.fixture
def linux_driver(monkeypatch):
    """Give Textual's module as it was shipped, whatever other tests have done to it."""
    from textual.drivers import linux_driver

    monkeypatch.setattr(linux_driver, "getincrementaldecoder", codecs.getincrementaldecoder)
    return linux_driver


def characters_read(linux_driver, data):
    """Run Textual's own input loop over the bytes, and return the characters that it reports."""
    reading, writing = os.pipe()
    os.write(writing, data)
    os.close(writing)
    messages = []
    stop_after_one_read = SimpleNamespace(is_set=iter([False, True]).__next__)
    driver = SimpleNamespace(
        fileno=reading,
        exit_event=stop_after_one_read,
        process_message=messages.append,
        _debug=False,
    )
    try:
        linux_driver.LinuxDriver.run_input_thread(driver)
    finally:
        os.close(reading)
    return "".join(message.character for message in messages if isinstance(message, Key))


def test_textual_still_needs_the_patch(linux_driver):
    with pytest.raises(UnicodeDecodeError):
        characters_read(linux_driver, b"a\xffb")


def test_stray_bytes_and_old_mouse_reports_are_dropped(linux_driver):
    tolerate_stray_bytes()
    assert characters_read(linux_driver, b"a\xffb\x1b[M q\xc8" + "ő".encode()) == "abő"
