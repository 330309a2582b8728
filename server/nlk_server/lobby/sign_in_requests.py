"""People who ask the operator for their account, since none of their devices is signed in.

A request is known by the key of the device that made it, and has a number that both sides see. The
operator compares that number with the person, by voice or in a chat, and so knows whose device it
is. The device waits with no connection and asks again every few seconds, because a phone drops its
connections while its owner is in another app. Once the operator has approved, it is simply one of
the account's devices.
"""

import logging
import secrets
from collections import deque
from dataclasses import dataclass

from nlk_net.protocol import replies
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import MAX_SIGN_IN_REQUESTS
from nlk_net.sharing import LOOPBACK, RateLimits
from nlk_server.lobby.accounts import Device
from nlk_server.lobby.devices import Devices, Holder
from nlk_server.lobby.link import Link
from nlk_server.table.player import Player

log = logging.getLogger(__name__)

REQUEST_SECONDS = 600  # A request ends this long after its device has last asked.
_MOST_FROM_ONE_ADDRESS = 8  # Friends in one room share an address, and may all ask at once.
_NUMBERS = range(1000, 10_000)
_NUMBERS_NOT_REUSED = 1000


@dataclass
class Request:
    number: int
    name: str
    account: str
    device: Device
    address: str
    source: str
    ends_at: float = 0
    denied: bool = False


class SignInRequests:
    def __init__(self, devices: Devices) -> None:
        self._devices = devices
        self._by_device: dict[str, Request] = {}
        self._operator: Player | None = None
        # Nobody must be able to draw again and again, until they have a number that a player has
        # told the operator.
        self._draws = RateLimits(_MOST_FROM_ONE_ADDRESS, _MOST_FROM_ONE_ADDRESS / REQUEST_SECONDS)
        self._recent_numbers: deque[int] = deque(maxlen=_NUMBERS_NOT_REUSED)

    def waiting(self) -> list[Request]:
        return [request for request in self._by_device.values() if not request.denied]

    def ask(self, holder: Holder, device: Device, link: Link, now: float) -> int:
        """Make a request or keep it alive, and return its number. Raises `Refusal`."""
        request = self._by_device.get(device.id)
        if request and request.denied:
            raise Refusal(Code.SIGN_IN_REFUSED, "Whoever runs the host has said no.")
        if request is None or request.account != holder.account:
            request = self._add(holder, device, link, now)
        request.ends_at = now + REQUEST_SECONDS
        return request.number

    def approve(self, number: str, now: float) -> str:
        """Give the account to the device that has this number, and return the account's name."""
        request = self._numbered(number)
        holder = self._devices.holder_of(request.name, now)
        del self._by_device[request.device.id]
        self._tell_operator()
        if holder is None or holder.account != request.account:
            raise BadMessage(
                f"The account that was asked for no longer has the name {request.name}."
            )
        self._devices.add(holder, request.device, now)
        return request.name

    def deny(self, number: str) -> str:
        request = self._numbered(number)
        request.denied = True
        self._tell_operator()
        return request.name

    def welcomed(self, player: Player) -> None:
        """Note who has signed in. Others can no longer ask for their account, since it is here."""
        if player.operator:
            self._operator = player
        ended = [request for request in self.waiting() if request.account == player.account]
        self._drop(ended)
        if player.operator and self.waiting():
            self._tell_operator()

    def sweep(self, now: float) -> None:
        self._drop([request for request in self._by_device.values() if request.ends_at <= now])

    def _add(self, holder: Holder, device: Device, link: Link, now: float) -> Request:
        requests = self._by_device.values()
        from_here = sum(1 for request in requests if request.source == link.source)
        has_used_share = link.source != LOOPBACK and (
            from_here >= _MOST_FROM_ONE_ADDRESS or not self._draws[link.source].spend(1, now)
        )
        if has_used_share or len(requests) >= MAX_SIGN_IN_REQUESTS:
            raise Refusal(
                Code.SIGN_IN_REFUSED,
                "Too many have asked. Whoever runs the host can give you a code instead.",
            )
        taken = {*self._recent_numbers, *(request.number for request in requests)}
        number = secrets.choice([number for number in _NUMBERS if number not in taken])
        self._recent_numbers.append(number)
        request = Request(number, holder.name, holder.account, device, link.address, link.source)
        self._by_device[device.id] = request
        log.info(
            "Somebody at %s asks to sign in as %s. If %s tells you the number %d, run "
            "`nlk admin approve %d`, with this host's --port or --data.",
            link.address,
            holder.name,
            holder.name,
            number,
            number,
        )
        self._tell_operator()
        return request

    def _numbered(self, number: str) -> Request:
        for request in self.waiting():
            if str(request.number) == number.strip():
                return request
        raise BadMessage("No request has that number. `nlk admin requests` lists them.")

    def _drop(self, requests: list[Request]) -> None:
        for request in requests:
            del self._by_device[request.device.id]
        if requests:
            self._tell_operator()

    def _tell_operator(self) -> None:
        if self._operator:
            entries = (replies.SignInRequest(each.number, each.name) for each in self.waiting())
            self._operator.tell(replies.SignInRequests(tuple(entries)))
