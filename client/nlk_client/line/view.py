"""The model in lines.

Lines cannot be redrawn. So these views remember what they have printed, and each redraw prints
only what is new. They also keep the console's question in step with what the scene asks.
"""

from typing import NamedTuple

import trio

from nlk_client.i18n import Phrase, tr
from nlk_client.line.board import board, event_lines, menu
from nlk_client.line.console import Console
from nlk_client.line.dialogs import dialog_lines, qr_code_lines
from nlk_client.line.review import chart_lines
from nlk_client.model import dialogs, notices
from nlk_client.model.actions import ACTIONS, Place, table_buttons
from nlk_client.model.conditions import between_games
from nlk_client.model.model import Model
from nlk_client.model.moves import numbered_moves
from nlk_client.model.scene import Banner, Panel, Question, Scene
from nlk_client.session.searcher import SearchProgress
from nlk_client.state.client import empty_seats
from nlk_client.text import tables
from nlk_client.text.decisions import describe
from nlk_client.text.standings import table_standings
from nlk_client.text.style import WIDTH, flow, wrap
from nlk_net.protocol.replies import Prompt, TableInfo

# The host counts in whole seconds, so each of its messages moves a banner's end a little.
_ROUNDING_SECONDS = 2


class BetweenGames(NamedTuple):
    """The question that stands between two games."""

    commitment: str


