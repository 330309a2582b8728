"""The real `nlk` command, in processes of its own."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
NLK = [sys.executable, "-m", "nlk_cli"]
ENTERS = "\n" * 3000
# Every limit of real time in the tests is this one. It only stops a test that hangs.
TIMEOUT = 300
# On Linux, so that a process does not stand still while the test reads another's output.
_PIPE_BYTES = 1 << 18

if sys.platform == "win32":
    import _winapi

    # Its pipes hold 4 KiB, and a test leaves more than that unread in one process or another.
    _create_pipe = _winapi.CreatePipe
    _winapi.CreatePipe = lambda attributes, _size: _create_pipe(attributes, 1 << 20)


def code_blocks(document, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / document).read_text("utf-8"), re.S)


def code_block(document, language):
    return code_blocks(document, language)[0]


class Process(subprocess.Popen):
    def read_until(self, pattern):
        seen = ""
        while not (match := re.search(pattern, seen)):
            line = self.stdout.readline()
            assert line, f"no {pattern!r} in: {seen}{self.stderr.read()}"
            seen += line
        return match

    def type(self, text):
        self.stdin.write(text)
        self.stdin.flush()

    def finish(self, expected=0, traceback=False):
        # Not `communicate`, which would miss what `read_until` has buffered.
        with suppress(BrokenPipeError):
            self.stdin.close()
        self.out, self.err = self.stdout.read(), self.stderr.read()
        self.wait(TIMEOUT)
        assert self.returncode == expected, self.out + self.err
        assert ("Traceback" in self.out + self.err) == traceback, self.err
        return self.out


class Processes(ExitStack):
    def __init__(self, folder, command=NLK):
        super().__init__()
        self.folder, self.command = folder, command
        self.env = {**os.environ, "PYTHONIOENCODING": "utf-8", "NLK_HOME": str(folder / "home")}
        self.env["LANGUAGE"] = "en"
        for name in ("NLK_PASSWORD", "NLK_ADDRESS", "NLK_TABLE"):
            self.env.pop(name, None)

    def spawn(self, command, encoding="utf-8", **env):
        pipe, env = subprocess.PIPE, {**self.env, "PYTHONIOENCODING": encoding, **env}
        process = Process(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            pipesize=_PIPE_BYTES,
            cwd=self.folder,
            encoding=encoding,
            env={name: value for name, value in env.items() if value is not None},
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def start(self, *arguments, typing="", **options):
        process = self.spawn([*self.command, *map(str, arguments)], **options)
        process.type(typing)
        return process

    def host(self, *arguments, port=0, bind="127.0.0.1", **options):
        """Start a host whose clock never moves for a player, unless `arguments` set one."""
        seconds = TIMEOUT if "--ladder" in arguments else 0  # the ladder always has a clock
        flags = ["--bind", bind, "--port", port, "--turn-seconds", seconds]
        host = self.start("host", *flags, *arguments, **options)
        host.address = host.read_until(r'another terminal:\n +nlk join "?([^"\n]+)')[1]
        host.port = int(re.search(r":(\d+)(/|$)", host.address)[1])
        if "--web" in arguments:
            host.url = host.read_until(r"browser open:\n +(\S+)")[1]
            host.web_port = int(re.search(r":(\d+)/$", host.url)[1])
        return host

    def fails(self, *arguments, **options):
        """The one line that a failing command prints."""
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=TIMEOUT)
        assert process.returncode > 0, out
        (line,) = err.splitlines()
        return line
