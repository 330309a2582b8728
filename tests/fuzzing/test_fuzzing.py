"""The assertions are in the targets."""

from random import Random

import msgpack
import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from nlk_client.web.messages import Entry
from nlk_net.protocol.decoding import REPLY_TYPES, REQUEST_TYPES
from tests.fuzzing import gateway, targets

TYPES = {**REPLY_TYPES, **REQUEST_TYPES}
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text(max_size=9)
    | st.binary(max_size=9)
    | st.builds(msgpack.ExtType, st.integers(0, 2), st.binary(max_size=2)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
MESSAGES = st.one_of(
    st.fixed_dictionaries(
        {"type": st.just(kind)}, optional=dict.fromkeys(cls.__struct_fields__, VALUES)
    )
    for kind, cls in TYPES.items()
)


@settings(max_examples=200)
@given(st.binary(max_size=200) | MESSAGES.map(msgpack.packb))
def test_any_bytes_are_decoded_or_refused(data):
    targets.decoding(data)


@settings(max_examples=60)
@given(st.binary(max_size=100) | st.integers().map(lambda seed: Random(seed).randbytes(500)))
def test_any_requests_leave_the_tables_sound(data):
    targets.requests(data)


async def test_nothing_from_a_page_harms_the_gateway():
    counts, failures = await gateway.fuzz(range(4))
    assert failures == []
    assert all(counts[f"answered with {status}"] for status in (200, 400, 403, 404))


async def test_the_gateways_fuzzer_finds_a_planted_bug(monkeypatch):
    monkeypatch.setattr("nlk_client.web.app._decode_entry", msgspec.json.Decoder(Entry).decode)
    _, failures = await gateway.fuzz(range(1))
    assert any("A request failed" in failure for failure in failures)
