"""Ways to spoil a list of the host's messages. None of them knows any field by name."""

import copy
from dataclasses import dataclass

import msgpack
import msgspec

from nlk_net.game.cards import CARDS
from nlk_net.protocol.decoding import REPLY_TYPES
from nlk_net.protocol.errors import Code
from tests.hostile.recording import HANG_UP, WAIT

CONTROLS = [
    "\x1b[2J",
    "\x1b]0;title\x07",
    "\x9b31m",
    "\r\nError: no",
    "\x00\x7f",
    "\u202e",
    "\u2028",
]
TEXTS = ["", " ", "[/bold][", "{name} %s", "李" * 64, "e" + "\u0301" * 60, "Ann", *CARDS[::7]]
NUMBERS = [0, 1, 2, 3, 4, 8, 9, -1, 2**31 - 1, -(2**31), 2**64 - 1, -(2**63)]
ODD_VALUES = [
    *(None, True, False, 0, 1.5, 1e300, float("nan"), "", "text", b"\xff", b"\x1b[2J"),
    *([], [None], [[]], ["a", 1], {}, {1: 2}, {"a": {"b": []}}),
    *(msgpack.ExtType(5, b"x"), msgpack.Timestamp(1)),
]
_LONGEST_TEXT = 4096


@dataclass
class Flood:
    """A message that is sent again and again."""

    message: dict


@dataclass
class Large:
    """A message that may take much memory. Memory is measured from the first of these on."""

    message: dict


def mutate(messages, random, kind, victim=None):
    """Return a copy of the messages, spoiled by one of `MUTATIONS`, and a note on what was done."""
    messages = list(messages)
    places = {}
    for place, message in enumerate(messages):
        if isinstance(message, dict) and message not in (WAIT, HANG_UP, {}):
            places.setdefault(_kind_of(message), []).append(place)
    if not places:
        return messages, "nothing"
    # Each kind of message is as likely as any other, though most messages are moves.
    victim = victim or random.choice(sorted(places))
    place = random.choice(places[victim])
    messages[place] = copy.deepcopy(messages[place])
    detail = MUTATIONS[kind](messages, place, random)
    return messages, f"{kind} of {victim} at {place}: {detail!r:.200}"


def _kind_of(message):
    events = message.get("events")
    if isinstance(events, list) and events and isinstance(events[-1], dict):
        return f"events up to {events[-1].get('type')}"
    return str(message.get("type"))


def _slots(value):
    """Yield each container in a message with each of its keys."""
    if isinstance(value, dict):
        keys = list(value)
    elif isinstance(value, list):
        keys = range(len(value))
    else:
        return
    for key in keys:
        yield value, key
        yield from _slots(value[key])


def _pick(message, random, types=object):
    """Return a container and a key, whose value is of these types if any is."""
    slots = list(_slots(message))
    fitting = [slot for slot in slots if slot[1] != "type" and isinstance(slot[0][slot[1]], types)]
    # Half of the picks are made among the message's own fields, which long lists would outnumber.
    outer = [slot for slot in fitting if slot[0] is message]
    return random.choice(random.choice([outer, fitting]) or fitting or slots)


def _change_type(messages, place, random):
    container, key = _pick(messages[place], random)
    container[key] = copy.deepcopy(random.choice(ODD_VALUES))
    return key, container[key]


def _change_value(messages, place, random):
    container, key = _pick(messages[place], random)
    value = container[key]
    if isinstance(value, bool):
        container[key] = not value
    elif isinstance(value, int):
        container[key] = random.choice(NUMBERS)
    elif isinstance(value, list) and value:
        some = random.choice(value)
        container[key] = random.choice([[], value[1:], value[::-1], [*value, some], [some, some]])
    elif isinstance(value, dict):
        value[random.choice(TEXTS)] = copy.deepcopy(random.choice(ODD_VALUES))
    elif value in CARDS:
        container[key] = random.choice(CARDS)
    else:
        container[key] = random.choice(TEXTS)
    return key, container[key]


def _add_field(messages, place, random):
    """Set any field that the message's class has, even one that the host left out.

    Half of the time the field stays so, or the next such message would mend it before it is seen.
    """
    kind = messages[place].get("type")
    if kind not in list(REPLY_TYPES):
        return None
    fields = msgspec.inspect.type_info(REPLY_TYPES[kind]).fields
    chosen = random.sample(fields, min(len(fields), random.choice([1, 1, 3])))
    changes = {field.encode_name: _any_value(field.type, random) for field in chosen}
    for later in range(place, random.choice([place + 1, len(messages)])):
        if isinstance(messages[later], dict) and messages[later].get("type") == kind:
            messages[later] = messages[later] | changes
    return changes


