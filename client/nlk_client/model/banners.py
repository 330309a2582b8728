"""Which banner is shown. It stays in view whatever the player has open, so only one can be."""

from nlk_client.i18n import tr
from nlk_client.model.controls import Button
from nlk_client.model.scene import Banner, Scene
from nlk_client.session.session import Session
from nlk_client.text.tables import dozes

# This key presses a banner's button on the screen. It works in a dialog and in the chat line too.
BANNER_KEY = "ctrl+r"


def banner_for(session: Session, scene: Scene, *, lost_seat_unseen: bool) -> Banner | None:
    """Return the most urgent banner, or None.

    `lost_seat_unseen` says that the player has lost their seat, and that something covers the
    notice which told them.
    """
    state, table = session.state, session.state.table
    if session.offline:
        return Banner(tr("{reason} Reconnecting...", reason=session.offline.reason))
    if table is None:
        return None
    if table.paused_by is not None:
        if table.paused_by == state.name:
            text = tr("You have paused the table.")
        else:
            text = tr("{name} has paused the table.", name=table.paused_by)
        resume = Button(tr("Resume"), "unpause", key=BANNER_KEY, kind="primary")
        return Banner(text, resume if state.is_owner else None, scene.pause_ends_at)
    if dozes(table):
        take_over = Button(tr("Take over"), "present", key="enter", kind="primary")
        return Banner(tr("A bot plays for you."), take_over)
    if state.said_ready:
        return None
    ready = Button(tr("Ready"), "ready", key=BANNER_KEY, kind="primary")
    if table.seat is not None and table.wait_ends_in is not None:
        if state.is_owner:
            text = tr("Get ready, or you will lose your seat and the table.")
        else:
            text = tr("Get ready, or you will lose your seat.")
        return Banner(text, ready, scene.deadline)
    if lost_seat_unseen:
        return Banner(tr("You have lost your seat. Get ready to have one again."), ready)
    return None
