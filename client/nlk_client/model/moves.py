"""How moves are numbered, and which one a command means, at the table and with the coach."""

from nlk_client.i18n import Phrase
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