def _any_value(kind, random):
    """Return a value of the type that msgspec describes."""
    match kind:
        case msgspec.inspect.UnionType(types=types):
            return _any_value(random.choice(types), random)
        case msgspec.inspect.BoolType():
            return random.random() < 0.8
        case msgspec.inspect.IntType():
            return random.choice(NUMBERS)
        case msgspec.inspect.StrType():
            return random.choice(TEXTS + CONTROLS)
        case msgspec.inspect.VarTupleType(item_type=item):
            return [_any_value(item, random) for _ in range(random.randrange(6))]
        case msgspec.inspect.DictType():
            return {random.choice(TEXTS + CONTROLS): random.choice(TEXTS + CONTROLS)}
        case msgspec.inspect.StructType():
            fields = {field.encode_name: _any_value(field.type, random) for field in kind.fields}
            return {**fields, "type": kind.tag}
    return None


def _insert_message(messages, place, random):
    """Send a message of any type, with any values, or an error of any code."""
    cls = random.choice(list(REPLY_TYPES.values()))
    message = _any_value(msgspec.inspect.type_info(cls), random)
    if random.random() < 0.5:
        code = random.choice([*map(str, Code), "new_code"])
        refused = random.choice([None, "join", "move", "list_tables"])
        message = {"type": "error", "code": code, "message": "".join(CONTROLS), "re": refused}
    messages.insert(place, message)
    return message


def _add_controls(messages, place, random):
    """Put control characters into one text, wherever it appears, so that the game still fits."""
    container, key = _pick(messages[place], random, str)
    text = container[key]
    if not isinstance(text, str):
        return None
    spoiled = text[:8] + random.choice(CONTROLS) + random.choice(TEXTS)[:40]
    messages[:] = copy.deepcopy(messages)
    for container, key in _slots(messages):
        if container[key] == text:
            container[key] = spoiled
    return text, spoiled


def _add_unknown_rule(messages, place, random):
    """Give every map of house rules one more, which leaves a client less that it can check."""
    messages[:] = copy.deepcopy(messages)
    for container, key in _slots(messages):
        if key == "rules" and isinstance(container[key], dict):
            container[key]["jokers"] = 2
    return _change_value(messages, place, random)


def _enlarge(messages, place, random):
    container, key = _pick(messages[place], random, str | list | dict)
    value = container[key]
    times = random.choice([10, 64, 1000, _LONGEST_TEXT, 60_000])
    if isinstance(value, list):
        container[key] = value[-1:] * times
    elif isinstance(value, dict):
        value.update({f"{n:0{times % 4000}}": True for n in range(random.choice([20, 200]))})
    else:
        container[key] = random.choice("x李") * times
    messages[place] = Large(messages[place])
    return key, times


def _move(messages, place, random):
    to = random.choice([place + 1, place + 2, random.randrange(len(messages))])
    messages.insert(to, messages.pop(place))
    return to


def _repeat(messages, place, random):
    to = random.choice([place, random.randrange(len(messages) + 1)])
    messages.insert(to, messages[place])
    return to


def _merge(messages, place, random):
    """Add to each of a message's lists those of another message of its type."""
    message = messages[place]
    alike = [
        other
        for other in messages
        if isinstance(other, dict) and other.get("type") == message.get("type")
    ]
    other = random.choice([alike[0], random.choice(alike)])
    for key, value in message.items():
        if isinstance(value, list) and isinstance(other.get(key), list):
            message[key] = value + other[key]
    return other


def _drop(messages, place, random):
    if random.random() < 0.5:
        return messages.pop(place)
    container, key = _pick(messages[place], random)
    del container[key]
    return key


def _flood(messages, place, random):
    """Send one message thousands of times, here or anywhere, perhaps with a text at its longest."""
    message = copy.deepcopy(messages[place])
    container, key = _pick(message, random, str)
    if random.random() < 0.7:
        container[key] = "x" * _LONGEST_TEXT
    to = random.choice([place, random.randrange(len(messages) + 1)])
    messages.insert(to, Flood(message))
    return key, to


def _flood_of_pages(messages, place, random):
    """Make a list endless, with long pages. Any other message only gets large numbers."""
    message = messages[place]
    for key, value in message.items():
        if isinstance(value, list):
            message[key] = value[-1:] * random.choice([1, 100, 1000])
        elif type(value) is int:
            message[key] = 99_999
    messages[place] = Flood(message)


MUTATIONS = {
    "type": _change_type,
    "value": _change_value,
    "field": _add_field,
    "message": _insert_message,
    "controls": _add_controls,
    "unknown rule": _add_unknown_rule,
    "size": _enlarge,
    "order": _move,
    "repeat": _repeat,
    "merge": _merge,
    "drop": _drop,
    "flood": _flood,
    "pages": _flood_of_pages,
}
