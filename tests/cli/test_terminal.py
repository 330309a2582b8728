"""Both clients in a pseudo-terminal, as a terminal emulator shows it."""

import os
import shlex
import signal
import sys
from contextlib import suppress

import pexpect
import psutil
import pyte
import pytest

from tests.support.processes import NLK, TIMEOUT

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="Windows has no POSIX pseudo-terminal"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


class Terminal:
    def __init__(self, nlk, *arguments, size=(24, 80), **env):
        command, *rest = [*NLK, *map(str, arguments)]
        env = {**nlk.env, "TERM": "xterm", **env}
        self.child = pexpect.spawn(command, rest, env=env, dimensions=size, encoding="utf-8")
        self.child.delaybeforesend = None
        nlk.callback(self.child.close, force=True)
        self.screen = pyte.Screen(size[1], size[0])
        self.stream = pyte.Stream(self.screen)
        self.raw = ""

    def wait_for(self, condition):
        while not condition():
            data = self.child.read_nonblocking(65536, TIMEOUT)
            self.raw += data
            self.stream.feed(data)

    def see(self, text):
        self.wait_for(lambda: any(text in line for line in self.screen.display))

    def see_at_bottom(self, text):
        self.wait_for(lambda: self.screen.display[self.screen.cursor.y].rstrip().endswith(text))


def test_a_half_typed_line_survives_news_and_ctrl_c_restores_the_terminal(nlk):
    import termios

    host = nlk.host()
    ann = Terminal(nlk, "join", host.address, "--name", "Ann", "--plain")
    ann.see("Enter: ready")
    ann.child.send("say приві")
    ann.see_at_bottom("say приві")
    nlk.start("join", host.address, "--name", "Bob", typing="say hello\n")
    ann.see("<Bob> hello")
    ann.see_at_bottom("say приві")
    ann.child.send("x\x7f\x1b[Aт\r")
    ann.see("<Ann> привіт")
    ann.child.sendintr()
    assert "Traceback" not in ann.child.read()
    assert termios.tcgetattr(ann.child.child_fd)[3] & termios.ECHO
    assert ann.child.wait() == 0


def test_a_number_begun_out_of_turn_does_not_answer_the_prompt(nlk):
    host = nlk.host("--players", 4, "--bots", 2, "--seed", "terminal")
    ann = Terminal(nlk, "join", host.address, "--pace", 0, "--plain", NO_COLOR="1")
    ann.see("Enter: ready")
    ann.child.send("\r1")
    ann.see_at_bottom("> 1")
    nlk.start("bot", host.address)
    ann.see("Your move")
    ann.child.send("\r")
    ann.see("so it was not used")
    assert "\x1b" not in ann.raw.replace("\x1b[?2004h", "")


def test_a_tiny_terminal_and_a_resize_do_no_harm(nlk):
    ann = Terminal(nlk, "play", "--pace", 0, "--plain", "--name", "Ann", size=(12, 40))
    ann.see("Enter: ready")
    ann.child.send("say " + "李" * 60)
    ann.child.setwinsize(154, 480)
    ann.child.send("\x15say short\r")
    ann.wait_for(lambda: "<Ann> short" in ann.raw)
    ann.child.sendeof()
    assert "Traceback" not in ann.child.read()
    assert ann.child.wait() == 0


@pytest.mark.parametrize("ending", ["ctrl-c", "ctrl-c in a dialog", "sigterm"])
def test_the_full_screen_client_restores_the_terminal(nlk, ending):
    import termios

    ann = Terminal(nlk, "play", "--pace", 0, "--seed", "s", NO_COLOR="1")
    ann.see("YOUR MOVE")  # it deals at once
    if "dialog" in ending:
        ann.child.send("?")
        ann.see("Keys and rules")
    ann.child.kill(signal.SIGTERM) if ending == "sigterm" else ann.child.sendintr()
    rest = ann.child.read()
    assert "\x1b[?1049l" in rest  # back from the alternate screen
    assert "Traceback" not in rest
    assert termios.tcgetattr(ann.child.child_fd)[3] & termios.ECHO
    assert ann.child.wait() == 0


def test_enter_alone_plays_a_full_screen_game_which_can_then_be_replayed(nlk):
    import pexpect

    host = nlk.host("--players", 4, "--bots", 3, "--password", "titok")
    ann = Terminal(nlk, "join", host.address, "--pace", 0, "--games", 1)
    ann.see("Password:")
    ann.child.send("titok\r")
    ann.see("Enter: Ready")
    while ann.child.expect(["The shuffle checks out.\r\n", pexpect.TIMEOUT], timeout=0.05):
        ann.child.send("\r")
    assert ann.child.wait() == 0

    replay = Terminal(nlk, "replay")
    replay.see("Replay: step 1 of")
    replay.child.send("q")
    assert "Traceback" not in replay.child.read()


def test_a_terminal_without_unicode_gets_the_line_client(nlk):
    ann = Terminal(nlk, "play", "--pace", 0, "--seed", "s", PYTHONIOENCODING="ascii")
    ann.see("Enter: ready")
    ann.child.send("\r")
    ann.see("Your move")
    assert ann.raw.isascii()


