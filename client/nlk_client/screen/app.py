"""The full-screen game: the table, its dialogs and its chat line."""

import trio
from textual import events
from textual.app import ComposeResult
from textual.widgets import Input

from nlk_client.i18n import tr
from nlk_client.screen.controls import Controls
from nlk_client.screen.dialogs import Help, TableForm, TableList
from nlk_client.screen.presenter import Presenter
from nlk_client.screen.view import SceneApp, TableView, key_name
from nlk_client.session.session import Session
from nlk_net.protocol.limits import MAX_CHAT
from nlk_net.protocol.replies import Tables
from nlk_net.protocol.requests import Chat, Configure, Join, ListTables
from nlk_net.text import harmless

_MOST_TABLES_LISTED = 500


class GameApp(SceneApp):
    """Trio calls the methods of `Stage`. They only pass the work on to Textual's own tasks."""

    # On a layer of its own, so that the table keeps all its rows.
    CSS = """
    Screen { layers: table chat; }
    #chat { layer: chat; dock: bottom; display: none; background: #2a2f36; }
    """

    def __init__(self, session: Session) -> None:
        self.presenter = Presenter(session, self)
        self.controls = Controls(self.presenter)
        super().__init__(self.presenter.scene)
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

            async def obey() -> None:
                await self.controls.run()
                nursery.cancel_scope.cancel()

            nursery.start_soon(obey)
            await self.presenter.run()
            nursery.cancel_scope.cancel()

    def redraw(self) -> None:
        self.call_later(self.table_view.redraw)

    def ring(self) -> None:
        self.call_later(self.bell)

    def open_dialog(self, name: str) -> None:
        self.call_later(self._open, name)

    def show_tables(self, page: Tables) -> None:
        self.call_later(self._add_tables, page)

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._chat

    async def on_event(self, event: events.Event) -> None:
        # Here, before any queue: the very next key must go to the chat line and not to the table.
        if isinstance(event, events.Key) and not event.is_forwarded:
            if self.focused is self.table_view and key_name(event) == "c" and self._may_chat:
                self._set_chatting(True)
                return
        elif isinstance(event, events.Paste):
            event.text = " ".join(event.text.splitlines())
        await super().on_event(event)

    def on_table_view_acted(self, message: TableView.Acted) -> None:
        if message.action == "chat":
            self._set_chatting(True)
        else:
            self.controls.act(message.action)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is self._chat:
            if text := event.value.strip():
                self.controls.act(Chat(harmless(text)))
            if not self.presenter.session.offline:
                self._chat.clear()
            self._set_chatting(False)

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" and self._chat.has_focus:
            self._set_chatting(False)

    def on_descendant_focus(self) -> None:
        if self.table_view.screen.focused is self.table_view and self._chat.display:  # a click
            self._chat.display = self.presenter.scene.chatting = False
            self.table_view.redraw()

    @property
    def _may_chat(self) -> bool:
        return not self.presenter.session.preferences.alone

    def _set_chatting(self, chatting: bool) -> None:
        """A half-typed line stays for the next time."""
        self._chat.display = self.presenter.scene.chatting = chatting
        self.table_view.screen.set_focus(self._chat if chatting else self.table_view)
        self.controls.act("dialog closed")

    async def _open(self, name: str) -> None:
        state, style = self.presenter.state, self.presenter.scene.style
        if len(self.screen_stack) > 1:
            return
        if name == "help":
            await self.push_screen(Help(state.rules), self._dialog_closed)
        elif name == "tables":
            await self.push_screen(TableList(style), self._dialog_closed)
            self.controls.act(ListTables())
        elif state.table:
            await self.push_screen(
                TableForm(style, (state.table.size, state.rules)), self._dialog_closed
            )

    def _dialog_closed(self, result: Join | Configure | str | None) -> None:
        self.controls.act("dialog closed")
        if isinstance(result, str):
            self.push_screen(TableForm(self.presenter.scene.style), self._dialog_closed)
        elif result is not None:
            self.controls.act(result)

    def _add_tables(self, page: Tables) -> None:
        if isinstance(dialog := self.screen, TableList):
            dialog.add(page)
            if page.tables and len(dialog.tables) < min(page.total, _MOST_TABLES_LISTED):
                self.controls.act(ListTables(len(dialog.tables)))
