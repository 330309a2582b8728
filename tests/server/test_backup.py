"""Making a backup and restoring it. tests/cli/test_club.py does so with real processes."""

import errno
import json
import os
import secrets
import shutil
import sqlite3
import stat
import sys
import time
import zipfile
from contextlib import closing, contextmanager
from random import Random

import msgspec
import pytest

from nlk_client.connection.account import prove
from nlk_net.game.shuffle import digest
from nlk_net.io.certificate import OWN_FILE, own_certificate
from nlk_net.io.secret_file import GATEWAY_FILE, load_secret
from nlk_net.protocol.replies import Challenge
from nlk_server.backup import making, restoring
from nlk_server.backup.archive import MANIFEST
from nlk_server.backup.checking import BackupError
from nlk_server.backup.making import make_backup
from nlk_server.backup.restoring import restore_backup
from nlk_server.deployment import DeployOptions, deploy
from nlk_server.settings import Settings
from nlk_server.store.folder import LOG_FILES, STORE_FILE
from nlk_server.store.store import locked_store
from tests.support.processes import ROOT
from tests.support.rig import Rig

DATE = 1e9
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It needs Unix modes and links.")


@pytest.fixture(autouse=True)
def _same_deals_in_each_run(monkeypatch):
    random = Random(0)
    monkeypatch.setattr(secrets, "token_hex", lambda size: random.randbytes(size).hex())


@contextmanager
def hosting(folder, date=DATE, **settings):
    defaults = {"players": 4, "bots": 3, "seed": None, "admin_token": "operator"}
    with locked_store(folder, lambda: date) as store:
        yield Rig(store, **defaults | settings)


def member(rig, name):
    guest = rig.connect()
    (asked,) = guest.say("hello", protocol=1, name=name, account=True)
    proof = prove(b"secret", name, Challenge(asked["host"], asked["nonce"]), "")
    guest.say("prove", **msgspec.structs.asdict(proof))
    return guest


def admin(rig, action, target=""):
    return rig.connect().say("admin", token="operator", action=action, target=target)[0]["rows"]


def games_played(rig):
    (standings,) = rig.connect().say("get_standings", all_time=True)
    return {row["name"]: row["games"] for row in standings["players"]}


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "lock"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def old(tmp_path):
    """The folder of a stopped host, at which Ann has played a game."""
    folder = tmp_path / "old"
    with hosting(folder) as rig:
        ann = member(rig, "Ann")
        ann.say("join")
        ann.say("ready")
        rig.play()
        admin(rig, "ban", "203.0.113.7")
    own_certificate(folder)
    load_secret(folder / GATEWAY_FILE)
    return folder


@pytest.fixture
def backup(old, tmp_path):
    (tmp_path / "backups").mkdir()
    path = tmp_path / "backups/club.zip"
    make_backup(old, path)
    return path


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new"


def test_a_restored_host_has_the_accounts_the_bans_and_the_secrets(old, backup, new):
    restored = restore_backup(backup, new)
    assert (restored.contents.finished_games, restored.contents.bans) == (1, 1)
    assert set(contents(new)) == {STORE_FILE, GATEWAY_FILE, OWN_FILE}
    for name in (GATEWAY_FILE, OWN_FILE):
        assert contents(new)[name] == contents(old)[name]
    with hosting(new, date=DATE + 30 * 86400) as rig:
        assert rig.hello("Ann").last("welcome")["name"] == "Ann 2"
        assert member(rig, "Ann").last("welcome")["name"] == "Ann"
        assert games_played(rig)["Ann"] == 1
        assert admin(rig, "bans") == [["203.0.113.7"]]


