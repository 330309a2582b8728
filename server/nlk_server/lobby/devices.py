"""An account's devices: listing and removing them, and adding one by a code.

A code is short enough to type, so three things keep it from being guessed. It is good only with the
account's name, it lasts a few minutes, and it ends after a few wrong tries by anybody. Codes are
not stored, so a restart ends them too.
"""

import hmac
import logging
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.keys import new_device_code, plain_device_code
from nlk_net.protocol.limits import MAX_DEVICES
from nlk_net.protocol.replies import DeviceCode, DeviceInfo
from nlk_net.protocol.replies import Devices as DeviceList
from nlk_server.lobby.accounts import KEY, Accounts, Device
from nlk_server.lobby.link import Link
from nlk_server.lobby.roster import Roster
from nlk_server.table.player import Player

log = logging.getLogger(__name__)

CODE_SECONDS = 300
CODE_TRIES = 5


class Holder(NamedTuple):
    """The account that has a name, and its player if the host remembers one."""

    account: str
    name: str
    player: Player | None

    @property
    def is_connected(self) -> bool:
        return self.player is not None and self.player.link is not None


@dataclass
class _Code:
    text: str
    ends_at: float
    issuer: Device | None  # It is None if the operator has asked for the code.
    tries_left: int = CODE_TRIES


class Devices:
    def __init__(self, roster: Roster, accounts: Accounts) -> None:
        self._roster = roster
        self._accounts = accounts
        self._codes: dict[str, _Code] = {}  # The keys are accounts, and the oldest code is first.

    def holder_of(self, name: str, now: float) -> Holder | None:
        """Return the lasting account that has this name, or None."""
        player = self._roster.by_name.get(name)
        if player and player.account.startswith(KEY):
            return Holder(player.account, player.name, player)
        key = self._accounts.holder_of(name, now)
        account = self._accounts.get(key) if key else None
        if key is None or account is None:
            return None
        return Holder(key, account.name, self._roster.of_account(key))

    def serve(
        self, link: Link, player: Player, request: requests.DeviceRequest, now: float
    ) -> None:
        """Serve a player's request about their own devices. Raises `Refusal`."""
        # A token is no proof, or whoever had read one could keep the account for good.
        if link.device is None:
            raise BadMessage("Only a client that has proved its account can manage its devices.")
        if isinstance(request, requests.GetDeviceCode):
            text = self.new_code(player.account, link.device, now)
            player.tell(DeviceCode(text, player.name, CODE_SECONDS))
            return
        if isinstance(request, requests.RemoveDevice):
            self._remove(player.account, request.id, link.device)
            log.info("%s has removed a device.", player.name)
        player.tell(self._describe(player.account, link.device, now))

    def new_code(self, account: str, issuer: Device | None, now: float) -> str:
        """Return a code that adds one device to the account. Any earlier code ends."""
        self._codes.pop(account, None)
        self._codes[account] = _Code(new_device_code(), now + CODE_SECONDS, issuer)
        return self._codes[account].text

    def has_code(self, account: str, now: float) -> bool:
        return account in self._codes and now < self._codes[account].ends_at

    def redeem(self, name: str, typed: str, device: Device, now: float) -> None:
        """Add a device to the account that has this name. Raises `Refusal`."""
        holder = self.holder_of(name, now)
        if holder and self._accounts.key_for(device.id) == holder.account:
            return  # The answer to the first try was lost, or the device was there already.
        if holder is None or not self.has_code(holder.account, now):
            raise _wrong_code()
        code = self._codes[holder.account]
        offered, expected = plain_device_code(typed), plain_device_code(code.text)
        if not hmac.compare_digest(offered.encode(), expected.encode()):
            code.tries_left -= 1
            if code.tries_left == 0:
                del self._codes[holder.account]
            raise _wrong_code()
        del self._codes[holder.account]
        self.add(holder, device, now, first=code.issuer)

    def add(self, holder: Holder, device: Device, now: float, first: Device | None = None) -> None:
        """Give a device to an account, and take it from any other.

        `first` describes the account's first device, if that is known.
        """
        if self._accounts.get(holder.account) is None:
            assert holder.player
            self._accounts.add_unrated_game([holder.player], now)
        former = self._accounts.key_for(device.id)
        if listed := self._listed(former):
            self._accounts.set_devices(former, [each for each in listed if each.id != device.id])
        devices = self._listed(holder.account)
        if devices is None:
            account = self._accounts.get(holder.account)
            assert account
            first = first or Device(holder.account, "", account.played_at)
            # The first device may have gone over to another account.
            devices = (first,) if self._accounts.key_for(first.id) == holder.account else ()
        # Each new name of a tunnel makes a new device, so the one that is used least must go.
        self._accounts.set_devices(holder.account, [*devices, device][-MAX_DEVICES:])
        log.info("%s has a new device.", holder.name)

    def note_use(self, account: str, device: Device) -> None:
        if listed := self._listed(account):
            others = [each for each in listed if each.id != device.id]
            self._accounts.set_devices(account, [*others, device])

    def sweep(self, now: float) -> None:
        while self._codes:
            account, oldest = next(iter(self._codes.items()))
            if now < oldest.ends_at:
                break
            del self._codes[account]

    def _listed(self, key: str) -> tuple[Device, ...] | None:
        account = self._accounts.get(key)
        return account.devices if account else None

    def _remove(self, account: str, shown_id: str, current: Device) -> None:
        if KEY + shown_id == current.id:
            raise BadMessage("A device cannot remove itself. Do that from another.")
        if listed := self._listed(account):
            kept = [device for device in listed if device.id != KEY + shown_id]
            self._accounts.set_devices(account, kept)
        self._codes.pop(account, None)  # The removed device may have asked for it.

    def _describe(self, account: str, current: Device, now: float) -> DeviceList:
        entries = []
        for device in reversed(self._listed(account) or (current,)):
            entry = DeviceInfo(device.id.removeprefix(KEY), device.label)
            if device.id == current.id:
                entries.append(replace(entry, current=True))
            else:
                idle = self._accounts.store_time(now) - device.used_at
                entries.append(replace(entry, idle_seconds=max(0, int(idle))))
        return DeviceList(tuple(entries))


def _wrong_code() -> Refusal:
    return Refusal(
        Code.WRONG_CODE,
        "That code is wrong, is for another name, or has ended. Check it, or get a new one.",
    )
