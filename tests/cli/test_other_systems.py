"""What goes wrong on Windows and macOS, as far as any system can show it."""

import pickle

import pytest
from ifaddr import IP, Adapter

from nlk_cli.main import expand_patterns
from nlk_lab.runner.cluster_files import pack
from nlk_lab.runner.plan import Plan, entrant_for
from nlk_net.game import Rules
from nlk_net.io import listeners
from nlk_net.text import BadName, clean_name, harmless
from tests.support.processes import ROOT

SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


def test_patterns_are_expanded_and_passwords_are_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.py", "b.py"):
        (tmp_path / name).touch()
    words = ["--password", "*.py", "--password=*", "pa$$word%PATH%", "*.txt"]
    assert expand_patterns(["*.py", *words]) == ["a.py", "b.py", *words]


def test_a_password_with_dollars_and_piped_utf_8_arrive_whole(nlk):
    host = nlk.host(NLK_PASSWORD="pa$$word")
    join = ["join", host.address, "--password", "pa$$word", "--name", "Ann"]
    bob = nlk.start(*join[:-1], "Bob")
    bob.read_until("Enter: ready")
    nlk.spawn([*nlk.command, *join], PYTHONIOENCODING=None).type("say Győző, привіт\n")
    assert bob.read_until("<Ann> (.*)\n")[1] == "Győző, привіт"


def test_friends_are_not_sent_to_a_virtual_adapter(monkeypatch):
    real = ["Intel(R) Wi-Fi 6 AX201", "Microsoft Hyper-V Network Adapter", "en0"]
    virtual = ["Hyper-V Virtual Ethernet Adapter #2", "VirtualBox Host-Only Ethernet Adapter"]
    virtual += ["VMware Virtual Ethernet Adapter for VMnet8", "vEthernet (WSL)", "bridge100"]
    adapters = [Adapter(name, name, [IP(name, 24, name)]) for name in virtual + real]
    monkeypatch.setattr(listeners.ifaddr, "get_adapters", lambda: adapters)
    assert listeners.interface_addresses() == real


def test_what_goes_to_a_cluster_holds_no_path_of_this_system():
    entrants = (entrant_for(str(ROOT / "examples/playouts.py")),)
    plan, files = pack(Plan(entrants=entrants, seats=4, seed="", rules=Rules(), move_seconds=1))
    assert b"pathlib" not in pickle.dumps(plan)
    assert plan.entrants[0].file.path == "0/playouts.py"
    assert "0/javascript/bot.mjs" in files


@pytest.mark.parametrize("emoji", [SCOTLAND, "👩‍👩‍👧", "1️⃣", "🇺🇦", "👍🏿", "\U0001fae8"])
def test_ordinary_emoji_work_in_names_and_chat(emoji):
    assert clean_name(emoji) == harmless(emoji) == emoji
    with pytest.raises(BadName):
        clean_name(emoji + SCOTLAND[1:])
