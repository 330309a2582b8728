"""A review in words."""

from nlk_client.coach.board import Chart
from nlk_client.coach.review import Judged, Review
from nlk_client.i18n import tr, trn
from nlk_client.state.game import GameState
from nlk_client.text.decisions import describe
from nlk_client.text.reasons import reason
from nlk_client.text.style import Style
from nlk_net.bots import Analysis
from nlk_net.game import Move

_BAD_DEAL = 1.5  # times the fair share
_LINE_SHOWN = 7  # moves


def chart(review: Review, current: Judged | None = None) -> Chart:
    steps = list(review.curve)
    marks = [steps.index(mistake.step + 1) for mistake in review.mistakes]
    return Chart(
        list(review.curve.values()), marks, steps.index(current.step + 1) if current else None
    )


def overview(review: Review) -> list[str]:
    mistakes, start = len(review.mistakes), review.curve[review.phase_two]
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
    before = review.replay.until(mistake.step)
    state = GameState.of(before, review.seat)

    def values(move: Move) -> dict[str, str]:
        why = reason(before.game, move, state.names, style, alone=False)
        return {
            "move": describe(move, state, style),
            "risk": _risk(mistake.moves[move]),
            "why": why,
        }

    n, total = review.mistakes.index(mistake) + 1, len(review.mistakes)
    played, better = values(mistake.played), values(mistake.best)
    lines = [
        tr("Mistake {n} of {total}: {move} ({risk}). {why}", n=n, total=total, **played),
        tr("Better: {move} ({risk}). {why}", **better),
    ]
    told, line = [], mistake.moves[mistake.best].line
    for move in line:
        seat = before.game.to_move
        if move != "pass" or seat == review.seat:
            name = tr("you") if seat == review.seat else state.names[seat]
            told.append(f"{name}: {describe(move, state, style)}")
        before.play(move)
    if len(told) > 1:
        more = ["…"] * (len(told) > _LINE_SHOWN)
        lines.append(tr("Its line: {moves}", moves="; ".join(told[:_LINE_SHOWN] + more)))
    return lines


def _risk(found: Analysis) -> str:
    if found.proved:
        return tr("proved safe") if found.proved == "safe" else tr("proved lost")
    return tr("{chance} to lose", chance=f"{min(max(found.lose, 0.01), 0.99):.0%}")
