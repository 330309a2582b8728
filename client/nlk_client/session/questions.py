"""Requests whose answer a task waits for. Those answers pass by the paced news."""

from dataclasses import dataclass, field
from typing import TypeVar

import trio

from nlk_client.i18n import Phrase, later
from nlk_client.text.host_errors import error_text
from nlk_net.protocol.framing import wire_type
from nlk_net.protocol.replies import Error, Reply
from nlk_net.protocol.requests import Request

_ANSWER_SECONDS = 30

Answer = TypeVar("Answer", bound=Reply)


class Unanswered(Exception):
    """The host has refused a request, or its answer has not come."""

    def __init__(self, words: Phrase) -> None:
        super().__init__(words)
        self.words = words


@dataclass(eq=False)
class _Open:
    request: Request
    kind: type
    answer: Reply | None = None
    done: trio.Event = field(default_factory=trio.Event)


class Questions:
    def __init__(self) -> None:
        self._open: list[_Open] = []

    async def answer_to(self, request: Request, kind: type[Answer]) -> Answer:
        """Return the answer to a request that has just been queued. Raises `Unanswered`."""
        # It stays open if this task is cancelled, so that its answer is not taken for another's.
        question = _Open(request, kind)
        self._open.append(question)
        with trio.move_on_after(_ANSWER_SECONDS):
            await question.done.wait()
        if isinstance(question.answer, kind):
            return question.answer
        if isinstance(question.answer, Error):
            raise Unanswered(Phrase(error_text, question.answer))
        raise Unanswered(later("The host does not answer. Try again in a moment."))

    def take(self, reply: Reply) -> bool:
        """Hand a message to the task that waits for it, and return whether there is one."""
        for question in self._open:
            is_refusal = isinstance(reply, Error) and reply.re == wire_type(type(question.request))
            if is_refusal or isinstance(reply, question.kind):
                self._open.remove(question)
                question.answer = reply
                question.done.set()
                return True
        return False

    def give_up(self) -> None:
        """End every wait, since what was asked over a lost connection is never answered."""
        while self._open:
            self._open.pop().done.set()
