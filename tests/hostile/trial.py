"""One client meets one host that misbehaves, and must come to no harm.

A seed decides how the real host's messages are spoiled, and what the player does meanwhile. The
client must end by itself, with at most one line of error. It must print no control character, stay
within a bound on memory, and save no game that the rules do not allow.

    python -m tests.hostile.trial 0 1000           # these seeds, for every client
    python -m tests.hostile.trial 17 18 screen     # one of them again
"""

import io
import os
import sys
import tempfile
import threading
import traceback
import tracemalloc
import unicodedata
from collections import Counter, deque
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from nlk_client.i18n import Translator
from nlk_client.state.game import knows_all_rules
from nlk_net.game import Replay, Rules, record
from nlk_net.game.events import Ended, Out
from tests.hostile.clients import CLIENTS, PLAYERS, REQUESTS, run_against
from tests.hostile.mock_host import MockHost
from tests.hostile.mutations import MUTATIONS, mutate
from tests.hostile.recording import TABLES, recording

_HANG_SECONDS = 120
MIB = 1024 * 1024
# These bound what a client holds when it reads, and what it takes at any moment.
PLAYER_MEMORY = (3 * MIB, 30 * MIB)
SCREEN_MEMORY = (30 * MIB, 50 * MIB)  # Textual keeps much of what it has drawn.
LIST_MEMORY = (60 * MIB, 150 * MIB)


class Terminal(io.TextIOBase):
    """Notes the control characters that it is sent, and keeps only the end of the text."""

    encoding = "utf-8"

    def __init__(self):
        self.controls = set()
        self.last_texts = deque(maxlen=200)

    def write(self, text):
        if not isinstance(text, str):
            raise TypeError("This is how click learns that the stream takes no bytes.")
        self.controls |= controls_in(text.replace("\n", ""))
        self.last_texts.append(text[-500:])
        return len(text)


def controls_in(text):
    if text.isprintable():
        return set()
    return {char for char in set(text) if unicodedata.category(char) in ("Cc", "Cf", "Zl", "Zp")}


def conversation(client, table=0):
    """Return what the real host says to this client, and its answers to requests."""
    made = recording(table)
    if client in REQUESTS:
        return [], {REQUESTS[client]: made.answers[REQUESTS[client]]}
    messages = made.player if client in PLAYERS else made.watcher
    answers = {kind: made.answers[kind] for kind in ("ping", "list_tables", "get_standings")}
    return [message for message in messages if message["type"] != "pong"], answers


def trial(client, seed, *, only=None, victim=None):
    """Spoil the conversation in one to three ways. Return the client's error, or "".

    `only` names the one mutation to make, and `victim` the type of message that it hits.
    """
    random = Random(f"{client} {seed}")
    messages, answers = conversation(client, seed // len(MUTATIONS) % len(TABLES))
    kinds = [list(MUTATIONS)[seed % len(MUTATIONS)]]  # Seeds in a row try every kind.
    kinds += random.choices(list(MUTATIONS), k=random.choice([0, 0, 1, 2]))
    if only:
        kinds = [only]
    notes = []
    for kind in kinds:
        if messages and (victim or random.random() < 0.85):
            messages, note = mutate(messages, random, kind, victim)
        else:
            request = random.choice(sorted(answers))
            answers[request], note = mutate(answers[request], random, kind)
        notes.append(note)
    try:
        return meet(client, messages, answers, random).error
    except BaseException as failure:
        failure.add_note(f"This was seed {seed} for {client}: {notes}")
        raise


def meet(client, messages, answers, random=None):
    """Run a client against a host that says this, and check that it comes to no harm."""
    host, terminal = _host_for(client, messages, answers), Terminal()
    most_held, most_taken = _memory_bounds(client)
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, NLK_HOME=home, LANGUAGE="en"),
        redirect_stdout(terminal),
        redirect_stderr(terminal),
    ):
        try:
            error = run_against(host, client, random or Random(0))
            _, peak = tracemalloc.get_traced_memory()
            held = host.most_memory_held
            # The other bounds are far above the table's size, and looking for it is slow there.
            if most_held == PLAYER_MEMORY[0] and held > MIB:
                held -= interned_table_bytes()
        finally:
            tracemalloc.stop()
            Translator("en").use()
        saved = [record.decode(path.read_bytes()) for path in Path(home).rglob("*.jsonl")]
    controls = terminal.controls | controls_in(error)
    assert not controls, f"Control characters reached the terminal: {controls}"
    assert held < most_held, f"Memory grew to {held:,} bytes."
    assert peak < most_taken, f"Memory grew to {peak:,} bytes for a moment."
    for game in saved:
        _check_saved(game)
    return Outcome(error, "".join(terminal.last_texts), len(saved), held)


def interned_table_bytes():
    """Return the size of Python's table of interned strings, if it was made anew while tracing.

    Any new path or name can set that off. The table takes megabytes, and its size depends on all
    that the process has run before. It is a single block, which is known by its exact size.
    """
    slot_counts = [2**power for power in range(16, 23)]
    table_sizes = {32 + 4 * slots + 16 * (2 * slots // 3) for slots in slot_counts}
    sizes = {trace.size for trace in tracemalloc.take_snapshot().traces}
    return max(sizes & table_sizes, default=0)


class Outcome(NamedTuple):
    error: str
    end_of_output: str
    games_saved: int
    most_memory_held: int


def _host_for(client, messages, answers):
    if client in REQUESTS:
        return MockHost(messages, answers, most_repeats=2000, most_flood_bytes=200 * MIB)
    if client == "screen":
        # It paints after each message, which is slow while memory is being measured.
        return MockHost(messages, answers, most_repeats=60, most_flood_bytes=MIB)
    return MockHost(messages, answers)


def _memory_bounds(client):
    if client in REQUESTS:
        return LIST_MEMORY
    return SCREEN_MEMORY if client == "screen" else PLAYER_MEMORY


def _check_saved(game):
    events, last = game.events, game.events[-1]
    if isinstance(last, Ended):
        assert Out(last.loser) not in events, "A false game was saved."
        if last.reason not in ("last_holder", "draw", "stalemate"):
            events = events[:-1]  # A host may end a game for a reason of its own.
    if knows_all_rules(game.header.rules) and game.events[0].rules:
        try:
            Replay.from_events(events, Rules().with_options(game.header.rules), Random(0))
        except ValueError as error:
            raise AssertionError("A false game was saved.") from error


def warm_up(client):
    """Return how the client fares with the honest host. This also imports all that it needs."""
    return meet(client, *conversation(client))


def _give_up(client, seed):
    stack = traceback.format_stack(sys._current_frames()[threading.main_thread().ident])
    print(*stack, f"Seed {seed} hangs for {client}.", file=sys.__stderr__, flush=True)
    os._exit(1)


def _main(first, last, *clients):
    clients = clients or CLIENTS
    for client in clients:
        warm_up(client)
    endings, failures = Counter(), 0
    for seed in range(int(first), int(last)):
        for client in clients:
            watchdog = threading.Timer(_HANG_SECONDS, _give_up, [client, seed])
            watchdog.start()
            try:
                endings[trial(client, seed)[:60] or "no error"] += 1
            except Exception:
                failures += 1
                traceback.print_exc(limit=-4)
            finally:
                watchdog.cancel()
        if seed % 20 == 19:
            print(f"seed {seed}: {endings.total()} runs ended well, {failures} failed", flush=True)
    for ending, count in endings.most_common(15):
        print(f"{count:6} {ending}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
