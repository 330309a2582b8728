"""Bridges the gaps of Wine 8 for every Python process of `make test-wine`."""

import os
import sys
from importlib.abc import MetaPathFinder
from importlib.machinery import PathFinder

os.environ["NLK_TESTS_UNDER_WINE"] = "1"
sys.modules["_wmi"] = None  # it crashes Wine


class PatchTrio(MetaPathFinder):
    """Wine knows only one of the two ways to ask for the socket beneath a socket."""

    def find_spec(self, name, path, target=None):
        if name != "trio._core._io_windows":
            return None
        spec = PathFinder.find_spec(name, path)
        run = spec.loader.exec_module

        def run_and_patch(module):
            run(module)
            ask = module._get_underlying_socket
            module._get_underlying_socket = lambda sock, which=None: ask(sock)

        spec.loader.exec_module = run_and_patch
        return spec


sys.meta_path.insert(0, PatchTrio())
