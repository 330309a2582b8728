"""A review in words, and as JSON."""

from math import inf
from typing import Any

from nlk_client.coach.board import Chart
from nlk_client.coach.review import Judged, Review
from nlk_client.i18n import tr, trn
from nlk_client.state.game import GameState
from nlk_client.text.decisions import in_full
from nlk_client.text.names import player_names
from nlk_client.text.reasons import reason_text
from nlk_client.text.style import Style
from nlk_net.bots.verdict import Verdict
from nlk_net.game import Move
from nlk_net.text import mark

_BAD_DEAL = 1.5  # A deal is bad if the chance of losing is this many times the fair share.
_GOOD_DEAL = 0.5
_CHANCE_STEP = 0.05
# An estimate is put into the words of the first of these limits that it is below.
_RISKS = (
    (0.1, mark("very likely safe")),
    (0.35, mark("probably safe")),
    (0.65, mark("could go either way")),
    (0.9, mark("probably lost")),
    (inf, mark("very likely lost")),
)


def chart(review: Review, current: Judged | None = None) -> Chart:
    """Return the review's curve, with a mark just after each mistake."""
    steps = list(review.curve)

    def point_after(decision: Judged) -> int:
        return steps.index(decision.step + 1)

    marks = [point_after(mistake) for mistake in review.mistakes]
    return Chart(list(review.curve.values()), marks, point_after(current) if current else None)


def overview(review: Review) -> list[str]:
    """Return the review's first page: how good the deal was, and how many mistakes there are."""
    mistakes = len(review.mistakes)
    shares_of_risk = review.curve[review.phase_two] * review.replay.game.players
    if shares_of_risk >= _BAD_DEAL:
        lines = [tr("You began phase two worse off than the average player.")]
    elif shares_of_risk <= _GOOD_DEAL:
        lines = [tr("You began phase two better off than the average player.")]
    else:
        lines = [tr("You began phase two about as well off as the average player.")]
    if mistakes:
        lines.append(trn("{n} move was a mistake.", "{n} moves were mistakes.", mistakes))
    else:
        lines.append(
            tr("The search finds no clear mistake in your moves. It does not mark small slips.")
        )
    if review.rough:
        lines.append(tr("This review is rough. The extra `fast` sharpens it."))
    return lines


def mistake_text(review: Review, mistake: Judged, style: Style) -> list[str]:
    """Return the page for a mistake: what the played move allows, and what a better one keeps."""
    state = GameState.of(review.replay.until(mistake.step), review.seat)
    played, better = _words_for_both(mistake.verdict, state, style)
    number, total = review.mistakes.index(mistake) + 1, len(review.mistakes)
    return [
        tr(
            "Mistake {n} of {total}. You chose: {move} ({risk}). {why}",
            n=number,
            total=total,
            **played,
        ),
        tr("Better: {move} ({risk}). {why}", **better),
    ]


def verdict_text(verdict: Verdict, state: GameState, style: Style) -> str:
    """Return the verdict on a move that the player has tried in this position."""
    if not verdict.mistake:
        move, risk = in_full(verdict.played, state, style), _risk(verdict, verdict.played)
        judged = tr("No mistake: {move} ({risk}).", move=move, risk=risk)
        return f"{judged} {tr('No other move is clearly much better.')}"
    played, better = _words_for_both(verdict, state, style)
    lines = [
        tr("A mistake: {move} ({risk}). {why}", **played),
        tr("Better: {move} ({risk}). {why}", **better),
    ]
    return "\n".join(lines)


def _words_for_both(verdict: Verdict, state: GameState, style: Style) -> list[dict[str, str]]:
    """Return the words for the played move, and those for the better one."""
    assert verdict.reasons
    assert state.seat is not None
    return [
        {
            "move": in_full(move, state, style),
            "risk": _risk(verdict, move),
            "why": reason_text(reason, state.seat, player_names(state.names), style),
        }
        for move, reason in zip((verdict.played, verdict.best), verdict.reasons, strict=True)
    ]


def _risk(verdict: Verdict, move: Move) -> str:
    """Return a figure only where those have been measured to be right, and otherwise words."""
    found = verdict.moves[move]
    if found.proved == "safe":
        return tr("proved safe")
    if found.proved == "lost":
        return tr("proved lost")
    if verdict.is_calibrated:
        # Only a proof may claim 0% or 100%.
        steps = min(max(round(found.lose / _CHANCE_STEP), 1), round(1 / _CHANCE_STEP) - 1)
        return tr("about {chance} to lose", chance=f"{steps * _CHANCE_STEP:.0%}")
    return tr(next(words for limit, words in _RISKS if found.lose < limit))


def as_json(review: Review) -> dict[str, Any]:
    decisions = [_decision_as_json(review, decision) for decision in review.decisions]
    return {"seat": review.seat, "decisions": decisions}


def _decision_as_json(review: Review, decision: Judged) -> dict[str, Any]:
    verdict = decision.verdict
    moves = {
        move: {
            "lose": round(found.lose, 4),
            "proved": found.proved,
            "uncertainty": round(found.uncertainty, 4),
            "line": found.line,
        }
        for move, found in verdict.moves.items()
    }
    entry = {
        "events": decision.events,
        "played": verdict.played,
        "mistake": verdict.mistake,
        "moves": moves,
    }
    if verdict.mistake:
        state = GameState.of(review.replay.until(decision.step), review.seat)
        played, better = _words_for_both(verdict, state, Style("utf-8"))
        entry["reasons"] = {"played": played["why"], "better": better["why"]}
    return entry
