"""The host's TLS certificate: its own, or one that it is given."""

import datetime
import os
import ssl
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

OWN_FILE = "tls.pem"


class BadCertificate(Exception):
    """The message says what is wrong, and what to do."""


@dataclass(frozen=True)
class Certificate:
    context: ssl.SSLContext
    fingerprint: str  # SHA-256, in hex
    names: list[str]  # that an authority has vouched for


def own_certificate(folder: Path) -> Certificate:
    """Made once and kept, so that the join address stays the same."""
    path = folder / OWN_FILE
    if not path.exists():
        draft = path.with_suffix(".new")
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
                file.write(_self_signed())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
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
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.options |= ssl.OP_NO_RENEGOTIATION
    context.num_tickets = 0
    try:
        context.load_cert_chain(certificate, key, password="")
        leaf = x509.load_pem_x509_certificates(certificate.read_bytes())[0]
    except (OSError, ValueError):
        raise BadCertificate(
            f"Cannot use {certificate} with the key {key}. Both must be readable PEM files that "
            "belong together, and the key must have no passphrase."
        ) from None
    names = [
        name
        for extension in leaf.extensions
        if isinstance(extension.value, x509.SubjectAlternativeName) and leaf.issuer != leaf.subject
        for name in extension.value.get_values_for_type(x509.DNSName)
        if "*" not in name
    ]
    return Certificate(context, leaf.fingerprint(hashes.SHA256()).hex(), names)


def _self_signed() -> bytes:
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
