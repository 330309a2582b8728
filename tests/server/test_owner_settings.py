import msgspec
import pytest

from nlk_net.protocol.replies import TableInfo
from nlk_server.store.store import locked_store
from nlk_server.table.owner_settings import OwnerSettings
from tests.support.rig import Rig


@pytest.mark.parametrize("setting", msgspec.structs.fields(OwnerSettings), ids=lambda s: s.name)
def test_the_table_message_has_each_setting_with_its_type_and_default(setting):
    announced = {field.name: field for field in msgspec.structs.fields(TableInfo)}[setting.name]
    assert (announced.type, announced.default) == (setting.type, setting.default)


def test_the_settings_are_announced_again_after_a_restart(tmp_path):
    with locked_store(tmp_path) as store:
        ann = Rig(store).join("Ann")
        ann.say("lock", locked=True)
        ann.say("hints", off=True)
    with locked_store(tmp_path) as store:
        table = Rig(store).resume(ann).table
    assert (table["owner"], table["locked"], table["no_hints"]) == ("Ann", True, True)
