"""The full-screen game: the table, its dialogs and its chat line."""

import trio
from textual import events
from textual.app import ComposeResult
from textual.widgets import Input

from nlk_client.i18n import tr
from nlk_client.scene.actions import GAME_KEYS, Action, Command
from nlk_client.scene.controls import Controls
from nlk_client.scene.presenter import Presenter
from nlk_client.screen.dialogs import Help, OwnerDialog, StandingsDialog, TableForm, TableList
from nlk_client.screen.view import SceneApp
from nlk_client.session.session import Session
from nlk_client.text.tables import PASTE_CUT
from nlk_net.protocol.limits import MAX_CHAT
from nlk_net.protocol.replies import Standings, Tables
from nlk_net.protocol.requests import Chat, GetStandings, Join, ListTables, Request
from nlk_net.text import harmless

_MOST_TABLES_LISTED = 500


class GameApp(SceneApp):
    KEYS = GAME_KEYS

    def __init__(self, session: Session) -> None:
        self.presenter = Presenter(session, self)
        self.controls = Controls(self.presenter)
        super().__init__(self.presenter.scene, self.presenter.now)
        self._chat = Input(
            id="chat",
            placeholder=tr("Say something. Enter sends it, Esc closes."),
            max_length=MAX_CHAT,
            compact=True,
            select_on_focus=False,
        )

    async def play(self) -> None:
        """Under trio, until the player leaves or the games are over. Raises `ClientError`."""
        async with trio.open_nursery() as nursery:

            async def take_actions() -> None:
                await self.controls.run()
                nursery.cancel_scope.cancel()

            nursery.start_soon(take_actions)
            await self.presenter.run()
            nursery.cancel_scope.cancel()

    def redraw(self) -> None:
        self.table_view.scene = self.presenter.shown
        self.call_later(self.table_view.redraw)

    def ring(self) -> None:
        self.call_later(self.bell)

    def show_list(self, page: Tables | Standings) -> None:
        self.call_later(self._add_page, page)

    def show_final_standings(self) -> None:
        self.call_later(self._open_final_standings)

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._chat

    async def act(self, action: Action | None) -> None:
        state, style = self.presenter.state, self.presenter.scene.style
        match self.controls.act(action):
            case Command.CHAT:
                self._set_chatting(True)
            case Command.HELP:
                await self.push_screen(Help(self._dialog_closed, state.rules))
            case Command.TABLES:
                await self.push_screen(TableList(self._dialog_closed, style))
                self.controls.request(ListTables())
            case Command.STANDINGS:
                await self.push_screen(StandingsDialog(self._dialog_closed, state.table, style))
                if not self.presenter.session.preferences.alone:
                    self.controls.request(GetStandings(), GetStandings(all_time=True))
            case Command.OWNER if table := state.table:
                others = self.presenter.others
                await self.push_screen(OwnerDialog(self._dialog_closed, style, table, others))
            case Command.CONFIGURE if state.table:
                await self.push_screen(TableForm(self._dialog_closed, state.table))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Paste) and isinstance(field := self.focused, Input):
            text, most = " ".join(event.text.splitlines()), field.max_length or MAX_CHAT
            event.text = text[: most - len(field.value) + len(field.selected_text)]
            if event.text != text:
                self.notify(tr(PASTE_CUT, n=most), markup=False)
        await super().on_event(event)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is self._chat:
            if text := event.value.strip():
                self.controls.request(Chat(harmless(text)))
            if not self.presenter.session.offline:
                self._chat.clear()
            self._set_chatting(False)

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" and self._chat.has_focus:
            self._set_chatting(False)

    def on_descendant_focus(self) -> None:
        if self._chat.display and self.table_view.has_focus:  # a click
            self._chat.display = self.presenter.scene.chatting = False
            self.table_view.redraw()

    def _set_chatting(self, chatting: bool) -> None:
        """A half-typed line stays for the next time."""
        self._chat.display = self.presenter.scene.chatting = chatting
        self.table_view.screen.set_focus(self._chat if chatting else self.table_view)
        self._dialog_closed(None)

    def _dialog_closed(self, result: Request | None) -> None:
        self.presenter.guard()
        if isinstance(result, Join):
            self.controls.join(result)
        elif result:
            self.controls.request(result)
        self.presenter.refresh()

    async def _open_final_standings(self) -> None:
        if self.focused is self.table_view and not self.presenter.board:
            scene = self.presenter.scene
            await self.push_screen(StandingsDialog(self._dialog_closed, scene.table, scene.style))

    def _add_page(self, page: Tables | Standings) -> None:
        dialog = self.screen
        if isinstance(page, Standings) and isinstance(dialog, StandingsDialog):
            dialog.add(page)
        elif isinstance(page, Tables) and isinstance(dialog, TableList):
            dialog.add(page)
            if page.tables and len(dialog.tables) < min(page.total, _MOST_TABLES_LISTED):
                self.controls.request(ListTables(len(dialog.tables)))