@pytest.mark.parametrize("seed", [None, "club"])
def test_no_secret_that_the_old_host_revealed_deals_a_card_again(seed, tmp_path):
    """A backup is made between games and every few moves of one, and the old host plays on."""
    backups = []
    with hosting(tmp_path / "old", seed=seed) as rig:
        ann = rig.join("Ann")

        def back_up():
            path = tmp_path / f"{len(backups)}.zip"
            make_backup(tmp_path / "old", path)
            backups.append((path, ann.prompt, len(ann.events("ended"))))

        back_up()
        ann.say("ready")
        phase = None
        while ann.prompt:
            if ann.prompt["view"]["phase"] != phase:
                phase = ann.prompt["view"]["phase"]
                back_up()
            ann.move()
        back_up()
        for _ in range(2):
            ann.say("ready")
            rig.play()
    revealed = {digest(event["secret"]) for event in ann.events("ended")}
    assert len(backups) == 4

    for path, prompt, games in backups:
        phase = prompt["view"]["phase"] if prompt else None
        assert restore_backup(path, path.with_suffix("")).games_called_off == (phase == 1)
        with hosting(path.with_suffix(""), seed=seed) as rig:
            back = rig.resume(ann)
            assert "Ann" in back.names
            if phase == 2:
                assert back.prompt == prompt
                rig.play()
                games += 1
            assert not back.table["playing"]
            assert rig.store.status().games == games
            promised = back.table["commitment"]
            assert all(event["next_commitment"] == promised for event in back.events("ended"))
            back.heard.clear()
            for _ in range(2):
                back.say("ready")
                rig.play()
            commitments = [event["commitment"] for event in back.events("dealt")]
            assert commitments[0] == promised
            assert not revealed & set(commitments)
            if phase == 1:
                assert back.all("turn")[0]["turn"] >= prompt["turn"]


def test_two_restores_of_one_backup_share_no_secret(backup, tmp_path):
    commitments = set()
    for name in ("first", "second"):
        restore_backup(backup, tmp_path / name)
        with hosting(tmp_path / name) as rig:
            commitments.add(member(rig, "Ann").table["commitment"])
    assert len(commitments) == 2


def test_a_game_is_called_off_with_its_pause_its_held_move_and_its_leaver(tmp_path, new):
    with hosting(tmp_path / "old", bots=0) as rig:
        guests = rig.seat("ABCD")
        mover = rig.mover
        guests[0].say("pause")
        mover.move()
        leaver = next(guest for guest in guests[1:] if guest is not mover)
        leaver.say("leave")
        make_backup(tmp_path / "old", tmp_path / "club.zip")
    assert restore_backup(tmp_path / "club.zip", new).games_called_off == 1
    with hosting(new, bots=0) as rig:
        back = [rig.resume(guest) for guest in guests if guest is not leaver]
        back[0].say("unpause")
        for guest in [*back, rig.join("E")]:
            guest.say("ready")
        rig.play()
        assert len(back[0].events("dealt")) == len(back[0].events("ended")) == 1


def test_the_players_of_a_ladder_game_that_is_called_off_join_again(tmp_path, new):
    with hosting(tmp_path / "old", ladder=True) as rig:
        ann = rig.join("Ann", table="ladder", ready=True)
        rig.join("Eve", table="ladder", watch=True)
        rig.wait(3)
        assert ann.prompt
        make_backup(tmp_path / "old", tmp_path / "club.zip")
    restore_backup(tmp_path / "club.zip", new)
    with hosting(new, ladder=True) as rig:
        assert [row[0] for row in admin(rig, "tables")] == ["main"]
        ann = rig.resume(ann)
        ann.say("join", table="ladder")
        ann.say("ready")
        rig.wait(3)
        assert ann.prompt


def test_a_killed_host_of_the_last_release_is_backed_up_and_left_as_it_is(tmp_path, new):
    old = shutil.copytree(ROOT / "tests/data/ab7dc93/store", tmp_path / "old")
    before = contents(old)
    make_backup(old, tmp_path / "club.zip")
    assert contents(old) == before
    restored = restore_backup(tmp_path / "club.zip", new).contents
    assert (restored.finished_games, restored.bans) == (5, 3)


