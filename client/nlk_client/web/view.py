"""A scene as the page draws it. In a game it has only the cards that the player sees."""

from itertools import islice

from nlk_client.i18n import tr
from nlk_client.scene import captions
from nlk_client.scene.actions import Command, Play
from nlk_client.scene.coaching import SceneBoard
from nlk_client.scene.presenter import Presenter
from nlk_client.scene.scene import LogLine, Scene, Tone
from nlk_client.state.game import GameState, known_rules
from nlk_client.text import tables
from nlk_client.text.decisions import describe, task
from nlk_client.text.rules import in_short
from nlk_client.text.style import card_count
from nlk_client.web.messages import Json, button
from nlk_net.game import Card, Move, events
from nlk_net.game.cards import MIN_PLAYERS, SUIT
from nlk_net.game.moves import BARE_VERBS, card_verb
from nlk_net.protocol.replies import SeatInfo, TableInfo

_MOVES_SHOWN = 8  # no more, since remembering them is the game
_GET_READY = (Command.READY, Command.REMATCH, Command.NEW_MATCH)


def table_view(presenter: Presenter) -> Json:
    """In parts, of which the page is sent those that have changed."""
    scene = presenter.scene
    table, game = scene.table, scene.running
    assert table
    lesson = scene.lesson or next(iter(presenter.unread_lessons), "")
    parts = {
        "bar": _bar(scene, table, game),
        "banner": _banner(presenter, table),
        "seats": _game_seats(scene, table, game) if game else _lobby_seats(table),
        "centre": _centre(scene, game),
        "hand": _hand(scene, game),
        "call": _call(presenter, game),
        "clock": captions.clock(scene) if game and not game.ended else "",
        "buttons": [] if scene.prompt else _buttons(scene, table),
        "log": _lines(list(islice(reversed(scene.log), _MOVES_SHOWN))[::-1]),
        "chat": {
            "lines": [(line.name, line.text) for line in presenter.said],
            "count": presenter.lines_said,
        },
        "lesson": lesson and {"text": lesson, "button": button(tr("Got it"), "lesson_read")},
        "travel": _travel(scene, game, presenter.flight_seconds) if game else None,
        "panel": None,
    }
    return parts | _coach_view(presenter.board) if presenter.board else parts


def _coach_view(board: SceneBoard) -> Json:
    scene, game = board.scene, board.scene.game
    assert game
    answers = [
        button(choice.label, "answer", str(n), "primary" if n == 0 else "")
        for n, choice in enumerate([] if scene.prompt else scene.choices)
    ]
    back = [button(tr("Back"), "quit")]
    call = {"kind": "wait", "text": scene.call, "moves": [], "buttons": [] if answers else back}
    notes = [] if game.ended else captions.game_facts(scene, game)[: 2 - bool(game.trump)]
    return {
        "bar": {"title": tr("Review"), "notes": notes},
        "seats": _game_seats(scene, None, game),
        "centre": _centre(scene, game),
        "hand": None if scene.panel else _hand(scene, game),
        "call": None if scene.panel else _decision(scene, game, back) or call,
        "clock": "",
        "buttons": answers,
        "log": _lines(list(scene.log)[-_MOVES_SHOWN:]),
        "lesson": "",
        "travel": _travel(scene, game, 0.8 * min(board.pace, 1)),
        "panel": scene.panel and {
            **scene.panel.chart._asdict(),
            "title": tr("Your chance of losing"),
            "lines": scene.panel.lines,
        },
    }  # fmt: skip


def _lines(lines: list[LogLine]) -> list[Json]:
    return [line._asdict() for line in lines if line.text]


def _bar(scene: Scene, table: TableInfo, game: GameState | None) -> Json:
    rules = in_short(game.rules if game else known_rules(table.rules))
    notes = [*tables.settings(table), *filter(None, [rules]), *tables.bystanders(table)]
    if not game or game.ended:
        return {"title": f"NLK · {table.table}", "notes": notes}
    trumps, talon, direction = captions.game_facts(scene, game)
    return {"title": trumps if game.trump else talon, "notes": [direction, *notes]}


def _banner(presenter: Presenter, table: TableInfo) -> Json | None:
    if not presenter.scene.banner:
        return None
    dozing = tables.dozes(table) and not presenter.session.offline
    take_over = button(tr("Take over"), "present", kind="primary") if dozing else None
    return {"text": presenter.scene.banner, "button": take_over}


def _lobby_seats(table: TableInfo) -> list[Json]:
    seats = [
        {
            "name": player.name,
            "own": seat == table.seat,
            "bot": player.bot,
            "notes": [*_notes(player, table), *tables.marks(player.name, table)],
            "role": "ready" if player.ready else "unready" if player.connected else "away",
            "status": tables.status(player, table),
        }
        for seat, player in enumerate(table.players)
    ]
    empty = {"name": "", "notes": [], "role": "empty", "status": tr("empty seat")}
    return _from_own(seats + [empty] * ((table.size or MIN_PLAYERS) - len(seats)), table.seat)


def _game_seats(scene: Scene, table: TableInfo | None, game: GameState) -> list[Json]:
    seats = []
    for seat, (name, hand) in enumerate(zip(game.names, game.hands, strict=True)):
        info = table.players[seat] if table and seat < len(table.players) else None
        role, status = next(iter(captions.roles(game, seat, info).items()), ("", ""))
        seats.append({
            "name": name,
            "own": seat == game.seat,
            "notes": _notes(info, table) if table and info else [],
            "role": role,
            "status": status,
            "place": f"seat {seat}",
            "count": len(hand),
            "countText": card_count(len(hand)),
            "top": hand[-1] if hand and game.trump is None else None,
            "cards": _open_hand(scene, game, seat),
            "waiting": seat == scene.waiting and not game.ended,
            "move": _move(scene, game, f"give {seat}"),
        })  # fmt: skip
    return _from_own(seats, game.seat)


