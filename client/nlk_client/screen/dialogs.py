"""Help, the table list, and the form for a table's size and rules."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, OptionList, Select, Static

from nlk_client.i18n import tr
from nlk_client.scene import table_form
from nlk_client.scene.choices import key_help
from nlk_client.text import tables
from nlk_client.text.rules import house_rules, one_screen
from nlk_client.text.standings import host_standings, table_standings
from nlk_client.text.style import Style
from nlk_client.text.tables import table_list
from nlk_net.game import Rules
from nlk_net.protocol.replies import Standings, TableInfo, Tables, TableSummary
from nlk_net.protocol.requests import Hints, Join, Kick, Lock, Mute, Request
from nlk_net.text import MAX_NAME, BadName

Done: TypeAlias = Callable[[Request | None], None]


def _keys(**actions: str) -> list[BindingType]:
    """With priority, Textual handles keys in the order that they came, however fast."""
    return [Binding(keys, action, priority=True) for action, keys in actions.items()]


class Dialog(ModalScreen[None]):
    """Every text goes in as `Text`, never as a string, which Textual would read as markup."""

    BINDINGS = _keys(close="escape")

    def __init__(self, done: Done) -> None:
        super().__init__()
        self._done = done

    def action_close(self, result: Request | None = None) -> None:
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


class StandingsDialog(Dialog):
    """The host's come in while it is open."""

    AUTO_FOCUS = "VerticalScroll"
    BINDINGS = _keys(close="i,q,enter,space")

    def __init__(self, done: Done, table: TableInfo | None, style: Style) -> None:
        super().__init__(done)
        self._style = style
        self._parts = [table_standings(table, style)] if table and table.standings else []
        self._text = Static(self._joined())

    def compose(self) -> ComposeResult:
        with self.frame(tr("Standings"), tr("↓ more · Esc closes")), VerticalScroll():
            yield self._text

    def add(self, standings: Standings) -> None:
        self._parts.append(host_standings(standings, self._style))
        self._text.update(self._joined())

    def on_click(self) -> None:
        self.action_close()

    def _joined(self) -> Text:
        text = "\n\n".join("\n".join(map(self._style.text, lines)) for lines in self._parts)
        return Text(text or tr("No finished games yet."))


class ListDialog(Dialog):
    """Enter presses the button that has the focus, or else runs `action_choose`."""

    AUTO_FOCUS = "OptionList"
    BINDINGS = _keys(enter="enter", up="up", down="down")

    def __init__(self, done: Done, style: Style) -> None:
        super().__init__(done)
        self._style = style
        self._list = OptionList()

    def action_up(self) -> None:
        self._list.action_cursor_up()

    def action_down(self) -> None:
        self._list.action_cursor_down()

    def action_enter(self) -> None:
        self.focused.press() if isinstance(self.focused, Button) else self.action_choose()

    def action_choose(self) -> None:
        self.action_close()


class OwnerDialog(ListDialog):
    BINDINGS = _keys(kick="k", mute="m", lock="l", hints="h")

    def __init__(self, done: Done, style: Style, table: TableInfo, others: Sequence[str]) -> None:
        super().__init__(done, style)
        self._table, self._names = table, others
        rows = [(name, ", ".join(tables.marks(name, table))) for name in others]
        self._list.add_options(map(Text, style.columns(rows, ""))).highlighted = 0

    def compose(self) -> ComposeResult:
        with self.frame(tr("Owner"), tr("k kicks · m mutes · l locks · h hints · Esc closes")):
            yield self._list if self._names else Label(Text(tr("Nobody else is here.")))
            lock = tr("Unlock the table") if self._table.locked else tr("Lock the table")
            hints = tr("Hints on") if self._table.no_hints else tr("Hints off")
            yield self.buttons(kick=tr("Kick"), mute=tr("Mute or unmute"), lock=lock, hints=hints)

    def action_kick(self) -> None:
        if self._names:
            self.action_close(Kick(self._names[self._list.highlighted or 0]))

    def action_mute(self) -> None:
        if self._names:
            name = self._names[self._list.highlighted or 0]
            self.action_close(Mute(name, name not in self._table.muted))

    def action_hints(self) -> None:
        self.action_close(Hints(not self._table.no_hints))

    def action_lock(self) -> None:
        self.action_close(Lock(not self._table.locked))


class TableList(ListDialog):
    """Gives a `Join`. The pages come in while it is open."""

    BINDINGS = _keys(watch="w", new="n")

    def __init__(self, done: Done, style: Style) -> None:
        super().__init__(done, style)
        self.tables: list[TableSummary] = []

    def compose(self) -> ComposeResult:
        with self.frame(tr("Tables"), tr("Enter joins · w watches · n makes a table · Esc closes")):
            yield Label()
            yield self._list
            yield self.buttons(
                choose=tr("Join"), watch=tr("Watch"), new=tr("New table"), close=tr("Cancel")
            )

    def add(self, page: Tables) -> None:
        self.tables += page.tables
        heading, *rows = table_list(self.tables, self._style)
        self.query_one(Label).update(Text(heading, "bold"))
        highlighted = self._list.highlighted or 0
        self._list.set_options(map(Text, rows)).highlighted = highlighted

    def action_choose(self, watch: bool = False) -> None:
        if self._list.highlighted is not None:
            self.action_close(Join(self.tables[self._list.highlighted].table, watch))

    def action_watch(self) -> None:
        self.action_choose(watch=True)

    def action_new(self) -> None:
        self.app.switch_screen(TableForm(self._done))


class TableForm(Dialog):
    """Gives a `Join` for a new table, or with `existing` a `Configure` for this one."""

    AUTO_FOCUS = "Input, Select"
    BINDINGS = _keys(
        enter="enter",
        **{"row(-1)": "up", "row(1)": "down", "change(-1)": "left", "change(1)": "right"},
    )

    def __init__(self, done: Done, existing: TableInfo | None = None) -> None:
        super().__init__(done)
        self._name_field = Input(
            placeholder=tr("The table's name"), max_length=MAX_NAME, compact=True
        )
        self._is_new = existing is None
        self._fields = table_form.fields(existing)

    def compose(self) -> ComposeResult:
        title = tr("New table") if self._is_new else tr("Size and rules")
        with self.frame(title, tr("↑ ↓ select · ← → change · Enter confirms · Esc closes")):
            if self._is_new:
                yield self._name_field
            with Grid():
                for name, field in self._fields.items():
                    yield Label(Text(field.title))
                    yield Select(
                        [(Text(label), value) for value, label in field.labels.items()],
                        value=field.value,
                        allow_blank=False,
                        name=name,
                        compact=True,
                    )
            yield Label(id="problem")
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
        values = list(self._fields[field.name or ""].labels)
        field.value = values[(values.index(field.value) + step) % len(values)]

    def action_enter(self) -> None:
        self.focused.press() if isinstance(self.focused, Button) else self.action_confirm()

    def action_confirm(self) -> None:
        values = {field.name or "": field.value for field in self.query(Select)}
        name = self._name_field.value if self._is_new else None
        try:
            self.action_close(table_form.request_for(values, name))
        except BadName as error:
            self.query_one("#problem", Label).update(Text(str(error)))
            self.set_focus(self._name_field)
