"""What the actions do. `actions.perform` has checked who asks and when before any of these runs.

An effect is a function of the model and the command. It raises `Refused` for a bad argument.
"""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from msgspec.structs import replace

from nlk_client import i18n
from nlk_client.coach.tutorial import STEPS
from nlk_client.i18n import Phrase, later, tr
from nlk_client.model import table_form
from nlk_client.model.conditions import Who, refusal
from nlk_client.model.controls import Command, Refused
from nlk_client.model.lessons import Lessons
from nlk_client.model.model import Model
from nlk_client.model.moves import chosen_move
from nlk_client.model.notices import Position
from nlk_client.model.open_dialog import Confirmation, OpenDialog
from nlk_client.state.client import empty_seats, place_to_join
from nlk_client.state.game import Aids
from nlk_client.text import tables
from nlk_client.text.host_errors import NO_PRIVATE_TABLES
from nlk_client.text.names import player_name, read_table_name
from nlk_client.text.notation import as_latin_keys
from nlk_client.text.rules import read_typed_word
from nlk_net.protocol import requests
from nlk_net.protocol.keys import new_key
from nlk_net.protocol.limits import (
    MAX_CHAT,
    MAX_PAUSE_SECONDS,
    PRIVATE_TABLES_SINCE,
    REACTIONS,
    USUAL_PAUSE_SECONDS,
)
from nlk_net.protocol.replies import Games
from nlk_net.protocol.requests import Request
from nlk_net.text import MAX_NAME, BadName, clean_name, harmless, read_seconds

PACES = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
_SLOWEST_TYPED_PACE = 60

Effect: TypeAlias = Callable[[Model, Command], None]


def sends(request: Request) -> Effect:
    """Return the effect that sends this request."""
    return lambda model, _command: model.request(request)


def opens(name: str, *lists: Request) -> Effect:
    """Return the effect that opens this dialog, and asks the host for these lists for it."""
    return Opens(name, lists)


@dataclass(frozen=True)
class Opens:
    """The effect that opens a dialog. It is a class so that it can say which, without doing it."""

    name: str
    lists: tuple[Request, ...]

    def __call__(self, model: Model, _command: Command) -> None:
        model.open_dialog(self.dialog(model))

    def dialog(self, model: Model) -> OpenDialog:
        # A host that nobody else can reach has nothing to list that the table does not show.
        wanted = () if model.session.config.alone else self.lists
        assert model.state.table
        return OpenDialog(self.name, model.state.table, wanted=deque(wanted))


def nothing(_model: Model, _command: Command) -> None:
    """Do only what every command does, which is to show that the player is there."""


# These effects play the game.


def respond(model: Model, command: Command) -> None:
    """Give a move or an answer to whoever asks for one: the coach, or else the host."""
    if model.board:
        model.board.perform(command)
    elif move := chosen_move(model.scene, command):
        model.play(move)


def hint(model: Model, command: Command) -> None:
    if model.board:
        model.board.perform(command)
    else:
        model.give_hint()


def review(model: Model, _command: Command) -> None:
    if model.board is None:
        model.start_review()


def review_stored(model: Model, command: Command) -> None:
    """Review the game that the argument names, by its place in the list that is open."""
    for answer in model.dialog.lists if model.dialog else ():
        if isinstance(answer, Games) and command.argument in map(str, range(len(answer.games))):
            model.start_review(answer.games[int(command.argument)])


def puzzles(model: Model, _command: Command) -> None:
    model.start_puzzles()


def read_lesson(model: Model, _command: Command) -> None:
    """Put away the lesson. A warning stands in front of it, and goes at any command."""
    if model.lessons and not model.scene.warning:
        model.lessons.put_away()


def confirm(model: Model, _command: Command) -> None:
    if model.confirmation is None:
        raise Refused(later("Nothing is waiting for your yes."))
    confirmation, model.confirmation = model.confirmation, None
    confirmation.proceed()


def show_position(model: Model, _command: Command) -> None:
    model.tell(Position())


def skip(model: Model, _command: Command) -> None:
    if model.scene.running and model.scene.prompt is None:
        model.scene.travel_seconds = 0
        model.session.playback.skip()


def quit_session(model: Model, _command: Command) -> None:
    if model.session.config.hosting and model.last_action != "quit":
        raise Refused(
            later("Leaving stops the host until you run its command again. Quit again to do so.")
        )
    model.leave()


# These effects change the player's own settings.


def faster(model: Model, _command: Command) -> None:
    now = model.session.playback.pace
    _set_pace(model, max((pace for pace in PACES if pace < now), default=0.0))


def slower(model: Model, _command: Command) -> None:
    now = model.session.playback.pace
    _set_pace(model, min((pace for pace in PACES if pace > now), default=now))


def set_pace(model: Model, command: Command) -> None:
    seconds = read_seconds(command.argument, most=_SLOWEST_TYPED_PACE)
    if seconds is None:
        raise Refused(later("Type pace and a number of seconds, as in: pace 0.2"))
    _set_pace(model, seconds)


