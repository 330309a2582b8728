"""Turning a typed line into a command of the model."""

from nlk_client.i18n import later, tr
from nlk_client.model.actions import Action, reachable
from nlk_client.model.controls import Command, Refused
from nlk_client.model.moves import numbered_moves
from nlk_client.model.scene import Question, Scene
from nlk_client.text.names import player_names
from nlk_client.text.notation import as_latin_keys, read_move
from nlk_net.protocol.replies import Prompt


def read_command(text: str, *, with_coach: bool) -> Command | None:
    """Return the command whose word begins the line, or None if no action has that word."""
    word, _, argument = text.strip().partition(" ")
    word, argument = word.removeprefix("/").lower(), argument.strip()
    actions = reachable(with_coach=with_coach)
    found = _with_word(actions, word) or _with_word(actions, as_latin_keys(word))
    if not found:
        return None
    # Two actions may share a word, as `rule` and `rule NAME=VALUE` do.
    fitting = [action for action in found if bool(action.argument) == bool(argument)]
    return Command((fitting or found)[0].name, argument)


def read_answer(text: str, scene: Scene) -> Command:
    """Return the command that answers the scene's prompt or question. Raises `Refused`."""
    if scene.prompt:
        return Command("move", _move(text, scene, scene.prompt))
    assert scene.question
    return Command("answer", str(_number_of_answer(text, scene.question)))


def _with_word(actions: list[Action], word: str) -> list[Action]:
    return [
        action
        for action in actions
        if action.word and word in (action.word, tr(action.word), *action.other_words)
    ]


def _move(text: str, scene: Scene, prompt: Prompt) -> str:
    if not text:
        return scene.suggested
    assert scene.game
    names = player_names(scene.game.names)
    if move := read_move(text, numbered_moves(prompt, scene.game), prompt.view, names):
        return move
    count = len(prompt.legal)
    if prompt.view.phase == 1:
        raise Refused(later("Type a number from 1 to {n}, a name, or help.", n=count))
    raise Refused(later("Type a number from 1 to {n}, a card such as 10h, or help.", n=count))


def _number_of_answer(text: str, question: Question) -> int:
    """Return the index of the answer that a line chooses.

    An answer is given by its number from 1, by the start of its words, or by Enter.
    """
    if not text:
        return question.default
    answers = [str(answer).casefold() for answer in question.answers]
    if text in map(str, range(1, len(answers) + 1)):
        return int(text) - 1
    if text.casefold() in answers:
        return answers.index(text.casefold())
    starting = [n for n, answer in enumerate(answers) if answer.startswith(text.casefold())]
    if len(starting) != 1:
        raise Refused(later("Type a number from 1 to {n}.", n=len(answers)))
    return starting[0]
