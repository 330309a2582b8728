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
        self.state = ClientState()
        self.games_over = 0
        self._console = console
        self._style = console.style
        self._name = name
        self._join = join
        self._told: TableInfo | None = None
        self._waiting_for = ""
        self._lobby_prompt = ""

    def welcome(self, welcome: Welcome) -> None:
        self.state.welcomed(welcome)
        if welcome.name != self._name:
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
        if table.playing:
            self._waiting_for = ""
            if isinstance(self._console.question, Lobby):
                self._console.ask(None)
            return
        if (waiting_for := lobby.waiting_for(table)) != self._waiting_for:
            self._waiting_for = waiting_for
            show(waiting_for)
        if not self._join.watch:
            self._ask_in_lobby(table)

    def events(self, message: Events) -> None:
        if isinstance(self._console.question, Prompt):
            self._console.ask(None)
        for event in message.events:
            game = self.state.see_event(event)
            if not message.replay:
                self._console.show(*narrate(event, game, self._style))
            if isinstance(event, Ended) and self.state.verdict:
                self._console.show(shuffle_report(self.state.verdict))
                self.games_over += self._join.watch or game.seat is not None
        if message.replay and message.events:
            self._console.show("The game so far has come to this.", *board(game, self._style))

    def ask_move(self, prompt: Prompt) -> None:
        game = self.state.game
        try:
            if game is None or game.seat != prompt.view.seat:
                raise ValueError("not our game")
            scene = [*board(game, self._style, prompt.view), *menu(prompt.legal, game, self._style)]
            suggested = describe(yardstick(prompt.legal, prompt.view), game, self._style)
        except (ValueError, LookupError):
            raise Garbled("The host broke the protocol: it offered impossible moves.") from None
        self._console.show("", *scene)
        self._console.ask(prompt, f"Your move (Enter: {suggested})")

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
        if other_rules or join.players not in (None, table.size):
            show("This table already existed, so --players and --rule did not apply.")
            show("Between games, the commands size and rule change it.")
        if table.seeded:
            show("This host deals from a seed: whoever knows the seed knows the cards.")
        if table.playing and table.seat is None and not join.watch:
            show("A game is on. You watch it, and get a seat for the next one.")

    def _ask_in_lobby(self, table: TableInfo) -> None:
        if not self.state.said_ready:
            start = "; start: fill up with bots and play" if lobby.empty_seats(table) else ""
            prompt = f"Enter: {'play again' if self.games_over else 'ready'}{start}"
        else:
            prompt = "You are ready"
            prompt += "; start: fill up with bots" if lobby.empty_seats(table) else ""
        question = Lobby(table.commitment)
        if (question, prompt) != (self._console.question, self._lobby_prompt):
            self._lobby_prompt = prompt
            self._console.ask(question, prompt)
