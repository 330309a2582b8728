"""Help, the table list, and the form for a table's size and rules."""

from collections.abc import Callable
from typing import Any, TypeAlias

from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, OptionList, Select, Static

from nlk_client.i18n import tr
from nlk_client.screen.choices import key_help
from nlk_client.text.rules import all_house_rules, house_rules, one_screen
from nlk_client.text.style import Style
from nlk_client.text.tables import size_text, table_list
from nlk_net.game import Rules
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import OPTIONS, spell
from nlk_net.protocol.replies import Tables, TableSummary
from nlk_net.protocol.requests import Configure, Join
from nlk_net.text import MAX_NAME, BadName, clean_name

Done: TypeAlias = Callable[[Join | Configure | None], None]
_FIELDS: dict[str, tuple[Any, ...]] = {
    "players": (None, *range(MIN_PLAYERS, MAX_PLAYERS + 1)),
    **OPTIONS,
}


def _keys(**actions: str) -> list[BindingType]:
    """With priority, Textual handles keys in the order that they came, however fast."""
    return [Binding(keys, action, priority=True) for action, keys in actions.items()]


class Dialog(ModalScreen[None]):
    """Every text goes in as `Text`, never as a string, which Textual would read as markup."""

    BINDINGS = _keys(close="escape")

    def __init__(self, done: Done) -> None:
        super().__init__()
        self._done = done

    def action_close(self, result: Join | Configure | None = None) -> None:
        if self.is_active:  # not after a double click
            self.dismiss()
            self._done(result)

    def frame(self, title: str, keys: str) -> Vertical:
        box = Vertical()
        box.border_title, box.border_subtitle = Text(title), Text(keys)
        return box

    def buttons(self, **labels: str) -> Horizontal:
        """Each runs the action of that name."""
        made = [
            Button(Text(label), "primary", action=f"screen.{action}", compact=True)
            for action, label in labels.items()
        ]
        return Horizontal(*made, id="buttons")


class Help(Dialog):
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS = _keys(close="question_mark,comma,q,enter,space")

    def __init__(self, done: Done, rules: Rules) -> None:
        super().__init__(done)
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

    def on_click(self) -> None:
        self.action_close()


class TableList(Dialog):
    """Gives a `Join`. The pages come in while it is open."""

    AUTO_FOCUS = "OptionList"
    BINDINGS = _keys(enter="enter", watch="w", new="n", up="up", down="down")

    def __init__(self, done: Done, style: Style) -> None:
        super().__init__(done)
        self._style = style
        self._list = OptionList()
        self.tables: list[TableSummary] = []

    def compose(self) -> ComposeResult:
        with self.frame(tr("Tables"), tr("Enter joins · w watches · n makes a table · Esc closes")):
            yield Label()
            yield self._list
            yield self.buttons(
                join=tr("Join"), watch=tr("Watch"), new=tr("New table"), close=tr("Cancel")
            )

    def add(self, page: Tables) -> None:
        self.tables += page.tables
        heading, *rows = table_list(self.tables, self._style)
        self.query_one(Label).update(Text(heading, "bold"))
        highlighted = self._list.highlighted or 0
        self._list.set_options(map(Text, rows)).highlighted = highlighted

    def action_up(self) -> None:
        self._list.action_cursor_up()

    def action_down(self) -> None:
        self._list.action_cursor_down()

    def action_enter(self) -> None:
        self.focused.press() if isinstance(self.focused, Button) else self.action_join()

    def action_join(self, watch: bool = False) -> None:
        if self._list.highlighted is not None:
            self.action_close(Join(self.tables[self._list.highlighted].table, watch))

    def action_watch(self) -> None:
        self.action_join(watch=True)

    def action_new(self) -> None:
        self.app.switch_screen(TableForm(self._done))


class TableForm(Dialog):
    """Gives a `Join` for a new table, or with `existing` a `Configure` for this one."""

    AUTO_FOCUS = "Input, Select"
    BINDINGS = _keys(
        enter="enter",
        **{"row(-1)": "up", "row(1)": "down", "change(-1)": "left", "change(1)": "right"},
    )

    def __init__(self, done: Done, existing: tuple[int | None, Rules] | None = None) -> None:
        super().__init__(done)
        self._name_field = Input(
            placeholder=tr("The table's name"), max_length=MAX_NAME, compact=True
        )
        self._is_new = existing is None
        size, rules = existing or (None, Rules())
        self._initial = {"players": size, **rules.options()}

    def compose(self) -> ComposeResult:
        title = tr("New table") if self._is_new else tr("Size and rules")
        with self.frame(title, tr("↑ ↓ select · ← → change · Enter confirms · Esc closes")):
            if self._is_new:
                yield self._name_field
            with Grid():
                for name, values in _FIELDS.items():
                    labels = [(Text(_label(name, value)), value) for value in values]
                    yield Label(Text(tr("Players") if name == "players" else name))
                    yield Select(
                        labels,
                        value=self._initial[name],
                        allow_blank=False,
                        name=name,
                        compact=True,
                    )
            yield Label(id="meaning")
            yield self.buttons(confirm=tr("OK"), close=tr("Cancel"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """An open list of values has all the keys, and the name has left and right."""
        in_list = isinstance(self.focused, OptionList)
        return not in_list and (action != "change" or isinstance(self.focused, Select))

    def action_row(self, step: int) -> None:
        (self.focus_next if step > 0 else self.focus_previous)("Input, Select")

    def action_change(self, step: int) -> None:
        field = self.focused
        assert isinstance(field, Select)
        values = _FIELDS[field.name or ""]
        field.value = values[(values.index(field.value) + step) % len(values)]

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Select):
            start = f"{event.widget.name}="
            meanings = [
                f"{o}: {meaning}" for o, meaning in all_house_rules() if o.startswith(start)
            ]
            self.query_one("#meaning", Label).update(Text("\n".join(meanings)))

    def action_enter(self) -> None:
        self.focused.press() if isinstance(self.focused, Button) else self.action_confirm()

    def action_confirm(self) -> None:
        options: dict[str, Any] = {field.name or "": field.value for field in self.query(Select)}
        size = options.pop("players")
        if not self._is_new:
            return self.action_close(Configure(size, size is None, options))
        try:
            self.action_close(Join(clean_name(self._name_field.value, tr), False, size, options))
        except BadName as error:
            self.query_one("#meaning", Label).update(Text(str(error)))
            self.set_focus(self._name_field)


def _label(field: str, value: Any) -> str:
    if field == "players":
        return size_text(value)
    return f"{spell(value)} ({tr('standard')})" if value == OPTIONS[field][0] else spell(value)
