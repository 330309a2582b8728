"""Sending a page each dialog before it is asked for, so that it opens with no round trip.

A preview is the dialog that an action would open now. The page shows it from the tap until the
gateway's answer, which has the real dialog. So a preview lacks what the host must first be asked
for, such as the list of tables, and one that is out of date is seen only for a moment.

Building all previews costs as much as several views. So each is built and sent again only when
something that it shows has changed, and a move changes none.
"""

from collections.abc import Callable

from nlk_client.i18n import current_language
from nlk_client.model import dialogs
from nlk_client.model.blocks import Dialog
from nlk_client.model.model import Model
from nlk_net.protocol.replies import TableInfo


def _names(table: TableInfo) -> list[str]:
    return [player.name for player in table.players]


# These actions open a dialog on the page. Each has what its preview depends on, but for the
# language. Whatever is read here from outside the table must be in `_inputs` too.
DEPENDS_ON: dict[str, Callable[[Model, TableInfo], object]] = {
    "menu": lambda model, table: (
        (model.state.is_owner, model.state.has_account),
        model.session.offline,
        model.session.playback.pace,
        (model.lessons is None, model.bell, model.learning is None, table.solo),
        (model.aids, model.drill, model.is_among_house_bots, model.in_own_game),
    ),
    "rules": lambda _, table: (table.rules, table.size, table.match, len(table.players)),
    "history": lambda _model, _table: None,
    "invite": lambda model, _: model.scene.web_address,
    "devices": lambda model, _: model.state.name,
    "my_games": lambda _model, _table: None,
    "statistics": lambda _model, _table: None,
    "standings": lambda _, table: (table.table, table.standings, table.match, table.match_loser),
    "tables": lambda _model, _table: None,
    "new_table": lambda _model, _table: None,
    "size_and_rules": lambda _, table: (table.size, table.match, table.rules),
    "bots": lambda model, table: (
        _names(table),
        table.size,
        model.state.may_change_table,
        model.session.offline,
    ),
    "owner": lambda model, table: (
        _names(table),
        (table.owner, table.queue, table.muted, table.locked, table.no_hints),
        (table.speakers, table.at_door, table.kicked),
        model.session.offline,
    ),
    "ask_to_pause": lambda _, table: table.paused_by,
    "ask_to_leave": lambda model, table: (model.may_still_lose, table.solo),
}


def _inputs(model: Model) -> tuple[object, ...]:
    """Return all that any preview depends on. This is cheap enough to compare at every move."""
    session = model.session
    return (
        model.state.table,
        current_language(),
        session.offline,
        session.playback.pace,
        (model.lessons is None, model.bell, model.learning is None, model.aids, model.drill),
        model.may_still_lose,
        model.scene.web_address,
    )


class PreviewFeed:
    """A feed remembers which previews one page has been sent."""

    def __init__(self) -> None:
        self._inputs: tuple[object, ...] = ()
        self._built_from: dict[str, object] = {}
        self._latest: dict[str, Dialog] = {}

    def update(self, model: Model) -> dict[str, Dialog]:
        """Return the previews that have changed since the last call, by the names of their actions.

        With none, it returns the same as last time, and so that part of the view is not sent.
        """
        inputs, table = _inputs(model), model.state.table
        if inputs == self._inputs or table is None:
            return self._latest
        self._inputs = inputs
        changed = {}
        for action, depends_on in DEPENDS_ON.items():
            source = (current_language(), depends_on(model, table))
            if source != self._built_from.get(action):
                self._built_from[action] = source
                changed[action] = dialogs.preview(model, action)
        if changed:
            self._latest = changed
        return self._latest
