"""Securing a connection, by the host's fingerprint or by a certificate authority."""

import hashlib
import ssl
import sys
from typing import Any

import trio

from nlk_client.errors import ClientError, Unreachable


async def secure(stream: trio.abc.Stream, host: str, fingerprint: str) -> trio.abc.Stream:
    """Return the stream under TLS, or close it and raise `ClientError`.

    The certificate's SHA-256 must begin with `fingerprint`. If that is empty, an authority must
    vouch for the certificate.
    """
    context = _context_without_checks() if fingerprint else _context_with_authorities()
    # Frames carry their length, so a cut-off stream needs no TLS goodbye to be noticed.
    secured = trio.SSLStream(stream, context, server_hostname=host, https_compatible=True)
    try:
        try:
            await secured.do_handshake()
        except trio.BrokenResourceError as error:
            raise _explain(error.__cause__, host) from None
        if not fingerprint_of(secured).startswith(fingerprint):
            raise ClientError.say(
                "The certificate at {host} does not match the fingerprint in the address, so "
                "it may be an impostor. Ask the host's owner for the address again.",
                host=host,
            )
    except BaseException:
        await trio.aclose_forcefully(stream)
        raise
    return secured


def _context_without_checks() -> ssl.SSLContext:
    """Return a context for a caller that checks the fingerprint before it sends anything."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _context_with_authorities() -> ssl.SSLContext:
    if sys.platform == "win32":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        # On macOS, python.org's Python cannot read the system's authorities without this package.
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    return context


def fingerprint_of(stream: "trio.SSLStream[Any]") -> str:
    """Return the SHA-256 of the peer's certificate, in hexadecimal."""
    return hashlib.sha256(stream.getpeercert(binary_form=True) or b"").hexdigest()


def _explain(cause: BaseException | None, host: str) -> ClientError:
    """Return the error to show for a handshake that failed with `cause`."""
    if isinstance(cause, ssl.SSLCertVerificationError):
        return ClientError.say(
            "The certificate at {host} is not trusted ({detail}). Use the whole "
            "address that the host printed, with its fingerprint.",
            host=host,
            detail=getattr(cause, "verify_message", cause),
        )
    hung_up = isinstance(cause, ssl.SSLEOFError | ssl.SSLZeroReturnError | ssl.SSLSyscallError)
    if isinstance(cause, ssl.SSLError) and not hung_up:
        return ClientError.say(
            "The host at {host} does not use TLS. Leave tls:// and the fingerprint out of the "
            "address, or start the host with --tls.",
            host=host,
        )
    return Unreachable.say(
        "{host} hung up during the TLS handshake. Check the address, or try later.", host=host
    )
