"""The games and the scores of a player who has no files, which the host keeps with their account.

The scores are a `Progress` in JSON, as in `practice.json`. The host takes only a short text, so a
game is known by the start of its id, and only the latest games are noted.
"""

from collections.abc import AsyncGenerator, Callable, Container
from random import Random

import msgspec

from nlk_client.coach.progress import FORMAT, Progress
from nlk_client.coach.puzzles import LostGame
from nlk_client.coach.review import Review
from nlk_client.coach.stats import Outcome, Stats, add_up, company
from nlk_client.i18n import later, tr
from nlk_client.session.questions import Answer, Questions, Unanswered
from nlk_client.state.game import GameState
from nlk_net.game import Replay
from nlk_net.game.rules import STANDARD
from nlk_net.protocol import requests
from nlk_net.protocol.replies import Games, GameSummary, KeptProgress, StoredGame

_KEY_LENGTH = 8
_GAMES_NOTED = 60  # Puzzles come from no older games than these, so none that is solved returns.


def game_key(game_id: str) -> str:
    return game_id[:_KEY_LENGTH]


def read_scores(kept: KeptProgress) -> Progress | None:
    """Return the scores, or None if a newer version or another client has written the text."""
    try:
        progress = msgspec.json.decode(kept.text, type=Progress) if kept.text else Progress(FORMAT)
    except msgspec.DecodeError:
        return None
    return progress if progress.version == FORMAT else None


def stats_at_host(games: Games, progress: Progress) -> Stats:
    outcomes = [
        Outcome(
            level=company(game.levels, game.seat),
            players=len(game.names),
            lost=game.loser == game.seat,
            mistakes=progress.mistakes.get(game_key(game.game)),
        )
        for game in reversed(games.games)
        if game.names
    ]
    return add_up(outcomes, progress)


class AtHost:
    """It serves as `Scores`. Its methods for games raise `Unanswered`."""

    def __init__(self, send: Callable[[requests.Request], None], questions: Questions) -> None:
        self._send = send
        self._questions = questions

    async def read(self, warn: Callable[[str], None]) -> Progress:
        return await self._read(warn) or Progress(FORMAT)

    async def update(
        self, change: Callable[[Progress], None], warn: Callable[[str], None]
    ) -> Progress:
        kept = await self._read(warn)
        progress = kept or Progress(FORMAT)
        change(progress)
        if kept:
            progress.mistakes = dict(list(progress.mistakes.items())[-_GAMES_NOTED:])
            progress.own_puzzles = progress.own_puzzles[-_GAMES_NOTED:]
            self._send(requests.SetProgress(msgspec.json.encode(progress).decode()))
        return progress

    async def remember(self, review: Review, warn: Callable[[str], None]) -> None:
        def note(progress: Progress) -> None:
            progress.mistakes[game_key(review.replay.setup.game)] = len(review.mistakes)

        await self.update(note, warn)

    async def game(self, summary: GameSummary) -> GameState:
        stored = await self._stored(summary)
        try:
            rules = STANDARD.with_options(stored.rules)
            game = GameState.of(Replay.from_events(stored.events, rules, Random(0)), summary.seat)
        except ValueError:
            raise Unanswered(
                later("This game does not follow rules that this nlk knows.")
            ) from None
        game.levels = summary.levels
        return game

    async def lost_games(self, passed: Container[str]) -> AsyncGenerator[LostGame, None]:
        listed = await self._ask(requests.ListGames(), Games)
        for summary in listed.games[:_GAMES_NOTED]:
            key = game_key(summary.game)
            if summary.loser == summary.seat and key not in passed:
                stored = await self._stored(summary)
                yield LostGame(key, stored.events, stored.rules, summary.seat)

    async def _stored(self, summary: GameSummary) -> StoredGame:
        return await self._ask(requests.GetGame(summary.game, summary.number), StoredGame)

    async def _read(self, warn: Callable[[str], None]) -> Progress | None:
        try:
            progress = read_scores(await self._ask(requests.GetProgress(), KeptProgress))
        except Unanswered as problem:
            warn(tr("{problem} No scores are kept.", problem=problem.words))
            return None
        if progress is None:
            warn(tr("A newer program has saved your scores, so this one leaves them alone."))
        return progress

    async def _ask(self, request: requests.Request, kind: type[Answer]) -> Answer:
        self._send(request)
        return await self._questions.answer_to(request, kind)
