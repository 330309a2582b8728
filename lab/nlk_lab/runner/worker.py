"""The process that plays batches for a `LocalRunner`.

It is sent the plan and then one batch at a time, all pickled. It sends back each game's result as
JSON, and an empty message at the end of each batch.
"""

import pickle

import msgspec

from nlk_lab.runner.batch import BatchPlayer
from nlk_net.io.processes.messages import Parent


def _main() -> None:
    parent = Parent()
    player = BatchPlayer(pickle.loads(parent.receive()))
    for batch in parent:
        for result in player.play(pickle.loads(batch)):
            parent.send(msgspec.json.encode(result))
        parent.send(b"")


if __name__ == "__main__":
    _main()
