"""The page's dialogs, each a title and a list of blocks."""

from collections.abc import Callable
from typing import cast

from nlk_client import i18n
from nlk_client.i18n import tr
from nlk_client.scene import table_form
from nlk_client.scene.actions import Command
from nlk_client.scene.presenter import Presenter
from nlk_client.state.game import known_rules
from nlk_client.text import rules, standings, tables
from nlk_client.text.qr_code import qr_image
from nlk_client.web.messages import Button, Dialog, Invitation, Json
from nlk_net.protocol.replies import Standing, Standings, TableInfo, Tables, TableSummary

_ADD_BOT = (Command.ADD_EASY_BOT, Command.ADD_BOT, Command.ADD_HARD_BOT, Command.ADD_EXPERT_BOT)


def invitation(address: str) -> Invitation:
    return Invitation(address, qr_image(address), tr("Scan to join"))


class Dialogs:
    """Which one is open, and the host's lists for it."""

    def __init__(self, presenter: Presenter, address: Callable[[], str]) -> None:
        self.name = ""
        self.problem = ""  # with what was typed into it
        self.lists: dict[object, Tables | Standings] = {}
        self._presenter = presenter
        self._address = address

    def open(self, name: str) -> None:
        self.name, self.problem, self.lists = name, "", {}

    def view(self) -> Dialog | None:
        builders = {
            "menu": self._menu,
            "rules": self._rules,
            "invite": self._invite,
            "standings": self._standings,
            "tables": self._tables,
            "new_table": self._new_table,
            "configure": self._configure,
            "bots": self._bots,
            "owner": self._owner,
            "leave": self._leave,
        }
        if not (self.name in builders and (table := self._presenter.scene.table)):
            return None
        title, blocks = builders[self.name](table)
        return cast(Dialog, {"name": self.name, "title": title, "blocks": blocks})

    def _menu(self, _table: TableInfo) -> tuple[str, list[Json]]:
        session = self._presenter.session
        pages = {"rules": tr("How to play"), "standings": tr("Standings"), "invite": tr("Invite")}
        pages |= {"tables": tr("Tables")} | (
            {"owner": tr("Owner")} if session.state.is_owner else {}
        )
        lessons = tr("Turn off") if session.lessons else tr("Turn on")
        languages = [
            Button(name, "language", code, "chosen" if code == i18n.current_language() else "")
            for code, name in i18n.language_names().items()
        ]
        return tr("Menu"), [
            {"buttons": [Button(label, "open", name) for name, label in pages.items()]},
            {
                "text": tr("Pace: {n} s a move.", n=f"{session.playback.pace:g}"),
                "buttons": [Button(tr("slower"), "slower"), Button(tr("faster"), "faster")],
            },
            {"text": tr("Lessons for a newcomer"), "buttons": [Button(lessons, "lessons")]},
            {"buttons": languages},
            {"buttons": [Button(tr("Leave the table"), "open", "leave", "danger")]},
        ]

    def _rules(self, _table: TableInfo) -> tuple[str, list[Json]]:
        in_force = rules.house_rules(self._presenter.state.rules)
        return tr("How to play"), [
            *({"text": text} for text in rules.paragraphs()),
            *(
                {"heading": text}
                for text in in_force or [tr("This table plays the standard rules.")]
            ),
        ]

    def _invite(self, _table: TableInfo) -> tuple[str, list[Json]]:
        return tr("Invite"), [{"invitation": invitation(self._address())}]

    def _standings(self, table: TableInfo) -> tuple[str, list[Json]]:
        parts = [(" ".join(standings.table_heading(table)), table.standings)] * bool(
            table.standings
        )
        parts += [
            (standings.host_heading(page), page.players)
            for page in self.lists.values()
            if isinstance(page, Standings) and page.players
        ]
        if table.ladder:
            parts.reverse()
        blocks = [{"heading": heading, "rows": _rows(players)} for heading, players in parts]
        return tr("Standings"), blocks or [{"text": tr("No finished games yet.")}]

    def _tables(self, here: TableInfo) -> tuple[str, list[Json]]:
        listed = [
            table
            for page in self.lists.values()
            if isinstance(page, Tables)
            for table in page.tables
        ]
        return tr("Tables"), [
            {"buttons": [Button(tr("New table"), "open", "new_table")]},
            *(_table_entry(table, here) for table in listed),
        ]

    def _new_table(self, _table: TableInfo) -> tuple[str, list[Json]]:
        form = _form(None, "create") | {"nameLabel": tr("The table's name")}
        return tr("New table"), [{"form": form}, {"problem": self.problem}]

    def _configure(self, table: TableInfo) -> tuple[str, list[Json]]:
        return tr("Size and rules"), [{"form": _form(table, "configure")}]

    def _bots(self, table: TableInfo) -> tuple[str, list[Json]]:
        offered = {choice.action for choice in self._presenter.scene.choices}
        labels = (
            tr("Add an easy bot"),
            tr("Add a normal bot"),
            tr("Add a hard bot"),
            tr("Add an expert bot"),
        )
        adding = [
            Button(label, command.name.lower())
            for command, label in zip(_ADD_BOT, labels, strict=True)
            if command in offered
        ]
        seated = [
            {
                "text": player.name,
                "note": tables.kind(player),
                "buttons": [Button(tr("Remove"), "remove", player.name)],
            }
            for player in table.players
            if player.level
        ]
        return tr("Bots"), [*seated, {"buttons": adding}]

    def _owner(self, table: TableInfo) -> tuple[str, list[Json]]:
        lock = Button(tr("Lock the table"), "lock")
        lock = Button(tr("Unlock the table"), "unlock") if table.locked else lock
        hints = (
            Button(tr("Hints on"), "hints_on")
            if table.no_hints
            else Button(tr("Hints off"), "hints_off")
        )
        people = [
            {
                "text": name,
                "buttons": [
                    Button(tr("Unmute"), "unmute", name)
                    if name in table.muted
                    else Button(tr("Mute"), "mute", name),
                    Button(tr("Kick"), "kick", name, "danger"),
                ],
            }
            for name in self._presenter.others
        ]
        return tr("Owner"), [
            {"buttons": [lock, hints]},
            *(people or [{"text": tr("Nobody else is here.")}]),
        ]

    def _leave(self, table: TableInfo) -> tuple[str, list[Json]]:
        in_game = table.playing and table.seat is not None
        warning = [{"text": tr("A bot finishes your game, and a loss counts for you.")}] * in_game
        buttons = [Button(tr("Cancel"), "open"), Button(tr("Leave"), "leave", kind="danger")]
        return tr("Leave the table"), [*warning, {"buttons": buttons}]


def _rows(players: tuple[Standing, ...]) -> list[list[str]]:
    return [list(filter(None, row)) for row in standings.rows(players)]


def _table_entry(table: TableSummary, here: TableInfo) -> Json:
    facts = [
        tr("playing") if table.playing else tr("waiting"),
        f"{tr('Free')}: {table.free}",
        rules.in_short(known_rules(table.rules)),
        ", ".join(table.names),
    ]
    ways = [Button(tr("Watch"), "watch", table.table), Button(tr("Join"), "join", table.table)]
    return {
        "text": tables.own(table.table) if table.table == here.table else table.table,
        "note": " · ".join(filter(None, facts)),
        "buttons": ways,
    }


def _form(table: TableInfo | None, action: str) -> Json:
    fields = [
        {
            "name": name,
            "title": field.title,
            "value": str(field.value),
            "options": [[str(value), label] for value, label in field.labels.items()],
        }
        for name, field in table_form.fields(table).items()
    ]
    return {"fields": fields, "button": Button(tr("OK"), action, kind="primary")}