def _open_hand(scene: Scene, game: GameState, seat: int) -> list[Card] | None:
    in_hand_area = seat == game.seat and not scene.panel
    return game.shown_hand(seat, scene.aids) if scene.open_hands and not in_hand_area else None


def _notes(player: SeatInfo, table: TableInfo) -> list[str]:
    kind = tables.level(player.level) if player.level else tables.kind(player)
    losses = next((s.losses for s in table.standings if s.name == player.name), player.losses)
    return list(filter(None, [kind, tr("lost {n}", n=losses) if losses else ""]))


def _from_own(seats: list[Json], own: int | None) -> list[Json]:
    return seats[own or 0 :] + seats[: own or 0]


def _move(scene: Scene, game: GameState, move: Move) -> Json | None:
    if not (scene.prompt and move in scene.prompt.legal):
        return None
    label, suggested = describe(move, game, scene.style), scene.chosen == Play(move)
    return {"move": move, "turn": scene.prompt.turn, "label": label, "suggested": suggested}


def _centre(scene: Scene, game: GameState | None) -> Json:
    if game and not game.ended:
        if game.trump:
            return {"bout": list(game.table), "trump": game.trump}
        talon = tr("Talon: {cards}.", cards=card_count(game.talon))
        return {"talon": game.talon, "talonText": talon, "drawn": game.drawn}
    # It is the gateway that checks the shuffle, so the page tells only of a failure.
    lines = [line for line in captions.between_games(scene) if line.tone is not Tone.QUIET]
    last = scene.game
    loser = last.ended.loser if last and last.ended else None
    left_with = last.sorted_hand(loser) if last and loser is not None else []
    return {"lines": _lines(lines), "leftWith": left_with}


def _hand(scene: Scene, game: GameState | None) -> list[Json] | None:
    if not game or game.seat is None:
        return None
    verb = card_verb(scene.prompt.legal) if scene.prompt and game.trump else ""
    return [
        {
            "card": card,
            "trump": SUIT[card] == game.trump,
            "idle": bool(verb) and not _move(scene, game, f"{verb} {card}"),
            "move": _move(scene, game, f"{verb} {card}"),
        }
        for card in game.sorted_hand(game.seat)
    ]


def _call(presenter: Presenter, game: GameState | None) -> Json | None:
    scene = presenter.scene
    if not game or game.ended:
        return None
    name = None if scene.waiting is None else game.names[scene.waiting]
    skip = [button(tr("skip"), "skip")] if presenter.session.playback.pace else []
    hint = [button(tr("hint"), "hint")] if presenter.session.has_hints else []
    waiting = {
        "kind": "wait",
        "text": captions.whose_move(scene, name),
        "moves": [],
        "buttons": skip,
    }
    return _decision(scene, game, hint) or waiting


def _decision(scene: Scene, game: GameState, buttons: list[Json]) -> Json | None:
    if not (prompt := scene.prompt):
        return None
    throw_in = prompt.legal[-1] == "pass"
    text = tr("Throw a card in?") if throw_in else task(prompt.legal, game, scene.style)
    return {
        "kind": "throw" if throw_in else "move",
        "text": text.rstrip(":"),
        "moves": [_move(scene, game, move) for move in prompt.legal if move in BARE_VERBS],
        "buttons": buttons,
    }


def _buttons(scene: Scene, table: TableInfo) -> list[Json]:
    """Of the screen's buttons, those that are needed often. The menu has the rest."""
    offered = {choice.action: choice.label for choice in scene.choices}
    buttons = []
    for command, label in offered.items():
        if command in _GET_READY:
            buttons.append(button(label, "ready", kind="primary"))
        elif command in (Command.IS_READY, Command.IS_WATCHING):
            buttons.append(button(label, "", kind="state"))
        elif command in (Command.UNREADY, Command.SIT, Command.START, Command.FILL, Command.REVIEW):
            buttons.append(button(label, Command(command).name.lower()))
    if Command.CONFIGURE in offered:
        buttons.append(button(tr("Bots"), "open", "bots"))
        buttons.append(button(offered[Command.CONFIGURE], "open", "configure"))
    if offered and table.standings:
        buttons.append(button(tr("Standings"), "open", "standings"))
    elif table.seat is not None and offered:
        buttons.append(button(tr("Invite"), "open", "invite"))
    return buttons


def _travel(scene: Scene, game: GameState, seconds: float) -> Json | None:
    """Between which places the latest events moved cards."""

    def held(seat: int) -> str:
        return "hand" if seat == game.seat else f"seat {seat}"

    paths: dict[Card, tuple[str, str]] = {}
    for event in scene.latest:
        match event:
            case events.Dealt():
                paths |= {card: ("talon", f"seat {seat}") for seat, card in enumerate(event.cards)}
            case events.Drew(card=card):
                paths[card] = "talon", "drawn"
            case events.Kept(seat, card):
                paths[card] = "drawn", f"seat {seat}"
            case events.Gave(seat, to, card):
                paths[card] = f"seat {seat}" if game.gave_own else "drawn", f"seat {to}"
            case events.Led() | events.Beat() | events.Threw():
                paths[event.card] = held(event.seat), "bout"
            case events.Took(seat, cards):
                paths |= dict.fromkeys(cards, ("bout", held(seat)))
            case events.Discarded(cards):
                paths |= dict.fromkeys(cards, ("bout", "discard"))
    if not (paths and seconds):
        return None
    moved = [{"card": card, "from": source, "to": to} for card, (source, to) in paths.items()]
    return {"step": len(game.events), "seconds": seconds, "cards": moved}
