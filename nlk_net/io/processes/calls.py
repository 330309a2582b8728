"""The program that a `Worker` runs. It calls each function that it is sent, and answers."""

import pickle
import traceback

from nlk_net.io.processes.messages import Parent


def _answer(question: bytes) -> tuple[object, Exception | None]:
    """Return the result of the call and None, or None and the exception that it raised."""
    try:
        function, arguments = pickle.loads(question)
        return function(*arguments), None
    except Exception as error:
        # Pickling drops a traceback, but keeps notes.
        error.add_note(f"In the worker process:\n{traceback.format_exc()}")
        return None, error


def _main() -> None:
    parent = Parent()
    for question in parent:
        parent.send(pickle.dumps(_answer(question)))


if __name__ == "__main__":
    _main()
