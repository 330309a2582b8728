"""Every dialog, as data. An action opens one by its name, and each presenter draws its blocks."""

from collections.abc import Callable
from copy import copy
from typing import TypeAlias

from msgspec.structs import replace

from nlk_client import i18n
from nlk_client.i18n import tr
from nlk_client.model import account_dialogs, practice_dialogs, standings_dialogs, table_form
from nlk_client.model.actions import ACTIONS, Place, button, buttons, reachable
from nlk_client.model.banners import BANNER_KEY
from nlk_client.model.blocks import (
    Block,
    Buttons,
    Dialog,
    Example,
    Examples,
    Form,
    Heading,
    Item,
    Lines,
    Paragraph,
    Problem,
    QrCode,
    Rows,
    TextField,
)
from nlk_client.model.controls import Button
from nlk_client.model.effects import Opens, pace_text
from nlk_client.model.model import Model
from nlk_client.state.client import place_to_join
from nlk_client.state.game import known_rules
from nlk_client.text import rule_sheet, rules, tables
from nlk_client.text.keys import key_name
from nlk_client.text.links import link_tail
from nlk_client.text.names import player_name, player_names, table_name
from nlk_client.text.style import Style
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.protocol.limits import LADDER_TABLE
from nlk_net.protocol.replies import TableInfo, Tables, TableSummary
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
        blocks.insert(0, Problem(str(model.dialog.problem)))
    return Dialog(model.dialog.name, tr(title), blocks)


def preview(model: Model, action: str) -> Dialog:
    """Return the dialog that this action would open now, before any list has come for it."""
    effect = ACTIONS[action].effect
    assert isinstance(effect, Opens)
    # A QR code is too slow to make, and the history too long to send, for those who never ask.
    if effect.name in ("invite", "history"):
        title, _builder = DIALOGS[effect.name]
        link = model.scene.web_address if effect.name == "invite" else ""
        return Dialog(
            effect.name, tr(title), [QrCode(link, tr("Scan to join"), "")] if link else []
        )
    as_if_open = copy(model)
    as_if_open.dialog = effect.dialog(model)
    dialog = build(as_if_open)
    assert dialog
    return dialog


def invitation(model: Model) -> QrCode | None:
    """Return the link to the table through the page, if there is one that works."""
    link = model.scene.web_address
    return QrCode(link, tr("Scan to join"), model.qr_image(link)) if link else None


def _menu(model: Model, _table: TableInfo) -> list[Block]:
    languages = []
    for code, name in i18n.language_names().items():
        language = button(model, "language", code, name)
        is_current = code == i18n.current_language()
        languages.append(replace(language, kind="chosen") if is_current else language)
    pace = pace_text(model.session.playback.pace)
    aids = [
        Item(tr("The others' cards"), "", [button(model, "aids")]),
        Item(tr("Memory drill"), "", [button(model, "drill")]),
    ]
    return [
        Buttons(buttons(model, Place.MENU)),
        *(aids if model.is_among_house_bots else ()),
        Item(pace, "", [button(model, "slower"), button(model, "faster")]),
        Item(tr("Sound and vibration at your move"), "", [button(model, "bell")]),
        Item(tr("Lessons for a newcomer"), "", [button(model, "lessons")]),
        Buttons(languages),
        Buttons([button(model, "ask_to_leave")]),
    ]


def _rules(model: Model, table: TableInfo) -> list[Block]:
    in_force = model.state.rules
    players = max(table.size or MIN_PLAYERS, len(table.players))
    blocks: list[Block] = []
    for heading, topics in rule_sheet.sections().items():
        blocks.append(Heading(heading))
        for topic in topics:
            blocks.append(Paragraph(rule_sheet.rule_text(topic, in_force)))
            if pictures := rule_sheet.illustrations(topic, in_force, players):
                blocks.append(Examples([_example(each, model.scene.style) for each in pictures]))
    if table.match:
        text = tr(
            "A match is several games. It ends when somebody's losses reach {n}.", n=table.match
        )
        blocks.append(Paragraph(text))
    return [*blocks, *_rules_in_force(model)]


def _example(picture: rule_sheet.Illustration, style: Style) -> Example:
    values = {"cards": style.cards(picture.lying), "why": picture.caption}
    if picture.played is None:
        words = "{cards}: {why}".format(**values)
    elif picture.verdict == "allowed":
        words = tr("Yes: {card} on {cards} ({why})", card=style.card(picture.played), **values)
    else:
        words = tr("No: {card} on {cards} ({why})", card=style.card(picture.played), **values)
    return Example(picture.lying, picture.played, picture.caption, picture.verdict, words)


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
    return [*_rules_in_force(model), Rows([], rows), Lines(rules.one_screen())]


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
    reach = model.session.reach
    if model.inviting.key_is_replaced:
        text = tr("Your link has been replaced. Ask whoever runs the host for the new one.")
        return [Paragraph(text)]
    if reach.tunnel == "opening":
        return [Paragraph(tr("You are the host. A link for your friends is being opened."))]
    if table.solo:
        return [Paragraph(tr("Nobody else can come to your own table."))]
    blocks: list[Block] = []
    tail = link_tail(place_to_join(table), reach.key)
    if code := invitation(model):
        blocks.append(code)
    elif reach.address.startswith("http"):
        blocks.append(QrCode(reach.address + tail, tr("Scan to join"), ""))
    else:
        blocks.append(Lines([f'nlk join "{reach.address}{tail}"']))
    if table.key:
        text = tr("This table is private. Only its link leads to it, so keep that link.")
        blocks.append(Paragraph(text))
    return blocks


