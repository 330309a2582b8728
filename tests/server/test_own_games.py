"""An account is given the games that it played and no others, and its progress is kept."""

from nlk_net.protocol.limits import MAX_PROGRESS
from nlk_server.store import own_games
from nlk_server.store.store import locked_store
from tests.support.lobby import SOLO, admin, device
from tests.support.rig import Rig


def ask(store, guest, kind, **fields):
    """Send a request for games, and do the host's part in answering it."""
    guest.say(kind, **fields)
    practice = guest.rig.lobby.practice
    lookup = practice.next_lookup()
    practice.answer(lookup, store.look_up(guest.rig.lobby, lookup)())
    return guest.heard[-1]


def plays(rig, name, secret, games):
    guest = device(rig, name, secret)
    guest.say("join", solo=True)
    for _ in range(games):
        guest.say("ready")
        rig.play()
    return guest


def test_games_are_listed_before_and_after_a_checkpoint_and_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(own_games, "_ROWS_AT_ONCE", 2)
    with locked_store(tmp_path) as store:
        rig = Rig(store, **SOLO)
        plays(rig, "Ann", b"phone", 3)
        plays(rig, "Bob", b"Bob's", 2)
    with locked_store(tmp_path) as store:
        rig = Rig(store, **SOLO)
        ann = plays(rig, "Ann", b"phone", 1)
        listed = ask(store, ann, "list_games")
        assert [game.get("number") for game in listed["games"]] == [None, 3, 2, 1]
        assert "unclaimed" not in listed
        checkpoint = store.due_checkpoint(rig.now + 60)
        assert ask(store, ann, "list_games")["games"] == listed["games"]
        checkpoint()
        for game in listed["games"]:
            assert game["levels"][game["seat"]] == "person"
            assert game["levels"].count("normal") == 3
            stored = ask(store, ann, "get_game", game=game["game"], number=game.get("number", 0))
            dealt, *_, ended = stored["events"]
            assert (dealt["game"], ended.get("loser")) == (game["game"], game.get("loser"))


def test_neither_a_name_nor_a_games_id_gives_anothers_game(tmp_path):
    with locked_store(tmp_path) as store:
        plays(Rig(store, **SOLO), "Ann", b"phone", 1)
    with locked_store(tmp_path) as store:
        rig = Rig(store, **SOLO)
        ann = device(rig, "Ann", b"phone")
        (game,) = ask(store, ann, "list_games")["games"]
        ann.drop()
        admin(rig, "release", "Ann")
        for other in (device(rig, "Ann", b"Eve's"), rig.hello("Ann")):
            assert ask(store, other, "list_games")["games"] == []
            for number in (0, game["number"]):
                answer = ask(store, other, "get_game", game=game["game"], number=number)
                assert (answer["code"], answer["re"]) == ("bad_message", "get_game")


def test_only_the_ladders_games_are_public(tmp_path):
    with locked_store(tmp_path) as store:
        rig = Rig(store, ladder=True)
        entrant = rig.join("Ann", table="ladder", ready=True)
        rig.wait(3)
        rig.play()
        # A table's name does not make it the ladder's.
        friends = rig.seat("BCDE", table="ladder 7", players=4)
        rig.play()
        public, private = (guest.events("dealt")[0]["game"] for guest in (entrant, friends[0]))
        for numbers in ((0, 0), (0, 0), (1, 2)):
            for stranger in (rig.connect(), rig.hello("Eve")):
                stored = ask(store, stranger, "get_game", game=public, number=numbers[0])
                assert stored["events"] == entrant.events()
                refusal = ask(store, stranger, "get_game", game=private, number=numbers[1])
                assert refusal == ask(store, stranger, "get_game", game="none")
            assert ask(store, stranger, "list_games")["games"] == []
            if checkpoint := store.due_checkpoint(rig.now + 60):
                checkpoint()
        assert ask(store, friends[0], "get_game", game=private, number=2)["type"] == "game"


def test_a_game_of_the_ladder_needs_the_hosts_password():
    stranger = Rig(ladder=True, password="titok").connect()
    assert stranger.refused("get_game", game="any") == "wrong_password"
    assert not stranger.rig.lobby.practice.lookups


def test_one_client_cannot_queue_up_work_for_the_store():
    ann = Rig().hello("Ann")
    assert [len(ann.say("list_games")) for _ in range(4)] == [0, 0, 0, 1]


def test_progress_is_kept_with_the_account_and_is_bounded(tmp_path):
    with locked_store(tmp_path) as store:
        ann = device(Rig(store), "Ann", b"phone")
        ann.say("set_progress", text="x" * MAX_PROGRESS)
        assert ann.refused("set_progress", text="y" * (MAX_PROGRESS + 1)) == "bad_message"
    with locked_store(tmp_path) as store:
        rig = Rig(store)
        assert device(rig, "Ann", b"phone").say("get_progress")[0]["text"] == "x" * MAX_PROGRESS
        assert device(rig, "Ann", b"Eve's").say("get_progress") == [{"type": "progress"}]