def _set_pace(model: Model, seconds: float) -> None:
    model.session.playback.set_pace(seconds)
    model.say(Phrase(pace_text, seconds))


def pace_text(seconds: float) -> str:
    return tr("Pace: {n} s a move.", n=f"{seconds:g}")


def switch_bell(model: Model, _command: Command) -> None:
    model.bell = not model.bell
    model.say(later("The bell is on.") if model.bell else later("The bell is off."))


def switch_drill(model: Model, _command: Command) -> None:
    model.drill = not model.drill
    if model.drill:
        model.say(later("The memory drill is on."))
    else:
        model.say(later("The memory drill is off."))


def switch_aids(model: Model, _command: Command) -> None:
    if model.aids is Aids.NONE:
        model.aids = Aids.TRUMPS
        model.say(later("The others' trumps and aces are shown."))
    elif model.aids is Aids.TRUMPS:
        model.aids = Aids.ALL
        model.say(later("All cards are shown."))
    else:
        model.aids = Aids.NONE
        model.say(later("The others' cards are hidden."))


def switch_lessons(model: Model, _command: Command) -> None:
    model.lessons = None if model.lessons else Lessons()


def set_language(model: Model, command: Command) -> None:
    if command.argument in i18n.languages():
        model.chosen_language = model.session.translator.language = command.argument


# These effects prepare the next game.


def ready(model: Model, _command: Command) -> None:
    if not model.state.said_ready:
        model.request(model.state.ready())


def unready(model: Model, _command: Command) -> None:
    model.request(model.state.unready())


def deal_now(model: Model, _command: Command) -> None:
    model.request(*model.state.start_now())


def fill(model: Model, command: Command) -> None:
    assert model.state.table
    # At a full table this only gets the player ready, which a lock does not forbid.
    if empty_seats(model.state.table) and (reason := refusal(model, Who.TABLE_CHANGER)):
        raise Refused(reason)
    model.request(*model.state.fill_and_ready(_bot_for(model, command)))


def add_bot(model: Model, command: Command) -> None:
    model.request(_bot_for(model, command))


def _bot_for(model: Model, command: Command) -> requests.AddBot:
    level = tables.read_level(command.argument or model.session.preferences.level)
    if level is None:
        raise Refused(later("The levels are {levels}.", levels=Phrase(tables.level_list)))
    return requests.AddBot(level)


def remove_bot(model: Model, command: Command) -> None:
    """Remove the house bot of that name, or with no name the last one."""
    assert model.state.table
    if not command.argument:
        model.request(requests.RemoveBot())
        return
    typed = command.argument.lower()
    for seat, player in enumerate(model.state.table.players):
        is_named = (
            typed == player_name(player.name).lower() or as_latin_keys(typed) == player.name.lower()
        )
        if player.level and is_named:
            model.request(requests.RemoveBot(seat))
            return
    raise Refused(later("No house bot here has that name."))


def configure(model: Model, command: Command) -> None:
    """Set what the player has changed in the form, or else the one NAME=VALUE that was typed."""
    assert model.state.table
    if command.values:
        opened_with = model.dialog.table if model.dialog else model.state.table
        _set_values(model, table_form.changed_values(command.values, opened_with))
    else:
        name, _, value = command.argument.partition("=")
        _set_values(model, {read_typed_word(name): read_typed_word(value)})


def sets(field: str) -> Effect:
    """Return the effect that gives one field of the table's form the typed value."""
    return lambda model, command: _set_values(model, {field: read_typed_word(command.argument)})


def _set_values(model: Model, values: Mapping[str, str]) -> None:
    table, request = model.state.table, table_form.request_for(values)
    assert table
    seated = len([player for player in table.players if not player.level])
    if request.players is not None and request.players < seated:
        raise Refused(later("{n} people are seated, so the table cannot be smaller.", n=seated))
    changes_match = "match" in values and request.match != table.match
    has_score = table.match_loser is None and any(row.games for row in table.standings)
    if changes_match and has_score:
        warning = later("Changing the match wipes this table's score.")
        label = later("Wipe the score")
        model.ask_first(Confirmation(warning, label, partial(model.request, request)))
    else:
        model.request(request)


# These effects lead to other tables.


def sit(model: Model, _command: Command) -> None:
    assert model.state.table
    model.mover.join(place_to_join(model.state.table))


def join(model: Model, command: Command) -> None:
    model.move_to(requests.Join(_table_name(command.argument)))


def watch(model: Model, command: Command) -> None:
    model.move_to(requests.Join(_table_name(command.argument), watch=True))


def create_table(model: Model, command: Command) -> None:
    values = dict(command.values)
    name = _table_name(values.pop("name", ""))
    is_private = values.pop(table_form.PRIVATE, "") == table_form.YES
    wanted = table_form.request_for(values)
    place = requests.Join(name, False, wanted.players, wanted.rules, match=wanted.match)
    if is_private:
        _open_private_table(model, place)
    else:
        model.move_to(place)


