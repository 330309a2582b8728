"""How moves are numbered, and which one a command means, at the table and with the coach."""

from nlk_client.i18n import Phrase, later
from nlk_client.model.controls import Command, Refused
from nlk_client.model.scene import Scene
from nlk_client.state.game import GameState
from nlk_client.text.decisions import refusal
from nlk_net.game import Move
from nlk_net.game.cards import ORDER
from nlk_net.game.moves import card_verb, split
from nlk_net.protocol.replies import Prompt


def numbered_moves(prompt: Prompt, game: GameState) -> list[Move]:
    """Return the legal moves in the order in which a terminal numbers them.

    Cards come in the order of the hand as it is shown, so trumps are last, before take or pass.
    """
    hand = game.sorted_hand(prompt.view.seat)

    def place_in_hand(move: Move) -> int:
        _, card = split(move)
        return hand.index(card) if card in hand else len(hand)

    return sorted(prompt.legal, key=place_in_hand)


def chosen_move(scene: Scene, command: Command) -> Move | None:
    """Return the legal move that the command plays, or None if it plays none.

    Raises `Refused`, with the rule that forbids it, for a move or a card that cannot be played.
    """
    prompt = scene.prompt
    if command.action == "why_not":
        _explain(scene, command.argument)
    if prompt is None:
        return None
    match command:
        case Command("decline") if prompt.legal[-1] in ("take", "pass"):
            return prompt.legal[-1]
        case Command("move", move):
            _check(move, prompt, scene)
            return move
    return None


def _explain(scene: Scene, pointed_at: str) -> None:
    """Raise `Refused` with why a card of the hand, the talon or a seat cannot be played now."""
    prompt, game = scene.prompt, scene.running
    if game is None or game.ended or game.seat is None:
        return
    if pointed_at in ORDER and game.trump is None:
        raise Refused(later("These cards stay in your stack until phase two."))
    if prompt is None:
        raise Refused(later("It is not your move yet."))
    if pointed_at in ORDER:
        _check(f"{card_verb(prompt.legal)} {pointed_at}", prompt, scene)
    elif pointed_at == "talon":
        _check("draw", prompt, scene)
    elif game.trump is None and pointed_at.startswith("seat "):
        seat = pointed_at.removeprefix("seat ")
        _check("keep" if seat == str(game.seat) else f"give {seat}", prompt, scene)


def _check(move: Move, prompt: Prompt, scene: Scene) -> None:
    if move not in prompt.legal:
        raise Refused(Phrase(refusal, move, prompt, scene.style))
