"""Every dialog, as data. An action opens one by its name, and each presenter draws its blocks."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import TypeAlias
from urllib.parse import urlencode

from msgspec.structs import replace

from nlk_client import i18n
from nlk_client.i18n import tr
from nlk_client.model import table_form
from nlk_client.model.actions import ACTIONS, Place, button, buttons, reachable
from nlk_client.model.banners import BANNER_KEY
from nlk_client.model.blocks import (
    Article,
    Block,
    Buttons,
    Dialog,
    Form,
    Heading,
    Item,
    Paragraph,
    Problem,
    QrCode,
    Rows,
    TextField,
)
from nlk_client.model.effects import Opens, pace_text
from nlk_client.model.model import Model
from nlk_client.state.client import name_to_join
from nlk_client.state.game import known_rules
from nlk_client.text import rules, standings, tables
from nlk_client.text.keys import key_name
from nlk_net.protocol.limits import MAIN_TABLE
from nlk_net.protocol.replies import Standing, Standings, TableInfo, Tables, TableSummary
from nlk_net.text import MAX_NAME, mark

Builder: TypeAlias = Callable[[Model, TableInfo], list[Block]]

_PAUSE_MINUTES = (2, 5, 15, 30)


def build(model: Model) -> Dialog | None:
    """Return the open dialog as it stands now, in the player's language, or None."""
    if model.dialog is None or model.state.table is None:
        return None
    title, builder = DIALOGS[model.dialog.name]
    blocks = builder(model, model.state.table)
    if model.dialog.problem:
        blocks.append(Problem(str(model.dialog.problem)))
    return Dialog(model.dialog.name, tr(title), blocks)


def preview(model: Model, action: str) -> Dialog:
    """Return the dialog that this action would open now, before any list has come for it."""
    effect = ACTIONS[action].effect
    assert isinstance(effect, Opens)
    if effect.name == "invite":  # A QR code is too slow to make for those who never ask for it.
        title, _builder = DIALOGS[effect.name]
        return Dialog(effect.name, tr(title), [])
    as_if_open = copy(model)
    as_if_open.dialog = effect.dialog(model)
    dialog = build(as_if_open)
    assert dialog
    return dialog


def page_query(table: TableInfo, *, watch: bool) -> str:
    """Return the end of the page's address that leads to this table, such as "?table=den"."""
    fields = {}
    if table.table != MAIN_TABLE:
        fields["table"] = name_to_join(table)
    if watch:
        fields["watch"] = "1"
    return f"?{urlencode(fields)}" if fields else ""


def invitation(model: Model, table: TableInfo) -> QrCode:
    address = model.scene.web_address + page_query(table, watch=False)
    return QrCode(address, tr("Scan to join"), model.qr_image(address))


def _menu(model: Model, _table: TableInfo) -> list[Block]:
    languages = []
    for code, name in i18n.language_names().items():
        language = button(model, "language", code, name)
        is_current = code == i18n.current_language()
        languages.append(replace(language, kind="chosen") if is_current else language)
    pace = pace_text(model.session.playback.pace)
    return [
        Buttons(buttons(model, Place.MENU)),
        Item(pace, "", [button(model, "slower"), button(model, "faster")]),
        Item(tr("Lessons for a newcomer"), "", [button(model, "lessons")]),
        Buttons(languages),
        Buttons([button(model, "ask_to_leave")]),
    ]


def _rules(model: Model, _table: TableInfo) -> list[Block]:
    return [Article(rules.paragraphs(), rules.one_screen()), *_rules_in_force(model)]


def _rules_in_force(model: Model) -> list[Block]:
    texts = rules.house_rules(model.state.rules) or [tr("This table plays the standard rules.")]
    return [Heading(text) for text in texts]


def _key_help(model: Model, _table: TableInfo) -> list[Block]:
    rows = [
        ["1 2 3", tr("play the move with that number")],
        [tr("Mouse"), tr("click a card, a player or a button")],
        ["← → ↑ ↓", tr("select a card or a button")],
        ["Enter", tr("play what is selected; the suggested move starts selected")],
        ["*", tr("marks a trump")],
    ]
    for action in reachable(with_coach=False):
        if action.keys and action.help:
            rows.append([key_name(action.keys[0]), tr(action.help)])
    rows.append([key_name(BANNER_KEY), tr("press the button of the warning in the top line")])
    rows.append(["Ctrl-C", tr("leave at once")])
    article = Article(rules.paragraphs(), rules.one_screen())
    return [*_rules_in_force(model), Rows([], rows), article]


def _word_help(_model: Model, _table: TableInfo) -> list[Block]:
    return [Rows([], word_help_rows())]


def word_help_rows() -> list[list[str]]:
    rows = [
        [tr("2, beat 10h, 10h"), tr("play by number, by move, or just by card")],
        ["Enter", tr("the suggested move; between games, get ready")],
    ]
    for action in reachable(with_coach=False):
        if action.word and action.help:
            rows.append([action.usage(), tr(action.help)])
    return rows


def _invite(model: Model, table: TableInfo) -> list[Block]:
    return [invitation(model, table)]


