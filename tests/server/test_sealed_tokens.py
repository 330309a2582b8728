"""Signing in by a challenge, with the recipe that protocol.md gives."""

import hmac
from hashlib import sha256

import pytest

from nlk_server.lobby.password import GUESSES
from tests.support.processes import code_blocks
from tests.support.rig import Rig

(RECIPE,) = [code for code in code_blocks("protocol.md", "py") if "sealed_token" in code]


def challenged(rig, token, fingerprint=""):
    """Return a client that has been challenged, and the fields for its `prove`."""
    guest = rig.hello("Other", challenge=True)
    asked = guest.last("challenge")
    text = f"nlk account:{asked['host']}:{asked['nonce']}:{fingerprint}"
    fields = {}
    names = {"hmac": hmac, "sha256": sha256, "send": fields.update, "token": token, "text": text}
    exec(RECIPE, names | {"fingerprint": fingerprint})
    del fields["type"], fields["fingerprint"]
    return guest, fields


def test_a_sealed_token_resumes_its_player_on_that_connection_only():
    rig = Rig()
    ann = rig.join("Ann")
    again, proof = challenged(rig, ann.token)
    eavesdropper, _ = challenged(rig, "")
    assert eavesdropper.say("prove", **proof)[0]["name"] == "Other"
    assert again.say("prove", **proof)[0]["token"] == ann.token


@pytest.mark.parametrize(("shown", "name"), [("aa", "Ann"), ("bb", "Other"), ("", "Other")])
def test_under_tls_a_sealed_token_cannot_be_relayed(shown, name):
    rig = Rig(fingerprint="aa")
    guest, proof = challenged(rig, rig.join("Ann").token, shown)
    assert guest.say("prove", fingerprint=shown, **proof)[0]["name"] == name


@pytest.mark.parametrize("sealed", ["", "not hex", "ff" * 32, "00" * 64])
def test_a_tokens_id_alone_resumes_nobody(sealed):
    rig = Rig()
    guest, proof = challenged(rig, rig.join("Ann").token)
    assert guest.say("prove", **proof | {"sealed_token": sealed})[0]["name"] == "Other"


def test_the_password_is_checked_in_prove_and_a_guesser_locks_out_no_token():
    rig = Rig(password="titok")
    token = rig.hello("Ann", password="titok").token
    guest, proof = challenged(rig, token)
    assert guest.last("challenge")["needs_password"]
    assert guest.refused("prove", **proof) == "wrong_password"
    codes = [challenged(rig, "")[0].refused("prove", password="no") for _ in range(GUESSES + 1)]
    assert codes == ["wrong_password"] * GUESSES + ["too_many_guesses"]
    guest, proof = challenged(rig, token)
    assert guest.say("prove", password="titok", **proof)[0]["name"] == "Ann"
