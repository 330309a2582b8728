"""What a table promises to its people, checked against each message as the host makes it."""

from nlk_server.table.player import Status


class Promises:
    """Follows the messages of one connection. What they leave out is read from the table."""

    def __init__(self, world, cable):
        self.world, self.cable = world, cable
        self.table = None  # the last `table` message
        self.paused_at = None
        self.move_due_at = None  # No time-out may come before this.

    def check(self, message):
        if message["type"] in ("events", "turn", "chat", "recent_chat"):
            assert not self.cable.player.at_door, "somebody listened at the door"
        if self.table and self.table.get("solo"):
            self.check_solo(message)
        match message:
            case {"type": "left"}:
                self.table = self.paused_at = self.move_due_at = None
            case {"type": "table"}:
                self.check_table(message)
            case {"type": "events"} if not message.get("replay"):
                self.check_move()
            case {"type": "turn", "seconds": seconds}:
                # The seconds are rounded up, and in a pause they count from its start.
                start = self.world.now if self.paused_at is None else self.paused_at
                self.move_due_at = start + seconds - 1
            case {"code": "timeout"}:
                assert self.paused_at is None, "a clock ran in a pause"
                assert self.world.now >= (self.move_due_at or 0), "a clock ran in a pause"

    def check_solo(self, message):
        assert not {"seconds", "wait_ends_in"} & set(message), "a solo table has a clock"
        assert "stood_in" not in message, "a bot played for somebody at their own table"
        assert not {"queue", "watchers"} & set(message), "a stranger came to a solo table"
        self.world.counts["messages at solo tables"] += 1

    def check_door(self, table):
        if "at_door" in table:
            placed = [
                *(seat["name"] for seat in table["players"] if seat["connected"]),
                *table.get("queue", []),
            ]
            assert not set(placed) & set(table["at_door"]), "somebody at the door has a place"
            self.world.counts["waits at the door"] += 1

    def check_table(self, new):
        old, self.table = self.table, new
        self.check_door(new)
        if not new["playing"]:
            assert not any(seat.get("dozing") for seat in new["players"]), "dozing between games"
        self.follow_pause(new)
        people = [player for player in self.players() if not player.bot]
        if people:
            owner = next(player for player in self.players() if player.name == new["owner"])
            assert not owner.bot, "a bot owns the table of people"
        if "wait_ends_in" in new and any(player.seated for player in people):
            assert any(player.ready for player in people), "a bot started the timer"
        if old is None or old["table"] != new["table"]:
            return
        if "seat" in old and "seat" not in new and not self.cable.player.bot:
            assert "wait_ends_in" in old, "a seat was lost with no warning"
            self.world.counts["lost seats"] += 1
        if "paused_by" in old and "paused_by" in new:
            self.check_that_all_keep_their_seats(old)
        if new["playing"] and not old["playing"]:
            self.check_deal(new, people)

    def check_deal(self, table, people):
        assert "paused_by" not in table, "a game went on in a pause"
        if people:
            # Whoever is dealt in was ready.
            assert any(player.seated or player.ready for player in people), "no person was ready"
            self.world.counts["deals to people"] += 1
        in_match = [row["name"] for row in table.get("standings", []) if not row.get("bot")]
        if "match" in table and in_match:
            dealt_in = [seat["name"] for seat in table["players"]]
            assert set(in_match) & set(dealt_in), "a match went on without its people"
            self.world.counts["deals in matches"] += 1

    def check_move(self):
        assert self.paused_at is None, "a game went on in a pause"
        people = [player for player in self.players() if player.seated and not player.bot]
        if "match" in self.table and people:
            assert any(player.link for player in people), "a game of a match did not wait"

    def check_that_all_keep_their_seats(self, old):
        for seat in old["players"]:
            player = self.world.lobby.roster.by_name.get(seat["name"])
            if player and player.table == old["table"]:
                assert player.status is not Status.ABSENT, "a pause cost somebody their seat"

    def follow_pause(self, table):
        if "paused_by" in table and self.paused_at is None:
            self.paused_at = self.world.now
            self.world.counts["pauses seen"] += 1
        elif "paused_by" not in table and self.paused_at is not None:
            if self.move_due_at is not None:
                self.move_due_at += self.world.now - self.paused_at
            self.paused_at = None

    def players(self):
        """Return the clients who are seated or in the queue."""
        table = self.world.lobby.tables.of(self.cable.player)
        return [player for player in table.seating.clients() if not player.watching]
