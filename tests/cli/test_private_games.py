import datetime
import ipaddress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from nlk_client import Address, ClientError, connect
from nlk_net.io.certificate import BadCertificate, load_certificate, own_certificate
from nlk_net.io.listeners import listening
from nlk_server.host import open_host
from nlk_server.settings import Limits, Settings
from tests.support.peer import peer
from tests.support.processes import ENTERS


def test_a_game_with_tls_and_a_password_whose_address_outlasts_a_restart(nlk):
    flags = ["--tls", "--players", 4, "--bots", 2]
    host = nlk.host(*flags, NLK_PASSWORD="titok")
    assert "needs a password" in nlk.fails("tables", host.address)
    assert "not this host's password" in nlk.fails("bot", host.address, "--password", "x")
    bot = nlk.start("bot", host.address, "--games", 1, NLK_PASSWORD="titok")
    bot.read_until("Joined")
    host.kill()
    host.wait()
    assert nlk.host(*flags, "--password", "titok", port=host.port).address == host.address
    join = ["join", host.address, "--password", "titok", "--pace", 0, "--games", 1]
    assert "The shuffle checks out" in nlk.start(*join, typing=ENTERS).finish()
    assert "of 1." in bot.finish()


async def refusal(certificate, address, settings=None):
    with listening("127.0.0.1", 0) as listeners:
        address = Address.parse(address.replace("PORT", str(listeners[0].getsockname()[1])))
        tls = certificate and certificate.context
        async with open_host(settings or Settings(), listeners, tls=tls) as host:
            try:
                async with connect(address, name="Ann"):
                    return None
            except ClientError as error:
                assert len(host.lobby.roster) == 0
                return str(error)


@pytest.mark.parametrize(
    ("host_has_tls", "address", "cause"),
    [
        (True, "127.0.0.1:PORT", "This host uses TLS"),
        (False, "tls://127.0.0.1:PORT/" + "0" * 32, "does not use TLS"),
        (True, "tls://127.0.0.1:PORT/" + "0" * 32, "does not match the fingerprint"),
        (True, "tls://127.0.0.1:PORT", "not trusted"),
    ],
)
async def test_a_mismatch_names_its_cause(tmp_path, host_has_tls, address, cause):
    assert cause in await refusal(own_certificate(tmp_path) if host_has_tls else None, address)


async def test_a_full_host_says_so_inside_tls(tmp_path):
    own, full = own_certificate(tmp_path), Settings(limits=Limits(connections=0))
    assert "limit of 0" in await refusal(own, f"tls://127.0.0.1:PORT/{own.fingerprint}", full)


async def test_large_frames_and_a_last_error_pass_through_tls(tmp_path, mock_clock):
    # The clock stands still, since the host waits only briefly for a refused client to read.
    own = own_certificate(tmp_path)
    with listening("127.0.0.1", 0) as listeners:
        address = Address("127.0.0.1", listeners[0].getsockname()[1], True, own.fingerprint)
        async with open_host(Settings(), listeners, tls=own.context), peer(address) as guest:
            await guest.say("ping", padding="x" * 16_000)
            await guest.stream.send_all(b"\xff" * 100_000)
            assert (await guest.hear())["type"] == "pong"
            assert (await guest.hear())["code"] == "bad_frame"
            assert await guest.hear() is None


def issue(folder):
    """An authority, and a certificate from it for localhost."""
    now, pem = datetime.datetime.now(datetime.UTC), serialization.Encoding.PEM
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("authority", "site")}
    names = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("::1"))]
    for name, key in keys.items():
        certificate = (
            x509.CertificateBuilder(
                x509.Name.from_rfc4514_string("CN=authority"),
                x509.Name.from_rfc4514_string(f"CN={name}"),
                key.public_key(),
                x509.random_serial_number(),
                now - datetime.timedelta(days=1),
                now + datetime.timedelta(days=1),
            )
            .add_extension(x509.BasicConstraints(name == "authority", None), critical=True)
            .add_extension(x509.SubjectAlternativeName(names), critical=False)
            .sign(keys["authority"], hashes.SHA256())
        )
        (folder / f"{name}.pem").write_bytes(certificate.public_bytes(pem))
        (folder / f"{name}.key").write_bytes(
            key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )


async def test_a_real_certificate_is_checked_by_authority_and_name(tmp_path, monkeypatch):
    issue(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    site = load_certificate(tmp_path / "site.pem", tmp_path / "site.key")
    assert site.names == ["localhost"]
    assert await refusal(site, "tls://localhost:PORT") is None
    assert "not trusted" in await refusal(site, "tls://127.0.0.1:PORT")
    with pytest.raises(BadCertificate, match="belong together"):
        load_certificate(tmp_path / "site.pem", tmp_path / "authority.key")


def test_a_fingerprint_that_was_cut_short_is_refused():
    with pytest.raises(ValueError, match="cut short"):
        Address.parse("tls://localhost:7000/abcdef")
