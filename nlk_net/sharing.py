"""Sharing a host or a gateway fairly: rate limits, taking turns, and choosing what to drop."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Generic, TypeVar

# Every connection from this machine has this source. The per-address limits do not apply to it,
# because tunnels come from here and so it may be many people.
LOOPBACK = "loopback"
OPERATOR = "operator"  # A player who runs the host in their own process has this address.

T = TypeVar("T", bound=Hashable)


def plain_address(text: str) -> str:
    """Return the one spelling of an IP address that limits and bans use. Raises `ValueError`.

    It has no zone. A proxy that listens on IPv6 reports an IPv4 address as `::ffff:203.0.113.7`,
    and that is given as IPv4, or else all such visitors would seem to share one network.
    """
    parsed = ip_address(text.partition("%")[0])
    if isinstance(parsed, IPv6Address) and parsed.ipv4_mapped:
        return str(parsed.ipv4_mapped)
    return str(parsed)


def source_of(address: str) -> str:
    """Return the source of an address, which is what the per-address limits count by."""
    if address in (LOOPBACK, OPERATOR):
        return LOOPBACK
    parsed = ip_address(plain_address(address))
    if parsed.is_loopback:
        return LOOPBACK
    if parsed.version == 4:
        return str(parsed)
    # An IPv6 customer has a whole /64 network to pick from.
    return str(IPv6Network((int(parsed), 64), strict=False))


def visitor_source(address: str) -> str:
    """Return the source of a gateway's visitor.

    Tunnels use only the two usual loopback addresses, so any other one counts as one person.
    """
    address = plain_address(address)
    source = source_of(address)
    if source == LOOPBACK and address not in ("127.0.0.1", "::1"):
        return address
    return source


class RateLimit:
    """A token bucket: up to `burst` at once, refilled at a steady rate."""

    __slots__ = ("_burst", "_per_second", "_updated", "left")

    def __init__(self, burst: float, per_second: float) -> None:
        self._burst = self.left = burst
        self._per_second = per_second
        self._updated = -math.inf

    def covers(self, cost: float, now: float) -> bool:
        """Refill the bucket, and return whether it holds enough for `cost`."""
        if now > self._updated:
            self.left = min(self._burst, self.left + (now - self._updated) * self._per_second)
            self._updated = now
        return self.left >= cost

    def spend(self, cost: float, now: float) -> bool:
        """Take `cost` from the bucket. If too little is left, take nothing and return False."""
        covered = self.covers(cost, now)
        if covered:
            self.left -= cost
        return covered

    def seconds_in_debt(self, now: float) -> float:
        """Return how long it takes to refill what was taken from `left` beyond zero."""
        return 0 if self.covers(0, now) else -self.left / self._per_second


class RateLimits(dict[Hashable, RateLimit]):
    """A `RateLimit` for each key, made on demand. Past `kept` keys, the oldest is dropped."""

    def __init__(self, burst: float, per_second: float, kept: int = 10_000) -> None:
        self._burst = burst
        self._per_second = per_second
        self._kept = kept

    def __missing__(self, key: Hashable) -> RateLimit:
        if len(self) >= self._kept:
            del self[next(iter(self))]
        return self.setdefault(key, RateLimit(self._burst, self._per_second))


class FairQueue(Generic[T]):
    """Addresses take turns, and so do the items of each address. An item is in it only once."""

    def __init__(self) -> None:
        # Dictionaries keep their order, so the inner ones serve as ordered sets.
        self._by_source: dict[str, dict[T, None]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_source)

    def add(self, source: str, item: T) -> None:
        self._by_source.setdefault(source, {})[item] = None

    def discard(self, source: str, item: T) -> None:
        items = self._by_source.get(source, {})
        if item in items:
            del items[item]
            if not items:
                del self._by_source[source]

    def pop(self) -> T:
        source = next(iter(self._by_source))
        items = self._by_source.pop(source)
        self._by_source[source] = items  # Now this source is the last in line.
        item = next(iter(items))
        self.discard(source, item)
        return item


def least_wanted(
    items: Collection[T], keep: int, worth: Callable[[T], float], source: Callable[[T], str]
) -> list[T]:
    """Return the items to drop so that `keep` of them remain.

    First go those that one address has beyond a quarter of `keep`, and then the others. In both
    groups the item of least worth goes first, and among equals the earliest.
    """
    ranked = sorted(items, key=worth)
    held = Counter(map(source, ranked))
    over_share: list[T] = []
    others: list[T] = []
    for item in ranked:
        address = source(item)
        if address != LOOPBACK and held[address] > keep // 4:
            over_share.append(item)
        else:
            others.append(item)
        held[address] -= 1
    return (over_share + others)[: max(0, len(ranked) - keep)]
