import pytest

from tests.support.rig import Rig


def test_only_ping_and_the_table_list_come_before_hello():
    guest = Rig().connect()
    assert guest.say("ping") == [{"type": "pong"}]
    assert guest.say("list_tables")[0]["total"] == 1
    assert guest.refused("join") == guest.refused("ready") == "bad_message"
    assert not guest.closed


def test_a_newer_client_is_welcomed_in_protocol_one():
    guest = Rig().connect()
    assert guest.say("hello", protocol=7, name="Ann")[0]["protocol"] == 1
    assert guest.refused("hello", protocol=1, name="Bob") == "bad_message"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"protocol": 0}, "unsupported_protocol"),
        ({"token": "guess"}, "bad_token"),
        *(
            ({"name": name}, "bad_name")
            for name in ["", "  ", "x" * 33, "a\x1b[2J", "a\nb", "a\u202eb", "a\u200bb", "\u3164"]
        ),
    ],
)
def test_a_refused_hello_closes_the_connection(fields, code):
    guest = Rig().connect()
    assert guest.refused("hello", **{"protocol": 1, "name": "Ann", **fields}) == code
    assert guest.closed


@pytest.mark.parametrize("name", ["Győző", "Маша", "李明", "[red]", "👩\u200d💻", "O'Neil %s"])
def test_names_in_any_script_are_kept(name):
    assert Rig().join(name).names == [name]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Anna", "Anna"),
        ("Anna", "aNNA"),
        ("Anna", "Аnnа"),
        ("Anna", "An\u200dna"),
        ("Anna", "Anna\ufe0f"),
        ("Anna", "Ａｎｎａ"),
        ("Ian", "lan"),
        ("Маша", "МАША"),
        ("Győző", "Gyo\u030bzo\u030b"),
        ("A B", " A \u00a0B"),
    ],
)
def test_names_that_look_the_same_are_told_apart(first, second):
    rig = Rig()
    rig.hello(first)
    assert rig.hello(second).last("welcome")["name"].endswith(" 2")


def test_names_that_look_different_are_left_alone():
    rig, names = Rig(), ["Маша", "Даша", "Gyozo", "Győző", "p1", "pl", "李明", "李朋"]
    assert [rig.hello(name).last("welcome")["name"] for name in names] == names


def test_suffixed_names_stay_unique_and_within_the_limit():
    rig = Rig()
    names = {rig.hello("x" * 32).last("welcome")["name"] for _ in range(50)}
    assert (len(names), max(map(len, names))) == (50, 32)


def test_nobody_shares_a_house_bots_name():
    assert Rig(players=4, bots=1).join("badger").names == ["Badger", "badger 2"]