def test_the_menu_leads_to_a_recent_host(nlk):
    host = nlk.host()
    first = Terminal(nlk, "join", "--plain")
    first.see("The link or the address that you were sent")
    first.child.send(f"7000\rnlk join {host.address}\r")
    first.see("names no host")
    first.see("Enter: ready")
    ann = Terminal(nlk)
    ann.see("Join a friend's game")
    ann.child.send("4\r")
    ann.see(f"1. {host.address}")
    ann.child.send("\r")
    ann.see("Enter: Ready")


@pytest.mark.parametrize(
    ("flags", "offer", "arrival"),
    [
        ([], "під іменем Оксана", "Ви знову"),
        (["--lang", "en"], "as Оксана", "You are back where you were."),
        (["--name", "Ann"], "під іменем Ann", "Ann"),
    ],
)
def test_join_alone_returns_under_the_last_name_and_language(nlk, flags, offer, arrival):
    host = nlk.host()
    first = nlk.start("join", host.address, "--name", "Оксана", "--lang", "uk")
    first.read_until("Enter")
    first.kill()
    first.wait()
    again = Terminal(nlk, "join", "--plain", *flags)
    again.see(offer)
    again.child.send("\r")
    again.see(arrival)
    host.read_until("Ann joins" if "--name" in flags else "Оксана is back")


def test_a_guest_is_told_so_on_the_screen_and_after_it_and_as_a_bot(nlk):
    host = nlk.host("--players", 4, "--bots", 2)
    (nlk.folder / "home").mkdir(exist_ok=True)
    (nlk.folder / "home/account.json").touch()
    nlk.start("bot", host.address).read_until("You play as a guest.*Put back a copy")
    ann = Terminal(nlk, "join", host.address)
    ann.see("You play as a guest")  # With this test's long path, the log has no room for it all.
    ann.see("again.")
    ann.child.sendintr()
    assert "You play as a guest" in ann.child.read().rpartition("\x1b[?1049l")[2]


def test_stray_bytes_and_a_long_paste_do_not_disturb_the_screen(nlk):
    host = nlk.host()
    bob = nlk.start("join", host.address, "--name", "Bob")
    bob.read_until("Enter: ready")
    ann = Terminal(nlk, "join", host.address, "--name", "Ann", "--pace", 0)
    ann.see("Enter: Ready")
    os.write(ann.child.child_fd, b"\x1b[MC\x84*\xff")
    ann.child.send("c")
    ann.see("Say something")
    ann.child.send("\x1b[200~" + "a" * 499 + "bc\x1b[201~")
    ann.see("Only 500 characters fit")
    ann.child.send("\r")
    ann.see("<Ann>")
    assert bob.read_until("<Ann> (.*)\n")[1] == "a" * 499 + "b"
    assert "Traceback" not in ann.raw


def test_a_crash_of_the_screen_is_no_quit_and_keeps_the_seat(nlk, monkeypatch):
    host = nlk.host()
    breaks = "from nlk_client.screen.terminal_input import _TolerantDecoder as D; D.decode = None"
    monkeypatch.setitem(
        globals(), "NLK", [sys.executable, "-c", f"{breaks}; import nlk_cli.__main__"]
    )
    ann = Terminal(nlk, "join", host.address, "--name", "Ann")
    ann.see("Enter: Ready")
    ann.child.send("x")
    ann.child.read()
    assert ann.child.wait() == 1
    assert host.read_until("Ann (dropped|leaves)")[1] == "dropped"


def test_a_paste_is_one_unsent_line(nlk):
    ann = Terminal(nlk, "join", nlk.host().address, "--name", "Ann", "--plain")
    ann.see("Enter: ready")
    assert "\x1b[?2004h" in ann.raw
    ann.child.send("\x1b[200~say hello\r\rquit\r\x1b[201~")
    ann.see_at_bottom("say hello quit")
    ann.child.send("\r")
    ann.see("<Ann> hello quit")


@pytest.mark.parametrize("client", ["", "--plain"])
def test_ctrl_z_suspends_and_fg_resumes(nlk, client, monkeypatch):
    command = f"{shlex.join(NLK)} join {nlk.host().address} --name Ann --pace 0 {client}\r"
    monkeypatch.setitem(globals(), "NLK", ["bash", "--norc", "-i"])
    ann = Terminal(nlk, HISTFILE="/dev/null")
    ann.child.send(command)
    ann.see("Enter: ")
    ann.see("quit" if not client else "> ")
    ann.child.send("\x1a")
    ann.see("Stopped")
    ann.raw = ""
    ann.child.send("fg\r")
    ann.wait_for(lambda: "Enter: " in ann.raw)
    ann.child.send("\r")
    ann.see("You are ready")
    # The client is the shell's child, so ending the shell might leave it running.
    (job,) = psutil.Process(ann.child.pid).children()
    job.kill()


@pytest.mark.parametrize("client", [[], ["--plain"]])
def test_a_last_game_that_cannot_be_saved_is_reported(nlk, client):
    (nlk.folder / "home").write_text("a file where the folder should be")
    ann = Terminal(nlk, "play", "--pace", 0, "--games", 1, "--seed", 1, *client)
    while ann.child.isalive() and not ann.child.eof():
        ann.child.send("\r")
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            ann.raw += ann.child.read_nonblocking(1 << 20, 0.05)
    with suppress(pexpect.EOF):
        ann.raw += ann.child.read()
    assert "could not be saved" in ann.raw.rpartition("\x1b[?1049l")[2]
