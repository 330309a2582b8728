"""The dialogs about accounts: a player's devices, and the operator's answer to a request."""

from msgspec.structs import replace

from nlk_client.i18n import tr
from nlk_client.model.actions import button
from nlk_client.model.blocks import Block, Buttons, Form, Heading, Item, Paragraph, Rows, TextField
from nlk_client.model.model import Model
from nlk_client.text.style import time_ago
from nlk_net.protocol.replies import DeviceCode, DeviceInfo, TableInfo

_DIGITS = 4


def devices(model: Model, _table: TableInfo) -> list[Block]:
    assert model.dialog
    text = tr("On each of these you are {name}, with your results.", name=model.state.name)
    blocks: list[Block] = [Paragraph(text)]
    if model.dialog.lists:
        for number, device in enumerate(model.devices, 1):
            label = f"{number}. {device.label or tr('Your first device')}"
            remove = [] if device.current else [button(model, "remove_device", device.id)]
            blocks.append(Item(label, _last_use(device), remove))
    return [*blocks, Buttons([button(model, "add_device")])]


def _last_use(device: DeviceInfo) -> str:
    if device.current:
        return tr("this device")
    return tr("used {when}", when=time_ago(device.idle_seconds))


def device_code(model: Model, _table: TableInfo) -> list[Block]:
    assert model.dialog
    blocks: list[Block] = []
    for answer in model.dialog.lists:
        if isinstance(answer, DeviceCode):
            how = tr(
                "On the other device, open the link to this host and give the name {name}. "
                "Then type this code, which nlk join takes as --code:",
                name=answer.name,
            )
            warning = tr(
                "It is good once, for {n} min. Whoever has it can become you, so show it to "
                "nobody else.",
                n=answer.seconds // 60,
            )
            blocks += [Paragraph(how), Heading(answer.device_code), Paragraph(warning)]
    return blocks


def sign_in_requests(model: Model, _table: TableInfo) -> list[Block]:
    waiting = model.sign_in_requests
    if not waiting:
        return [Paragraph(tr("Nobody asks to sign in."))]
    advice = tr(
        "Ask that player, by voice or in your chat, which number they see. Approve it only if it "
        "is the same, since it gives away their account."
    )
    rows = [[request.name, str(request.number)] for request in waiting]
    field = TextField("number", tr("The number that they told you"), _DIGITS)
    deny = button(model, "deny", str(waiting[0].number))
    return [
        Paragraph(advice),
        Rows([tr("Name"), tr("Number")], rows),
        Form([field], button(model, "approve")),
        Buttons([replace(deny, label=f"{deny.label} {deny.argument}")]),
    ]
