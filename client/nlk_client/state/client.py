"""All that a client knows, built up from the host's messages.

Two things here need care. After a reconnection the host replays the game from its deal, so the
state is built again, but only the events that we had not seen are passed on to be shown.

The other is the cut. The host commits to a secret, and each `ready` then carries a random text that
goes into the shuffle, so that the host cannot choose the cards. To check that at the game's end, we
must remember which of our cuts the host had to use, and which commitment it had made by then.
"""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from nlk_client.errors import garbled
from nlk_client.state.game import GameState, known_rules, knows_all_rules
from nlk_net.game import Rules
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.game.events import Dealt, Ended, Event
from nlk_net.game.referee import Referee
from nlk_net.game.replay import BadEvent, Fault, check_shuffle
from nlk_net.protocol.limits import LADDER_TABLE
from nlk_net.protocol.replies import Events, Prompt, SeatInfo, TableInfo, Welcome
from nlk_net.protocol.requests import AddBot, Join, Ready, Request, Start, Unready


@dataclass(frozen=True)
class Cut:
    """Our part of a shuffle, with the host's commitment if we knew the one for that game."""

    commitment: str | None
    text: str = field(default_factory=lambda: secrets.token_hex(16))


class Verdict(Enum):
    FAIR = auto()
    WRONG_SECRET = auto()
    SECRET_CHANGED = auto()
    CUT_IGNORED = auto()
    WRONG_CARDS = auto()


def judge_shuffle(game: GameState, cut: Cut | None) -> Verdict:
    """Check the shuffle of a game that has ended. `cut` is ours, if the host had to use it."""
    try:
        check_shuffle(game.events)
    except BadEvent as error:
        return Verdict.WRONG_SECRET if error.fault is Fault.SECRET else Verdict.WRONG_CARDS
    if cut and cut.commitment not in (None, game.dealt.commitment):
        return Verdict.SECRET_CHANGED
    if cut and game.seat is not None and game.dealt.cuts[game.seat] != cut.text:
        return Verdict.CUT_IGNORED
    return Verdict.FAIR


def name_to_join(table: TableInfo) -> str:
    """Return the name by which to come back. A ladder's tables come and go, so it has its own."""
    return LADDER_TABLE if table.ladder else table.table


def place_to_join(table: TableInfo) -> Join:
    """Return the request that leads to a seat at this table."""
    return Join(name_to_join(table), key=table.key)


def empty_seats(table: TableInfo) -> int:
    """Return how many more players a game needs."""
    return max(0, (table.size or MIN_PLAYERS) - len(table.players))


