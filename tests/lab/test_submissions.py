"""What people hand in is taken, or is listed with a reason, and `--check` says what to fix."""

import json
import stat
import sys
import zipfile
from pathlib import Path

import pytest

from nlk_lab.runner.cluster_files import pack
from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Limits, split_command
from nlk_lab.tournament import submissions
from nlk_lab.tournament.entrants import read_field
from tests.lab.test_tournament import FIRST, NORMAL, write
from tests.support.processes import TIMEOUT


def zipped(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def read(tmp_path):
    write(tmp_path / "club", {"other.py": FIRST})
    return read_field(tmp_path / "club", tmp_path / "out", tmp_path / "unpacked", least=0)


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(
    ("files", "bot"),
    [
        ({"Bot.py": FIRST, "test.py": FIRST}, "Bot.py"),
        ({"work/final/bot.py": FIRST, "work/final/old/bot.py": FIRST}, "work/final/bot.py"),
        ({"my böt.py": "x = 1", "__MACOSX/._my böt.py": "junk"}, "my böt.py"),
        ({"player.py": NORMAL, "cards.py": "x = 1", "data/w.json": "{}"}, "player.py"),
    ],
)
def test_the_bot_is_found_however_it_is_handed_in(tmp_path, files, bot, as_zip):
    if as_zip:
        zipped(tmp_path / "club/Éva Kovács.ZIP", files)
    else:
        write(tmp_path / "club/Éva Kovács", files)
    field = read(tmp_path)
    (entrant,) = [entry.entrant for entry in field.entries if entry.name == "Éva Kovács"]
    assert Path(entrant.file.path).relative_to(entrant.own_folder).as_posix() == bot
    assert field.passed_over == []


def link_in_archive():
    link = zipfile.ZipInfo("data.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return link


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"bot.py": FIRST, "../../escaped.py": ""}, "outside its folder"),
        ({"bot.py": FIRST, "..\\escaped.py": ""}, "outside its folder"),
        ({"bot.py": FIRST, "/escaped.py": ""}, "outside its folder"),
        ({"bot.py": FIRST, link_in_archive(): "../results.jsonl"}, "is a link"),
        ({"bot.py": FIRST, "big": "0" * (1 << 20)}, "unpacks to over"),
        ({"essay.pdf": ""}, "no Python file"),
        ({"v1.py": FIRST, "v2.py": FIRST}, "v1.py, v2.py"),
    ],
)
def test_an_archive_that_cannot_be_taken_is_listed_with_its_reason(
    tmp_path, monkeypatch, files, reason
):
    monkeypatch.setattr(submissions, "MAX_MIB", 1)
    zipped(tmp_path / "club/ann.zip", files)
    (item,) = read(tmp_path).passed_over
    assert (item.name, reason in item.reason) == ("ann.zip", True)
    assert list(tmp_path.rglob("*escaped.py")) == []


@pytest.mark.skipif(sys.platform == "win32", reason="Making a link needs a privilege there")
def test_nothing_is_passed_over_in_silence(tmp_path):
    club = tmp_path / "club"
    write(
        club,
        {"notes.docx": "", "torn.zip": "PK", "a.py": FIRST, "a/bot.py": FIRST, "b/bot.py": FIRST},
    )
    (club / "copy.py").symlink_to(club / "a.py")
    (club / "b/peek.py").symlink_to(club / "a.py")
    field = read(tmp_path)
    assert [entry.name for entry in field.entries] == ["a", "a.py", "other"]
    assert [item.name for item in field.passed_over] == ["b", "copy.py", "notes.docx", "torn.zip"]


@pytest.mark.skipif(sys.platform == "win32", reason="Its backslashes are right there")
def test_a_windows_path_in_a_command_keeps_its_folders():
    words = split_command(r"python .\src\bot.py my\ file 'a\nb'")
    assert words == ("python", "./src/bot.py", "my file", r"a\nb")


