"""A way back to one's account from a new device: by a code, or by asking the operator."""

import logging
import re

import pytest

from nlk_net.protocol.limits import MAX_DEVICES, MAX_SIGN_IN_REQUESTS
from nlk_net.sharing import OPERATOR
from nlk_server.lobby.devices import CODE_SECONDS, CODE_TRIES
from nlk_server.lobby.sign_in_requests import REQUEST_SECONDS
from nlk_server.store.store import locked_store
from tests.support.lobby import DAY, SOLO, admin, device, outcome
from tests.support.rig import Rig


def in_a_game(rig):
    ann = device(rig, "Ann", b"phone", device="Safari, iPhone")
    ann.say("join")
    ann.say("ready")
    assert ann.table["playing"]
    return ann


def code_from(guest):
    return guest.say("get_device_code")[0]["device_code"]


def labels(guest):
    return [each.get("label") for each in guest.say("list_devices")[0]["devices"]]


def games(rig):
    (reply,) = rig.connect().say("get_standings", all_time=True)
    return {row["name"]: row["games"] for row in reply["players"] if not row.get("bot")}


def test_a_code_gives_a_new_device_the_seat_and_the_results_and_lasts_a_restart(tmp_path):
    with locked_store(tmp_path) as store:
        rig = Rig(store, **SOLO)
        phone = in_a_game(rig)
        code = code_from(phone)
        laptop = device(rig, "ann", b"laptop", device_code=code, device="nlk", take_over=True)
        assert (outcome(laptop), laptop.table["playing"]) == ("Ann", True)
        assert phone.last("error")["code"] == "replaced"
        assert outcome(device(rig, "Ann", b"third", device_code=code)) == "wrong_code"
        rig.play()
    with locked_store(tmp_path) as store:
        rig = Rig(store, **SOLO)
        for secret in (b"phone", b"laptop"):
            back = device(rig, "Ann", secret, device=secret.decode(), take_over=True)
            back.say("ready")
            rig.play()
        assert games(rig) == {"Ann": 3}
        assert labels(back) == ["laptop", "phone"]


def test_a_code_is_read_however_it_is_typed():
    rig = Rig(**SOLO)
    ann = in_a_game(rig)
    code = code_from(ann)
    ann.drop()
    misread = code.lower().replace("-", " ").replace("0", "o").replace("1", "l").replace("a", "а")
    assert outcome(device(rig, "Ann", b"laptop", device_code=f" {misread} ")) == "Ann"


@pytest.mark.parametrize(
    ("wrong_tries", "seconds", "name", "expected"),
    [
        (CODE_TRIES - 1, CODE_SECONDS - 1, "Ann", "Ann"),
        (CODE_TRIES, 0, "Ann", "wrong_code"),
        (0, CODE_SECONDS, "Ann", "wrong_code"),
        (0, 0, "Bob", "wrong_code"),
    ],
)
def test_a_code_ends_with_time_and_wrong_tries_and_is_for_one_name(
    wrong_tries, seconds, name, expected
):
    rig = Rig(**SOLO)
    in_a_game(rig).drop()
    device(rig, "Bob", b"Bob's")
    code = admin(rig, "sign-in", "Ann")[0][0].split()[0]
    for number in range(wrong_tries):
        guesser = device(rig, "Ann", b"%d" % number, source=f"192.0.2.{number}", device_code="AAAA")
        assert outcome(guesser) == "wrong_code"
    rig.wait(seconds)
    assert outcome(device(rig, name, b"laptop", device_code=code)) == expected


def test_a_name_alone_never_gives_the_account():
    rig = Rig(**SOLO)
    ann = in_a_game(rig)
    assert outcome(device(rig, "Ann", b"one", check_name=True)) == "Ann 2"
    rig.play()
    ann.drop()
    assert outcome(device(rig, "Аnn", b"two", check_name=True)) == "name_held"  # A Cyrillic А.
    assert outcome(device(rig, "Ann", b"two")) == "Ann 3"
    assert outcome(device(rig, "Ann", b"one", check_name=True, take_over=True)) == "Ann 2"
    rig.wait(7 * DAY)
    assert outcome(device(rig, "Ann", b"three", check_name=True)) == "name_held"
    assert outcome(device(rig, "Ann", b"phone", check_name=True)) == "Ann"


@pytest.mark.parametrize(("removed", "kept"), [(b"phone", b"laptop"), (b"laptop", b"phone")])
def test_a_removed_device_is_a_stranger_even_if_it_began_the_account(removed, kept):
    rig = Rig(**SOLO)
    code = code_from(in_a_game(rig))
    device(rig, "Ann", b"laptop", device_code=code, take_over=True)
    rig.play()
    thief = device(rig, "Ann", removed, take_over=True)
    spare_code = code_from(thief)
    ann = device(rig, "Ann", kept, take_over=True)
    own, other = ann.say("list_devices")[0]["devices"]
    assert ann.refused("remove_device", id=own["id"]) == "bad_message"
    assert ann.say("remove_device", id=other["id"])[0]["devices"] == [own]
    ann.drop()
    assert outcome(rig.resume(thief)) == "bad_token"
    assert outcome(device(rig, "Ann", removed, device_code=spare_code)) == "wrong_code"
    stranger = device(rig, "Ann", removed, take_over=True)
    assert (outcome(stranger), stranger.last("welcome").get("results")) == ("Ann 2", None)
    assert outcome(device(rig, "Ann", kept)) == "Ann"