def _standings(model: Model, table: TableInfo) -> list[Block]:
    assert model.dialog
    parts: list[tuple[str, Sequence[Standing]]] = []
    if table.standings:
        parts.append((" ".join(standings.table_heading(table)), table.standings))
    for page in model.dialog.lists:
        if isinstance(page, Standings) and page.players:
            parts.append((standings.host_heading(page), page.players))
    if table.ladder:
        parts.reverse()  # The ladder's own standings came last, and matter most here.
    if not parts and not model.dialog.wanted:
        return [Paragraph(tr("No finished games yet."))]
    blocks: list[Block] = []
    for heading, players in parts:
        blocks += [Heading(heading), _standings_rows(players)]
    return blocks


def _standings_rows(players: Sequence[Standing]) -> Rows:
    headings, *rows = standings.rows(players)
    used = len([heading for heading in headings if heading])  # The last column may be empty.
    return Rows(list(headings[:used]), [list(row[:used]) for row in rows])


def _tables(model: Model, here: TableInfo) -> list[Block]:
    assert model.dialog
    blocks: list[Block] = [Buttons([button(model, "new_table")])]
    for page in model.dialog.lists:
        if isinstance(page, Tables):
            blocks += [_table_item(model, table, here) for table in page.tables]
    return blocks


def _table_item(model: Model, table: TableSummary, here: TableInfo) -> Item:
    facts = [
        tr("playing") if table.playing else tr("waiting"),
        f"{tr('Size')}: {tables.size_text(table.size)}",
        f"{tr('Free')}: {table.free}",
        rules.in_short(known_rules(table.rules)),
        ", ".join(table.names),
    ]
    name = tables.own(table.table) if table.table == here.table else table.table
    ways_in = [button(model, "watch", table.table), button(model, "join", table.table)]
    return Item(name, " · ".join(fact for fact in facts if fact), ways_in)


def _new_table(model: Model, _table: TableInfo) -> list[Block]:
    name = TextField("name", tr("The table's name"), MAX_NAME)
    return [Form([name, *table_form.fields(None)], button(model, "create_table"))]


def _size_and_rules(model: Model, table: TableInfo) -> list[Block]:
    return [Form(table_form.fields(table), button(model, "configure"))]


def _bots(model: Model, table: TableInfo) -> list[Block]:
    blocks: list[Block] = []
    for player in table.players:
        if player.level:
            remove = button(model, "remove_bot", player.name, tr("Remove"))
            blocks.append(Item(player.name, tables.kind(player), [remove]))
    return [*blocks, Buttons(buttons(model, Place.BOTS_DIALOG))]


def _owner(model: Model, table: TableInfo) -> list[Block]:
    blocks: list[Block] = [Buttons(buttons(model, Place.OWNER_DIALOG))]
    others = _other_people(model, table)
    for name in others:
        mute = button(model, "unmute" if name in table.muted else "mute", name)
        marks = ", ".join(tables.marks(name, table))
        blocks.append(Item(name, marks, [mute, button(model, "kick", name)]))
    if not others:
        blocks.append(Paragraph(tr("Nobody else is here.")))
    return blocks


def _pause(model: Model, table: TableInfo) -> list[Block]:
    offered = []
    for number, minutes in enumerate(_PAUSE_MINUTES, 1):
        length = button(model, "pause", str(minutes), tr("{n} min", n=minutes))
        offered.append(replace(length, key=str(number)))
    if table.paused_by is not None:
        offered.append(button(model, "unpause"))
    text = tr("All clocks stop, and nothing is dealt or played. You can end the pause early.")
    return [Paragraph(text), Buttons(offered)]


def _other_people(model: Model, table: TableInfo) -> list[str]:
    """Return the names of those whom the owner could kick or mute."""
    seated = [player.name for player in table.players if not player.level]
    # The host does not name watchers, so they are known only by their chat.
    speakers = [line.name for line in model.scene.chat_lines.kept()]
    names = dict.fromkeys([*seated, *table.queue, *table.muted, *speakers])
    return [name for name in names if name != model.state.name]


def _leave(model: Model, _table: TableInfo) -> list[Block]:
    blocks: list[Block] = []
    if model.may_still_lose:
        blocks.append(Paragraph(tr("A bot finishes your game, and a loss counts for you.")))
    leave = replace(button(model, "quit", label=tr("Leave")), kind="danger")
    return [*blocks, Buttons([button(model, "close_dialog"), leave])]


# Each dialog has its title and its builder under the name that `effects.opens` is given.
DIALOGS: dict[str, tuple[str, Builder]] = {
    "menu": (mark("Menu"), _menu),
    "rules": (mark("How to play"), _rules),
    "key_help": (mark("Keys and rules"), _key_help),
    "word_help": (mark("Commands"), _word_help),
    "invite": (mark("Invite"), _invite),
    "standings": (mark("Standings"), _standings),
    "tables": (mark("Tables"), _tables),
    "new_table": (mark("New table"), _new_table),
    "size_and_rules": (mark("Size and rules"), _size_and_rules),
    "bots": (mark("Bots"), _bots),
    "owner": (mark("Owner"), _owner),
    "pause": (mark("Pause"), _pause),
    "leave": (mark("Leave the table"), _leave),
}
