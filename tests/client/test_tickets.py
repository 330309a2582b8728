import os
import stat
import sys

import pytest

from nlk_client.connection.token_store import claim_ticket


def test_side_by_side_clients_have_their_own_tickets_and_get_them_back(tmp_path):
    with claim_ticket(tmp_path, "ann", "a") as first, claim_ticket(tmp_path, "ann", "b") as second:
        first.save("one", "a")
        second.save("two", "b")
        with claim_ticket(tmp_path, "ann", "a") as third:
            assert third.token == ""
    for identity, place, token in [("ann", "b", "two"), ("ann", "c", "one"), ("bob", "a", "")]:
        with claim_ticket(tmp_path, identity, place) as ticket:
            assert ticket.token == token


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_only_the_owner_can_read_a_ticket_and_no_name_reaches_a_path(tmp_path):
    with claim_ticket(tmp_path / "tokens", "../../evil", "a") as ticket:
        ticket.save("secret", "a")
    (file,) = tmp_path.rglob("*.json")
    assert "evil" not in str(file)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]


@pytest.mark.parametrize(
    ("content", "token", "kept"),
    [
        (b'{"version":1,"token":"old","place":"a"}', "old", False),
        (b'{"version":3,"token":{"new":"shape"}}', "", True),
        (b"\xff{", "", False),
    ],
    ids=["format 1", "newer", "damaged"],
)
def test_a_saved_ticket_is_used_skipped_or_replaced(tmp_path, content, token, kept):
    with claim_ticket(tmp_path, "ann", "a") as ticket:
        ticket.save("x", "a")
    (file,) = tmp_path.glob("*.json")
    file.write_bytes(content)
    with claim_ticket(tmp_path, "ann", "a") as ticket:
        assert ticket.token == token
        ticket.save("new", "a")
    assert (file.read_bytes() == content) == kept


def test_a_folder_that_cannot_be_written_does_not_stop_play(tmp_path):
    (tmp_path / "file").touch()
    with claim_ticket(tmp_path / "file/tokens", "ann", "a") as ticket:
        ticket.save("in memory", "a")
    assert ticket.token == "in memory"


def test_tickets_unused_for_a_month_are_removed(tmp_path):
    with claim_ticket(tmp_path, "ann", "a") as ticket:
        ticket.save("x", "a")
    os.utime(next(tmp_path.glob("*.json")), (0, 0))
    with claim_ticket(tmp_path, "bob", "a"):
        assert not list(tmp_path.glob("*.json"))


def test_the_ticket_of_a_crash_comes_before_that_of_a_player_who_quit(tmp_path):
    with claim_ticket(tmp_path, "sam", "a") as first, claim_ticket(tmp_path, "sam", "a") as second:
        first.save("quit", "a", left=True)
        second.save("crashed", "a")
    with claim_ticket(tmp_path, "sam", "a") as ticket:
        assert ticket.token == "crashed"
