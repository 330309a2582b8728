"""Writes the page's `types.js` from the Python structs: `python -m tests.support.page_types`.

It starts from the messages that `web/messages.py` lists, and follows their fields to every struct
that they hold, wherever that is declared. Each struct and enum becomes a typedef of the same name.
"""

import json

from msgspec import inspect

from nlk_client.web import messages
from tests.support.processes import ROOT

COMMAND = "python -m tests.support.page_types"
TYPES_JS = ROOT / "client/nlk_client/web/static/types.js"
_HEADER = (
    "// The messages between the page and its gateway, which ../messages.py explains.\n"
    f"// Only the type checker reads this file. Do not edit it: run `{COMMAND}`.\n"
)
_SIMPLE_TYPES = {
    inspect.NoneType: "null",
    inspect.BoolType: "boolean",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.StrType: "string",
}


class Typedefs:
    """Collects a JSDoc typedef for each struct and enum that it meets."""

    def __init__(self):
        self.comments = {}  # These are the typedefs, by name.
        self._classes = {}
        self._from_page = False

    def add(self, message, *, from_page=False):
        """Add a message with all that it holds. The page may leave out a field with a default."""
        self._from_page = from_page
        self._expression(inspect.type_info(message))

    def _expression(self, info):
        """Return the JSDoc for a type."""
        if type(info) in _SIMPLE_TYPES:
            return _SIMPLE_TYPES[type(info)]
        match info:
            case inspect.Metadata():
                return self._expression(info.type)
            case inspect.LiteralType():
                return _one_of(info.values)
            case inspect.UnionType():
                return " | ".join(self._expression(member) for member in info.types)
            case inspect.CollectionType():
                return f"Array<{self._expression(info.item_type)}>"
            case inspect.TupleType():
                return self._tuple(info.item_types)
            case inspect.NamedTupleType():
                return self._tuple(field.type for field in info.fields)
            case inspect.DictType():
                return f"Record<string, {self._expression(info.value_type)}>"
            case (
                inspect.EnumType() | inspect.TypedDictType() | inspect.StructType(array_like=False)
            ):
                return self._define(info)
        raise TypeError(f"There is no JavaScript type for {info}.")

    def _tuple(self, items):
        return f"[{', '.join(self._expression(item) for item in items)}]"

    def _define(self, info):
        """Write the typedef of a class unless it is there already, and return its name."""
        name = info.cls.__name__
        if name in self._classes:
            if self._classes[name] is not info.cls:
                raise TypeError(f"{self._classes[name]} and {info.cls} need different names.")
            return name
        self._classes[name] = info.cls
        if isinstance(info, inspect.EnumType):
            lines = [f"@typedef {{{_one_of(member.value for member in info.cls)}}} {name}"]
        else:
            lines = [f"@typedef {{object}} {name}", *self._properties(info)]
        self.comments[name] = "/**\n" + "".join(f" * {line}\n" for line in lines) + " */\n"
        return name

    def _properties(self, info):
        may_omit_defaults = True
        if isinstance(info, inspect.StructType):
            may_omit_defaults = self._from_page or info.cls.__struct_config__.omit_defaults
            if info.tag_field:
                yield f"@property {{{json.dumps(info.tag)}}} {info.tag_field}"
        for field in info.fields:
            name = field.encode_name
            if may_omit_defaults and not field.required:
                name = f"[{name}]"
            yield f"@property {{{self._expression(field.type)}}} {name}"


def _one_of(values):
    return " | ".join(json.dumps(value) for value in values)


def generate():
    """Return the text that `types.js` should have."""
    typedefs = Typedefs()
    # These come first, so that a struct that goes both ways has its optional fields.
    for message in messages.FROM_PAGE:
        typedefs.add(message, from_page=True)
    for message in messages.TO_PAGE:
        typedefs.add(message)
    return "\n".join([_HEADER, *typedefs.comments.values(), "export {};\n"])


if __name__ == "__main__":
    TYPES_JS.write_text(generate(), encoding="utf-8", newline="\n")
