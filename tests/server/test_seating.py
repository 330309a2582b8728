import pytest

from nlk_net.game import Rules
from tests.support.rig import Rig


def test_a_game_starts_when_the_table_is_full_and_everybody_is_ready():
    rig = Rig(players=4)
    ann, bob, _ = rig.seat("ABC")
    bob.say("unready")
    rig.join("D", ready=True)
    assert not ann.table["playing"]
    bob.say("ready")
    assert (ann.table["playing"], ann.table["seat"], bob.table["seat"]) == (True, 0, 1)
    assert ann.events("dealt")[0]["names"] == list("ABCD")


def test_ready_may_come_before_join():
    ann = Rig(players=4, bots=3).hello("Ann")
    ann.say("ready")
    ann.say("join")
    assert ann.table["playing"]


def test_a_table_for_any_number_counts_down_and_any_change_starts_it_again():
    rig = Rig()
    ann, *_ = rig.seat("ABCD")
    assert ann.table["starts_in"] == 3
    rig.wait(2)
    eve = rig.join("E")
    assert "starts_in" not in ann.table
    eve.say("ready")
    rig.wait(2)
    ann.say("add_bot")
    rig.wait(4)  # a change by a player gives the others five seconds
    assert rig.join("W", watch=True).table["starts_in"] == 1
    assert not ann.table["playing"]
    rig.wait(1)
    assert len(ann.events("dealt")[0]["names"]) == 6


def test_a_rematch_of_the_same_players_has_no_countdown():
    rig = Rig(bots=3)
    ann = rig.join("Ann", ready=True)
    rig.wait(3)
    rig.play()
    ann.say("ready")
    assert len(ann.events("dealt")) == 2


def test_house_bots_do_not_play_for_a_watcher_alone():
    watcher = Rig(players=4, bots=4).join("W", watch=True)
    assert (watcher.table["playing"], watcher.events()) == (False, [])


def test_only_a_new_table_takes_size_and_rules():
    rig = Rig()
    rig.join("Ann", table="Den", players=5, rules={"take": "all"})
    table = rig.join("Bob", table="den", players=6, rules={"giving": "may"}).table
    assert (table["table"], table["size"]) == ("Den", 5)
    assert table["rules"] == Rules(take="all").options()


@pytest.mark.parametrize(
    "fields", [{"rules": {"take": "some"}}, {"rules": {"jokers": 2}}, {"table": "a\x07"}]
)
def test_a_bad_join_makes_no_table(fields):
    ann = Rig().hello("Ann")
    assert ann.refused("join", **{"table": "den", **fields}) == "bad_message"
    assert ann.say("list_tables")[0]["total"] == 1


def test_to_join_another_table_you_leave_first():
    ann = Rig().join("Ann")
    assert ann.say("join") == []
    assert ann.refused("join", table="den") == "bad_message"
    assert ann.say("leave") == [{"type": "left", "table": "main"}]
    assert ann.refused("leave") == "bad_message"
    assert ann.say("join", table="den")[0]["table"] == "den"


def test_a_house_bot_gives_up_its_seat_and_comes_back():
    rig = Rig(players=4, bots=3)
    ann, bob = rig.join("Ann"), rig.join("Bob")
    assert ann.names == ["Badger", "Crane", "Ann", "Bob"]
    bob.say("leave")
    assert ann.names == ["Badger", "Crane", "Ann", "Falcon"]


def test_a_full_table_says_so_at_once_in_a_game_too():
    rig = Rig(players=4, bots=3)
    ann = rig.join("A", ready=True)
    rig.seat("BCD")
    assert ann.table["queue"] == list("BCD")
    assert rig.hello("E").refused("join") == "table_full"
    rig.play()
    assert ann.names == list("ABCD")
    assert rig.hello("F").refused("join") == "table_full"
    assert "seat" not in rig.join("G", watch=True).table


