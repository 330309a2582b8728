"""The view while the coach's board stands in place of the table: as in a review or a lesson."""

from msgspec.structs import replace

from nlk_client.coach.board import Chart
from nlk_client.i18n import tr
from nlk_client.model import captions
from nlk_client.model.actions import button
from nlk_client.model.coaching import CoachBoard
from nlk_client.model.controls import Button
from nlk_client.model.model import Model
from nlk_client.model.scene import Panel, Scene
from nlk_client.state.game import GameState
from nlk_client.text.links import link_tail
from nlk_client.web.messages import (
    Bar,
    Call,
    ReviewPanel,
    View,
)
from nlk_client.web.own_view import decision, interval, own_centre, own_hand, own_seats, travel
from nlk_client.web.public_view import game_centre, game_seats


def _with_board(view: View, scene: Scene) -> View:
    """Return the view with the board's cards. The chat and the banner stay."""
    game = scene.game
    assert game
    return replace(
        view,
        seats=own_seats(scene, game, game_seats(scene, game, (), ())),
        centre=interval(scene) if game.ended else own_centre(scene, game, game_centre(game)),
        hand=None if scene.panel else own_hand(scene, game),
        note="",
        buttons=_answers(scene),
        reactions=(),
        lesson=None,
        travel=travel(scene, game),
    )


def with_tutorial(view: View, model: Model) -> View:
    """Return the view of the tutorial, whose lesson stands where the call to move does."""
    scene, game, progress = model.shown, model.shown.game, model.shown.tutorial
    if game is None or progress is None:
        return view  # It is about to begin.
    view = _with_board(view, scene)
    call = Call("wait", "", [], [])
    if scene.prompt:
        call = decision(scene, game, [])
    if len(view.buttons) == 1:
        call.buttons, view.buttons = view.buttons, []
    call.text = str(scene.lesson or "")
    is_over = progress.step == progress.steps
    skip = None if is_over else button(model, "back", label=tr("Skip"))
    notes = _board_notes(scene, game) if game.trump else []
    return replace(
        view,
        mode="learn",
        bar=Bar(tr("Learn"), notes, progress.step / progress.steps, skip),
        call=call,
        # In phase one a learner has only the stack at their seat to think of.
        hand=view.hand if game.trump and not is_over else None,
        query=link_tail(model.mover.friends_table, model.session.reach.key, learn=progress.step),
    )


def with_coach(view: View, model: Model, board: CoachBoard) -> View:
    """Return the view of a review, a puzzle or the drill."""
    scene, game = board.scene, board.scene.game
    if game is None:
        call = Call("wait", tr("One moment..."), [], [button(model, "back")])
        return replace(view, bar=Bar(str(board.title), []), call=call, buttons=[])
    return replace(
        _with_board(view, scene),
        mode="review",
        bar=Bar(str(board.title), _board_notes(scene, game)),
        call=_coach_call(model, scene, game),
        panel=_review_panel(scene.panel) if scene.panel else None,
    )


def _board_notes(scene: Scene, game: GameState) -> list[str]:
    if game.ended:
        return []
    trumps, talon, _direction = captions.game_facts(scene, game)
    return [trumps] if game.trump else [trumps, talon]


def _answers(scene: Scene) -> list[Button]:
    if scene.question is None:
        return []
    answers = []
    for number, words in enumerate(scene.question.answers):
        is_default = number == scene.question.default
        answers.append(
            Button(str(words), "answer", str(number), kind="primary" if is_default else "")
        )
    return answers


def _coach_call(model: Model, scene: Scene, game: GameState) -> Call | None:
    back, text = button(model, "back"), captions.coach_call(scene)
    if scene.prompt:
        return decision(scene, game, [button(model, "hint"), back] if scene.offers_hint else [back])
    if scene.question:  # The answers lead on, or back.
        return Call("wait", text, [], []) if text else None
    return Call("wait", text, [], [back])


def _review_panel(panel: Panel) -> ReviewPanel:
    values, marks, current = panel.chart or Chart([], [], None)
    return ReviewPanel(tr("Your chance of losing"), values, marks, current, panel.lines)
