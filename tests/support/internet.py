"""Names, certificates and a tunnel for the tests of links, all on loopback."""

import json
import os
import shlex
import socket
import sys

import trustme

from tests.support.processes import ROOT

_SUPPORT = ROOT / "tests" / "support"
LINK = r"Send your friends this link.*\n +(\S+)"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Internet:
    """It has the processes of `nlk` find the stand-in, resolve .test and trust its certificate."""

    def __init__(self, nlk):
        self._nlk = nlk
        self.folder = nlk.folder / "internet"
        self.folder.mkdir()
        self.certificate = self.folder / "server.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "authority.pem")
        issued = authority.issue_cert("*.tunnel.test", "club.test", "www.club.test")
        issued.private_key_and_cert_chain_pem.write_to_path(self.certificate)
        program = self.folder / "cloudflared"
        command = shlex.join([sys.executable, str(_SUPPORT / "cloudflared.py")])
        program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        program.chmod(0o755)
        nlk.env |= {
            "PATH": f"{self.folder}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(_SUPPORT / "resolver"),
            "SSL_CERT_FILE": str(self.folder / "authority.pem"),
            "STAND_IN_FOLDER": str(self.folder),
            "HOME": str(nlk.folder),
        }

    @property
    def starts(self):
        """Return what the stand-in has noted at each of its starts."""
        return list(map(json.loads, (self.folder / "starts.jsonl").read_text().splitlines()))

    def start_host(self, *arguments):
        """Start a shared host, and do not wait for its tunnel."""
        flags = ["--bind", "127.0.0.1", "--port", 0, "--turn-seconds", 0, "--data", "store"]
        return self._nlk.start("host", "--share", *flags, *arguments)

    def host(self, *arguments):
        host = self.start_host(*arguments)
        host.port = int(host.read_until(r"Hosting NLK on port (\d+)")[1])
        host.local_link = host.read_until(r"the link is:\n +(\S+)")[1]
        host.link = host.read_until(LINK)[1]
        host.key = host.link.partition("#")[2]
        return host

    def admin(self, *arguments):
        return self._nlk.start("admin", *arguments, "--data", "store").finish().strip()