def test_check_says_what_to_fix_and_serves_a_single_file(nlk):
    files = {"good.py": NORMAL, "typo.py": "def choose(:", "wrong.py": "def choose(turn): return 7"}
    files["searcher.py"] = "from nlk_net.bots import hard as choose"
    write(nlk.folder / "club", files)
    options = ["--check", "--trust", "--no-house-search", "--move-seconds", TIMEOUT]
    checked = json.loads(
        nlk.start("tournament", "club", *options, "--json").finish(1, traceback=True)
    )
    said = {each["name"]: f"{each['problem']} {each['details']}" for each in checked["entrants"]}
    assert said.pop("good") == "None "
    assert "SyntaxError" in said["typo"]
    assert "illegal move" in said["wrong"]
    assert "forbids the house's searches" in said["searcher"]
    assert "good is ready." in nlk.start("tournament", "club/good.py", *options).finish()
    assert not (nlk.folder / "club-results").exists()


@pytest.mark.parametrize(
    ("names", "entrants"),
    [(["bot", "a", "b", "c"], 4), (["bot", "old"], 1), (["player"], 1), (["a", "b"], 3)],
)
def test_a_check_tells_a_class_from_one_persons_folder(tmp_path, names, entrants):
    helper = {"helper.py": "x = 1"} if len(names) < 4 else {}
    write(tmp_path / "mine", {f"{name}.py": FIRST for name in names} | helper)
    assert (
        len(read_field(tmp_path / "mine", tmp_path / "out", tmp_path, least=1).entries) == entrants
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Making a link needs a privilege there")
def test_a_cluster_is_sent_an_inner_folder_whole_and_no_siblings_file(tmp_path):
    files = {"ada/inner/bot.py": FIRST, "ada/inner/helper.py": "", "ada/__MACOSX/x": ""}
    write(tmp_path / "club", files | {"ada/inner/engine/bot.py": ""})
    (tmp_path / "club/ada/__MACOSX/link").symlink_to(tmp_path / "club/other.py")
    options = ContestOptions(None, {}, 1, 1, None, Limits(sandbox=True))
    _, sent = pack(options.plan([entry.entrant for entry in read(tmp_path).entries], 4))
    assert set(sent) == {
        "0/inner/bot.py",
        "0/inner/helper.py",
        "0/inner/engine/bot.py",
        "0/__MACOSX/x",
        "lone-1/other.py",
    }


def test_a_list_takes_archives_and_one_entrys_change_is_no_others(tmp_path):
    def fingerprints(*files):
        listed = [f'[[entrant]]\nname = "{file}"\nfile = "class/{file}"\n' for file in files]
        write(tmp_path, {"class.toml": "".join(listed)})
        field = read_field(tmp_path / "class.toml", tmp_path / "out", tmp_path / "zips", least=1)
        assert [entry.problem for entry in field.entries] == [""] * len(files)
        return [entry.fingerprint for entry in field.entries]

    write(tmp_path / "class", {"a.py": FIRST})
    zipped(tmp_path / "class/b.zip", {"b/Bot.py": NORMAL})
    before = fingerprints("a.py", "b.zip")
    write(tmp_path / "class", {"c.py": FIRST, "notes.txt": ""})
    assert fingerprints("a.py", "b.zip", "c.py")[:2] == before


def test_a_tournament_that_begins_anew_hands_out_nothing_of_the_last(nlk):
    def hold(*names):
        write(nlk.folder / "class.2025", {f"{n}.py": f"print('I am {n}')\n{FIRST}" for n in names})
        options = ["--games", 4, "--trust", "--move-seconds", TIMEOUT]
        nlk.start("tournament", "class.2025", *options).finish()

    hold("b", "c", "d", "e")
    (nlk.folder / "class.2025-results/results.jsonl").unlink()
    (nlk.folder / "class.2025/e.py").unlink()
    hold("a")
    (output,) = nlk.folder.glob("class.2025-results/entrants/a-*/output.txt")
    assert output.read_text() == "I am a\n"
