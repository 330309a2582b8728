"""A level or a Python file at the arena's table."""

from nlk_client.bots.bot import Bot, Mind
from nlk_client.bots.failure import BadBot, BotFailure
from nlk_client.bots.loading import load_bot
from nlk_lab.arena.plan import Entry
from nlk_lab.arena.results import Forfeit, Forfeited
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move
from nlk_net.game.shuffle import digest
from nlk_server.deal import Deal


class PythonContestant:
    """`sit` and `move` raise `Forfeited`."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._bot: Bot | None = None

    def sit(self, deal: Deal, seat: int) -> None:
        entry = self._entry
        try:
            self._bot = self._bot or (entry.file.load() if entry.file else load_bot(entry.source))
        except BadBot as error:
            raise Forfeited(Forfeit("could not be loaded", str(error), final=True)) from None
        # By seat: the luck of the bots' own choices rotates with the cards.
        self._mind = Mind(self._bot, digest(f"{deal.setup.secret}:seat:{seat}")[:16])

    def move(self, deal: Deal) -> Move:
        game = deal.game
        if len(game.legal_moves) == 1 and not self._entry.file:
            return game.legal_moves[0]
        try:
            return self._mind.choose(turn_in(game, deal.events, self._mind.random))
        except BotFailure as failure:
            raise Forfeited(Forfeit(failure.deed, failure.details, failure.position)) from None
