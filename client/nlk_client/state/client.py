"""All that a client knows, folded from the host's messages."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from nlk_client.errors import garbled
from nlk_client.state.game import GameState, known_rules
from nlk_net.game import Rules
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.game.events import Dealt, Ended, Event
from nlk_net.game.replay import BadEvent, Fault, check_shuffle
from nlk_net.protocol.limits import LADDER_TABLE
from nlk_net.protocol.replies import Events, TableInfo, Welcome
from nlk_net.protocol.requests import AddBot, Ready, Request, Start, Unready


@dataclass(frozen=True)
class Cut:
    commitment: str | None  # the one that stood when we cut, if it was for our game
    text: str = field(default_factory=lambda: secrets.token_hex(16))


class Verdict(Enum):
    FAIR = auto()
    WRONG_SECRET = auto()
    SECRET_CHANGED = auto()
    CUT_IGNORED = auto()
    WRONG_CARDS = auto()


def judge_shuffle(game: GameState, cut: Cut | None) -> Verdict:
    """Of a game that has ended. `cut` is ours, if the host had to use it."""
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
    """A ladder's tables come and go."""
    return LADDER_TABLE if table.ladder else table.table


def empty_seats(table: TableInfo) -> int:
    """How many more players a game needs."""
    return max(0, (table.size or MIN_PLAYERS) - len(table.players))


class ClientState:
    def __init__(self, *, watching: bool = False) -> None:
        self.name = ""
        self.table: TableInfo | None = None
        self.game: GameState | None = None  # the running one, or else the last
        self.verdict: Verdict | None = None  # on the last game's shuffle
        self.games_over = 0  # that we played in, or came to watch
        self.followed = False  # whether we saw this game before its latest replay
        self.watching = watching
        self._welcomes = 0
        self._known = 0  # how many of the game's events we had before its replay
        self._counts = False
        self._next_cut: Cut | None = None
        self._game_cut: Cut | None = None
        self._last_cut = Cut(None)
        self._was_ready = False

    @property
    def said_ready(self) -> bool:
        """Whether our `ready` stands, though the host may not have confirmed it yet."""
        return self._next_cut is not None

    @property
    def rules(self) -> Rules:
        """The table's rules, without any that only a newer version knows."""
        return known_rules(self.table.rules if self.table else {})

    @property
    def is_owner(self) -> bool:
        return self.table is not None and self.table.owner == self.name

    @property
    def may_change_table(self) -> bool:
        table = self.table
        seated = table is not None and table.seat is not None and not table.ladder
        return bool(table and seated and (self.is_owner or not table.locked))

    def ready(self) -> Ready:
        """The request that gets us ready, with a random cut."""
        table = self.table
        commitment = table.commitment if table and not (table.playing or table.ladder) else None
        # The same cut again for the same commitment, as the deal may already have used it.
        if commitment is None or commitment != self._last_cut.commitment:
            self._last_cut = Cut(commitment)
        self._next_cut = self._last_cut
        return Ready(self._next_cut.text)

    def fill_and_ready(self, bot: AddBot) -> list[Request]:
        """The requests that give each empty seat such a bot, and get us ready."""
        assert self.table
        bots: list[Request] = [bot] * empty_seats(self.table)
        return bots if self.said_ready else [*bots, self.ready()]

    def start_now(self) -> list[Request]:
        return [Start()] if self.said_ready else [self.ready(), Start()]

    def unready(self) -> Unready:
        self._next_cut = None
        return Unready()

    def ready_again(self) -> Ready | None:
        """A disconnection undoes `ready`. This renews it, if the same deal is still to come."""
        was_ready, self._was_ready, table = self._was_ready, False, self.table
        if was_ready and table and not table.playing:
            return self.ready() if table.commitment == self._last_cut.commitment else None
        return None

    def welcomed(self, welcome: Welcome) -> None:
        self.name = welcome.name
        self._welcomes += 1
        self._was_ready, self._next_cut = self.said_ready, None

    def forget_table(self) -> None:
        self.game = self.verdict = self._next_cut = None
        self._was_ready = False

    def see_table(self, table: TableInfo) -> None:
        if table.seat is not None and not 0 <= table.seat < len(table.players):
            raise garbled("it named a seat that does not exist")
        self.table = table

    def see_events(self, message: Events) -> Iterator[tuple[Event, GameState]]:
        """Apply each event, and yield it unless a replay merely repeats it."""
        if not message.replay:
            self._known = 0  # after a power cut, the host may have fewer events than we saw
        for event in message.events:
            try:
                if isinstance(event, Dealt):
                    self._start_game(event)
                if self.game is None:
                    raise ValueError("no deal")
                self.game.apply(event)
            except (ValueError, LookupError):
                raise garbled("its moves do not add up") from None
            if len(self.game.events) > self._known:
                if isinstance(event, Ended):
                    self.verdict = judge_shuffle(self.game, self._game_cut)
                    self.games_over += self._counts
                yield event, self.game

    def _start_game(self, dealt: Dealt) -> None:
        table, old = self.table, self.game
        if table is None:
            raise ValueError("no table")
        self.followed = old is not None and old.dealt.game == dealt.game
        if old and self.followed:
            self._known = max(self._known, len(old.events))
            self.game = GameState(
                dealt, old.seat if table.seat is None else self._seat(dealt), old.options
            )
            self.game.levels = old.levels
            return
        self._known = 0
        self.game = GameState(dealt, self._seat(dealt), dealt.rules or table.rules)
        if tuple(player.name for player in table.players) == dealt.names:
            kinds = (p.level or ("bot" if p.bot else "person") for p in table.players)
            self.game.levels = tuple(kinds)
        seated = self.game.seat is not None
        over_before_we_came = not table.playing and self._welcomes == 1
        self._counts = (seated or self.watching) and not over_before_we_came
        self._game_cut = None
        if seated and table.playing:
            if not table.seeded:
                cut_for_it = self._last_cut.commitment == dealt.commitment
                self._game_cut = self._next_cut or (self._last_cut if cut_for_it else None)
            self._next_cut = None
        elif self._next_cut and table.playing:
            # This game began without us, so our cut will meet a later secret.
            self._next_cut = Cut(None, self._next_cut.text)

    def _seat(self, dealt: Dealt) -> int | None:
        assert self.table
        if self.table.playing:
            return self.table.seat
        # The replay of a game that is over: seats may have closed up since.
        in_it = self.name in dealt.names and not self.watching
        return dealt.names.index(self.name) if in_it else None
