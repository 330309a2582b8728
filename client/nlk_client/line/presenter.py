"""The line client's output: it shows the news, and opens and closes questions."""

import math
from typing import NamedTuple

import trio

from nlk_client.i18n import tr
from nlk_client.line.board import board, menu, told
from nlk_client.line.console import Console
from nlk_client.session.hints import suggestion
from nlk_client.session.session import Decision, Happened, Session
from nlk_client.state.client import empty_seats
from nlk_client.text import tables
from nlk_client.text.decisions import describe
from nlk_client.text.narration import shuffle_report
from nlk_client.text.qr_code import qr_lines
from nlk_client.text.standings import table_standings
from nlk_client.text.style import WIDTH, wrap
from nlk_net.game import Move
from nlk_net.game.events import Ended
from nlk_net.protocol.replies import Prompt, TableInfo


class BetweenGames(NamedTuple):
    """The question that stands between two games."""

    commitment: str


class Lesson(NamedTuple):
    """The question that any line answers."""

    text: str


class Presenter:
    def __init__(self, console: Console, session: Session) -> None:
        self._console = console
        self._style = console.style
        self._session = session
        self._state = session.state
        self._preferences = session.preferences
        self._waiting_for = ""
        self._lobby_prompt = ""
        self._awaited: int | None = None  # the seat to move, until that has been said
        self._decision: Decision | None = None
        self.suggested: Move = ""
        self.coaching = False  # the coach has the question
        self._last_prompt: Prompt | None = None

    def table_news(self) -> None:
        """Tell what has changed at the table since it was last told."""
        table, show = self._state.table, self._console.show
        assert table
        before, news = self._session.table_news()
        if before is None and not self._preferences.learning:
            self._console.ask(None)
            self._waiting_for = ""
            show(tr("Welcome to NLK. Type rules to learn the game, or help for the commands."), "")
            show(*tables.overview(table, self._style))
        show(*news)
        if before is None and (page := self._preferences.web_address):
            code = qr_lines(page)
            if self._style.text(code[1]) == code[1]:  # the encoding has the blocks
                show(*code)
        if before and before.playing and not table.playing:
            show("", *table_standings(table, self._style), *tables.overview(table, self._style))
        if table.wait_ends_in is not None and not (before and before.wait_ends_in is not None):
            show(tables.wait_ends(table.wait_ends_in))
        waiting_for = "" if table.playing else tables.waiting_for(table)
        if waiting_for not in ("", self._waiting_for):
            show(waiting_for)
        self._waiting_for = waiting_for
        if self.coaching:
            return
        # Somebody in the queue may have to say that they are ready while others play.
        if not self._state.watching and (table.seat is None or not table.playing):
            self._ask_in_lobby(table)
        elif isinstance(self._console.question, BetweenGames):
            self._console.ask(None)

    def happened(self, news: Happened) -> None:
        self.close_prompt()
        self._awaited = news.waiting
        show, state, game = self._console.show, self._state, self._state.game
        if game is None:
            return
        for event in news.events:
            show(*told(event, game, self._style))
            if isinstance(event, Ended) and state.verdict:
                show(shuffle_report(state.verdict))
        if news.replay and not (state.followed or game.ended):
            show(tr("The game so far has come to this."), *self._board())

    def teach(self, lesson: str) -> None:
        self._console.show("", *self._lesson_lines(lesson))
        self._console.ask(Lesson(lesson), tr("Enter: go on"))

    def close_prompt(self) -> None:
        if isinstance(self._console.question, Prompt):
            self._console.ask(None)

    def say_who_is_awaited(self) -> None:
        seat, self._awaited, game = self._awaited, None, self._state.game
        if game and seat is not None and seat != game.seat and 0 <= seat < len(game.names):
            self._console.show(tr("Waiting for {name}.", name=game.names[seat]))

    def ask_move(self, decision: Decision) -> None:
        self._decision, prompt, game = decision, decision.prompt, self._state.game
        assert game
        self._console.show("", *self._lesson_lines(decision.lesson or ""), *self._board())
        self._console.show(*menu(prompt.legal, game, self._style))
        # Asked again after a reconnection, it is the same question to a half-typed answer.
        last = self._last_prompt
        if not (last and (last.turn, last.view) == (prompt.turn, prompt.view)):
            self._last_prompt, self.suggested = prompt, suggestion(prompt)
        self.suggest(self.suggested)

    def suggest(self, suggested: Move) -> None:
        """Ask for the move, with this one on Enter."""
        self.suggested, decision, game = suggested, self._decision, self._state.game
        assert decision
        assert game
        move = describe(suggested, game, self._style)
        if decision.deadline is None:
            text = tr("Your move (Enter: {move})", move=move)
        else:
            left = max(0, math.ceil(decision.deadline - trio.current_time()))
            text = tr("Your move, within {n} s (Enter: {move})", n=left, move=move)
        self._console.ask(self._last_prompt, text)

    def show_again(self) -> None:
        table, game = self._state.table, self._state.game
        if self._decision and isinstance(self._console.question, Prompt):
            self.ask_move(self._decision)
        elif game and not game.ended:
            self._console.show(*self._board())
        elif table:
            self._console.show(*tables.overview(table, self._style), tables.waiting_for(table))

    def _board(self) -> list[str]:
        assert self._state.game
        return board(self._state.game, self._style, self._session.aids)

    def _lesson_lines(self, lesson: str) -> list[str]:
        return [f"| {line}" for line in wrap(lesson, WIDTH - 2)]

    def _ask_in_lobby(self, table: TableInfo) -> None:
        if table.playing:
            prompt = "" if self._state.said_ready else tr("Enter: be ready for the next game")
        else:
            prompt = tr("Enter: play again") if self._state.games_over else tr("Enter: ready")
            prompt = prompt if table.match_loser is None else tr("Enter: a new match")
            prompt = tr("You are ready") if self._state.said_ready else prompt
            if self._session.can_review:
                prompt += "; " + tr("review: see your mistakes")
            elif empty_seats(table) and self._state.may_change_table:
                prompt += "; " + tr("start: fill up with bots and play")
        question = BetweenGames(table.commitment)
        if (question, prompt) != (self._console.question, self._lobby_prompt):
            self._lobby_prompt = prompt
            self._console.ask(question, prompt)