def _history(model: Model, _table: TableInfo) -> list[Block]:
    """Return the latest notice first, since a long history begins out of view."""
    scene = model.scene
    texts = [notice.line(scene.style).text for notice in reversed(scene.history.kept())]
    return [Paragraph(text) for text in texts or [tr("Nothing has happened yet.")]]


def _confirm(model: Model, _table: TableInfo) -> list[Block]:
    if model.confirmation is None:
        return [Buttons([button(model, "close_dialog")])]
    proceed = button(model, "confirm", label=str(model.confirmation.label))
    return [
        Paragraph(str(model.confirmation.warning)),
        Buttons([button(model, "close_dialog"), proceed]),
    ]


def _tables(model: Model, here: TableInfo) -> list[Block]:
    assert model.dialog
    blocks: list[Block] = [Buttons([button(model, "new_table")])]
    pages = [page for page in model.dialog.lists if isinstance(page, Tables)]
    if pages and pages[0].ladder:
        note = tr("Quick games against others of your strength, mostly bots")
        blocks.append(Item(table_name(LADDER_TABLE), note, _ways_in(model, LADDER_TABLE)))
    for page in pages:
        blocks += [_table_item(model, table, here) for table in page.tables]
    return blocks


def _ways_in(model: Model, table: str) -> list[Button]:
    return [button(model, "watch", table), button(model, "join", table)]


def _table_item(model: Model, table: TableSummary, here: TableInfo) -> Item:
    facts = [
        tr("playing") if table.playing else tr("waiting"),
        f"{tr('Size')}: {tables.size_text(table.size)}",
        f"{tr('Free')}: {table.free}",
        rules.in_short(known_rules(table.rules)),
        ", ".join(player_names(table.names)),
    ]
    name = table_name(table.table)
    if table.table == here.table and not here.key:
        name = tables.own(name)
    return Item(name, " · ".join(fact for fact in facts if fact), _ways_in(model, table.table))


def _new_table(model: Model, _table: TableInfo) -> list[Block]:
    name = TextField("name", tr("The table's name"), MAX_NAME)
    return [
        Form(
            [name, table_form.privacy_field(), *table_form.fields(None)],
            button(model, "create_table"),
        )
    ]


def _size_and_rules(model: Model, table: TableInfo) -> list[Block]:
    assert model.dialog
    opened_with = table_form.fields(model.dialog.table)
    blocks: list[Block] = [Form([*opened_with], button(model, "configure"))]
    if table_form.fields(table) != opened_with:
        text = tr("Somebody has changed the table meanwhile. Only what you change here is sent.")
        blocks.insert(0, Paragraph(text))
    return blocks


def _bots(model: Model, table: TableInfo) -> list[Block]:
    blocks: list[Block] = []
    for player in table.players:
        if player.level:
            remove = button(model, "remove_bot", player.name, tr("Remove"))
            blocks.append(Item(player_name(player.name), tables.kind(player), [remove]))
    return [*blocks, Buttons(buttons(model, Place.BOTS_DIALOG))]


def _owner(model: Model, table: TableInfo) -> list[Block]:
    blocks: list[Block] = [Buttons(buttons(model, Place.OWNER_DIALOG))]
    for name in table.at_door:
        choices = [button(model, "admit", name), button(model, "ask_to_kick", name)]
        blocks.append(Item(name, tr("asks to come in"), choices))
    others = [name for name in tables.people(table) if name != model.state.name]
    for name in others:
        mute = button(model, "unmute" if name in table.muted else "mute", name)
        marks = ", ".join(tables.marks(name, table))
        blocks.append(Item(name, marks, [mute, button(model, "ask_to_kick", name)]))
    if not others:
        blocks.append(Paragraph(tr("Nobody else is here.")))
    for kicked in table.kicked:
        if kicked.by is not None:  # The owner cannot undo the operator's kick.
            undo = button(model, "admit", kicked.name, tr("Let back"))
            blocks.append(Item(kicked.name, tr("removed"), [undo]))
    blocks.append(Buttons([button(model, "close_dialog", label=tr("Close"))]))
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


def _leave(model: Model, table: TableInfo) -> list[Block]:
    blocks: list[Block] = []
    if model.may_still_lose:
        blocks.append(Paragraph(tables.cost_of_leaving(table)))
    leave = replace(button(model, "quit", label=tr("Leave")), kind="danger")
    return [*blocks, Buttons([button(model, "close_dialog"), leave])]


# Each dialog has its title and its builder under the name that `effects.opens` is given.
DIALOGS: dict[str, tuple[str, Builder]] = {
    "menu": (mark("Menu"), _menu),
    "rules": (mark("How to play"), _rules),
    "key_help": (mark("Keys and rules"), _key_help),
    "word_help": (mark("Commands"), _word_help),
    "invite": (mark("Invite"), _invite),
    "standings": (mark("Standings"), standings_dialogs.all_standings),
    "podium": (mark("Match"), standings_dialogs.end_of_match),
    "history": (mark("What has happened"), _history),
    "confirm": (mark("Are you sure?"), _confirm),
    "tables": (mark("Tables"), _tables),
    "new_table": (mark("New table"), _new_table),
    "size_and_rules": (mark("Size and rules"), _size_and_rules),
    "bots": (mark("Bots"), _bots),
    "my_games": (mark("My games"), practice_dialogs.my_games),
    "statistics": (mark("Statistics"), practice_dialogs.statistics),
    "devices": (mark("Your devices"), account_dialogs.devices),
    "device_code": (mark("Add a device"), account_dialogs.device_code),
    "sign_in_requests": (mark("Requests to sign in"), account_dialogs.sign_in_requests),
    "owner": (mark("Owner"), _owner),
    "pause": (mark("Pause"), _pause),
    "leave": (mark("Leave the table"), _leave),
}
