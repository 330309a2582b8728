"""Whose `ready` a table waits for.

A program is ready at once and for ever, so its `ready` says nothing about whether the people want
to play. At a table with people, one of them must therefore be ready before anything happens: a
deal, or the timer against those who are not ready. Those who are seated decide, or else those in
the queue.

A match belongs to the people who have played in it. While any of them is at the table, only they
decide. If they have all lost their places by being away, programs still wait for them, but another
person need not. A deal that has none of them begins a new match.
"""

from nlk_server.table.player import Player, Status
from nlk_server.table.scoreboard import Scoreboard
from nlk_server.table.seating import Seating


def deciders(seating: Seating, scoreboard: Scoreboard) -> list[Player]:
    """Return the people of whom one must be ready. At a table of bots alone there are none."""
    people = seating.people()
    if scoreboard.match is not None:
        people = _people_of_match(seating, scoreboard, people)
    return [player for player in people if player.seated] or people


def _people_of_match(
    seating: Seating, scoreboard: Scoreboard, people: list[Player]
) -> list[Player]:
    """Return those of the table's people who are of its match, or else the next in line."""
    if not people:
        absent = [player for player in seating.absent if player.status is Status.ABSENT]
        return sorted(scoreboard.people_among(absent), key=lambda player: player.name)
    return scoreboard.people_among(people) or people


def awaited_names(seating: Seating, scoreboard: Scoreboard) -> tuple[str, ...]:
    """Return the names of those without a seat whose `ready` would bring the next deal nearer."""
    if not seating.unseated and not seating.absent:
        return ()
    awaited = []
    people = deciders(seating, scoreboard)
    if not any(player.ready for player in people):
        awaited = [player for player in people if not player.seated]
    if len(seating.seats) < seating.needed:
        for player in seating.unseated:
            if player.status is Status.RESTING and player not in awaited:
                awaited.append(player)
    return tuple(player.name for player in awaited)