def test_a_backup_of_the_first_format_is_restored(new):
    restored = restore_backup(ROOT / "tests/data/backup-1.zip", new)
    assert (restored.contents.finished_games, restored.games_called_off) == (1, 1)
    assert own_certificate(new).fingerprint.startswith("a393c2752d095166")
    assert load_secret(new / GATEWAY_FILE).hex().startswith("920a1e1f36bfa92d")
    with hosting(new, date=restored.manifest.date) as rig:
        bob = rig.hello("ignored", token="eefe6f2911a960b7892c59632bdca4ea")
        assert (bob.last("welcome")["name"], bob.table["table"]) == ("Bob", "den")
        assert member(rig, "Ann").names == ["Badger", "Crane", "Falcon", "Ann"]
        assert games_played(rig)["Ann"] == 1
        assert admin(rig, "bans") == [["203.0.113.7"]]


@posix_only
def test_only_the_owner_can_ever_read_what_is_written(old, backup, new, monkeypatch):
    def mode(path):
        return stat.S_IMODE(os.stat(path).st_mode)

    pack, modes = making.pack, []

    def watched_pack(manifest, folder, file):
        modes.extend([mode(file.fileno()), mode(folder)])
        pack(manifest, folder, file)

    monkeypatch.setattr(making, "pack", watched_pack)
    backup.chmod(0o644)
    umask = os.umask(0)
    try:
        make_backup(old, backup)
        restore_backup(backup, new)
    finally:
        os.umask(umask)
    modes += map(mode, [backup, new, *new.iterdir()])
    assert set(modes) == {0o600, 0o700}


@pytest.mark.parametrize("action", ["backup", "restore", "export"])
def test_the_admin_token_cannot_make_a_host_touch_a_file(action):
    remote = Rig(admin_token="operator").connect("192.0.2.1")
    assert remote.refused("admin", token="operator", action=action, target="file") == "bad_message"


# The tests below are about a backup that fails.


def disk_is_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def fill_the_disk(_old, monkeypatch):
    monkeypatch.setattr(making, "flush_file", disk_is_full)


