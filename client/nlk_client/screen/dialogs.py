"""Help, the table list, and the form for a table's size and rules."""

from typing import ClassVar, TypeVar

from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, OptionList, Static

from nlk_client.i18n import tr
from nlk_client.screen.choices import key_help
from nlk_client.screen.view import key_name
from nlk_client.text.rules import all_house_rules, house_rules, one_screen
from nlk_client.text.style import Style
from nlk_client.text.tables import size_text, table_list
from nlk_net.game import Rules
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import OPTIONS, spell
from nlk_net.protocol.replies import Tables, TableSummary
from nlk_net.protocol.requests import Configure, Join
from nlk_net.text import MAX_NAME, BadName, clean_name

Result = TypeVar("Result")
_SIZES = (None, *range(MIN_PLAYERS, MAX_PLAYERS + 1))


class Dialog(ModalScreen[Result | None]):
    """It leaves the top line free, which says when it is the player's move.

    Every text goes in as `Text`, never as a string, which Textual would read as markup.
    """

    DEFAULT_CSS = """
    Dialog { align: center middle; background: black 30%; }
    Dialog > Vertical { width: 82; max-width: 100%; height: auto; max-height: 92%;
        background: #1b1f24; border-top: solid #ffd75f; border-bottom: solid #ffd75f;
        border-title-color: #ffd75f; border-title-style: bold; border-subtitle-color: #d0d0d0; }
    Dialog OptionList, Dialog OptionList:focus { height: auto; max-height: 16; border: none;
        background: #1b1f24; text-wrap: nowrap; text-overflow: ellipsis; padding: 0 1; }
    Dialog OptionList > .option-list--option-highlighted { text-style: reverse bold; }
    Dialog Label { padding: 0 1; width: 100%; }
    Dialog #heading { text-wrap: nowrap; text-overflow: ellipsis; }
    Dialog Horizontal { height: 1; margin-top: 1; align-horizontal: center; }
    Dialog Button { margin: 0 1; min-width: 8; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]

    def close(self, result: Result | None = None) -> None:
        """A second closing key may already be on its way."""
        if self.is_active:
            self.dismiss(result)

    def action_close(self) -> None:
        self.close()

    def frame(self, title: str, keys: str) -> Vertical:
        box = Vertical()
        box.border_title, box.border_subtitle = Text(title), Text(keys)
        return box

    def button(self, label: str, name: str) -> Button:
        return Button(Text(label), "primary", id=name, compact=True)


class Help(Dialog[None]):
    AUTO_FOCUS = "VerticalScroll"
    DEFAULT_CSS = """
    Help > Vertical { height: 42; }
    Help Static { padding-left: 1; }
    Help VerticalScroll { scrollbar-size-vertical: 1; }
    """

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self._rules = rules

    def compose(self) -> ComposeResult:
        keys = Table.grid(padding=(0, 2))
        for key, meaning in key_help():
            keys.add_row(Text(key, "bold #ffd75f"), Text(meaning))
        in_force = house_rules(self._rules) or [tr("This table plays the standard rules.")]
        with self.frame(tr("Keys and rules"), tr("↓ more · Esc closes")), VerticalScroll():
            yield Static(keys)
            yield Static(Text("\n".join(["", *in_force, ""]), "bold"))
            yield Static(Text("\n".join(one_screen())))

    def on_key(self, event: events.Key) -> None:
        if key_name(event) in ("?", ",", "q", "enter", " "):
            self.close()

    def on_click(self) -> None:
        self.close()


class TableList(Dialog[Join | str]):
    """Gives a `Join`, or "new". The pages come in while it is open."""

    AUTO_FOCUS = "OptionList"

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style
        self.tables: list[TableSummary] = []

    def compose(self) -> ComposeResult:
        with self.frame(tr("Tables"), tr("Enter joins · w watches · n makes a table · Esc closes")):
            yield Label(id="heading")
            yield OptionList()
            with Horizontal():
                yield self.button(tr("Join"), "join")
                yield self.button(tr("Watch"), "watch")
                yield self.button(tr("New table"), "new")
                yield self.button(tr("Cancel"), "cancel")

    def add(self, page: Tables) -> None:
        self.tables += page.tables
        heading, *rows = table_list(self.tables, self._style)
        self.query_one(Label).update(Text(heading, "bold"))
        options = self.query_one(OptionList)
        highlighted = options.highlighted or 0
        options.clear_options().add_options([Text(row) for row in rows])
        options.highlighted = highlighted

    def on_key(self, event: events.Key) -> None:
        key = key_name(event)
        if key in ("w", "n") or (key == "enter" and isinstance(self.focused, OptionList)):
            event.stop()
            self._choose({"w": "watch", "n": "new", "enter": "join"}[key])

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self._choose(event.button.id)

    def _choose(self, what: str | None) -> None:
        place = self.query_one(OptionList).highlighted
        if what in ("new", "cancel"):
            self.close("new" if what == "new" else None)
        elif place is not None:
            self.close(Join(self.tables[place].table, watch=what == "watch"))


class TableForm(Dialog[Join | Configure]):
    """Makes a new table, or with `existing` changes this one."""

    AUTO_FOCUS = "Input, OptionList"
    DEFAULT_CSS = """
    TableForm Input { margin: 0 1 1 1; background: #2a2f36; }
    TableForm #meaning { height: 2; margin-top: 1; color: #ffd75f; }
    """

    def __init__(self, style: Style, existing: tuple[int | None, Rules] | None = None) -> None:
        super().__init__()
        self._style = style
        self._is_new = existing is None
        self._seats, rules = existing or (None, Rules())
        self._options = rules.options()

    def compose(self) -> ComposeResult:
        title = tr("New table") if self._is_new else tr("Size and rules")
        with self.frame(title, tr("↑ ↓ select · ← → change · Enter confirms · Esc closes")):
            if self._is_new:
                yield Input(placeholder=tr("The table's name"), max_length=MAX_NAME, compact=True)
            yield OptionList()
            yield Label(id="meaning")
            with Horizontal():
                yield self.button(tr("OK"), "ok")
                yield self.button(tr("Cancel"), "cancel")

    def on_mount(self) -> None:
        self._show(0)

    def on_key(self, event: events.Key) -> None:
        key, options = key_name(event), self.query_one(OptionList)
        in_list, in_name = self.focused is options, isinstance(self.focused, Input)
        if key == "enter" and (in_list or in_name):
            self._confirm()
        elif in_list and key in ("left", "right", " "):
            self._change(options.highlighted or 0, -1 if key == "left" else 1)
        elif in_name and key == "down":
            options.focus()
        elif in_list and key == "up" and self._is_new and not options.highlighted:
            self.query_one(Input).focus()
        else:
            return
        event.stop()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._change(event.option_index, 1)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        name = ["", *OPTIONS][event.option_index]
        meanings = [
            f"{o}: {meaning}" for o, meaning in all_house_rules() if o.startswith(f"{name}=")
        ]
        self.query_one("#meaning", Label).update(Text("\n".join(meanings)))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "ok":
            self._confirm()
        else:
            self.close()

    def _change(self, row: int, step: int) -> None:
        if row == 0:
            self._seats = _SIZES[(_SIZES.index(self._seats) + step) % len(_SIZES)]
        else:
            name, values = list(OPTIONS.items())[row - 1]
            self._options[name] = values[(values.index(self._options[name]) + step) % len(values)]
        self._show(row)

    def _show(self, highlighted: int) -> None:
        rows = [(tr("Players"), f"◄ {size_text(self._seats)} ►", "")]
        rows += [
            (name, f"◄ {spell(value)} ►", tr("standard") if value == OPTIONS[name][0] else "")
            for name, value in self._options.items()
        ]
        options = self.query_one(OptionList)
        options.clear_options().add_options([Text(row) for row in self._style.columns(rows, "")])
        options.highlighted = highlighted

    def _confirm(self) -> None:
        if not self._is_new:
            self.close(Configure(self._seats, self._seats is None, dict(self._options)))
            return
        field = self.query_one(Input)
        try:
            self.close(Join(clean_name(field.value, tr), False, self._seats, dict(self._options)))
        except BadName as error:
            self.query_one("#meaning", Label).update(Text(str(error)))
            field.focus()
