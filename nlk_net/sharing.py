"""Sharing a host or a gateway fairly: rate limits, taking turns, and choosing what to drop."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable
from ipaddress import IPv6Network, ip_address
from typing import Generic, TypeVar

# Tunnels come from here, so it may be many people and has no share of its own.
LOOPBACK = "loopback"
OPERATOR = "operator"  # the address of a player who runs the host in their own process

T = TypeVar("T", bound=Hashable)


def source_of(address: str) -> str:
    """What counts as one address: an IPv6 customer has a whole /64 to pick from."""
    if address in (LOOPBACK, OPERATOR) or (parsed := ip_address(address)).is_loopback:
        return LOOPBACK
    return address if parsed.version == 4 else str(IPv6Network((int(parsed), 64), strict=False))


def visitor_source(address: str) -> str:
    """For a gateway's visitor, who is one person unless they come through a tunnel."""
    source = source_of(address)
    return address if source == LOOPBACK and address not in ("127.0.0.1", "::1") else source


class RateLimit:
    """A token bucket: up to `burst` at once, refilled at a steady rate."""

    __slots__ = ("_burst", "_per_second", "_updated", "left")

    def __init__(self, burst: float, per_second: float) -> None:
        self._burst = self.left = burst
        self._per_second = per_second
        self._updated = -math.inf

    def covers(self, cost: float, now: float) -> bool:
        if now > self._updated:
            self.left = min(self._burst, self.left + (now - self._updated) * self._per_second)
            self._updated = now
        return self.left >= cost

    def spend(self, cost: float, now: float) -> bool:
        """False, and nothing is spent, if there is too little left."""
        covered = self.covers(cost, now)
        if covered:
            self.left -= cost
        return covered


class RateLimits(dict[Hashable, RateLimit]):
    """One for each key, made on demand. Past `kept`, the oldest is dropped."""

    def __init__(self, burst: float, per_second: float, kept: int = 10_000) -> None:
        self._burst, self._per_second, self._kept = burst, per_second, kept

    def __missing__(self, key: Hashable) -> RateLimit:
        if len(self) >= self._kept:
            del self[next(iter(self))]
        return self.setdefault(key, RateLimit(self._burst, self._per_second))


class FairQueue(Generic[T]):
    """Addresses take turns, and so do the items of each address. An item is in it only once."""

    def __init__(self) -> None:
        self._by_source: dict[str, dict[T, None]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_source)

    def add(self, source: str, item: T) -> None:
        self._by_source.setdefault(source, {})[item] = None

    def discard(self, source: str, item: T) -> None:
        if item in (items := self._by_source.get(source, {})):
            del items[item]
            if not items:
                del self._by_source[source]

    def pop(self) -> T:
        source = next(iter(self._by_source))
        items = self._by_source[source] = self._by_source.pop(source)  # now it is the last
        item = next(iter(items))
        self.discard(source, item)
        return item


def least_wanted(
    items: Collection[T], keep: int, worth: Callable[[T], float], source: Callable[[T], str]
) -> list[T]:
    """Which to drop so that `keep` remain: what one address has past a quarter, then the rest.

    Within each of those the least worth goes first, and among equals the earliest.
    """
    ranked = sorted(items, key=worth)
    held = Counter(map(source, ranked))
    over_share: list[T] = []
    others: list[T] = []
    for item in ranked:
        address = source(item)
        is_over = address != LOOPBACK and held[address] > keep // 4
        (over_share if is_over else others).append(item)
        held[address] -= 1
    return (over_share + others)[: max(0, len(ranked) - keep)]
