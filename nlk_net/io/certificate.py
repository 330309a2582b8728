"""The host's TLS certificate: its own, or one that it is given."""

import datetime
import ssl
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from nlk_net.io.files import write_atomically

OWN_FILE = "tls.pem"


class BadCertificate(Exception):
    """A certificate cannot be used. The message says why, and what to do."""


@dataclass(frozen=True)
class Certificate:
    context: ssl.SSLContext
    fingerprint: str  # The fingerprint is a SHA-256 digest in hexadecimal.
    names: list[str]  # An authority has vouched for these host names.


def own_certificate(folder: Path) -> Certificate:
    """Return the host's self-signed certificate. Raises `BadCertificate`.

    It is made once and kept in `folder`, because its fingerprint is part of the join address.
    """
    path = folder / OWN_FILE
    if not path.exists():
        try:
            write_atomically(path, _self_signed(), durable=True)
        except OSError as error:
            raise BadCertificate(f"Cannot write {path}: {error.strerror}.") from None
    try:
        return load_certificate(path, path)
    except BadCertificate:
        raise BadCertificate(
            f"Cannot use the host's certificate {path}. Delete it to have a new one made; the "
            "join address changes with it."
        ) from None


def load_certificate(certificate: Path, key: Path) -> Certificate:
    """Load a certificate and its key from PEM files, which may be one. Raises `BadCertificate`."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.options |= ssl.OP_NO_RENEGOTIATION
    context.num_tickets = 0
    try:
        # Without a password, OpenSSL would ask for one at the terminal.
        context.load_cert_chain(certificate, key, password="")
        leaf = x509.load_pem_x509_certificates(certificate.read_bytes())[0]
    except (OSError, ValueError):
        raise BadCertificate(
            f"Cannot use {certificate} with the key {key}. Both must be readable PEM files that "
            "belong together, and the key must have no passphrase."
        ) from None
    return Certificate(context, leaf.fingerprint(hashes.SHA256()).hex(), _vouched_names(leaf))


def _vouched_names(certificate: x509.Certificate) -> list[str]:
    """Return the host names in a certificate, but no wildcards, and none if it is self-signed."""
    if certificate.issuer == certificate.subject:
        return []
    try:
        extension = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName)
    except x509.ExtensionNotFound:
        return []
    return [name for name in extension.value.get_values_for_type(x509.DNSName) if "*" not in name]


def _self_signed() -> bytes:
    """Return a new certificate and its private key, as PEM."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "NLK host")])
    today = datetime.datetime.now(datetime.UTC)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(today - datetime.timedelta(days=1))
        .not_valid_after(today + datetime.timedelta(days=36_500))
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    return certificate.public_bytes(pem) + key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