class ClientState:
    def __init__(self, *, watching: bool = False) -> None:
        self.name = ""
        self.revision = 0  # It is the host's.
        self.has_account = False  # The host has taken the proof of the player's account.
        self.table: TableInfo | None = None
        self.game: GameState | None = None  # A game stays here after its end, until the next one.
        self.verdict: Verdict | None = None  # The verdict judges the last game's shuffle.
        self.games_over = 0  # Only the games that we played in, or came to watch, count.
        self.followed = False  # It is true if we saw this game before its latest replay.
        self.watching = watching
        self._referee: Referee | None = None  # It checks `game`.
        self._welcomes = 0
        self._events_seen = 0  # We had this many of the game's events before its replay.
        self._game_counts = False  # It is true if this game will count in `games_over`.
        self._next_cut: Cut | None = None  # Our standing `ready` carries this cut.
        self._game_cut: Cut | None = None  # The host had to use this cut for this game.
        self._last_cut = Cut(None)  # We sent this cut last, though its `ready` may be undone.
        self._was_ready = False  # It is true if a `ready` stood when the connection was lost.

    @property
    def said_ready(self) -> bool:
        """Return whether our `ready` stands, though the host may not have confirmed it yet."""
        return self._next_cut is not None

    @property
    def rules(self) -> Rules:
        """Return the table's rules, without any that only a newer version knows."""
        return known_rules(self.table.rules if self.table else {})

    @property
    def is_owner(self) -> bool:
        return self.table is not None and self.table.owner == self.name

    @property
    def may_change_table(self) -> bool:
        table = self.table
        if table is None or table.seat is None or table.ladder:
            return False
        return self.is_owner or not table.locked

    def ready(self) -> Ready:
        """Return the request that gets us ready, with a random cut."""
        table = self.table
        commitment = None
        if table and not table.playing and not table.ladder:
            commitment = table.commitment
        # The same commitment gets the same cut again, as the deal may already have used it.
        if commitment is None or commitment != self._last_cut.commitment:
            self._last_cut = Cut(commitment)
        self._next_cut = self._last_cut
        return Ready(self._next_cut.text)

    def fill_and_ready(self, bot: AddBot) -> list[Request]:
        """Return the requests that give each empty seat such a bot, and get us ready."""
        assert self.table
        requests: list[Request] = [bot] * empty_seats(self.table)
        if not self.said_ready:
            requests.append(self.ready())
        return requests

    def start_now(self) -> list[Request]:
        """Return the requests that get us ready and deal, after a last warning to the others."""
        if self.said_ready:
            return [Start(warn=True)]
        return [self.ready(), Start(warn=True)]

    def unready(self) -> Unready:
        self._next_cut = None
        return Unready()

    def ready_again(self) -> Ready | None:
        """Return a `ready` for one that a disconnection undid, if that deal is still to come."""
        was_ready = self._was_ready
        self._was_ready = False
        table = self.table
        if not was_ready or table is None or table.playing:
            return None
        if table.commitment != self._last_cut.commitment:
            return None
        return self.ready()

    def welcomed(self, welcome: Welcome) -> None:
        self.name = welcome.name
        self.revision = welcome.revision
        self.has_account = welcome.account
        self._welcomes += 1
        self._was_ready = self.said_ready
        self._next_cut = None

    def forget_table(self) -> None:
        self.game = None
        self.verdict = None
        self._next_cut = None
        self._was_ready = False

    def see_table(self, table: TableInfo) -> None:
        if table.seat is not None and not 0 <= table.seat < len(table.players):
            raise garbled("it named a seat that does not exist")
        self.table = table

    def see_events(self, message: Events) -> Iterator[tuple[Event, GameState]]:
        """Apply each event, and yield it unless a replay merely repeats it.

        Raises `Garbled` at the first event that breaks the rules, which is not applied.
        """
        if not message.replay:
            # After a power cut, the host may have fewer events than we saw.
            self._events_seen = 0
        if Dealt in map(type, message.events[1:]):
            raise garbled("it put a deal after other events")
        for event in message.events:
            try:
                if isinstance(event, Dealt):
                    self._start_game(event, message)
                if self.game is None or self._referee is None:
                    raise ValueError("no deal")
                self._referee.check(event)
                self.game.apply(event)
            except (ValueError, LookupError):
                raise garbled("its moves do not add up") from None
            if len(self.game.events) > self._events_seen:
                if isinstance(event, Ended):
                    self.verdict = judge_shuffle(self.game, self._game_cut)
                    if self._game_counts:
                        self.games_over += 1
                yield event, self.game

    def check_prompt(self, prompt: Prompt) -> GameState:
        """Return the game that the prompt is about. Raises `Garbled` if it does not fit."""
        game, referee = self.game, self._referee
        if game is None or game.seat is None or referee is None:
            raise garbled("it asked for a move outside a game")
        if not referee.allows(game.seat, prompt.legal, prompt.view):
            raise garbled("it offered impossible moves")
        return game

    def _start_game(self, dealt: Dealt, message: Events) -> None:
        if self.table is None:
            raise ValueError("no table")
        seat = self._own_seat(dealt, message, self.table)
        if self.game is not None and self.game.dealt.game == dealt.game:
            self.followed = True
            self._start_game_again(dealt, seat, self.game)
        else:
            self.followed = False
            self._start_new_game(dealt, seat, self.table)
        assert self.game
        # A deal need not name its rules, and the table's may have changed since its game ended.
        rules_are_certain = bool(dealt.rules) or self.table.playing
        knows_rules = rules_are_certain and knows_all_rules(self.game.options)
        self._referee = Referee(self.game, knows_rules=knows_rules)

    def _start_game_again(self, dealt: Dealt, seat: int | None, old: GameState) -> None:
        """Go back to the deal of the game that we were following, to apply its replay."""
        self._events_seen = max(self._events_seen, len(old.events))
        self.game = GameState(dealt, old.seat if seat is None else seat, dealt.rules or old.options)
        self.game.levels = old.levels

    def _start_new_game(self, dealt: Dealt, seat: int | None, table: TableInfo) -> None:
        self._events_seen = 0
        self.game = GameState(dealt, seat, dealt.rules or table.rules)
        if tuple(player.name for player in table.players) == dealt.names:
            self.game.levels = tuple(_level_for_record(player) for player in table.players)
        seated = self.game.seat is not None
        over_before_we_came = not table.playing and self._welcomes == 1
        self._game_counts = (seated or self.watching) and not over_before_we_came

        self._game_cut = None
        if seated and table.playing:
            if not table.seeded:
                self._game_cut = self._cut_for(dealt)
            self._next_cut = None
        elif self._next_cut and table.playing:
            # This game began without us, so our cut will meet a later secret.
            self._next_cut = Cut(None, self._next_cut.text)

    def _cut_for(self, dealt: Dealt) -> Cut | None:
        """Return the cut of ours that the host had to use for this deal, or None."""
        if self._next_cut is not None:
            return self._next_cut
        if self._last_cut.commitment == dealt.commitment:
            return self._last_cut
        return None

    def _own_seat(self, dealt: Dealt, message: Events, table: TableInfo) -> int | None:
        if message.replay and message.n is not None:
            return message.seat  # A host that numbers its events also says which seat was ours.
        if table.playing:
            return table.seat
        # The replayed game is over, and the seats may have closed up since.
        if self.name in dealt.names and not self.watching:
            return dealt.names.index(self.name)
        return None


def _level_for_record(player: SeatInfo) -> str:
    """Return a house bot's level, "bot" for any other bot, or "person"."""
    if player.level:
        return player.level
    return "bot" if player.bot else "person"
