"""What one player sees of their session, kept up to date from the host's news."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from random import Random
from typing import TypeAlias

import trio

from nlk_client.coach.at_host import AtHost
from nlk_client.coach.board import Stop
from nlk_client.coach.drill import drill
from nlk_client.coach.progress import ScoresInFile
from nlk_client.coach.puzzles import give_puzzles
from nlk_client.i18n import Phrase, Words, later
from nlk_client.model import notices, table_news
from nlk_client.model.banners import banner_for, friends_are_ready
from nlk_client.model.coaching import CoachBoard
from nlk_client.model.inviting import Inviting
from nlk_client.model.learning import Learning, WayOn
from nlk_client.model.lessons import Lessons
from nlk_client.model.mover import Mover
from nlk_client.model.open_dialog import LIST_REQUESTS, Confirmation, OpenDialog
from nlk_client.model.review import Remember, remember_in_file, review_game
from nlk_client.model.scene import Display, Scene
from nlk_client.model.stand_in import StandIn
from nlk_client.session.config import Reach
from nlk_client.session.hints import Hint, hint_for, suggestion
from nlk_client.session.questions import Unanswered
from nlk_client.session.searcher import SearchFailed
from nlk_client.session.session import Arrival, Decision, Happened, News, ReachChanged, Session
from nlk_client.state.client import place_to_join
from nlk_client.state.game import Aids, GameState
from nlk_client.text.host_errors import error_text
from nlk_client.text.qr_code import qr_image
from nlk_client.text.style import Style
from nlk_client.text.tables import cost_of_moving
from nlk_net.game import Move
from nlk_net.game.events import Ended
from nlk_net.protocol import requests
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import (
    DeviceCode,
    DeviceInfo,
    Devices,
    Error,
    Games,
    GameSummary,
    KeptProgress,
    KeyReplaced,
    Left,
    Pong,
    Prompt,
    Said,
    SignInRequest,
    SignInRequests,
    Standings,
    TableInfo,
    Tables,
    Welcome,
)
from nlk_net.protocol.requests import Join, Request

_MOST_UNSENT = 1000  # This many commands may wait for a host that does not read.
_MOST_UNSTARTED = 10  # A task starts at once, and there is at most one of each kind.

Task: TypeAlias = Callable[[], Awaitable[None]]
CoachWork: TypeAlias = Callable[[CoachBoard], Awaitable[None]]


class Model:
    """The model follows a session's news into a scene and notices, and does what the actions ask.

    Every change ends in `refresh`, which has the presenter draw again.
    """

    def __init__(self, session: Session, display: Display, style: Style) -> None:
        self.session = session
        self.state = session.state
        self.scene = Scene(style=style)
        self.board: CoachBoard | None = None  # While there is one, it is shown in front.
        self.dialog: OpenDialog | None = None
        self.confirmation: Confirmation | None = None
        self.learning: Learning | None = None
        self.mover = Mover(session, self.request)
        self.at_host = AtHost(self.send, session.questions)
        self.devices: tuple[DeviceInfo, ...] = ()  # They were listed last.
        self.sign_in_requests: tuple[SignInRequest, ...] = ()  # Only the operator gets any.

        # The player can switch these settings while they play.
        self.bell = session.preferences.bell
        self.aids = session.preferences.aids
        self.drill = session.preferences.drill
        self.chosen_language = ""
        self.lessons: Lessons | None = None
        if session.preferences.lessons:
            self.lessons = Lessons(session.preferences.lessons_given)

        self.last_action = ""
        self.unanswered = 0  # The host has not yet served this many requests.
        self.leaving = False
        # Reading trio's clock this way also works from Textual's side.
        self.now = trio.lowlevel.current_clock().current_time
        self.inviting = Inviting(session, self.scene, self.send, self.now)

        # A code is slow to make, and other visitors can push it out of the cache that all share.
        self.qr_image = lru_cache(maxsize=1)(qr_image)

        self._display = display
        self._to_send, self._outgoing = trio.open_memory_channel[Sequence[Request]](_MOST_UNSENT)
        self._to_start, self._tasks = trio.open_memory_channel[Task](_MOST_UNSTARTED)
        self._told_table: TableInfo | None = None
        self._told_guest_notice: Phrase | None = None
        self._timed_out = False
        self._just_welcomed = False  # No `table` has come since the last `welcome`.
        self._lost_seat = False
        self._last_prompt: Prompt | None = None
        self._hint: Hint | None = None
        self._hints_are_prepared = False
        self._prompt_searched: Prompt | None = None
        self._hinting = trio.CancelScope()
        self._reviewing = trio.CancelScope()
        self._awaiting_forced_move = trio.CancelScope()
        self._stand_in = StandIn()
        self._has_come_back = False  # What a bot played is told once the host has heard of it.

    @property
    def shown(self) -> Scene:
        """Return the coach's scene if it is in front, or else the table's."""
        return self.board.scene if self.board else self.scene

    @property
    def in_own_game(self) -> bool:
        """Return whether the player has a seat in a game that is going on."""
        table = self.state.table
        return table is not None and table.playing and table.seat is not None

    @property
    def may_still_lose(self) -> bool:
        """Return whether leaving now would hand a bot a game that the player has not survived."""
        game = self.state.game
        return self.in_own_game and not (game and (game.ended or game.seat in game.out))

    @property
    def is_among_house_bots(self) -> bool:
        """Return whether the player sits at a table at which seeing its cards harms nobody."""
        table = self.state.table
        if self.session.config.alone:
            return True
        if table is None or table.seat is None or table.ladder:
            return False
        return all(seat.level or place == table.seat for place, seat in enumerate(table.players))

    @property
    def hint_pending(self) -> bool:
        return self.scene.prompt is not None and self.scene.prompt is self._prompt_searched

    async def run(self) -> None:
        """Follow the session until the player leaves or their games are over.

        Raises `ClientError` if play cannot go on.
        """
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._send_until_player_leaves, nursery.cancel_scope)
            nursery.start_soon(self._start_tasks, nursery)
            while not self.session.finished:
                await self._follow(await self.session.next())
                self.refresh()
            nursery.cancel_scope.cancel()

    def refresh(self) -> None:
        """Bring the scene up to date with the session, and have it drawn."""
        scene, state = self.scene, self.state
        scene.table, scene.game, scene.verdict = state.table, state.game, state.verdict
        scene.aids = self.aids if self.is_among_house_bots else Aids.NONE
        scene.own_name = state.name
        is_covered = self.board is not None or self.dialog is not None
        scene.banner = banner_for(
            self.session,
            scene,
            self.sign_in_requests,
            is_covered=is_covered,
            lost_seat=self._lost_seat,
            has_new_link=self.inviting.has_new_link,
        )
        if self.learning and self.learning.friends_are_ready and not scene.banner:
            scene.banner = friends_are_ready(can_deal=self.learning.friends_can_deal)
        self.shown.banner = scene.banner
        scene.lesson = self.lessons.shown if self.lessons else None
        self._display.redraw()

    def tell(self, notice: notices.Notice) -> None:
        self.scene.keep(notice)
        self._display.tell(notice)

    def say(self, words: Words) -> None:
        self.tell(notices.Remark(words))

    # The effects of actions are made from the methods below.

    def send(self, *asked: Request) -> None:
        if self.leaving:
            return
        try:
            self._to_send.send_nowait(asked)
        except trio.WouldBlock:
            # The connection is about to be given up, and that also loses what has been queued.
            self.say(later("The host has stopped answering."))

    def request(self, *asked: Request) -> None:
        """Send requests, and count them in `unanswered` until the host has served them all."""
        self.unanswered += 1
        self.send(*asked, requests.Ping())

    def play(self, move: Move) -> None:
        assert self.scene.prompt
        self.send(requests.Move(self.scene.prompt.turn, move))
        if self.scene.paused_at is not None:
            self.say(later("Your move will be played when the pause ends."))
        self._close_prompt()

    def move_to(self, wanted: Join, then: Callable[[], None] | None = None) -> None:
        """Join another table, after asking if that would abandon a game. Call `then` once there."""
        go = partial(self.mover.join, wanted, then)
        if not self.may_still_lose or self.mover.is_at(wanted):
            go()
            return
        assert self.state.table
        warning = Phrase(cost_of_moving, self.state.table)
        self.ask_first(Confirmation(warning, later("Leave the game"), go))

    def leave(self) -> None:
        """Have `run` return, once all that is queued has been sent."""
        self.leaving = True
        self._to_send.close()

    def show_presence(self) -> None:
        """Tell the host that the player is back, if their time had run out."""
        if not self._timed_out:
            return
        self._timed_out = False
        if self.session.playback.behind:
            self.session.playback.skip()
        self._has_come_back = True
        self.request(requests.Back())
        if self.scene.prompt is None:
            self.say(later("Welcome back."))

    def open_dialog(self, dialog: OpenDialog) -> None:
        self.dialog = dialog
        if dialog.name == "invite":
            self.inviting.has_new_link = False
        if self.session.offline:
            dialog.wanted.clear()
        self._ask_for_next_list()

    def ask_first(self, confirmation: Confirmation) -> None:
        assert self.state.table
        self.confirmation = confirmation
        self.open_dialog(OpenDialog("confirm", self.state.table))

    def give_hint(self) -> None:
        if not self.hint_pending:
            self._prompt_searched = self.scene.prompt
            self._hinting.cancel()
            self._hinting = trio.CancelScope()
            self._to_start.send_nowait(partial(self._give_hint, self._hinting))

    def start_review(self, stored: GameSummary | None = None) -> None:
        """Review one of the player's stored games, or else the one that has just ended."""
        self._start_coach(partial(self._review, stored), later("Review"))

    def start_puzzles(self) -> None:
        at_host = self.at_host
        work = partial(give_puzzles, lost_games=at_host.lost_games, scores=at_host, random=Random())
        self._start_coach(work, later("Puzzle"))

    def _start_coach(self, work: CoachWork, title: Phrase) -> None:
        self._reviewing.cancel()
        self._reviewing = trio.CancelScope()
        board = self._open_board(Aids.ALL)
        board.title = title
        board.scene.game = None  # A game that is going on must not be shown with open hands.
        self._to_start.send_nowait(partial(self._coach, work, board, self._reviewing))

    def start_tutorial(self, first_step: int) -> None:
        if self.learning is None:
            self._reviewing.cancel()
            self.learning = Learning(self._open_board(Aids.NONE), self.mover.friends_table)
            self._to_start.send_nowait(partial(self._learn, self.learning, first_step))

    # The methods below run as the model's own tasks.

    async def _send_until_player_leaves(self, running: trio.CancelScope) -> None:
        async for asked in self._outgoing:
            await self.session.send(*asked)
        running.cancel()

    async def _start_tasks(self, nursery: trio.Nursery) -> None:
        """Start each search or wait as a task of its own, so that no move waits for one."""
        async for task in self._tasks:
            nursery.start_soon(task)

    async def _give_hint(self, scope: trio.CancelScope) -> None:
        scene, hint = self.scene, self._hint
        prompt, game = scene.prompt, scene.game
        if prompt is None or game is None:
            return
        if hint is None or hint.prompt is not prompt:
            with scope:
                searcher, among_people = self.session.searcher, game.levels.count("person") != 1
                hint = await hint_for(
                    prompt, game, searcher, self._say_now, among_people=among_people
                )
        if scope.cancel_called or scene.prompt is not prompt:
            return  # The game has moved on meanwhile.
        self._hint, self._prompt_searched = hint, None
        if hint:
            self.say(Phrase(hint.words, scene.style))
            scene.suggest(hint.move)
        self.refresh()

    def _say_now(self, words: Words) -> None:
        self.say(words)
        self.refresh()

    async def _make_forced_move(self, seconds: float, scope: trio.CancelScope) -> None:
        """Make the prompt's only move, unless the prompt is closed in time."""
        with scope:
            await trio.sleep(seconds)
        if not scope.cancel_called:
            assert self.scene.prompt
            self.session.hurries_turn = True
            self.play(self.scene.prompt.legal[0])
            self.refresh()

    async def _learn(self, learning: Learning, first_step: int) -> None:
        way_on = await learning.run(self.state.name, first_step, self.send)
        self.learning = None
        if way_on is WayOn.FRIENDS:
            self.move_to(self.mover.friends_table)
        elif not self.in_own_game:
            self.request(self.state.ready())
        self._close_board(learning.board)

    async def _coach(self, work: CoachWork, board: CoachBoard, scope: trio.CancelScope) -> None:
        try:
            with scope, suppress(Stop):
                await work(board)
        except SearchFailed as failure:
            self.say(str(failure))
        except Unanswered as problem:
            self.say(problem.words)
        self._close_board(board)

    async def _review(self, stored: GameSummary | None, board: CoachBoard) -> None:
        config, game = self.session.config, self.state.game
        if stored:
            with board.searching():
                game = await self.at_host.game(stored)
        if game is None or game.ended is None:
            return  # The next game has been dealt meanwhile.
        remember: Remember | None = remember_in_file if config.records else None
        await review_game(board, game, self.at_host.remember if config.scores_at_host else remember)

    async def _drill(self, game: GameState) -> None:
        if self.board:
            return
        board = self._open_board(Aids.NONE)
        board.title = later("Memory drill")
        scores = self.at_host if self.session.config.scores_at_host else ScoresInFile()
        self._reviewing = trio.CancelScope()  # A puzzle or the tutorial may take its place.
        with self._reviewing, suppress(Stop):
            await drill(board, game, scores, self.say)
        self._close_board(board)

    def _open_board(self, aids: Aids) -> CoachBoard:
        pace, searcher = self.session.playback.pace, self.session.searcher
        self.board = CoachBoard(self._display, self.scene.style, pace, searcher, aids)
        self.board.scene.game = self.state.game
        return self.board

    def _close_board(self, board: CoachBoard) -> None:
        if self.board is board:
            self.board = None
            self.refresh()

    # The methods below follow the session's news.

    async def _follow(self, news: News) -> None:
        match news:
            case Welcome():
                self._welcomed(news)
            case Left():
                self._forget_game()
            case Arrival():
                self._arrived(news)
            case TableInfo():
                self._table_changed(news)
            case Happened():
                await self._happened(news)
            case Decision():
                self._ask_for_move(news)
            case Said(name, text):
                self.tell(notices.ChatLine(name, text, self.now()))
            case Tables() if self.learning:
                self.learning.see(news)
            case Tables() | Standings() | Devices() | DeviceCode() | Games() | KeptProgress():
                if isinstance(news, Devices):
                    self.devices = news.devices
                if self.dialog and self.dialog.take(news):
                    self._ask_for_next_list()
            case ReachChanged(before):
                self._reach_changed(before)
            case KeyReplaced():
                self.inviting.key_replaced()
            case SignInRequests(waiting):
                self.sign_in_requests = waiting
            case Pong():
                self.unanswered = max(0, self.unanswered - 1)
                if self._has_come_back:
                    self._tell_of_stand_in()
            case Error():
                self._refused_by_host(news)
            case Phrase():
                self.say(news)

    def _reach_changed(self, before: Reach) -> None:
        self.inviting.show_link()
        if self._told_table and self.session.config.hosting:
            self._tell_how_to_join(before)
            self.inviting.notice_dead_tunnel(before)

    def _tell_how_to_join(self, before: Reach | None) -> None:
        assert self.state.table
        reach = self.session.reach
        for notice in table_news.invitation(reach, self.scene.web_address, before):
            self.tell(notice)
        if reach.tunnel != "open":
            return
        if self.in_own_game or self.dialog or self.board:
            self.inviting.has_new_link = True
        else:
            self.open_dialog(OpenDialog("invite", self.state.table, asked_for=False))

    def _welcomed(self, welcome: Welcome) -> None:
        # What was asked over a lost connection is never answered.
        self.unanswered = 0
        self._just_welcomed = True
        self._ask_for_next_list()
        if welcome.table is None:
            self._forget_game()
        elif self._told_table:
            self._tell_if_guest()

    def _tell_if_guest(self) -> None:
        """Say why the player is a guest, unless they only watch or have just been told."""
        notice = None if self.state.watching else self.session.client.guest_notice
        if notice and notice is not self._told_guest_notice:
            self.say(notice)
            self.scene.warning = notice
        self._told_guest_notice = notice

    def _forget_game(self) -> None:
        self._close_prompt()
        self.scene.waiting = self.scene.deadline = None
        self.scene.latest = []

    def _arrived(self, arrival: Arrival) -> None:
        table, before = arrival.table, self._told_table
        self._told_table = table
        self._just_welcomed = self._lost_seat = False
        self._set_countdown(table)
        self.inviting.show_link()
        if before and place_to_join(before) != place_to_join(table):
            self.scene.notices.clear()
            self.scene.chat_lines.clear()
            self.scene.history.clear()
            self._told_guest_notice = None
            self.dialog = None
        join, first = self.session.client.join, before is None
        news = table_news.introduction(
            table, join, self.state.name, resumed=arrival.resumed, first=first
        )
        for notice in [notices.Arrived(table), *news]:
            self.tell(notice)
        if first and self.session.config.hosting:
            self._tell_how_to_join(None)
        self._tell_if_guest()
        self.mover.arrived()

    def _table_changed(self, table: TableInfo) -> None:
        before, self._told_table = self._told_table, table
        assert before
        if not table.playing:
            # A host that was restored from a backup may have called the game off, with no `ended`.
            self._close_prompt()
            self.scene.waiting = None
        self._set_countdown(table)
        if self.session.finished:
            return
        was_away, self._just_welcomed = self._just_welcomed, False
        if table.seat is not None or table.ladder:
            self._lost_seat = False
        elif before.seat is not None:
            self._lost_seat = True
        silenced = {*table.muted, *(kicked.name for kicked in table.kicked)}
        if silenced:
            self.scene.chat_lines.discard(lambda line: line.name in silenced)
        for notice in table_news.changes(before, table, self.state.name, was_away=was_away):
            self.tell(notice)
        self.inviting.pause_for_friends()
        match_just_ended = before.playing and table.match_loser is not None
        # A watcher may be a television, on which nobody would close the dialog.
        if match_just_ended and not (self.dialog or self.board or self.state.watching):
            self.open_dialog(OpenDialog("podium", table, asked_for=False))

    def _set_countdown(self, table: TableInfo) -> None:
        self.scene.follow_pause(table.pause_ends_in, self.session.playback.arrived_at)
        if not table.playing:
            seconds = table.wait_ends_in if table.starts_in is None else table.starts_in
            self.scene.deadline = self.session.deadline_in(seconds)

    async def _happened(self, news: Happened) -> None:
        self._close_prompt()
        game = self.state.game
        if game is None:
            return
        self.scene.game = game
        self.scene.waiting = news.waiting if news.waiting in range(len(game.names)) else None
        self.scene.set_deadline(news.deadline, self.session.playback.arrived_at)
        playback = self.session.playback
        pace = 0 if playback.skipping else playback.pace
        self.scene.show_events([] if news.replay else news.events, self.now(), pace)
        self._tell_events(news, game)
        if news.deals and game.seat is not None:
            self._clear_for_new_game()
        if news.stood_in is not None:
            self._stand_in.began(game, news.stood_in)
        if news.stood_in is not None or game.ended:
            self._tell_of_stand_in()
        if self.lessons and not news.replay:
            for event in news.events:
                self.lessons.follow(event, game, self.now())
        if news.names_trumps and self.drill and self.is_among_house_bots:
            await self._drill(game)

    def _clear_for_new_game(self) -> None:
        if self.dialog and not self.dialog.asked_for:
            self.dialog = None
        if not self.learning:  # A game against bots waits behind the tutorial.
            self._reviewing.cancel()
            self.board = None

    def _tell_of_stand_in(self) -> None:
        self._has_come_back = False
        if report := self._stand_in.report(self.state.game, self.scene.style):
            self.tell(notices.TableNews(report))
            self.scene.warning = report

    def _tell_events(self, news: Happened, game: GameState) -> None:
        for event in news.events:
            self.tell(notices.Happening(event, game))
            if isinstance(event, Ended):
                self.scene.history.add(notices.Result(game))
                if game.out:
                    self.tell(notices.OrderOut(game))
                if self.state.verdict:
                    self.tell(notices.ShuffleChecked(self.state.verdict))
        if news.replay and not (self.state.followed or game.ended):
            self.tell(notices.Position(later("The game so far has come to this.")))

    def _ask_for_move(self, decision: Decision) -> None:
        scene, prompt, last = self.scene, decision.prompt, self._last_prompt
        # After a reconnection the same decision is asked again, and a hint for it still holds.
        if last is None or (last.turn, last.view) != (prompt.turn, prompt.view):
            scene.suggested = suggestion(prompt)
        scene.prompt = self._last_prompt = prompt
        scene.set_deadline(decision.deadline, self.session.playback.arrived_at)
        scene.forced_after = decision.forced_after
        self._awaiting_forced_move.cancel()
        if decision.forced_after is not None:
            self._awaiting_forced_move = trio.CancelScope()
            task = partial(
                self._make_forced_move, decision.forced_after, self._awaiting_forced_move
            )
            self._to_start.send_nowait(task)
        if self.lessons and scene.game:
            self.lessons.prepare_for(prompt, scene.game, self.now())
        if self.bell:
            self._display.ring()
        # At a pace of 0 a script is playing, which would not gain by this.
        if not self._hints_are_prepared and self.session.playback.pace > 0:
            self._hints_are_prepared = True
            self._to_start.send_nowait(self.session.searcher.prepare_hints)

    def _close_prompt(self) -> None:
        if self.scene.prompt:
            self._hinting.cancel()  # Others may be waiting for the searcher.
            self._awaiting_forced_move.cancel()
            self.scene.prompt = self.scene.deadline = self.scene.forced_after = None

    def _ask_for_next_list(self) -> None:
        if self.dialog and self.dialog.wanted:
            self.send(self.dialog.wanted[0])

    def _refused_by_host(self, error: Error) -> None:
        self.say(Phrase(error_text, error))
        if self.dialog and error.re:
            self.dialog.problem = Phrase(error_text, error)
        if error.code == Code.TIMEOUT:
            if game := self.state.game:
                self._stand_in.began(game, len(game.events))
            self._timed_out = True
            self._close_prompt()
        if error.re == "join":
            self.mover.go_back()
        if self.dialog and error.re in LIST_REQUESTS:
            self.dialog.wanted.clear()
