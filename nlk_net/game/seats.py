"""Which way things go round the table. Seats are numbered clockwise."""

from nlk_net.game.rules import Rules

CLOCKWISE = 1
ANTICLOCKWISE = -1


def phase_one_step(rules: Rules) -> int:
    return CLOCKWISE if rules.direction == "clockwise" else ANTICLOCKWISE


def phase_two_step(rules: Rules) -> int:
    return ANTICLOCKWISE if rules.direction == "anticlockwise" else CLOCKWISE


def around(first: int, step: int, players: int) -> list[int]:
    """Return every seat once, from `first` on."""
    return [(first + step * n) % players for n in range(players)]


def dealing_order(dealer: int, players: int, rules: Rules) -> list[int]:
    """Return the seats in the order that they are dealt to. The first also starts phase one."""
    step = phase_two_step(rules)
    return around(dealer + step, step, players)


def next_dealers(dealer: int, loser: int | None, players: int, rules: Rules) -> list[int]:
    """Return the candidates for the next deal. The first whose player is still there deals."""
    clockwise = around(dealer + CLOCKWISE, CLOCKWISE, players)
    if rules.next_dealer == "loser" and loser is not None:
        return [loser, *clockwise]
    return clockwise
