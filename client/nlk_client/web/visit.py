"""One visitor's time at the host. It outlasts a reload or a locked screen."""

import math
from dataclasses import dataclass

import trio

from nlk_client.model.actions import perform
from nlk_client.model.controls import Command
from nlk_client.model.model import Model
from nlk_client.model.notices import Notice
from nlk_client.session.alarms import Alarm
from nlk_client.session.session import Session
from nlk_client.text.style import Style
from nlk_client.web.messages import Failure, Tap, View
from nlk_client.web.notice_feed import Announcer
from nlk_client.web.view import ViewBuilder
from nlk_net.protocol.requests import Join
from nlk_net.text import harmless

# A visit goes on this long with no page. In a game the others wait meanwhile, so it is short.
LINGER_SECONDS = 300
LINGER_IN_GAME_SECONDS = 15


@dataclass(frozen=True)
class Link:
    """What the page's address, or a button of its first screen, asks for."""

    join: Join
    names_a_place: bool  # A bare link leads back to where the visitor was among people.
    command: Command | None


class Visit:
    """A visit serves as the model's `Display`, and has its page, if any, sent each new view."""

    def __init__(self, session: Session, chosen_language: str) -> None:
        self.session = session
        self.model = Model(session, self, Style("utf-8"))
        self.model.chosen_language = chosen_language
        self.ending: Failure | None = None  # Once the visit is over, the reason is here.
        # A page is known by its alarm, at which it is sent the current view.
        self.page: Alarm | None = None
        # Each loaded page has an id, and numbers its taps. It may have several sockets in turn.
        self._page_id = ""
        self._last_tap = 0
        self._announcer = Announcer()
        self._awaits_answer = False  # The next change is likely the host's answer to a tap.
        self._link: Link | None = None
        self._unseen_since: float | None = None  # It is None until a page has come and gone.
        self._running = trio.move_on_at(trio.current_time() + LINGER_IN_GAME_SECONDS)

    @property
    def counts_seconds(self) -> bool:
        """Return whether the view may have words that change with no news, such as a countdown."""
        scene = self.model.scene
        waits_for_deal = scene.running is None and scene.deadline is not None
        return waits_for_deal or scene.banner is not None or self.model.board is not None

    async def run(self) -> bool:
        """Run until the visit ends, and return whether the visitor chose to leave.

        Raises `ClientError` if play cannot go on.
        """
        with self._running:
            await self.model.run()
            return True
        return False

    def stop(self) -> None:
        """End the visit. The host keeps the seat, as after any lost link."""
        self._running.cancel()

    def leave(self) -> None:
        self.model.leave()

    def end(self, ending: Failure) -> None:
        self.ending = ending
        self.redraw()

    def attach(self, page: Alarm, page_id: str = "") -> None:
        """Show the visit on this page, in place of any other."""
        if self.page:
            self.page.ring()
        if not page_id or page_id != self._page_id:
            self._last_tap = 0
        self.page, self._page_id = page, page_id
        self._running.deadline = math.inf
        self.redraw()

    def detach(self, page: Alarm) -> None:
        if self.page is page:
            self.page, self._unseen_since = None, trio.current_time()
            self.redraw()

    def follow(self, link: Link) -> None:
        """Go where a link leads, as soon as the visitor is at a table to leave from."""
        self._link = link
        self.redraw()

    def speak(self, language: str) -> None:
        self.session.translator.language = language
        with self.session.translator.in_use():
            self.model.refresh()

    def view(self, builder: ViewBuilder) -> View | None:
        """Return what the page should show now, or None before the visitor is at a table."""
        if self.model.scene.table is None:
            return None
        with self.session.translator.in_use():
            view = builder.build(self.model)
            view.announcements = self._announcer.take(self.model)
        view.last_tap = self._last_tap
        return view

    def tap(self, tap: Tap) -> None:
        self._last_tap = tap.number
        prompt = self.model.shown.prompt
        command = Command(tap.action, harmless(tap.argument), tap.values)
        if tap.action == "move" and (prompt is None or prompt.turn != tap.turn):
            command = Command("present")  # The tap was meant for an earlier decision.
        with self.session.translator.in_use():
            perform(self.model, command)
        self._awaits_answer = True

    def redraw(self) -> None:
        if self._link and self.model.scene.table:
            link, self._link = self._link, None
            self._follow_now(link)
        if self.page and self._awaits_answer:
            self._awaits_answer = False
            self.page.ring()
        elif self.page:
            self.page.set(trio.current_time())
        elif self._unseen_since is not None:
            linger = LINGER_IN_GAME_SECONDS if self.model.in_own_game else LINGER_SECONDS
            self._running.deadline = self._unseen_since + linger

    def _follow_now(self, link: Link) -> None:
        """Move as the link says. It never takes the visitor out of a game without asking."""
        model, table = self.model, self.model.scene.table
        assert table
        if model.learning:
            return
        if link.command:
            perform(model, link.command)
        elif table.solo:
            model.move_to(link.join)
        elif link.names_a_place and not model.in_own_game:
            model.mover.join(link.join)

    def tell(self, notice: Notice) -> None:
        """Do nothing, since the next view has the new lines of the scene's logs."""

    def ring(self) -> None:
        """Do nothing, since the page itself rings when it is the visitor's move."""
