"""Which banner is shown. It stays in view whatever the player has open, so only one can be."""

from collections.abc import Sequence

from nlk_client.i18n import tr
from nlk_client.model.controls import Button
from nlk_client.model.scene import Banner, Scene
from nlk_client.session.session import Session
from nlk_client.state.client import ClientState
from nlk_client.text.tables import dozes
from nlk_net.protocol.replies import SignInRequest, TableInfo

# This key presses a banner's button on the screen. It works in a dialog and in the chat line too.
BANNER_KEY = "ctrl+r"


def banner_for(
    session: Session,
    scene: Scene,
    requests: Sequence[SignInRequest],
    *,
    is_covered: bool,
    lost_seat: bool,
    has_new_link: bool,
) -> Banner | None:
    """Return the most urgent banner, or None.

    `is_covered` says that a dialog or a review hides the table, with its countdown and its notices.
    """
    state, table = session.state, session.state.table
    if session.offline and session.offline.host_stopped:
        if session.reach.key:
            text = tr("The host was shut down. If it starts again, you may need its new link.")
        else:
            text = tr("The host was shut down. If it starts again, you return to your seat.")
        return Banner("stopped", text)
    if session.offline:
        return Banner("offline", tr("{reason} Reconnecting...", reason=session.offline.reason))
    if table is None:
        return None
    if state.name in table.at_door:
        return Banner("news", tr("Wait until {name} lets you in.", name=table.owner))
    if has_new_link:
        if table.paused_by is None:
            text = tr("Your friends need the new link.")
        else:
            text = tr("The game is paused, since your friends need the new link.")
        return Banner("warning", text, Button(tr("Invite"), "invite", key=BANNER_KEY))
    # The operator may have paused the table for the very player who asks to come back.
    if requests and table.paused_by is not None:
        return _sign_in_request(requests[0])
    if table.paused_by is not None:
        return _pause(state, table, scene)
    if dozes(table):
        take_over = Button(tr("Take over"), "present", key="enter", kind="primary")
        return Banner("warning", tr("A bot plays for you."), take_over)
    if banner := _seat_at_risk(state, table, scene, lost_seat_unseen=lost_seat and is_covered):
        return banner
    if requests:
        return _sign_in_request(requests[0])
    if is_covered and table.seat is not None and not table.playing and scene.deadline is not None:
        return Banner("news", tr("The next game is about to be dealt."), None, scene.deadline)
    if table.at_door and state.is_owner and not is_covered:
        name = table.at_door[0]
        let_in = Button(tr("Let in"), "admit", name, BANNER_KEY)
        turn_away = Button(tr("Turn away"), "kick", name)
        text = tr("{name} asks to come in, and may be the one who was removed.", name=name)
        return Banner("news", text, let_in, other_button=turn_away)
    return None


def friends_are_ready(*, can_deal: bool) -> Banner:
    """Return the banner for a learner whose friends may deal without them."""
    join = Button(tr("Join them"), "back", key=BANNER_KEY, kind="primary")
    if can_deal:
        return Banner("news", tr("Your friends are about to deal."), join)
    return Banner("news", tr("Your friends are waiting for more players."), join)


def _sign_in_request(request: SignInRequest) -> Banner:
    text = tr(
        "Somebody asks to sign in as {name}, with the number {number}.",
        name=request.name,
        number=request.number,
    )
    return Banner("news", text, Button(tr("Answer"), "sign_in_requests", key=BANNER_KEY))


def _pause(state: ClientState, table: TableInfo, scene: Scene) -> Banner:
    if table.paused_by == state.name:
        text = tr("You have paused the table.")
    else:
        text = tr("{name} has paused the table.", name=table.paused_by)
    resume = Button(tr("Resume"), "unpause", key=BANNER_KEY, kind="primary")
    return Banner("news", text, resume if state.is_owner else None, scene.pause_ends_at)


def _seat_at_risk(
    state: ClientState, table: TableInfo, scene: Scene, *, lost_seat_unseen: bool
) -> Banner | None:
    if state.said_ready:
        return None
    if table.seat is not None and table.wait_ends_in is not None:
        if state.is_owner:
            text = tr("Get ready, or you will lose your seat and the table.")
        else:
            text = tr("Get ready, or you will lose your seat.")
        return Banner("warning", text, _ready_button(), scene.deadline)
    if lost_seat_unseen:
        text = tr("You have lost your seat. Get ready to have one again.")
        return Banner("warning", text, _ready_button())
    return None


def _ready_button() -> Button:
    return Button(tr("Ready"), "ready", key=BANNER_KEY, kind="primary")
