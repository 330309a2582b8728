"""The line client's output: it follows the host's messages, and opens and closes questions."""

from typing import NamedTuple

from nlk_client.errors import Garbled
from nlk_client.line import lobby
from nlk_client.line.board import board, describe, menu
from nlk_client.line.console import Console
from nlk_client.line.narration import narrate, shuffle_report
from nlk_client.state import ClientState
from nlk_client.teaching import house_rules
from nlk_net.bots.levels import yardstick
from nlk_net.game.events import Ended
from nlk_net.protocol.replies import Events, Prompt, TableInfo, Welcome
from nlk_net.protocol.requests import Join


class Lobby(NamedTuple):
    """The question that stands between two games."""

    commitment: str


class Presenter:
    def __init__(self, console: Console, name: str, join: Join) -> None:
        self.state = ClientState(watching=join.watch)
        self._console = console
        self._style = console.style
        self._name = name
        self._join = join
        self._told: TableInfo | None = None
        self._waiting_for = ""
        self._lobby_prompt = ""
        self._resumed = False
        self._awaited: int | None = None  # the seat to move, until that has been said
        self._last_prompt: Prompt | None = None

    def welcome(self, welcome: Welcome) -> None:
        called = self.state.name or self._name
        self.state.welcomed(welcome)
        self._resumed = welcome.table is not None
        if self._told and self._resumed:
            self._console.show("Reconnected.")
        elif self._told:
            self._console.show("Reconnected, and joining the table afresh.")
            self._console.ask(None)
            self._told = self._last_prompt = self.state.game = None
            self._waiting_for = ""
        if welcome.name not in (called, self._name):
            self._console.show(f"The name {self._name} is taken, so you are {welcome.name}.")

    def table_news(self) -> None:
        """Tell what has changed at the table since it was last told."""
        table, told = self.state.table, self._told
        assert table
        self._told = table
        show = self._console.show
        if told is None:
            self._introduce(table)
        else:
            show(*lobby.news(told, table, self.state.name))
            if table.rules != told.rules:
                show(*house_rules(self.state.rules) or ["The rules are now the standard ones."])
            if told.playing and not table.playing:
                show("", *lobby.overview(table, self._style))
        waiting_for = "" if table.playing else lobby.waiting_for(table)
        if waiting_for not in ("", self._waiting_for):
            show(waiting_for)
        self._waiting_for = waiting_for
        # Somebody in the queue may have to say that they are ready while others play.
        if not self._join.watch and (table.seat is None or not table.playing):
            self._ask_in_lobby(table)
        elif isinstance(self._console.question, Lobby):
            self._console.ask(None)

    def events(self, message: Events) -> None:
        self.close_prompt()
        self._awaited = message.waiting
        show, state = self._console.show, self.state
        for event, game in state.see_events(message):
            if state.followed or not message.replay or isinstance(event, Ended):
                show(*narrate(event, game, self._style))
            if isinstance(event, Ended) and state.verdict:
                show(shuffle_report(state.verdict))
        if message.replay and state.game and not (state.followed or state.game.ended):
            show("The game so far has come to this.", *board(state.game, self._style))

    def close_prompt(self) -> None:
        if isinstance(self._console.question, Prompt):
            self._console.ask(None)

    def say_who_is_awaited(self) -> None:
        seat, self._awaited, game = self._awaited, None, self.state.game
        if game and seat is not None and seat != game.seat and 0 <= seat < len(game.names):
            self._console.show(f"Waiting for {game.names[seat]}.")

    def ask_move(self, prompt: Prompt, seconds: int | None = None) -> None:
        game = self.state.game
        try:
            if game is None or game.seat != prompt.view.seat:
                raise ValueError("not our game")
            scene = [*board(game, self._style, prompt.view), *menu(prompt.legal, game, self._style)]
            suggested = describe(yardstick(prompt.legal, prompt.view), game, self._style)
        except (ValueError, LookupError):
            raise Garbled("The host broke the protocol: it offered impossible moves.") from None
        self._console.show("", *scene)
        # Asked again after a reconnection, it is the same question to a half-typed answer.
        last = self._last_prompt
        if not (last and (last.turn, last.view) == (prompt.turn, prompt.view)):
            self._last_prompt = prompt
        clock = "" if seconds is None else f", within {seconds} s"
        self._console.ask(self._last_prompt, f"Your move{clock} (Enter: {suggested})")

    def show_again(self) -> None:
        table, game, question = self.state.table, self.state.game, self._console.question
        if isinstance(question, Prompt):
            self.ask_move(question)
        elif game and not game.ended:
            self._console.show(*board(game, self._style))
        elif table:
            self._console.show(*lobby.overview(table, self._style), lobby.waiting_for(table))

    def _introduce(self, table: TableInfo) -> None:
        show, join = self._console.show, self._join
        show("Welcome to NLK. Type rules to learn the game, or help for the commands.", "")
        show(*lobby.overview(table, self._style), *house_rules(self.state.rules))
        other_rules = any(table.rules.get(k) != v for k, v in (join.rules or {}).items())
        if self._resumed:
            show("You are back where you were.")
        elif other_rules or join.players not in (None, table.size):
            show("This table already existed, so --players and --rule did not apply.")
            show("Between games, the commands size and rule change it.")
        if table.seeded:
            show("This host deals from a seed: whoever knows the seed knows the cards.")
        if table.playing and table.seat is None and not join.watch:
            show("A game is on. You watch it, and get a seat for the next one.")

    def _ask_in_lobby(self, table: TableInfo) -> None:
        if table.playing:
            prompt = "" if self.state.said_ready else "Enter: be ready for the next game"
        elif not self.state.said_ready:
            start = "; start: fill up with bots and play" if lobby.empty_seats(table) else ""
            prompt = f"Enter: {'play again' if self.state.games_over else 'ready'}{start}"
        else:
            prompt = "You are ready"
            prompt += "; start: fill up with bots" if lobby.empty_seats(table) else ""
        question = Lobby(table.commitment)
        if (question, prompt) != (self._console.question, self._lobby_prompt):
            self._lobby_prompt = prompt
            self._console.ask(question, prompt)