def create_private_table(model: Model, command: Command) -> None:
    _open_private_table(model, requests.Join(_table_name(command.argument)))


def _open_private_table(model: Model, place: requests.Join) -> None:
    """Go to a new private table, and show its link, since nobody can come without that."""
    if model.state.revision < PRIVATE_TABLES_SINCE:
        raise Refused(later(NO_PRIVATE_TABLES))
    model.move_to(replace(place, key=new_key()), partial(opens("invite"), model, Command("invite")))


def join_friends(model: Model, _command: Command) -> None:
    model.move_to(model.mover.friends_table)


def play_bots(model: Model, _command: Command) -> None:
    """Go to the player's own table, and have it deal."""
    _at_own_table(model, partial(_deal_unless_playing, model))


def _deal_unless_playing(model: Model) -> None:
    if not model.in_own_game:
        model.request(model.state.ready())


def learn(model: Model, command: Command) -> None:
    """Start the tutorial, at the step that the argument numbers, where it holds up nobody."""
    steps = [str(number) for number in range(len(STEPS) + 1)]
    step = int(command.argument) if command.argument in steps else 0
    _at_own_table(model, partial(model.start_tutorial, step))


def _at_own_table(model: Model, then: Callable[[], None]) -> None:
    model.move_to(replace(model.mover.friends_table, solo=True), then)


def _table_name(text: str) -> str:
    try:
        return read_table_name(clean_name(text, tr))
    except BadName as error:
        raise Refused(str(error)) from None


# These effects concern other people.


def say(model: Model, command: Command) -> None:
    text = command.argument.strip()
    if not text:
        raise Refused(later("Type say and then your words, as in: say good luck"))
    if len(text) > MAX_CHAT:
        raise Refused(later("Not sent: a chat line has at most {n} characters.", n=MAX_CHAT))
    model.send(requests.Chat(harmless(text)))


def react(model: Model, command: Command) -> None:
    if command.argument in REACTIONS:
        model.send(requests.Chat(command.argument))


def ask_to_kick(model: Model, command: Command) -> None:
    name = _player_named(command)
    warning = later("{name} will be kept away from this table for 30 minutes.", name=name)
    model.ask_first(
        Confirmation(warning, later("Kick"), partial(model.request, requests.Kick(name)))
    )


def admit(model: Model, command: Command) -> None:
    """Let in or let back the one who is named, or with no name the first who waits at the door."""
    assert model.state.table
    at_door = model.state.table.at_door
    name = at_door[0] if at_door and not command.argument else _player_named(command)
    model.request(requests.Admit(name))


def _player_named(command: Command) -> str:
    if not 0 < len(command.argument) <= MAX_NAME:
        raise Refused(later("Type a player's name after that."))
    return harmless(command.argument)


def sends_for_player(request: Callable[[str], Request]) -> Effect:
    """Return the effect that sends the request for the player whom the command names."""
    return lambda model, command: model.request(request(_player_named(command)))


def set_hints(model: Model, command: Command) -> None:
    word = command.argument.lower()
    if word not in ("on", "off", tr("on"), tr("off")):
        raise Refused(later("Type hints on, or hints off."))
    model.request(requests.Hints(off=word in ("off", tr("off"))))


def pause(model: Model, command: Command) -> None:
    """Pause for the given number of minutes, or else for the usual time."""
    most = MAX_PAUSE_SECONDS // 60
    if not command.argument:
        model.request(requests.Pause(USUAL_PAUSE_SECONDS))
    elif command.argument in map(str, range(1, most + 1)):
        model.request(requests.Pause(60 * int(command.argument)))
    else:
        raise Refused(later("Type pause and 1 to {n} minutes, as in: pause 10", n=most))


def unpause(model: Model, _command: Command) -> None:
    assert model.state.table
    if model.state.table.paused_by is None:
        model.say(later("The table is not paused."))
    # It is sent anyway, since the host may have a pause that has not been shown yet.
    model.request(requests.Unpause())


# These effects concern accounts.


def ask_to_remove_device(model: Model, command: Command) -> None:
    """Ask before removing a device, which the argument names by its id or its place in the list."""
    for number, device in enumerate(model.devices, 1):
        if command.argument in (device.id, str(number)) and not device.current:
            warning = later("That device will need a new code to be {name}.", name=model.state.name)
            remove = opens("devices", requests.RemoveDevice(device.id))
            model.ask_first(Confirmation(warning, later("Remove"), partial(remove, model, command)))
            return
    raise Refused(later("Type devices, and then forget and the number of another device."))


def answers_request(action: str) -> Effect:
    """Return the effect that gives the host this answer to the request whose number is typed."""

    def effect(model: Model, command: Command) -> None:
        typed = (command.argument or command.values.get("number", "")).strip()
        for request in model.sign_in_requests:
            if typed == str(request.number):
                # The host needs no token from the player who runs it.
                model.request(requests.Admin("-", action, typed))
                if action == "approve":
                    model.say(later("That device is now signed in as {name}.", name=request.name))
                return
        raise Refused(later("No request has that number."))

    return effect
