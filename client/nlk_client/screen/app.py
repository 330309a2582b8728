"""The full-screen game: the table, the dialog over it, and the chat line."""

import math
from typing import ClassVar

import pyperclip
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from nlk_client.i18n import later, tr
from nlk_client.model import dialogs
from nlk_client.model.actions import ACTIONS, Place, buttons, perform, table_buttons
from nlk_client.model.banners import BANNER_KEY
from nlk_client.model.conditions import When
from nlk_client.model.controls import Command
from nlk_client.model.model import Model
from nlk_client.model.notices import Notice
from nlk_client.screen.coach import keys_of_coach
from nlk_client.screen.dialog import COPY, DialogScreen
from nlk_client.screen.frame import Choice, Frame, KeyPress, Target, frame_of
from nlk_client.screen.keys import Keyboard
from nlk_client.screen.view import FrameApp
from nlk_client.session.session import Session
from nlk_client.text.keys import key_name
from nlk_client.text.style import Style
from nlk_client.text.tables import PASTE_CUT
from nlk_net.protocol.limits import MAX_CHAT

# For this long after a question appears, a key that would answer it is ignored. It is about a
# reaction time, so such a key was meant for what stood there before.
GUARD_SECONDS = 0.4
_BETWEEN_GAMES = (When.BETWEEN_GAMES, When.LEAVING)
_ANSWERS = ("move", "decline", "answer")


