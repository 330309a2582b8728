"""One visitor's time at the host. It outlasts a reload or a locked screen."""

import math
from typing import Any
from urllib.parse import urlencode

import trio

from nlk_client import i18n
from nlk_client.i18n import tr
from nlk_client.scene import table_form
from nlk_client.scene.actions import Answer, Command, Play
from nlk_client.scene.controls import Controls
from nlk_client.scene.presenter import Presenter
from nlk_client.session.session import Session
from nlk_client.state.client import name_to_join
from nlk_client.text.rules import Lessons
from nlk_client.text.style import Style
from nlk_client.web.dialogs import Dialogs, invitation
from nlk_client.web.messages import Failure, PageSettings, Tap, View
from nlk_client.web.view import build_view
from nlk_client.web.words import page_words
from nlk_net.game.cards import ORDER
from nlk_net.game.moves import card_verb
from nlk_net.protocol import requests
from nlk_net.protocol.limits import MAIN_TABLE, MAX_CHAT
from nlk_net.protocol.replies import Standings, Tables
from nlk_net.text import MAX_NAME, BadName, clean_name, harmless

# How long a visit goes on with no page. In a game the others wait meanwhile, so it is short.
LINGER_SECONDS = 300
LINGER_IN_GAME_SECONDS = 15

_COMMANDS = {
    command.name.lower(): command
    for command in (
        *(Command.HINT, Command.SKIP, Command.FASTER, Command.SLOWER),
        *(Command.UNREADY, Command.SIT, Command.FILL, Command.START, Command.REVIEW),
        *(Command.ADD_BOT, Command.ADD_EASY_BOT, Command.ADD_HARD_BOT, Command.ADD_EXPERT_BOT),
    )
}
_ASKED_ON_OPENING: dict[str, list[requests.Request]] = {
    "tables": [requests.ListTables()],
    "standings": [
        requests.GetStandings(),
        requests.GetStandings(all_time=True),
        requests.GetStandings(ladder=True),
    ],
}


