"""Any dialog, in lines. Nothing can be pressed there, so buttons are shown as what to type."""

from itertools import groupby

from nlk_client.i18n import tr
from nlk_client.model import blocks
from nlk_client.model.actions import ACTIONS
from nlk_client.model.controls import Button
from nlk_client.text.qr_code import qr_lines
from nlk_client.text.rules import typed_word
from nlk_client.text.style import WIDTH, Style, flow, wrap

_MOST_ROWS = 20  # A table with headings, such as a host's standings, is cut after this many.
_MOST_OPTIONS_EXPLAINED = 3


def dialog_lines(dialog: blocks.Dialog, style: Style) -> list[str]:
    lines = []
    for is_item, run in groupby(dialog.blocks, lambda block: isinstance(block, blocks.Item)):
        if is_item:
            items = [block for block in run if isinstance(block, blocks.Item)]
            lines += style.columns([(item.text, item.note) for item in items])
        else:
            lines += [line for block in run for line in _block_lines(block, style)]
    return lines + _what_to_type(dialog)


def qr_code_lines(address: str, style: Style) -> list[str]:
    """Return the address's QR code, or nothing if the encoding lacks its blocks."""
    code = qr_lines(address)
    return code if all(style.text(line) == line for line in code) else []


def _block_lines(block: blocks.Block, style: Style) -> list[str]:
    match block:
        case blocks.Heading(text) | blocks.Paragraph(text) | blocks.Problem(text):
            return wrap(text, WIDTH)
        case blocks.Lines(lines):
            return lines
        case blocks.Examples(examples):
            return [f"    {example.words}" for example in examples]
        case blocks.Podium():
            return style.columns(block.rows)
        case blocks.Rows([], rows):
            return style.columns(rows)
        case blocks.Rows(headings, rows):
            return style.columns([headings, *rows[:_MOST_ROWS]])
        case blocks.QrCode(address, text):
            return [*qr_code_lines(address, style), f"{text}: {address}"]
        case blocks.Form(fields):
            return [line for field in fields for line in _field_lines(field, style)]
    return []


def _field_lines(field: blocks.Field, style: Style) -> list[str]:
    if isinstance(field, blocks.TextField):
        return [f"{field.title}: {field.name}=..."]
    name = typed_word(field.name)
    heading = f"{field.title}: {name}={typed_word(field.value)}"
    if len(field.options) > _MOST_OPTIONS_EXPLAINED:
        return [heading, *flow("  ", (typed_word(option.value) for option in field.options), ", ")]
    rows = [(f"{name}={typed_word(option.value)}", option.label) for option in field.options]
    return [heading, *style.columns(rows)]


def _what_to_type(dialog: blocks.Dialog) -> list[str]:
    buttons: list[Button] = []
    for block in dialog.blocks:
        if isinstance(block, blocks.Item | blocks.Buttons):
            buttons += block.buttons
        elif isinstance(block, blocks.Form):
            buttons.append(block.button)
    actions = [ACTIONS[button.action] for button in buttons]
    usages = dict.fromkeys(action.usage() for action in actions if action.word)
    return flow(tr("You can type:") + " ", usages, ", ") if usages else []
