"""A review in words."""

from collections.abc import Sequence

from nlk_client.coach.board import Chart
from nlk_client.coach.review import Judged, Review
from nlk_client.i18n import tr, trn
from nlk_client.state.game import GameState
from nlk_client.text.decisions import describe
from nlk_client.text.names import player_name, player_names
from nlk_client.text.reasons import reason
from nlk_client.text.style import Style
from nlk_net.bots import Analysis
from nlk_net.game import Game, Move

_BAD_DEAL = 1.5  # A deal is bad if the chance of losing is this many times the fair share.
_MAX_MOVES_SHOWN = 7


def chart(review: Review, current: Judged | None = None) -> Chart:
    """Return the review's curve, with a mark just after each mistake."""
    steps = list(review.curve)

    def point_after(decision: Judged) -> int:
        return steps.index(decision.step + 1)

    marks = [point_after(mistake) for mistake in review.mistakes]
    return Chart(list(review.curve.values()), marks, point_after(current) if current else None)


def overview(review: Review) -> list[str]:
    """Return the review's first page: how good the deal was, and what was to blame."""
    mistakes = len(review.mistakes)
    start = review.curve[review.phase_two]
    fair = 1 / review.replay.game.players
    shares = {"chance": f"{start:.0%}", "fair": f"{fair:.0%}"}
    lines = [tr("You began phase two with a {chance} chance of losing; {fair} is fair.", **shares)]
    if mistakes:
        lines.append(trn("{n} move was a mistake.", "{n} moves were mistakes.", mistakes))
    elif review.lost and start >= _BAD_DEAL * fair:
        lines.append(tr("You made no mistake: the deal was to blame."))
    elif review.lost:
        lines.append(tr("No one move lost it: small slips and the others' play added up."))
    else:
        lines.append(tr("You made no mistake."))
    if review.rough:
        lines.append(tr("These figures are rough. The extra `fast` sharpens them."))
    return lines


def mistake_text(review: Review, mistake: Judged, style: Style) -> list[str]:
    """Return the page for a mistake: what was played, what was better, and how that goes on."""
    before = review.replay.until(mistake.step)
    state = GameState.of(before, review.seat)

    def words_for(move: Move) -> dict[str, str]:
        return {
            "move": describe(move, state, style),
            "risk": _risk(mistake.moves[move]),
            "why": reason(before.game, move, player_names(state.names), style, alone=False),
        }

    number = review.mistakes.index(mistake) + 1
    total = len(review.mistakes)
    played, better = words_for(mistake.played), words_for(mistake.best)
    lines = [
        tr("Mistake {n} of {total}: {move} ({risk}). {why}", n=number, total=total, **played),
        tr("Better: {move} ({risk}). {why}", **better),
    ]
    moves = _describe_moves(mistake.moves[mistake.best].line, before.game, state, style)
    if len(moves) > _MAX_MOVES_SHOWN:
        moves = [*moves[:_MAX_MOVES_SHOWN], "…"]
    if len(moves) > 1:
        lines.append(tr("Its line: {moves}", moves="; ".join(moves)))
    return lines


def _describe_moves(
    moves: Sequence[Move], start: Game, state: GameState, style: Style
) -> list[str]:
    """Return each move with the name of who makes it. The others' passes are left out."""
    game = start.copy()
    described = []
    for move in moves:
        if game.to_move == state.seat:
            described.append(f"{tr('you')}: {describe(move, state, style)}")
        elif move != "pass":
            described.append(
                f"{player_name(state.names[game.to_move])}: {describe(move, state, style)}"
            )
        game.play(move)
    return described


def _risk(found: Analysis) -> str:
    if found.proved == "safe":
        return tr("proved safe")
    if found.proved == "lost":
        return tr("proved lost")
    # Only a proof may claim 0% or 100%.
    chance = min(max(found.lose, 0.01), 0.99)
    return tr("{chance} to lose", chance=f"{chance:.0%}")
