"""Any of the model's dialogs, as a Textual screen over the table.

The blocks go into four parts, each of which is hidden if it is empty: the text, the list of
items, the form, and a row of buttons. That row holds the selected item's buttons too. Every
text goes in as a `Text`, never as a string, which Textual would read as markup.
"""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from rich.text import Text
from textual import events, widgets
from textual.app import ComposeResult
from textual.containers import Grid, Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList, Select, Static

from nlk_client.i18n import tr
from nlk_client.model import blocks
from nlk_client.model.controls import Button, Command
from nlk_client.text.keys import key_name
from nlk_client.text.qr_code import qr_lines
from nlk_client.text.style import Style, pad, width

_CLOSE = Command("close_dialog")
COPY = "copy"  # The screen performs this itself. Its argument is the text to copy.
# A dialog that is only read closes at these too. They include the keys that open such dialogs.
_KEYS_THAT_CLOSE_TEXT = ("enter", "space", "q", "i", "?", ",")
_GOLD = "bold #ffd75f"
_ROWS_AROUND_CODE = 11

B = TypeVar("B")


class _ButtonWidget(widgets.Button):
    def __init__(self, button: Button) -> None:
        super().__init__(Text(button.label), "primary", compact=True)
        self.button = button


class _ButtonRow(Horizontal):
    def __init__(self, buttons: list[Button]) -> None:
        super().__init__(id="buttons")
        self._buttons = buttons

    def compose(self) -> ComposeResult:
        return map(_ButtonWidget, self._buttons)

    def show(self, buttons: list[Button]) -> None:
        if buttons != self._buttons:
            self._buttons = buttons
            self.refresh(recompose=True)


