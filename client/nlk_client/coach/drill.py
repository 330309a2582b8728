"""The memory drill: when trumps are named, who holds the cards that matter?"""

from collections.abc import Callable

from nlk_client.coach.board import Board
from nlk_client.coach.progress import Progress, Scores
from nlk_client.i18n import tr
from nlk_client.state.game import GameState
from nlk_client.text.names import named
from nlk_net.game import Card
from nlk_net.game.cards import ORDER, SUIT, SUITS

_QUESTIONS = 4
_TRUMP_BONUS = 2 * len(SUITS)  # A trump is asked about as if it were two ranks higher.


async def drill(board: Board, game: GameState, scores: Scores, say: Callable[[str], None]) -> None:
    """Ask who holds the highest of the others' trumps and aces, and keep the score.

    The last verdict and the score go to `say`, because the board closes after the last question.
    """
    others = [seat for seat in range(len(game.names)) if seat != game.seat]
    names = [named(game.names[seat]) for seat in others]
    questions = _cards_to_ask_about(game, others)
    board.set_up(game)
    if not questions:
        return
    right = 0
    for number, (card, holder) in enumerate(questions, 1):
        values = {"card": board.style.card(card), "name": named(game.names[holder])}
        answer = await board.ask(tr("Who holds {card}?", **values), names)
        if others[answer] == holder:
            right += 1
            verdict = tr("Right: {name} holds {card}.", **values)
        else:
            verdict = tr("No, {name} holds {card}.", **values)
        if number < len(questions):
            board.say(verdict)
        else:
            say(verdict)

    def count(progress: Progress) -> None:
        progress.drill_asked += len(questions)
        progress.drill_right += right

    progress = await scores.update(count, say)
    share = f"{progress.drill_right / progress.drill_asked:.0%}"
    say(tr("Memory: {n} of {total}; {share} so far.", n=right, total=len(questions), share=share))


def _cards_to_ask_about(game: GameState, others: list[int]) -> list[tuple[Card, int]]:
    """Return the most important cards of the other seats, each with the seat that holds it."""
    just_seen = game.draws[-1]
    holders = {}
    for seat in others:
        for card in game.hands[seat]:
            if game.matters(card) and card != just_seen:
                holders[card] = seat

    def importance(card: Card) -> int:
        return ORDER[card] + _TRUMP_BONUS if SUIT[card] == game.trump else ORDER[card]

    cards = sorted(holders, key=importance, reverse=True)[:_QUESTIONS]
    return [(card, holders[card]) for card in cards]
