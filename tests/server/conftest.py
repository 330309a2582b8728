from contextlib import ExitStack

import pytest

from nlk_server.store.store import locked_store
from tests.support.lobby import DAY, SOLO
from tests.support.rig import Rig


@pytest.fixture
def start(tmp_path):
    """Each call kills the previous host, and starts one that many days after the first."""
    with ExitStack() as stack:
        rigs = []

        def start(days=0, fresh=False, mib=100, **settings):
            if rigs:
                rigs[-1].store._failed = True  # so that it makes no last checkpoint
            stack.close()
            store = stack.enter_context(locked_store(tmp_path, lambda: 1e9 + days * DAY, mib))
            assert not fresh or store.set_aside()
            rigs.append(Rig(store, **SOLO | settings))
            return rigs[-1]

        yield start
