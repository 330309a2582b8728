"""All that a client knows, folded from the host's messages."""

from contextlib import suppress

from nlk_client.errors import Garbled
from nlk_client.fairness import Cut, Verdict, check_shuffle
from nlk_client.game_state import GameState
from nlk_net.game import BadRule, Rules
from nlk_net.game.events import Dealt, Ended, Event
from nlk_net.protocol.replies import TableInfo, Welcome
from nlk_net.protocol.requests import Ready, Unready


class ClientState:
    def __init__(self) -> None:
        self.name = ""
        self.table: TableInfo | None = None
        self.game: GameState | None = None  # the running one, or else the last
        self.verdict: Verdict | None = None  # on the last game's shuffle
        self._next_cut: Cut | None = None
        self._game_cut: Cut | None = None
        self._last_cut = Cut(None)

    @property
    def said_ready(self) -> bool:
        """Whether our `ready` stands, though the host may not have confirmed it yet."""
        return self._next_cut is not None

    @property
    def rules(self) -> Rules:
        """The table's rules, without any that only a newer version knows."""
        rules = Rules()
        for name, value in (self.table.rules if self.table else {}).items():
            with suppress(BadRule):
                rules = rules.with_options({name: value})
        return rules

    def ready(self) -> Ready:
        """The request that gets us ready, with a random cut."""
        table = self.table
        commitment = table.commitment if table and not table.playing else None
        # One cut per commitment: after `unready`, the deal may have used the earlier one.
        if commitment is None or commitment != self._last_cut.commitment:
            self._last_cut = Cut(commitment)
        self._next_cut = self._last_cut
        return Ready(self._next_cut.text)

    def unready(self) -> Unready:
        self._next_cut = None
        return Unready()

    def welcomed(self, welcome: Welcome) -> None:
        self.name = welcome.name
        self._next_cut = None

    def see_table(self, table: TableInfo) -> None:
        if table.seat is not None and not 0 <= table.seat < len(table.players):
            raise Garbled("The host broke the protocol: it named a seat that does not exist.")
        self.table = table

    def see_event(self, event: Event) -> GameState:
        try:
            if isinstance(event, Dealt):
                self._start_game(event)
            if self.game is None:
                raise ValueError("no deal")
            self.game.apply(event)
        except (ValueError, LookupError):
            raise Garbled("The host broke the protocol: its moves do not add up.") from None
        if isinstance(event, Ended):
            self.verdict = check_shuffle(self.game, self._game_cut)
        return self.game

    def _start_game(self, dealt: Dealt) -> None:
        if self.table is None:
            raise ValueError("no table")
        self.game = GameState(dealt, self.table.seat, self.rules)
        self._game_cut = None
        if self.game.seat is not None:
            self._game_cut = None if self.table.seeded else self._next_cut
            self._next_cut = None
        elif self._next_cut:
            # This game began without us, so our cut will meet a later secret.
            self._next_cut = Cut(None, self._next_cut.text)
