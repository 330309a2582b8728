"""The line client's loop: the news on one side, the player's lines on the other."""

from contextlib import suppress

import trio
from msgspec.structs import replace

from nlk_client.coach.board import Stop
from nlk_client.coach.drill import drill
from nlk_client.coach.review import Review
from nlk_client.errors import ClientError
from nlk_client.i18n import tr
from nlk_client.line import commands
from nlk_client.line.coaching import LineBoard, offer_to_play_on, report
from nlk_client.line.commands import BadInput, Command
from nlk_client.line.console import Console, Line
from nlk_client.line.presenter import BetweenGames, Lesson, Presenter
from nlk_client.session.hints import hint
from nlk_client.session.session import Decision, Happened, News, Notice, Session
from nlk_client.state.game import GameState
from nlk_client.text.rules import all_house_rules, house_rules, one_screen
from nlk_client.text.standings import host_standings, table_standings
from nlk_client.text.tables import NO_HINTS, NOTHING_TO_REVIEW
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import Pong, Prompt, Said, Standings, TableInfo, Welcome
from nlk_net.protocol.requests import GetStandings, Ping, Request

_QUIET_SECONDS = 3  # before the client says whose move it is waiting for
_SHOWN = 20  # of a host's standings


class LineClient:
    def __init__(self, session: Session, console: Console) -> None:
        self._session = session
        self._state = session.state
        self._console = console
        self._presenter = Presenter(console, session)
        self._unanswered = 0  # pings; one follows each request, so its pong says that it is done
        self._lesson_read = trio.Event()
        self._progress = trio.Event()
        self._warned = False
        self._reviewing = trio.CancelScope()
        self._to_drill, self._for_drill = trio.open_memory_channel[Line](0)
        self._done = trio.CancelScope()

    async def run(self) -> None:
        """Play until the player leaves or the games are over. Raises `ClientError`."""
        with self._done:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._read_lines)
                while not self._session.finished:
                    await self._follow(await self._next())
                    self._progress.set()
                nursery.cancel_scope.cancel()

    async def _next(self) -> News:
        playback = self._session.playback
        with trio.move_on_after(_QUIET_SECONDS) as quiet:
            await playback.wait()
        if quiet.cancelled_caught and not self._session.offline:
            self._presenter.say_who_is_awaited()
        return await self._session.next()

    async def _follow(self, news: News) -> None:
        match news:
            case Welcome():
                self._unanswered = 0
            # One command may change the table many times; only the outcome is news.
            case TableInfo() if self._session.finished:
                pass
            case Standings():
                self._console.show(
                    *host_standings(
                        replace(news, players=news.players[:_SHOWN]), self._console.style
                    )
                )
            case TableInfo(playing=playing) if playing or not self._unanswered:
                self._presenter.table_news()
            case Pong() if self._unanswered:
                self._unanswered -= 1
                self._presenter.table_news()
            case Happened(lessons=lessons):
                self._presenter.happened(news)
                for lesson in lessons:
                    self._lesson_read = trio.Event()
                    self._presenter.teach(lesson)
                    self._progress.set()
                    await self._lesson_read.wait()
                if news.deals and self._state.game and self._state.game.seat is not None:
                    self._reviewing.cancel()
                if news.names_trumps and self._session.drill and self._state.game:
                    board = LineBoard(
                        self._console, 0, self._session.searcher, self._line_for_drill
                    )
                    with suppress(Stop):
                        await drill(board, self._state.game, board.say)
            case Decision():
                self._presenter.ask_move(news)
                if self._session.preferences.bell:
                    self._console.ring()
            case Said(name, text):
                self._console.show(f"<{name}> {text}")
            case Notice(text, error):
                if error and error.code == Code.TIMEOUT:
                    self._presenter.close_prompt()
                self._console.show(text)

    async def _line_for_drill(self) -> Line:
        self._progress.set()
        return await self._for_drill.receive()

    async def _review(self, game: GameState) -> None:
        """It reads its own lines, until the player closes it or is dealt in."""
        board = LineBoard(self._console, self._session.playback.pace, self._session.searcher)
        self._reviewing, self._presenter.coaching = trio.CancelScope(), True
        with self._reviewing, suppress(Stop):
            try:
                review = await Review.of(game, board.searcher, board.tell_progress)
            except ValueError:
                board.say(tr("This game does not follow rules that this nlk knows."))
                raise Stop from None
            self._console.show(*report(review, board.style))
            if self._session.preferences.records:
                review.remember(board.say)
            await offer_to_play_on(board, review)
        self._presenter.coaching = False
        if not self._reviewing.cancelled_caught:
            self._presenter.table_news()

    async def _read_lines(self) -> None:
        await self._wait_until_settled()
        while line := await self._console.read():
            command = commands.read_command(line.text)
            self._warned &= command is not None and command.name == "quit"
            if await self._session.show_presence() and self._console.question is None:
                self._console.show(tr("Welcome back."))
            if not self._console.interactive:
                await self._wait_for_turn_of(command)
                line = Line(line.text, self._console.question)
            try:
                await self._run_command(command) if command else await self._answer(line)
            except BadInput as error:
                self._console.show(str(error))
        await self._end_of_input()

    async def _end_of_input(self) -> None:
        session = self._session
        if session.preferences.games:
            # There may be no more questions, as for a watcher.
            await self._wait_for_turn_of(None)
        elif not self._console.interactive:
            session.playback.set_pace(0)
            await self._request()
            await self._wait_until_settled()
            if session.offline:
                raise ClientError.say("{reason} Join again later.", reason=session.offline.reason)
        self._console.show(tr("End of input: leaving the table."))
        self._done.cancel()

    async def _wait_for_turn_of(self, command: Command | None) -> None:
        """Hold a script's line until there is a question for it to answer."""
        await self._wait_until_settled()
        while not self._is_due(command):
            await self._wait_for_progress()

    def _is_due(self, command: Command | None) -> bool:
        question = self._console.question
        if command and (command.name not in commands.BETWEEN_GAMES or self._state.watching):
            return not (self._session.offline and command.name == "say")
        if self._session.offline:
            return False
        if isinstance(question, BetweenGames):
            return command is not None or not self._state.said_ready
        return question is not None

    async def _wait_until_settled(self) -> None:
        while (self._unanswered and not self._session.offline) or self._state.table is None:
            await self._wait_for_progress()

    async def _wait_for_progress(self) -> None:
        self._progress = trio.Event()
        await self._progress.wait()

    async def _request(self, *requests: Request) -> None:
        self._unanswered += 1
        await self._session.request(*requests, Ping())

    async def _run_command(self, command: Command) -> None:
        show, question, style = self._console.show, self._console.question, self._console.style
        match command:
            case Command("quit") if self._would_stop_host():
                show(tr("Leaving stops the host for everybody. Type quit again to do so."))
            case Command("quit"):
                self._done.cancel()
            case Command("help"):
                show(*commands.help_lines(style))
            case Command("rules"):
                show(*one_screen(), *house_rules(self._state.rules))
            case Command("rule", ""):
                show(*style.columns(all_house_rules()))
            case Command("table"):
                self._presenter.show_again()
            case Command("pace", seconds):
                self._session.playback.set_pace(commands.pace(seconds))
            case Command("skip"):
                self._session.playback.skip()
            case Command("drill" | "aids") if not self._session.preferences.alone:
                show(tr("That is for playing alone, with `nlk play`."))
            case Command("drill"):
                show(self._session.switch_drill())
            case Command("aids"):
                show(self._session.switch_aids())
            case Command("review") if self._session.can_review and self._state.game:
                await self._review(self._state.game)
            case Command("review"):
                show(tr(NOTHING_TO_REVIEW))
            case Command("hint") if not self._session.has_hints:
                show(tr(NO_HINTS))
            case Command("hint") if isinstance(question, Prompt) and self._state.game:
                move, words = await hint(question, self._state.game, style, self._session.searcher)
                if self._console.question is question:
                    show(words)
                    self._presenter.suggest(move)
            case Command("hint"):
                show(tr("Ask for a hint when it is your move."))
            case _ if self._session.offline:
                show(tr("Not sent: there is no connection yet."))
            case Command("standings"):
                show(*table_standings(self._state.table, style) if self._state.table else [])
                if not self._session.preferences.alone:
                    await self._request(GetStandings(), GetStandings(all_time=True))
            case Command(name) if name in commands.FOR_THE_OWNER:
                await self._request(commands.owner_request(command))
            case Command("say", text):
                await self._session.client.send(commands.chat(text))
            case _ if self._state.watching:
                show(tr("You are watching. To play, quit and join without --watch."))
            case _ if not isinstance(question, BetweenGames):
                show(tr("A game is on, and that works only between games."))
            case _:
                await self._request(
                    *commands.lobby_requests(command, self._state, self._session.preferences.level)
                )

    def _would_stop_host(self) -> bool:
        warned, self._warned = self._warned, True
        return self._session.preferences.invitation is not None and not warned

    async def _answer(self, line: Line) -> None:
        question, text = self._console.question, line.text.strip()
        if question is None:
            if text:
                raise BadInput(tr("It is not your move. To chat, type say and your words."))
        elif line.question != question:
            raise BadInput(tr("You began that line before this question, so it was not used."))
        elif isinstance(question, Prompt):
            await self._move(question, text)
        elif isinstance(question, LineBoard):
            self._console.ask(None)  # so that a script's next line waits for the next question
            await self._to_drill.send(line)
        elif isinstance(question, Lesson):
            self._console.ask(None)
            self._lesson_read.set()
        elif text:
            raise BadInput(tr("That is no command. Enter gets you ready; help lists the rest."))
        else:
            await self._run_command(Command("ready", ""))

    async def _move(self, prompt: Prompt, text: str) -> None:
        assert self._state.game
        names, style = self._state.game.names, self._console.style
        move = commands.move(text, prompt, names, style) if text else self._presenter.suggested
        self._console.ask(None)
        await self._session.answer(prompt, move)