class SceneView:
    """It prints what the table and the coach's board share: notices, moves and questions."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._style = console.style
        self._panel: Panel | None = None
        self._lesson: Phrase | None = None
        self._progress: SearchProgress | None = None
        self._prompt: Prompt | None = None  # This prompt was printed last.
        self._open_prompt: Prompt | None = None  # The console has this prompt as its question.
        self._hints_given = 0

    def tell(self, notice: notices.Notice, *, wrapped: bool) -> None:
        if isinstance(notice, notices.Happening):
            self._console.show(*event_lines(notice.event, notice.game, self._style))
        elif wrapped:
            self._console.show(*wrap(notice.line(self._style).text, WIDTH))
        else:
            self._console.show(notice.line(self._style).text)

    def draw(self, scene: Scene) -> bool:
        """Print what is new in the scene. Return whether it asks the player something."""
        scene.now = trio.current_time()
        if scene.panel and scene.panel is not self._panel:
            self._show_panel(scene, scene.panel)
        self._panel = scene.panel
        if scene.lesson and scene.lesson is not self._lesson:
            self._console.show("", *_lesson_lines(scene.lesson))
        self._lesson = scene.lesson
        if scene.prompt:
            self._ask_for_move(scene, scene.prompt)
        elif scene.question:
            self._ask(scene.question)
        else:
            self._close_question(scene)
            return False
        return True

    def show_position(self, scene: Scene) -> None:
        """Print the position, and the moves too if the player has one to make."""
        if scene.prompt:
            self._prompt = None
        elif scene.game:
            self._console.show(*board(scene.game, self._style, scene.aids))

    def _close_question(self, scene: Scene) -> None:
        if isinstance(self._console.question, Prompt | Question):
            self._console.ask(None)
        if scene.progress and scene.progress != self._progress:
            self._show_progress(scene.progress)
        self._progress = scene.progress

    def _show_progress(self, progress: SearchProgress) -> None:
        """Print that a search has begun, and what delays it. Its figures are only a status."""
        self._console.ask(None)
        if self._progress is None:
            self._console.show(tr("Reviewing the game. This takes a few seconds."))
        if progress.compiling:
            self._console.show(str(progress))
        else:
            self._console.status(str(progress))

    def _show_panel(self, scene: Scene, panel: Panel) -> None:
        assert scene.game
        if panel.chart and panel.chart.current is None:
            picture = chart_lines(panel.chart, self._style)
        else:
            picture = board(scene.game, self._style, scene.aids)
        self._console.show("", *picture)
        for text in panel.lines:
            self._console.show(*wrap(text, WIDTH))

    def _ask_for_move(self, scene: Scene, prompt: Prompt) -> None:
        game = scene.game
        assert game
        is_new = prompt is not self._prompt
        if is_new:
            self._console.show("", *board(game, self._style, scene.aids))
            self._console.show(*menu(numbered_moves(prompt, game), game, self._style))
        # After a reconnection the same decision comes again, and a half-typed answer still holds.
        last = self._open_prompt
        if last is None or (last.turn, last.view) != (prompt.turn, prompt.view):
            self._open_prompt = prompt
        if is_new or scene.hints_given != self._hints_given or self._console.question is None:
            move = describe(scene.suggested, game, self._style)
            if scene.seconds_left is None:
                text = tr("Your move (Enter: {move})", move=move)
            else:
                text = tr(
                    "Your move, within {n} s (Enter: {move})", n=scene.seconds_left, move=move
                )
            self._console.ask(self._open_prompt, text)
        self._prompt, self._hints_given = prompt, scene.hints_given

    def _ask(self, question: Question) -> None:
        if self._console.question is question:
            return
        numbered = [f"{number}) {answer}" for number, answer in enumerate(question.answers, 1)]
        self._console.show(*wrap(str(question.text), WIDTH), *flow("  ", numbered, "   "))
        usual = question.answers[question.default]
        self._console.ask(question, tr("Your answer (Enter: {answer})", answer=usual))


class TableView:
    """It prints all of a model: its scene, its dialogs, and how the table stands between games."""

    def __init__(self, console: Console, model: Model) -> None:
        self._console = console
        self._style = console.style
        self._model = model
        self._scene_view = SceneView(console)
        self._table: TableInfo | None = None  # This state of the table was drawn last.
        self._banner: Banner | None = None
        self._waiting_for = ""
        self._lobby_prompt = ""
        self._link = ""  # Its QR code was printed last.

    def tell(self, notice: notices.Notice) -> None:
        match notice:
            case notices.Arrived(table):
                self._table, self._waiting_for = None, ""
                self._console.ask(None)
                welcome = tr(
                    "Welcome to NLK. Type rules to learn the game, or help for the commands."
                )
                self._console.show(welcome, "", *tables.overview(table, self._style))
            case notices.Position(words):
                if words:
                    self._console.show(str(words))
                self._show_position()
            case _:
                self._scene_view.tell(notice, wrapped=self._model.board is not None)

    def draw(self) -> None:
        model, table = self._model, self._model.scene.table
        if table is None or model.session.finished:
            return
        self._draw_qr_code()
        self._draw_dialog()
        self._draw_banner()
        # One command may change the table many times, and only the outcome is worth a line.
        settled = table.playing or model.unanswered == 0
        if settled:
            self._draw_table(table)
        if self._scene_view.draw(model.shown):
            return
        if between_games(model) and not (model.state.watching or model.board):
            if settled:
                self._ask_between_games(table)
        elif isinstance(self._console.question, BetweenGames):
            self._console.ask(None)

    def _draw_qr_code(self) -> None:
        link, before = self._model.scene.web_address, self._link
        self._link = link
        if link and link != before:
            self._console.show(*qr_code_lines(link, self._style))

    def _draw_dialog(self) -> None:
        """Print the dialog once all its lists have come. Nothing stays open in lines."""
        opened = self._model.dialog
        if opened is None or (opened.wanted and not self._model.session.offline):
            return
        dialog = dialogs.build(self._model)
        # The result of a match opens by itself, and the standings are printed anyway.
        if dialog and opened.asked_for:
            self._console.show(*dialog_lines(dialog, self._style))
        self._model.dialog = None

    def _draw_banner(self) -> None:
        """Print a new banner that counts or asks for a key. A notice has told of any other."""
        banner, before = self._model.scene.banner, self._banner
        self._banner = banner
        if banner and (banner.button or banner.ends_at) and not _is_same(banner, before):
            self.show_banner(banner)

    def show_banner(self, banner: Banner) -> None:
        now = self._model.now()
        word = ACTIONS[banner.button.action].word if banner.button else ""
        if word:
            self._console.show(f"{banner.with_time(now)} {tr('Type: {word}', word=tr(word))}")
        else:
            self._console.show(banner.with_key(now))

    def _draw_table(self, table: TableInfo) -> None:
        before, self._table = self._table, table
        show = self._console.show
        if table is before:
            return
        if before and before.playing and not table.playing:
            show("", *table_standings(table, self._style), *tables.overview(table, self._style))
        wait_was_told = before is not None and before.wait_ends_in is not None
        if table.wait_ends_in is not None and not wait_was_told:
            show(tables.wait_ends(table.wait_ends_in))
        waiting_for = "" if table.playing else tables.waiting_for(table, self._model.state.name)
        # The last `table` before a deal has no countdown any more, which is no news.
        count_is_over = before is not None and before.starts_in is not None and _deals_now(table)
        if waiting_for and waiting_for != self._waiting_for and not count_is_over:
            show(waiting_for)
        self._waiting_for = waiting_for

    def _show_position(self) -> None:
        scene = self._model.scene
        if scene.banner and scene.banner.ends_at:
            self.show_banner(scene.banner)
        if scene.game and not scene.game.ended:
            self._scene_view.show_position(scene)
        elif scene.table:
            overview = tables.overview(scene.table, self._style)
            self._console.show(*overview, tables.waiting_for(scene.table, scene.own_name))

    def _ask_between_games(self, table: TableInfo) -> None:
        question, prompt = BetweenGames(table.commitment), self._prompt_between_games(table)
        if question != self._console.question or prompt != self._lobby_prompt:
            self._lobby_prompt = prompt
            self._console.ask(question, prompt)

    def _prompt_between_games(self, table: TableInfo) -> str:
        """Return what Enter does, and the most useful of the other words."""
        state = self._model.state
        if table.playing:
            return "" if state.said_ready else tr("Enter: be ready for the next game")
        if state.said_ready:
            prompt = tr("You are ready")
        elif table.match_loser is not None:
            prompt = tr("Enter: a new match")
        elif state.games_over:
            prompt = tr("Enter: play again")
        else:
            prompt = tr("Enter: ready")
        offered = [button.action for button in table_buttons(self._model, Place.TABLE)]
        if "review" in offered:
            return prompt + "; " + tr("review: see your mistakes")
        if "fill" in offered:
            return prompt + "; " + tr("start: fill up with bots and play")
        return prompt


def _deals_now(table: TableInfo) -> bool:
    if table.starts_in is not None or table.paused_by is not None or table.awaited:
        return False
    return not empty_seats(table) and all(player.ready for player in table.players)


def _is_same(banner: Banner, other: Banner | None) -> bool:
    if other is None or (banner.text, banner.button) != (other.text, other.button):
        return False
    return abs((banner.ends_at or 0) - (other.ends_at or 0)) <= _ROUNDING_SECONDS


def _lesson_lines(lesson: Phrase) -> list[str]:
    return [f"| {line}" for line in wrap(str(lesson), WIDTH - 2)]
