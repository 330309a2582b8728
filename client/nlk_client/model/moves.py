"""Which move a command means, at the table and on the coach's board alike."""

from nlk_client.i18n import Phrase
from nlk_client.model.controls import Command, Refused
from nlk_client.model.scene import Scene
from nlk_client.text.decisions import refusal
from nlk_net.game import Move
from nlk_net.game.cards import ORDER
from nlk_net.game.moves import card_verb


def chosen_move(scene: Scene, command: Command) -> Move | None:
    """Return the legal move that the command plays, or None if it plays none.

    Raises `Refused`, with the rule that forbids it, for a move or a card that cannot be played.
    """
    prompt = scene.prompt
    if prompt is None:
        return None
    match command:
        case Command("decline") if prompt.legal[-1] in ("take", "pass"):
            return prompt.legal[-1]
        case Command("move", move):
            if move not in prompt.legal:
                raise Refused(Phrase(refusal, move, prompt, scene.style))
            return move
        case Command("why_not", card) if card in ORDER and prompt.view.phase == 2:
            move = f"{card_verb(prompt.legal)} {card}"
            if move not in prompt.legal:
                raise Refused(Phrase(refusal, move, prompt, scene.style))
    return None