def lose_a_write(_old, monkeypatch):
    def flush_file(file):
        file.seek(file.tell() // 2)
        file.write(b"lost")

    monkeypatch.setattr(making, "flush_file", flush_file)


def spoil_a_game(old, _monkeypatch):
    data = (old / STORE_FILE).read_bytes()
    (old / STORE_FILE).write_bytes(data.replace(b'"setup"', b'"\0etup"'))


def spoil(name):
    return lambda old, _monkeypatch: (old / name).write_bytes(b"spoilt" * 100)


def spoil_a_log(old, _monkeypatch):
    with hosting(old) as rig:
        rig.seat("BCD")
        killed = contents(old)
    for name, data in killed.items():
        (old / name).write_bytes(data)
    log = old / LOG_FILES[0]
    log.write_bytes(log.read_bytes().replace(b'"B"', b'"?"', 1))


def start_anew(old, _monkeypatch):
    old.rename(old.with_name("lost"))
    with hosting(old) as rig:
        rig.join("Ann")


@pytest.mark.parametrize(
    ("mishap", "said"),
    [
        (fill_the_disk, "No space left"),
        (lose_a_write, "checksum"),
        (spoil_a_game, "damaged.* export"),
        (spoil_a_log, "damaged.* logs"),
        (spoil(STORE_FILE), "damaged"),
        (spoil(GATEWAY_FILE), GATEWAY_FILE),
        (spoil(OWN_FILE), OWN_FILE),
        (start_anew, "another host"),
    ],
)
def test_a_backup_that_fails_leaves_the_older_one_alone(mishap, said, old, backup, monkeypatch):
    before = contents(backup.parent)
    mishap(old, monkeypatch)
    with pytest.raises(BackupError, match=said):
        make_backup(old, backup)
    assert contents(backup.parent) == before


def test_a_backup_from_before_damage_is_kept_beside_the_new_one(old, backup):
    assert make_backup(old, backup).older_kept_as is None
    sound = backup.read_bytes()
    with (old / STORE_FILE).open("r+b") as file:
        file.write(bytes(8 * 4096))
    with locked_store(old) as store:
        copies = store.set_aside()
        assert "nlk admin restore" in store.notes[-1]
        assert "rebuilt" in store.status().trouble
    # A file's date can be coarser than the backup's.
    os.utime(copies / STORE_FILE, (time.time(), time.time()))
    assert make_backup(old, backup).older_kept_as.read_bytes() == sound
    assert make_backup(old, backup).older_kept_as is None
    assert len(list(backup.parent.iterdir())) == 2


def test_a_stale_copy_of_a_store_does_not_replace_a_backup_with_later_games(old, backup, new):
    restore_backup(backup, new)
    with hosting(new, DATE + 100_000) as rig:
        ann = member(rig, "Ann")
        ann.say("join")
        ann.say("ready")
        rig.play()
    assert make_backup(new, backup).older_kept_as is None
    fuller = backup.read_bytes()
    assert make_backup(old, backup).older_kept_as.read_bytes() == fuller


def test_a_host_whose_store_is_gone_says_so(old):
    def notes(folder):
        options = DeployOptions(fresh=False, store_mib=1, tls=False, tls_cert=None, tls_key=None)
        with deploy(Settings(), options, folder) as deployment:
            return " ".join(deployment.notes)

    assert "is gone" not in notes(old) + notes(old.with_name("unused"))
    (old / STORE_FILE).unlink()
    assert "its store is gone" in notes(old)


def test_a_backup_replaces_no_other_file_and_no_newer_backup(old, backup, tmp_path):
    rewrite(backup, {MANIFEST: b'{"version": 2}'})
    before = contents(tmp_path)
    for path, said in [
        (backup, "newer"),
        (old / STORE_FILE, "not a backup"),
        (old, "not a backup"),
    ]:
        with pytest.raises(BackupError, match=said):
            make_backup(old, path)
    with pytest.raises(BackupError, match=r"Cannot write in .*nowhere"):
        make_backup(old, tmp_path / "nowhere/club.zip")
    with pytest.raises(BackupError, match="no store"):
        make_backup(tmp_path / "nowhere", tmp_path / "club.zip")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("kept", [0, 1000])
def test_an_empty_file_or_a_backup_that_is_cut_short_is_replaced(kept, old, backup, new):
    os.truncate(backup, kept)
    make_backup(old, backup)
    restore_backup(backup, new)


@posix_only
def test_a_backup_follows_a_link_to_the_older_one(old, backup, tmp_path, new):
    (tmp_path / "link").symlink_to(backup)
    manifest = make_backup(old, tmp_path / "link").manifest
    assert restore_backup(backup, new).manifest == manifest


# The tests below are about a restore that is refused.


def rewrite(path, changes, compression=zipfile.ZIP_STORED):
    """Change a backup's members. A key may be a `ZipInfo`, and None removes the member."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in (members | changes).items():
            if data is not None:
                archive.writestr(name, data)


def with_members(changes, **options):
    return lambda path: rewrite(path, changes, **options)


def with_manifest(**fields):
    manifest = {"version": 1, "date": DATE, "host": "", "files": [GATEWAY_FILE, OWN_FILE]}
    return {MANIFEST: json.dumps(manifest | fields)}


def with_listed_member(name):
    return with_members(with_manifest(files=[GATEWAY_FILE, OWN_FILE, name]) | {name: b"x"})


def with_link(path):
    link = zipfile.ZipInfo(OWN_FILE)
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    rewrite(path, {OWN_FILE: None, link: b"../old/tls.pem"})


def with_member_twice(path):
    with pytest.warns(UserWarning, match="Duplicate"):
        rewrite(path, {zipfile.ZipInfo(OWN_FILE): b"x"})


def with_bomb(path):
    bomb = zipfile.ZipInfo(STORE_FILE)
    bomb.compress_type = zipfile.ZIP_DEFLATED
    rewrite(path, {STORE_FILE: None, bomb: bytes(5_000_000)})


def with_sql(script):
    def change(path):
        with zipfile.ZipFile(path) as archive:
            store = path.with_name(STORE_FILE)
            store.write_bytes(archive.read(STORE_FILE))
        with closing(sqlite3.connect(store)) as db:
            db.executescript(script)
        rewrite(path, {STORE_FILE: store.read_bytes()})

    return change


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"
BAD_FILES = {
    "missing": (lambda path: path.unlink(), "No such file|cannot find|not found"),
    "empty": (lambda path: path.write_bytes(b""), "not a backup"),
    "text": (lambda path: path.write_text("Dear diary,\n" * 9), "not a backup"),
    "another archive": (with_members({MANIFEST: None}), "not a backup"),
    "cut short": (lambda path: os.truncate(path, path.stat().st_size - 30), "cut short"),
    "newer": (with_members({MANIFEST: '{"version": 2}', "more": "x"}), "newer nlk"),
    "newer store": (with_sql("PRAGMA user_version = 99"), "newer nlk"),
    "newer secret": (with_members({GATEWAY_FILE: '{"version": 99}'}), "newer nlk"),
    "no store": (with_members({STORE_FILE: None}), "not those that it lists"),
    "no secret": (with_members({GATEWAY_FILE: None}), "not those that it lists"),
    "no such date": (with_members(with_manifest(date=1e300)), "damaged"),
    "parent folder": (with_listed_member("../escaped"), "no backup has"),
    "subfolder": (with_listed_member(f"sub/{OWN_FILE}"), "no backup has"),
    "admin token": (with_listed_member("admin.json"), "no backup has"),
    "link": (with_link, "not a plain file"),
    "twice": (with_member_twice, "not those that it lists"),
    "bomb": (with_bomb, "compressed"),
    "large secret": (with_members({GATEWAY_FILE: " " * 2_000_000}), "too large"),
    "no database": (with_members({STORE_FILE: "x" * 5000}), "damaged"),
    "empty database": (with_members({STORE_FILE: ""}), "damaged"),
    "bad record": (with_sql("UPDATE players SET record = '[]'"), "damaged"),
    "lost player": (with_sql("DELETE FROM players"), "damaged"),
    "endless view": (
        with_sql(f"DROP TABLE host; CREATE VIEW host (record) AS {ENDLESS}"),
        "damaged",
    ),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_refused_and_nothing_is_written(kind, backup, new, tmp_path):
    spoil_backup, said = BAD_FILES[kind]
    spoil_backup(backup)
    before = contents(tmp_path)
    with pytest.raises(BackupError, match=said) as refusal:
        restore_backup(backup, new)
    assert str(backup) in str(refusal.value)
    assert contents(tmp_path) == before
    assert not new.exists()


@posix_only
def test_a_named_pipe_is_refused_without_waiting(old, tmp_path, new):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BackupError, match="not a backup"):
        restore_backup(tmp_path / "pipe", new)
    with pytest.raises(BackupError, match="not a backup"):
        make_backup(old, tmp_path / "pipe")


def test_a_flipped_bit_is_refused_or_changes_nothing(backup, tmp_path):
    sound, random = backup.read_bytes(), Random(0)
    expected = restore_backup(backup, tmp_path / "sound")
    headers = [*range(300), *range(len(sound) - 300, len(sound))]
    refused = 0
    for trial in range(100):
        data = bytearray(sound)
        place = random.choice(headers) if trial % 4 else random.randrange(len(data))
        data[place] ^= 1 << random.randrange(8)
        (tmp_path / "club.zip").write_bytes(data)
        try:
            assert restore_backup(tmp_path / "club.zip", tmp_path / str(trial)) == expected
        except BackupError:
            refused += 1
    assert refused > 50


def test_a_restore_overwrites_nothing(old, backup, new):
    before = contents(old)
    with pytest.raises(BackupError, match="not empty"):
        restore_backup(backup, old)
    assert contents(old) == before
    # This host has locked its folder, and has written nothing yet.
    with locked_store(new), pytest.raises(BackupError, match="in use"):
        restore_backup(backup, new)
    assert not contents(new)


def test_a_restore_that_fails_can_be_tried_again(backup, new, monkeypatch):
    def flush_file(file):
        if STORE_FILE in os.path.basename(file.name):
            disk_is_full()

    with monkeypatch.context() as patch:
        patch.setattr(restoring, "flush_file", flush_file)
        with pytest.raises(BackupError, match="No space left"):
            restore_backup(backup, new)
    restore_backup(backup, new)