def test_a_latecomer_watches_and_is_dealt_into_the_next_game():
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann", ready=True)
    ann.move()
    bob = rig.join("Bob", ready=True)
    assert [message["type"] for message in bob.heard] == ["welcome", "table", "events"]
    assert bob.last("events")["replay"]
    assert "seat" not in bob.table
    rig.play()
    assert bob.events() == ann.events()
    assert not bob.all("turn")
    ann.say("ready")
    assert bob.events("dealt")[1]["names"] == ["Badger", "Crane", "Ann", "Bob"]


def test_a_watcher_has_no_say():
    watcher = Rig(bots=1).join("W", watch=True)
    for kind in ("ready", "add_bot", "remove_bot", "configure"):
        assert watcher.refused(kind) == "bad_message"


def test_bots_are_added_and_removed_between_games():
    rig = Rig(players=4)
    ann = rig.join("Ann")
    assert ann.refused("remove_bot") == ann.refused("add_bot", level="wise") == "bad_message"
    for level in ("easy", "normal", None):
        ann.say("add_bot", level=level)
    assert [player.get("level") for player in ann.table["players"]][1:3] == ["easy", "normal"]
    assert ann.refused("add_bot") == "table_full"
    assert ann.refused("remove_bot", seat=0) == "bad_message"
    ann.say("remove_bot", seat=1)
    ann.say("remove_bot")
    assert ann.names == ["Ann", "Crane"]
    rig.seat("BC")
    ann.say("ready")
    for kind in ("add_bot", "remove_bot", "configure"):
        assert ann.refused(kind) == "bad_message"


def test_size_and_rules_change_between_games():
    rig = Rig(players=6, bots=5, rules=Rules(take="all"))
    ann = rig.join("Ann")
    ann.say("configure", players=4, rules={"ace_wraps": True})
    assert ann.names == ["Badger", "Crane", "Falcon", "Ann"]
    assert ann.table["rules"] == Rules(take="all", ace_wraps=True).options()
    ann.say("configure", any_size=True)
    assert ("size" in ann.table, len(ann.names)) == (False, 6)


def test_a_refused_change_changes_nothing():
    rig = Rig()
    ann, *_ = rig.seat("ABCDE", ready=False)
    assert ann.refused("configure", players=4, rules={"take": "all"}) == "bad_message"
    assert ann.refused("configure", players=6, rules={"take": "none"}) == "bad_message"
    table = rig.join("W", watch=True).table
    assert ("size" in table, table["rules"]["take"]) == (False, "unbeaten")


def test_an_empty_table_closes_and_main_gets_its_shape_back():
    rig = Rig(players=4, bots=1)
    ann, bob = rig.join("Ann"), rig.join("Bob", table="den")
    ann.say("configure", players=9)
    ann.say("add_bot")
    ann.say("leave")
    bob.say("leave")
    (main,) = ann.say("list_tables")[0]["tables"]
    assert (main["table"], main["size"], main["names"], main["free"]) == ("main", 4, ["Badger"], 4)


def test_the_table_list_comes_in_pages():
    rig = Rig()
    guests = [rig.join(f"p{n}", table=f"t{n}") for n in range(120)]
    pages = [guests[0].say("list_tables", offset=offset)[0] for offset in (0, 100, 500)]
    assert [(len(page["tables"]), page["total"]) for page in pages] == [
        (100, 121),
        (21, 121),
        (0, 121),
    ]


def test_chat_reaches_the_table_alone_and_is_harmless():
    rig = Rig()
    ann, watcher, other = rig.join("Ann"), rig.join("W", watch=True), rig.join("O", table="den")
    ann.say("chat", text="привіт [red]\x1b[2J\n")
    said = {"type": "chat", "name": "Ann", "text": "привіт [red]?[2J?", "seat": 0}
    said["id"] = ann.last("chat")["id"]
    assert ann.all("chat") == watcher.all("chat") == [said]
    assert other.all("chat") == []
