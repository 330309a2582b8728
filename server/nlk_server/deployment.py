"""A host as an operator runs it: on open ports, with a folder that outlasts the process.

`open_host` serves with whatever it is given. This module finds those things: it locks the store,
loads the certificate and the gateway key, and makes the operator's token. That is a step of its
own, `deploy`, before `Deployment.serve`. Between the two the folder is ours and nobody has been
let in, so the caller can open a log file there, or give up.
"""

import gc
import logging
import secrets
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import trio

from nlk_net.io.files import FileProblem
from nlk_net.io.listeners import raise_file_limit
from nlk_net.io.secret_file import GATEWAY_FILE, gateway_key, load_secret
from nlk_server.admin_file import AdminFile, offering_admin
from nlk_server.host import Host, open_host
from nlk_server.settings import Settings
from nlk_server.store.errors import StoreError
from nlk_server.store.folder import store_files
from nlk_server.store.store import Store, locked_store

if TYPE_CHECKING:
    from nlk_net.io.certificate import Certificate

log = logging.getLogger(__name__)

_STORE_IS_GONE = (
    "A host has used this folder before, but its store is gone, so this one begins with no "
    "accounts. If you have a backup, `nlk admin restore` puts it into an empty folder."
)
_FULL_COLLECTION_SECONDS = 3600
_NEVER = 2**30  # No count of young collections reaches this threshold.


class CannotDeploy(Exception):
    """The host cannot start or go on. The message says why, and what to do."""


@dataclass(frozen=True, kw_only=True)
class DeployOptions:
    fresh: bool  # If it is true, a new evening begins.
    store_mib: int
    tls: bool  # If it is true, a host with no `tls_cert` encrypts with a certificate of its own.
    tls_cert: Path | None
    tls_key: Path | None  # It is None if the key is in the certificate's file.


@dataclass(frozen=True)
class Deployment:
    """All that a host needs in order to serve. It is made by `deploy`."""

    settings: Settings
    store: Store
    certificate: "Certificate | None"
    notes: list[str]  # The operator should be told these things about the preparations.

    @asynccontextmanager
    async def serve(self, listeners: Sequence[socket.socket], address: str) -> AsyncIterator[Host]:
        """Serve during the block. `address` is where `nlk admin` reaches the listeners."""
        assert self.settings.admin_token
        admin = AdminFile(address, self.settings.admin_token)
        tls = self.certificate.context if self.certificate else None
        async with open_host(self.settings, listeners, store=self.store, tls=tls) as host:
            self.notes.extend(self.store.notes)
            with offering_admin(self.store.folder, admin):
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(_collect_garbage_seldom)
                    yield host
                    nursery.cancel_scope.cancel()
        log.info("The host has stopped.")


@contextmanager
def deploy(settings: Settings, options: DeployOptions, folder: Path) -> Iterator[Deployment]:
    """Lock the folder for the block, and prepare a host on it.

    Raises `CannotDeploy`, also if the folder fails during the block.
    """
    try:
        with locked_store(folder, most_mib=options.store_mib) as store:
            certificate = _certificate(options, folder)
            notes = [f"Games are kept in {folder}"]
            if (folder / GATEWAY_FILE).exists() and not store_files(folder):
                notes.append(_STORE_IS_GONE)
            if options.fresh:
                notes += _start_new_evening(store)
            sockets = raise_file_limit(settings.limits.connections_with_reserve)
            # If files are short, an eighth of them is still kept for seated players who return.
            connections = min(settings.limits.connections, sockets - sockets // 8)
            if connections < settings.limits.connections:
                notes.append(f"The limit on open files allows {connections} connections.")
            settings = replace(
                settings,
                limits=replace(settings.limits, connections=connections, sockets=sockets),
                admin_token=secrets.token_hex(16),
                gateway_key=_gateway_key(folder),
                fingerprint=certificate.fingerprint if certificate else "",
            )
            yield Deployment(settings, store, certificate, notes)
    except (StoreError, FileProblem) as error:
        raise CannotDeploy(str(error)) from None


def _certificate(options: DeployOptions, folder: Path) -> "Certificate | None":
    if not (options.tls or options.tls_cert):
        return None
    # The cryptography package is slow to import, and most hosts do not need it.
    from nlk_net.io.certificate import BadCertificate, load_certificate, own_certificate

    try:
        if options.tls_cert:
            return load_certificate(options.tls_cert, options.tls_key or options.tls_cert)
        return own_certificate(folder)
    except BadCertificate as error:
        raise CannotDeploy(str(error)) from None


def _start_new_evening(store: Store) -> list[str]:
    """Set the stored evening aside, and return the notes that tell of it."""
    old_folder = store.set_aside()
    if old_folder is None:
        return []
    return [f"A new evening. The old store is now in {old_folder}"]


def _gateway_key(folder: Path) -> str | None:
    """Return the key to accept from gateways, or None if its file cannot be used."""
    try:
        return gateway_key(load_secret(folder / GATEWAY_FILE))
    except FileProblem:
        return None


async def _collect_garbage_seldom() -> None:
    """Replace Python's own full collections, which stall a big host and find next to nothing."""
    gc.freeze()
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, _NEVER)
    while True:
        await trio.sleep(_FULL_COLLECTION_SECONDS)
        gc.collect()