class GameApp(FrameApp):
    """The full-screen presenter of a game, which serves as the model's `Display`."""

    # The second key is the Cyrillic letter in the same place.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(f"{BANNER_KEY},ctrl+к", "press_banner", priority=True)
    ]

    def __init__(self, session: Session) -> None:
        self.model = Model(session, self, Style("utf-8"))
        super().__init__(self.model.now)
        self.keyboard = Keyboard()
        self._dialog: DialogScreen | None = None
        self._asked: tuple[object, ...] = ()
        self._guard_until = -math.inf
        self._q_closed_something = False
        self._asked_to_quit = False
        self._will_show = False
        self._must_ring = False
        self._chat = Input(
            id="chat",
            placeholder=tr("Say something. Enter sends it, Esc closes."),
            max_length=MAX_CHAT,
            compact=True,
            select_on_focus=False,
        )

    @property
    def guarded(self) -> bool:
        return self.model.now() < self._guard_until

    @property
    def chatting(self) -> bool:
        return self._chat.display

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._chat

    def redraw(self) -> None:
        model = self.model
        offered = [] if model.board else table_buttons(model, Place.WIDE_TABLE)
        self.keyboard.follow(model.shown, offered)
        asked = (model.scene.prompt, model.board, bool(offered))
        if asked != self._asked and any(asked):
            self._guard()
        self._asked = asked
        self.table_view.forget_frame()
        self._show_soon()

    def tell(self, notice: Notice) -> None:
        """Do nothing, since the frame shows the scene's logs."""

    def ring(self) -> None:
        self._must_ring = True
        self._show_soon()

    def make_frame(self) -> Frame:
        frame = frame_of(self.model.shown, self.keyboard.choices)
        frame.selected = self.keyboard.selected
        frame.keys = keys_of_coach(self.model.shown) if self.model.board else self._key_line()
        frame.chatting = self.chatting
        return frame

    async def take_key(self, key: str) -> bool:
        if self._dialog:
            self._q_closed_something = True
            return await self._dialog.take_key(key)
        if self.chatting and key == "escape":
            self._set_chatting(False)
            return True
        return await super().take_key(key)

    async def act(self, target: Target) -> None:
        model = self.model
        command = None
        # A digit that comes too soon must not even move the selection.
        if not (self.guarded and isinstance(target, KeyPress) and target.key.isdigit()):
            command = self.keyboard.command_for(target, with_coach=model.board is not None)
        if command is None or (self.guarded and _answers_a_question(command)):
            command = Command("present")
        elif command.action == "say":
            # That key has no words to send yet, so it opens the line in which to type them.
            self._set_chatting(not model.session.config.alone)
            command = Command("present")
        must_confirm = command.action == "quit" and self._quit_may_be_a_slip()
        self._asked_to_quit = must_confirm
        self._q_closed_something = model.board is not None
        if must_confirm:
            model.say(later("Press q again to leave the game."))
            command = Command("present")
        await self._perform(command)

    async def action_press_banner(self) -> None:
        banner = self.model.scene.banner
        if banner and banner.button:
            await self._perform(banner.button.command)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Paste) and isinstance(self.focused, Input):
            event.text = self._fit_paste(event.text, self.focused)
        await super().on_event(event)

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is not self._chat:
            return
        if event.value.strip():
            perform(self.model, Command("say", event.value))
        if not self.model.session.offline:  # A line that could not be sent is kept.
            self._chat.clear()
        self._set_chatting(False)

    def on_descendant_focus(self) -> None:
        if self.chatting and self.table_view.has_focus:  # The player has clicked on the table.
            self._set_chatting(False)

    def _key_line(self) -> list[Choice]:
        keys = [
            Choice(KeyPress(button.key), button.label, key_name(button.key))
            for button in buttons(self.model, Place.KEY_LINE)
        ]
        if self.model.scene.prompt:
            keys.insert(0, Choice(KeyPress("enter"), tr("play"), key_name("enter")))
        # The line is cut to fit, and the help tells of all that is cut off.
        return sorted(keys, key=lambda choice: choice.key not in ACTIONS["key_help"].keys)

    def _guard(self) -> None:
        if self.model.session.playback.pace > 0:
            self._guard_until = self.model.now() + GUARD_SECONDS

    def _quit_may_be_a_slip(self) -> bool:
        """Return whether the player should be asked once more before they quit.

        One key is easily hit by mistake, and `q` also closes the help and the review.
        """
        if self._asked_to_quit or self.model.session.config.hosting:
            return False  # The model itself asks a host once more.
        return self.model.may_still_lose or self._q_closed_something

    async def _perform(self, command: Command) -> None:
        if command.action == COPY:
            self._copy(command.argument)
        else:
            perform(self.model, command)
        await self._show()

    def _copy(self, link: str) -> None:
        """Put a link on the clipboard, since one that is broken over lines is hard to select."""
        try:
            pyperclip.copy(link)
        except pyperclip.PyperclipException:
            # Over SSH only the terminal has a clipboard, and it does not say whether it took this.
            self.copy_to_clipboard(link)
            assert self.model.dialog
            self.model.dialog.problem = later(
                "Your terminal was asked to copy the link. If nothing pastes, select the link "
                "with Shift held down."
            )
            self.model.refresh()
        else:
            self.model.say(later("The link is copied."))
            perform(self.model, Command("close_dialog"))

    def _show_soon(self) -> None:
        """Queue one call at most, since news may come faster than Textual can paint."""
        if not self._will_show:
            self._will_show = self.call_later(self._show_news)

    async def _show_news(self) -> None:
        self._will_show = False
        if self._must_ring:
            self._must_ring = False
            self.bell()
        await self._show()

    async def _show(self) -> None:
        """Repaint the table, and open, update or close the dialog to match the model."""
        self.table_view.redraw()
        # A dialog that opens by itself waits until the chat line is closed.
        dialog = None if self.chatting else dialogs.build(self.model)
        if self._dialog and (dialog is None or dialog.name != self._dialog.dialog.name):
            self._dialog = None
            self.pop_screen()
            self._guard()
        if dialog and self._dialog:
            self._dialog.update(dialog)
        elif dialog:
            self._dialog = DialogScreen(dialog, self.model.scene.style, self._perform)
            await self.push_screen(self._dialog)

    def _set_chatting(self, chatting: bool) -> None:
        """Open or close the chat line. What is half typed stays there for the next time."""
        self._chat.display = chatting
        self.table_view.screen.set_focus(self._chat if chatting else self.table_view)
        self._guard()
        self.model.refresh()

    def _fit_paste(self, pasted: str, field: Input) -> str:
        """Return a paste as one line that fits the field, and say so if some was left out."""
        text, most = " ".join(pasted.splitlines()), field.max_length or MAX_CHAT
        room = most - len(field.value) + len(field.selected_text)
        if len(text) > room:
            self.notify(tr(PASTE_CUT, n=most), markup=False)
        return text[:room]


def _answers_a_question(command: Command) -> bool:
    return command.action in _ANSWERS or ACTIONS[command.action].when in _BETWEEN_GAMES
