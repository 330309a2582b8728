"""What every message has in common."""

import re

import msgspec


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


class Message(msgspec.Struct, tag=_snake_case, tag_field="type", omit_defaults=True):
    """A map whose `type` is the class's name in snake case, unless the class gives a `tag`."""


def wire_type(cls: type[msgspec.Struct]) -> str:
    return str(cls.__struct_config__.tag)
