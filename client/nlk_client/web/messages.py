"""What the page sends. `static/types.js` describes what it gets."""

from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta

from nlk_client import i18n
from nlk_client.scene.controls import PACES

MAX_BYTES = 4096  # of any one message

Json: TypeAlias = dict[str, Any]
Text: TypeAlias = Annotated[str, Meta(max_length=512)]


class PageSettings(msgspec.Struct):
    """The page keeps these for the next visit."""

    language: Text = ""  # only if it was chosen
    pace: Annotated[float, Meta(ge=0, le=PACES[-1])] = 0.5
    lessons: bool = False


class Entry(msgspec.Struct):
    """A request to come in. With no `name`, it is to come back."""

    name: Text | None = None
    password: Text | None = None
    table: Text | None = None
    watch: bool = False
    languages: tuple[Text, ...] = ()  # the browser's
    settings: PageSettings = msgspec.field(default_factory=PageSettings)

    @property
    def language(self) -> str:
        wanted = (
            tag.partition("-")[0].lower() for tag in (self.settings.language, *self.languages)
        )
        known = i18n.languages()
        return next((code for code in wanted if code in known), "en")


class Tap(msgspec.Struct):
    action: Text
    name: Text = ""  # of a move, a card, a player, a table or a dialog; or a line of chat
    turn: int = 0
    values: dict[Text, Text] = {}  # a form's


def button(label: str, action: str, name: str = "", kind: str = "") -> Json:
    """The page sends `action` and `name` back as a `Tap`."""
    return {"label": label, "action": action, "name": name, "kind": kind}
