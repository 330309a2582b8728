"""The memory drill: when trumps are named, who holds the cards that matter?"""

from collections.abc import Callable

from nlk_client.coach.board import Board
from nlk_client.coach.progress import updating_progress
from nlk_client.i18n import tr
from nlk_client.state.game import GameState
from nlk_net.game.cards import ORDER, SUIT

_QUESTIONS = 4


async def drill(board: Board, game: GameState, say: Callable[[str], None]) -> None:
    """It asks for the highest trumps and aces that the others hold. `say` gets the score."""
    others = [seat for seat in range(len(game.names)) if seat != game.seat]
    holders = {card: seat for seat in others for card in game.hands[seat] if game.matters(card)}
    holders.pop(game.draws[-1], None)  # it has only just been seen
    cards = sorted(holders, key=lambda card: ORDER[card] + 8 * (SUIT[card] == game.trump))
    cards, right = cards[::-1][:_QUESTIONS], 0
    board.set_up(game)
    for card in cards:
        values = {"card": board.style.card(card), "name": game.names[holders[card]]}
        question = tr("Who holds {card}?", **values)
        is_right = (
            others[await board.ask(question, [game.names[s] for s in others])] == holders[card]
        )
        right += is_right
        verdict = (
            tr("Right: {name} holds {card}.", **values)
            if is_right
            else tr("No, {name} holds {card}.", **values)
        )
        (say if card == cards[-1] else board.say)(verdict)
    if cards:
        with updating_progress(say) as progress:
            progress.drill_asked += len(cards)
            progress.drill_right += right
        share = f"{progress.drill_right / progress.drill_asked:.0%}"
        say(tr("Memory: {n} of {total}; {share} so far.", n=right, total=len(cards), share=share))
