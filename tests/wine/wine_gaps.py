"""Bridges the gaps of Wine 8, for every Python process of `make test-wine`."""

import _winapi
import sys
import time
from importlib.abc import MetaPathFinder
from importlib.machinery import PathFinder

sys.modules["_wmi"] = None  # it crashes Wine
del _winapi.CopyFile2  # Wine lacks it, and `shutil` has another way.


def patch_trio(module):
    """Wine knows only one of the two ways to ask for the socket beneath a socket."""
    ask = module._get_underlying_socket
    module._get_underlying_socket = lambda sock, which=None: ask(sock)


def patch_dask(module):
    """It waits for Windows' coarse clock to repeat a step, which Wine's fine one never does."""
    module.time, module.monotonic = time.time, time.monotonic


PATCHES = {"trio._core._io_windows": patch_trio, "distributed.metrics": patch_dask}


class Patcher(MetaPathFinder):
    def find_spec(self, name, path, target=None):
        if name not in PATCHES:
            return None
        spec = PathFinder.find_spec(name, path)
        run = spec.loader.exec_module

        def run_and_patch(module):
            run(module)
            PATCHES[name](module)

        spec.loader.exec_module = run_and_patch
        return spec


sys.meta_path.insert(0, Patcher())