def test_only_a_proved_account_manages_devices_and_the_least_used_one_makes_room():
    rig = Rig(**SOLO)
    ann = in_a_game(rig)
    assert rig.hello("Guest").refused("get_device_code") == "bad_message"
    assert rig.resume(ann).refused("get_device_code") == "bad_message"
    ann = device(rig, "Ann", b"phone", take_over=True)
    for number in range(MAX_DEVICES):
        fields = {"device_code": code_from(ann), "device": str(number), "take_over": True}
        ann = device(rig, "Ann", b"%d" % number, **fields)
    assert labels(ann) == [str(number) for number in reversed(range(MAX_DEVICES))]


def ask(rig, secret, source="192.0.2.1"):
    return device(rig, "Ann", secret, source=source, ask_operator=True, take_over=True)


def test_the_operator_sees_the_same_number_and_approves_only_that_device(caplog):
    caplog.set_level(logging.INFO)
    rig = Rig(**SOLO)
    in_a_game(rig).drop()
    operator = rig.hello("Olga", OPERATOR)
    number = ask(rig, b"new phone").last("asked")["number"]
    other = ask(rig, b"Eve's", "192.0.2.2").last("asked")["number"]
    assert ask(rig, b"new phone").last("asked")["number"] == number != other
    assert admin(rig, "requests")[0] == [str(number), "Ann", "192.0.2.1"]
    assert operator.last("sign_in_requests")["requests"][0] == {"number": number, "name": "Ann"}
    assert f"nlk admin approve {number}" in caplog.text
    assert rig.hello("Eve").refused("admin", token="-", action="approve", target=str(other))
    assert admin(rig, "approve", "") == "bad_message"
    operator.say("admin", token="-", action="approve", target=str(number))
    assert outcome(ask(rig, b"Eve's", "192.0.2.2")) == "asked"
    ann = ask(rig, b"new phone")
    assert (outcome(ann), ann.table["playing"], ann.table["seat"]) == ("Ann", True, 3)
    assert operator.last("sign_in_requests")["requests"] == []
    assert admin(rig, "approve", str(other)) == "bad_message"
    assert outcome(ask(rig, b"Eve's", "192.0.2.2")) == "sign_in_refused"


def test_a_request_can_be_denied_and_ends_when_nobody_waits_for_it():
    rig = Rig(**SOLO)
    in_a_game(rig).drop()
    admin(rig, "deny", str(ask(rig, b"Eve's").last("asked")["number"]))
    assert outcome(ask(rig, b"Eve's")) == "sign_in_refused"
    number = ask(rig, b"new phone").last("asked")["number"]
    rig.wait(REQUEST_SECONDS - 1)
    ask(rig, b"new phone")
    rig.wait(REQUEST_SECONDS - 1)
    assert [row[0] for row in admin(rig, "requests")] == [str(number)]
    rig.wait(2)
    assert admin(rig, "requests") == []


def test_one_address_cannot_use_up_the_requests():
    rig = Rig(**SOLO)
    in_a_game(rig).drop()
    flood = [outcome(ask(rig, b"%d" % number)) for number in range(MAX_SIGN_IN_REQUESTS)]
    assert flood[-1] == "sign_in_refused"
    assert outcome(ask(rig, b"new phone", "192.0.2.2")) == "asked"


def test_a_number_cannot_be_drawn_again_and_again():
    rig = Rig(**SOLO)
    in_a_game(rig).drop()
    device(rig, "Bob", b"Bob's").drop()
    names = ["Ann", "Bob"] * 10
    eve = {"source": "192.0.2.1", "key_of": "Eve", "ask_operator": True}
    tries = [device(rig, name, b"Eve's", **eve) for name in names]
    assert [outcome(each) for each in tries].count("asked") < len(names)


def test_the_operators_other_device_does_not_take_their_place():
    rig = Rig(**SOLO)
    olga = device(rig, "Olga", b"own", source=OPERATOR)
    phone = device(rig, "Olga", b"phone", device_code=code_from(olga), take_over=True)
    assert (outcome(phone), olga.all("error")) == ("Olga 2", [])


def test_a_device_that_has_gone_over_to_another_account_stays_there():
    rig = Rig(**SOLO)
    anns_code = code_from(device(rig, "Ann", b"shared"))
    bobs_code = code_from(device(rig, "Bob", b"Bob's"))
    device(rig, "Bob", b"shared", key_of="Ann", device_code=bobs_code, take_over=True)
    ann = device(rig, "Ann", b"new", device_code=anns_code, device="new", take_over=True)
    assert labels(ann) == ["new"]
    assert outcome(device(rig, "Bob", b"shared", key_of="Ann", take_over=True)) == "Bob"


def test_a_removed_first_device_keeps_the_account_that_it_begins():
    rig = Rig(**SOLO)
    code = code_from(device(rig, "Ann", b"phone"))
    ann = device(rig, "Ann", b"laptop", device_code=code, take_over=True)
    ann.say("remove_device", id=ann.say("list_devices")[0]["devices"][1]["id"])
    device(rig, "Bob", b"phone", key_of="Ann", take_over=True)
    code = re.search(r"\w{4}-\w{4}", str(admin(rig, "sign-in", "Bob")))[0]
    device(rig, "Bob", b"tablet", device_code=code, take_over=True)
    bob = device(rig, "Bob", b"phone", key_of="Ann", take_over=True)
    assert (outcome(bob), len(labels(bob))) == ("Bob", 2)