class DialogScreen(ModalScreen[None]):
    AUTO_FOCUS = "Input, Select, VerticalScroll"

    def __init__(
        self, dialog: blocks.Dialog, style: Style, perform: Callable[[Command], Awaitable[None]]
    ) -> None:
        super().__init__()
        self.dialog = dialog
        self._style = style
        self._perform = perform
        self._frame = Vertical()
        self._text = Static()
        self._scroll = VerticalScroll(self._text, can_focus=not self._blocks(blocks.Form))
        self._list = OptionList()
        self._list.can_focus = False  # `take_key` moves in it, in order with the other keys.
        self._problem = Label(id="problem")
        self._row = _ButtonRow(self._buttons())

    def compose(self) -> ComposeResult:
        self._frame.border_title = Text(self.dialog.title)
        with self._frame:
            yield self._scroll
            yield self._list
            for form in self._blocks(blocks.Form):
                yield from self._form_widgets(form)
            yield self._problem
            yield self._row
        self._fill()

    def update(self, dialog: blocks.Dialog) -> None:
        """Show the dialog's new state. A form keeps what the player has entered."""
        if dialog != self.dialog:
            self.dialog = dialog
            self._fill()
            if self._blocks(blocks.Problem) and (inputs := self.query(Input)):
                self.set_focus(inputs.first())

    async def take_key(self, key: str) -> bool:
        """Act on a key, or return False to leave it to the widget that has the focus."""
        focused = self.focused
        if isinstance(focused, OptionList):
            return False  # A field's list of values is open, and has all the keys.
        if key == "escape" or (key in _KEYS_THAT_CLOSE_TEXT and not self._buttons()):
            await self._perform(_CLOSE)
        elif key == "enter" and isinstance(focused, _ButtonWidget):
            await self._press(focused.button)
        elif self._blocks(blocks.Form):
            return await self._take_key_in_form(key)
        elif pressed := [button for button in self._buttons() if button.key == key]:
            await self._press(pressed[0])
        else:
            return self._move_in_list(key)
        return True

    def on_button_pressed(self, event: widgets.Button.Pressed) -> None:
        # The app takes it from here, since this screen cannot wait for its own closing.
        if isinstance(event.button, _ButtonWidget):
            self.app.call_later(self._press, event.button.button)

    def on_input_submitted(self) -> None:
        self.app.call_later(self._press, self._blocks(blocks.Form)[0].button)

    def on_option_list_option_highlighted(self) -> None:
        self._show_buttons()

    def on_click(self, _event: events.Click) -> None:
        if not self._buttons():
            self.app.call_later(self._perform, _CLOSE)

    def _blocks(self, kind: type[B]) -> list[B]:
        return [block for block in self.dialog.blocks if isinstance(block, kind)]

    def _buttons(self) -> list[Button]:
        """Return the buttons that can be pressed now, the selected item's first."""
        buttons: list[Button] = []
        if items := self._blocks(blocks.Item):
            buttons += items[min(self._list.highlighted or 0, len(items) - 1)].buttons
        for block in self._blocks(blocks.Buttons):
            buttons += block.buttons
        for code in self._blocks(blocks.QrCode):
            buttons.append(Button(tr("Copy the link"), COPY, code.address, "enter"))
        buttons += [form.button for form in self._blocks(blocks.Form)]
        if buttons and not any(button.command == _CLOSE for button in buttons):
            only_copies = all(button.action == COPY for button in buttons)
            label = tr("Close") if only_copies else tr("Cancel")
            buttons.append(Button(label, _CLOSE.action, key="escape" if only_copies else ""))
        return buttons

    async def _press(self, button: Button) -> None:
        if not self.is_active:
            return  # The first click of two has closed the dialog.
        values = {field.name or "": field.value for field in self.query(Input)}
        values |= {field.name or "": str(field.value) for field in self.query(Select)}
        await self._perform(Command(button.action, button.argument, values))

    def _fill(self) -> None:
        text = Text("\n\n").join(self._texts())
        self._text.update(text)
        self._scroll.display = bool(text)

        items, highlighted = self._blocks(blocks.Item), self._list.highlighted or 0
        rows = self._style.columns([(item.text, item.note) for item in items], indent="")
        self._list.set_options(map(Text, rows))
        self._list.highlighted = highlighted
        self._list.display = bool(items)

        problems = [problem.text for problem in self._blocks(blocks.Problem)]
        self._problem.update(Text(" ".join(problems)))
        self._problem.display = bool(problems)
        self._show_buttons()

    def _show_buttons(self) -> None:
        buttons = self._buttons()
        self._row.show(buttons)
        self._row.display = bool(buttons)
        if self._blocks(blocks.Form):
            keys = tr("↑ ↓ select · ← → change · Enter confirms · Esc closes")
        elif buttons:
            with_keys = [f"{key_name(each.key)}: {each.label}" for each in buttons if each.key]
            keys = " · ".join(with_keys)
        else:
            keys = tr("↑ ↓ scroll · Esc closes")
        self._frame.border_subtitle = Text(keys)

    def _texts(self) -> list[Text]:
        """Return the blocks that are only read. A heading is joined to the rows under it."""
        texts: list[Text] = []
        after_heading = False
        for block in self.dialog.blocks:
            text = self._text_of(block)
            if text is None:
                continue
            if after_heading and isinstance(block, blocks.Heading | blocks.Rows):
                texts[-1] += Text("\n") + text
            else:
                texts.append(text)
            after_heading = isinstance(block, blocks.Heading)
        return texts

    def _text_of(self, block: blocks.Block) -> Text | None:
        safe = self._style.text
        match block:
            case blocks.Heading(text):
                return Text.assemble((safe(text), "bold"))
            case blocks.Paragraph(text):
                return Text(safe(text))
            case blocks.Lines(lines):
                return Text("\n".join(lines))
            case blocks.Examples(examples):
                return Text("\n".join(f"    {example.words}" for example in examples))
            case blocks.Podium():
                return Text("\n".join(self._style.columns(block.rows)))
            case blocks.Rows([], rows):
                room = max(width(row[0]) for row in rows)
                keyed = [Text.assemble((pad(row[0], room + 2), _GOLD), *row[1:]) for row in rows]
                return Text("\n").join(keyed)
            case blocks.Rows(headings, rows):
                return Text("\n".join(self._style.columns([headings, *rows])))
            case blocks.QrCode(address, text):
                code = "\n".join(qr_lines(address))
                link = Text(address, _GOLD, overflow="fold")
                if len(qr_lines(address)) + _ROWS_AROUND_CODE > self.app.size.height:
                    return Text.assemble(link, "\n\n", tr("A taller window shows its QR code."))
                return Text.assemble(link, f"\n\n{text}:\n", (code, "#ffffff on #000000"))
        return None

    def _form_widgets(self, form: blocks.Form) -> ComposeResult:
        for field in form.fields:
            if isinstance(field, blocks.TextField):
                yield Input(
                    placeholder=field.title,
                    max_length=field.max_length,
                    name=field.name,
                    compact=True,
                )
        with Grid():
            for field in form.fields:
                if isinstance(field, blocks.ChoiceField):
                    yield Label(Text(field.title))
                    options = [(Text(option.label), option.value) for option in field.options]
                    yield Select(
                        options, value=field.value, allow_blank=False, name=field.name, compact=True
                    )

    async def _take_key_in_form(self, key: str) -> bool:
        focused = self.focused
        if key == "down":
            self.focus_next("Input, Select")
        elif key == "up":
            self.focus_previous("Input, Select")
        elif not isinstance(focused, Select):
            return False  # A text field takes Enter itself, after the letters that came before.
        elif key == "enter":
            await self._press(self._blocks(blocks.Form)[0].button)
        elif key in ("left", "right"):
            self._change_value(focused, 1 if key == "right" else -1)
        else:
            return False
        return True

    def _change_value(self, select: Select[str], step: int) -> None:
        for field in self._blocks(blocks.Form)[0].fields:
            if isinstance(field, blocks.ChoiceField) and field.name == select.name:
                values = [option.value for option in field.options]
                select.value = values[(values.index(str(select.value)) + step) % len(values)]

    def _move_in_list(self, key: str) -> bool:
        moves = {
            "up": self._list.action_cursor_up,
            "down": self._list.action_cursor_down,
            "pageup": self._list.action_page_up,
            "pagedown": self._list.action_page_down,
            "home": self._list.action_first,
            "end": self._list.action_last,
        }
        if key not in moves or not self._list.display:
            return False
        moves[key]()
        return True