class Visit:
    def __init__(self, session: Session, settings: PageSettings, site: str) -> None:
        """`site` is the page's address, as friends would open it."""
        self.session = session
        self.changed = trio.Event()
        self.ending: Failure | None = None  # why it is over
        self.page: object = None  # that shows it now
        self._presenter = Presenter(session, self)
        self._controls = Controls(self._presenter)
        self._dialogs = Dialogs(self._presenter, lambda: site + self._query(watch=False))
        self._site = site
        self._chosen_language = settings.language
        self._words = page_words()
        self._wanted: requests.Join | None = None
        self._unseen_since: float | None = None  # until a first page has come and gone
        self._running = trio.move_on_at(trio.current_time() + LINGER_IN_GAME_SECONDS)
        session.lessons = Lessons(guided=False) if settings.lessons else None

    async def run(self) -> bool:
        """Returns whether the visitor chose to leave. Raises `ClientError`."""
        with self._running:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._presenter.run)
                await self._controls.run()
                nursery.cancel_scope.cancel()
            return True
        return False

    def stop(self) -> None:
        """The host keeps the seat, as after any lost link."""
        self._running.cancel()

    def leave(self) -> None:
        self._controls.leave()

    def end(self, ending: Failure) -> None:
        self.ending = ending
        self.redraw()

    def attach(self, page: object) -> None:
        self.page = page
        self.redraw()

    def detach(self, page: object) -> None:
        if self.page is page:
            self.page, self._unseen_since = None, trio.current_time()
            self.redraw()

    def go_to(self, join: requests.Join) -> None:
        """Where a link leads. It takes nobody out of a game."""
        self._wanted = join
        self._presenter.refresh()

    def redraw(self) -> None:
        table = self._presenter.scene.table
        in_game = table is not None and table.playing and table.seat is not None
        if table and (wanted := self._wanted):
            self._wanted = None
            if not in_game:
                self._controls.join(wanted)
        if self.page:
            self._running.deadline = math.inf
        elif self._unseen_since is not None:
            linger = LINGER_IN_GAME_SECONDS if in_game else LINGER_SECONDS
            self._running.deadline = self._unseen_since + linger
        changed, self.changed = self.changed, trio.Event()
        changed.set()

    def ring(self) -> None:
        """The page itself buzzes at a call."""

    def show_list(self, page: Tables | Standings) -> None:
        # A host with no ladder may answer that request with the evening's again.
        key = (page.all_time, page.ladder) if isinstance(page, Standings) else None
        self._dialogs.lists[key] = page

    def show_final_standings(self) -> None:
        # Nobody would close it on a television.
        if not (self._dialogs.name or self.session.state.watching or self._presenter.board):
            self._dialogs.open("standings")

    def view(self) -> View | None:
        self.session.translator.use()
        scene, session = self._presenter.scene, self.session
        if not scene.table:
            return None
        scene.now = trio.current_time()
        invites = session.state.watching and not scene.table.playing
        pace, lessons = session.playback.pace, bool(session.lessons)
        return build_view(
            self._presenter,
            dialog=self._dialogs.view(),
            invitation=invitation(self._site + self._query(watch=False)) if invites else None,
            query=self._query(watch=session.state.watching),
            settings=PageSettings(self._chosen_language, pace, lessons),
            words=self._words,
        )

    def tap(self, tap: Tap) -> None:
        self.session.translator.use()
        if self._presenter.scene.table:
            try:
                self._do(tap)
            except BadName as error:
                self._dialogs.problem = str(error)
            self._presenter.refresh()

    def _do(self, tap: Tap) -> None:
        controls, presenter, dialogs = self._controls, self._presenter, self._dialogs
        scene, table, name = presenter.shown, presenter.scene.table, harmless(tap.name)
        assert table
        match tap.action:
            case "move" if scene.prompt and scene.prompt.turn == tap.turn:
                controls.act(Play(name) if name in scene.prompt.legal else None)
            case "card" if name in ORDER and scene.prompt and scene.prompt.view.phase == 2:
                if (move := f"{card_verb(scene.prompt.legal)} {name}") not in scene.prompt.legal:
                    controls.act(Play(move))  # which says why not
            case "answer" if presenter.board and name in map(str, range(len(scene.choices))):
                controls.act(Answer(int(name)))
            case "quit" if presenter.board:
                controls.act(Command.QUIT)
            case "ready" if not (scene.prompt or presenter.board):
                scene.selected = 0
                controls.act(Command.PRESS)
            case action if action in _COMMANDS:
                controls.act(_COMMANDS[action])
            case "say" if name.strip():
                controls.request(requests.Chat(name.strip()[:MAX_CHAT]))
            case "open":
                dialogs.open(name)
                if name in _ASKED_ON_OPENING:
                    controls.request(*_ASKED_ON_OPENING[name])
            case "join" | "watch":
                controls.join(requests.Join(clean_name(name, tr), tap.action == "watch"))
                dialogs.open("")
            case "create" | "configure":
                self._submit(tap.values, name if tap.action == "create" else None)
            case "remove":
                seats = [n for n, p in enumerate(table.players) if p.level and p.name == name]
                controls.request(*map(requests.RemoveBot, seats))
            case "kick":
                controls.request(requests.Kick(name[:MAX_NAME]))
            case "mute" | "unmute":
                controls.request(requests.Mute(name[:MAX_NAME], tap.action == "mute"))
            case "lock" | "unlock":
                controls.request(requests.Lock(tap.action == "lock"))
            case "hints_on" | "hints_off":
                controls.request(requests.Hints(tap.action == "hints_off"))
            case "lessons":
                self.session.lessons = None if self.session.lessons else Lessons(guided=False)
                scene.lesson = ""
                presenter.unread_lessons.clear()
            case "lesson_read" if scene.lesson:
                scene.lesson = ""
            case "lesson_read" if presenter.unread_lessons:
                presenter.unread_lessons.popleft()
            case "language" if name in i18n.languages():
                self._chosen_language = name
                self.speak(name)
            case "leave":
                self.leave()
            case _:
                controls.act(None)

    def speak(self, language: str) -> None:
        """What was told in another language is cleared."""
        if language == self.session.translator.language:
            return
        self.session.translator.language = language
        scene = self._presenter.scene
        scene.style, scene.lesson, self._words = Style("utf-8"), "", page_words()
        scene.log.clear()
        self._presenter.unread_lessons.clear()
        self._presenter.refresh()

    def _submit(self, chosen: dict[str, str], new_name: str | None) -> None:
        values: dict[str, Any] = {
            name: next((v for v in field.labels if str(v) == chosen.get(name)), field.value)
            for name, field in table_form.fields(self._presenter.scene.table).items()
        }
        request = table_form.request_for(values, new_name)
        if isinstance(request, requests.Join):
            self._controls.join(request)
        else:
            self._controls.request(request)
        self._dialogs.open("")

    def _query(self, *, watch: bool) -> str:
        table = self._presenter.scene.table
        fields = {"table": name_to_join(table)} if table and table.table != MAIN_TABLE else {}
        query = urlencode(fields | ({"watch": "1"} if watch else {}))
        return query and f"?{query}"
