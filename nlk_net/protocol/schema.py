"""The messages as JSON Schema."""

from typing import Any, get_args

import msgspec

from nlk_net.game import Rules
from nlk_net.game.events import Event
from nlk_net.protocol.limits import PROTOCOL
from nlk_net.protocol.replies import Reply
from nlk_net.protocol.requests import Request


def json_schema() -> dict[str, Any]:
    unions = {"Request": Request, "Reply": Reply, "Event": Event}
    _, definitions = msgspec.json.schema_components([*unions.values(), Rules])
    for definition in definitions.values():
        fields = definition["properties"]
        if "rules" in fields:
            # The types take any map here, but the schema can name the rules of this version.
            if "rules" in definition["required"]:
                fields["rules"] = _ref("Rules")
            else:
                fields["rules"] = _any_of(["Rules"], {"type": "null"})
        if "cut" in fields:  # Many validators lack look-ahead, which only Python's `$` needs.
            text = fields["cut"]["anyOf"][0]
            text["pattern"] = text["pattern"].partition("(?!")[0]
    definitions["Events"]["properties"]["events"]["items"] = _ref("Event")
    for name, union in unions.items():
        definitions[name] = _any_of([cls.__name__ for cls in get_args(union)])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"NLK protocol {PROTOCOL}",
        "description": "One frame's map: a Request from a client, or a Reply from the host. "
        "Later versions may add fields, types and values; see protocol.md.",
        **_any_of(["Request", "Reply"]),
        "$defs": definitions,
    }


def _ref(name: str) -> dict[str, str]:
    return {"$ref": f"#/$defs/{name}"}


def _any_of(names: list[str], *others: dict[str, str]) -> dict[str, Any]:
    return {"anyOf": [*map(_ref, names), *others]}
