from enum import StrEnum
from typing import Annotated, Literal, NamedTuple

import pytest
from msgspec import Meta, Struct, defstruct

from tests.support.page_types import COMMAND, TYPES_JS, Typedefs, generate


class Colour(StrEnum):
    RED = "red"
    BLACK = "black"


class Point(NamedTuple):
    x: int
    label: str


class Leaf(Struct, tag="leaf", tag_field="kind", rename="camel"):
    is_last: bool = False


class Branch(Struct, tag="branch", tag_field="kind"):
    children: "list[Leaf | Branch]"


def typedefs_of(message, **options):
    typedefs = Typedefs()
    typedefs.add(message, **options)
    return typedefs.comments


def test_types_js_is_current():
    assert TYPES_JS.read_text("utf-8") == generate(), f"types.js is out of date. Run: {COMMAND}"


@pytest.mark.parametrize(
    ("python", "javascript"),
    [
        (Annotated[float, Meta(ge=0, description="A pace")], "number"),
        (str | None, "string | null"),
        (Literal["a", "b"], '"a" | "b"'),
        (list[int | None], "Array<number | null>"),
        (tuple[str, ...], "Array<string>"),
        (tuple[str, bool], "[string, boolean]"),
        (Point, "[number, string]"),
        (dict[str, list[Colour]], "Record<string, Array<Colour>>"),
    ],
)
def test_the_type_of_a_field(python, javascript):
    message = defstruct("Message", [("field", python)])
    assert f"@property {{{javascript}}} field\n" in typedefs_of(message)["Message"]


def test_enums_and_tagged_structs_get_typedefs_of_their_own():
    found = typedefs_of(tuple[Branch, Colour])
    assert '@typedef {"red" | "black"} Colour' in found["Colour"]
    assert "@property {Array<Leaf | Branch>} children" in found["Branch"]
    assert '@property {"leaf"} kind\n * @property {boolean} isLast' in found["Leaf"]


def test_the_page_may_leave_out_a_field_with_a_default():
    assert "@property {boolean} [isLast]" in typedefs_of(Leaf, from_page=True)["Leaf"]


def test_an_unknown_type_and_two_structs_of_one_name_are_refused():
    with pytest.raises(TypeError, match="no JavaScript type"):
        typedefs_of(bytes)
    with pytest.raises(TypeError, match="different names"):
        typedefs_of(tuple[Leaf, defstruct("Leaf", [])])
