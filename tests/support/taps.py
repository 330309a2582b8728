"""Taps at a spot of the page, with the page's time in the hands of the test."""

from contextlib import contextmanager

_NOTE_TAPS = """() => {
    window.taps = [];
    WebSocket.prototype.realSend ??= WebSocket.prototype.send;
    WebSocket.prototype.send = function (tap) {
        taps.push(JSON.parse(tap).action);
        this.realSend(tap);
    };
}"""
MIDDLE = """element => {
    const {x, y, width, height} = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
}"""
_CONTROL_AT = "([x, y]) => document.elementFromPoint(x, y).closest('button, dialog')?.textContent"


def set_time(page, milliseconds):
    page.evaluate("time => { performance.now = () => window.stoppedAt + time }", milliseconds)


@contextmanager
def time_stopped(page):
    """Make all in the block happen in one instant for the page, however busy the machine is.

    Yields a list, which afterwards holds the action of each tap that the page has sent.
    """
    sent = []
    page.evaluate(_NOTE_TAPS)
    page.evaluate("() => { window.stoppedAt = performance.now() }")
    set_time(page, 0)
    yield sent
    sent += [action for action in page.evaluate("taps") if action != "alive"]
    page.evaluate("() => { delete performance.now }")


def middle_of(visitor, selector):
    """Return where a control is, once it can be tapped."""
    control = visitor.page.locator(selector).first
    visitor.settle()
    control.click(trial=True)
    return control.evaluate(MIDDLE)


def double_tap(visitor, selector):
    """Land the second tap after the answer to the first. Return the actions that were sent."""
    page, spot = visitor.page, middle_of(visitor, selector)
    with time_stopped(page) as sent:
        page.touchscreen.tap(*spot)
        visitor.until_served()
        visitor.settle()
        assert page.evaluate(_CONTROL_AT, spot), "the second tap would hit nothing"
        page.touchscreen.tap(*spot)
    return sent
