"""The line client's loop: the host's messages on one side, the player's lines on the other."""

import trio

from nlk_client.client import Client, Reconnecting
from nlk_client.errors import ClientError
from nlk_client.line import commands
from nlk_client.line.commands import BadCommand, Command
from nlk_client.line.console import Console, Line
from nlk_client.line.presenter import Lobby, Presenter
from nlk_client.notation import read_move
from nlk_client.playback import Playback
from nlk_client.teaching import ONE_SCREEN, all_house_rules, house_rules
from nlk_net.bots.levels import yardstick
from nlk_net.game.refusals import why_illegal
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import Error, Events, Pong, Prompt, Reply, Said, TableInfo, Welcome
from nlk_net.protocol.requests import Back, Join, Move, Ping, Request

_QUIET_SECONDS = 3  # before the client says whose move it is waiting for


class Session:
    def __init__(
        self,
        client: Client,
        console: Console,
        *,
        name: str,
        join: Join,
        games: int | None,
        pace: float,
    ) -> None:
        self._client = client
        self._console = console
        self._presenter = Presenter(console, name, join)
        self._state = self._presenter.state
        self._playback = Playback(pace)
        self._watching = join.watch
        self._games = games
        self._unanswered = 0  # pings, each sent behind requests to learn when they are done
        self._offline: Reconnecting | None = None
        self._timed_out = False
        self._progress = trio.Event()
        self._done = trio.CancelScope()

    async def run(self) -> None:
        """Play until the player leaves or the games are over. Raises `ClientError`."""
        failure = None
        with self._done:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._receive)
                nursery.start_soon(self._read_lines)
                try:
                    while self._state.games_over != self._games:
                        await self._follow(await self._next())
                        self._progress.set()
                except ClientError as error:
                    failure = error
                nursery.cancel_scope.cancel()
        if failure:
            raise failure

    async def _receive(self) -> None:
        try:
            while True:
                reply = await self._client.receive()
                if isinstance(reply, Said):  # talk does not wait behind the moves
                    self._console.show(f"<{reply.name}> {reply.text}")
                elif isinstance(reply, Reconnecting):
                    self._offline = reply
                    self._console.show(f"{reply.reason} Reconnecting...")
                    self._progress.set()
                else:
                    if isinstance(reply, Welcome):
                        self._offline = None
                    self._playback.put(reply)
        except ClientError as error:
            self._playback.fail(error)

    async def _next(self) -> Reply:
        with trio.move_on_after(_QUIET_SECONDS):
            return await self._playback.next()
        if self._playback.idle and not self._offline:
            self._presenter.say_who_is_awaited()
        return await self._playback.next()

    async def _follow(self, reply: Reply) -> None:
        match reply:
            case Welcome():
                self._unanswered = 0
                self._presenter.welcome(reply)
            case TableInfo():
                self._state.see_table(reply)
                if ready := self._state.ready_again():
                    await self._request(ready)
                # One command may change the table many times; only the outcome is news.
                if reply.playing or not self._unanswered:
                    self._presenter.table_news()
            case Pong() if self._unanswered:
                self._unanswered -= 1
                self._presenter.table_news()
            case Events():
                self._presenter.events(reply)
            case Prompt(turn, legal) if len(legal) == 1:
                if legal[0] == "take":
                    self._console.show("You have no card that beats it.")
                await self._client.send(Move(turn, legal[0]))
            case Prompt(seconds=seconds):
                used = round(trio.current_time() - self._playback.arrived_at)
                self._presenter.ask_move(reply, seconds and max(0, seconds - used))
            case Error(Code.TIMEOUT, message):
                self._timed_out = True
                self._presenter.close_prompt()
                self._console.show(f"{message} Press Enter to show that you are here.")
            case Error(code, message) if code != Code.STALE_TURN:
                self._console.show(message)

    async def _read_lines(self) -> None:
        await self._wait_until_settled()
        while line := await self._console.read():
            command = commands.read_command(line.text)
            if self._timed_out:
                self._timed_out = False
                await self._client.send(Back())
                if self._console.interactive and self._console.question is None:
                    self._console.show("Welcome back.")
            if not self._console.interactive:
                await self._wait_for_turn_of(command)
                line = Line(line.text, self._console.question)
            try:
                await self._obey(command) if command else await self._answer(line)
            except BadCommand as error:
                self._console.show(str(error))
        if self._games:
            # There may be no more questions, as for a watcher.
            await self._wait_for_turn_of(None)
        elif not self._console.interactive:
            self._playback.set_pace(0)
            await self._request()
            while self._unanswered and not self._offline:
                await self._wait_for_progress()
            if self._offline:
                self._playback.fail(ClientError(f"{self._offline.reason} Join again later."))
                return
        self._console.show("End of input: leaving the table.")
        self._done.cancel()

    async def _wait_for_turn_of(self, command: Command | None) -> None:
        """Hold a script's line until there is a question for it to answer."""
        await self._wait_until_settled()
        while not self._is_due(command):
            await self._wait_for_progress()

    def _is_due(self, command: Command | None) -> bool:
        question = self._console.question
        if command and (command.name in commands.ANY_TIME or self._watching):
            return not (self._offline and command.name == "say")
        if self._offline:
            return False
        if isinstance(question, Lobby):
            return command is not None or not self._state.said_ready
        return question is not None

    async def _wait_until_settled(self) -> None:
        while (self._unanswered and not self._offline) or self._state.table is None:
            await self._wait_for_progress()

    async def _wait_for_progress(self) -> None:
        self._progress = trio.Event()
        await self._progress.wait()

    async def _request(self, *requests: Request) -> None:
        self._unanswered += 1
        await self._client.send(*requests, Ping())

    async def _obey(self, command: Command) -> None:
        show = self._console.show
        match command:
            case Command("quit"):
                self._done.cancel()
            case Command("help"):
                show(*commands.HELP.splitlines())
            case Command("rules"):
                show(*ONE_SCREEN.splitlines()[:-2], *house_rules(self._state.rules))
            case Command("rule", ""):
                show(*self._console.style.columns(all_house_rules()))
            case Command("table"):
                self._presenter.show_again()
            case _ if self._offline:
                show("Not sent: there is no connection yet.")
            case Command("say", text):
                await self._client.send(commands.chat(text))
            case _ if self._watching:
                show("You are watching. To play, quit and join without --watch.")
            case _ if not isinstance(self._console.question, Lobby):
                show(f"A game is on, and {command.name} works only between games.")
            case _:
                await self._request(*commands.lobby_requests(command, self._state))

    async def _answer(self, line: Line) -> None:
        question, text = self._console.question, line.text.strip()
        if question is None:
            if text:
                raise BadCommand("It is not your move. To chat, type say and your words.")
        elif line.question != question:
            raise BadCommand("You began that line before this question, so it was not used.")
        elif isinstance(question, Prompt):
            await self._move(question, text)
        elif text:
            raise BadCommand("That is no command. Enter gets you ready; help lists the rest.")
        else:
            await self._obey(Command("ready", ""))

    async def _move(self, prompt: Prompt, text: str) -> None:
        assert self._state.game
        legal, view = prompt.legal, prompt.view
        names = self._state.game.names
        move = read_move(text, legal, view, names) if text else yardstick(legal, view)
        if move is None:
            what = "a card such as 10h" if view.phase == 2 else "a player's name"
            raise BadCommand(f"Type a number from 1 to {len(legal)}, {what}, or help.")
        if move not in legal:
            raise BadCommand(why_illegal(move, legal, view, self._console.style.card))
        self._console.ask(None)
        await self._client.send(Move(prompt.turn, move))
