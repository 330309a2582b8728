"""The command that runs an entrant under bubblewrap.

The entrant gets namespaces of its own for processes and the network, and a file system that is
built from nothing: the system's programs, this Python with nlk, and its own folder, all read-only,
and a small scratch space. Each path is where it is outside, so tracebacks and commands stay true.
"""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from nlk_lab.runner.plan import Entrant, Plan
from nlk_net.text import harmless

SCRATCH = "/tmp"
SCRATCH_MIB = 64
_SMALL_MIB = 8
_TRIAL_SECONDS = 60
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# Programs need these to start. The rest of /etc may hold passwords.
_SETTINGS = ("alternatives", "ld.so.*", "localtime", "java*", "ssl/openssl.cnf", "mono", "ruby*")
_PACKAGES = ("nlk_net", "nlk_lab", "nlk_client", "nlk_server")
_NUMBA_CACHE = "bots/search/compiled/__pycache__"


def why_no_sandbox() -> str | None:
    """Return a sentence on why no sandbox can be made on this machine, or None if one can."""
    if sys.platform != "linux":
        return "The sandbox needs Linux, with bubblewrap."
    if not shutil.which("bwrap"):
        return "The sandbox needs bubblewrap. Install it, as with `sudo apt install bubblewrap`."
    command = [*_common_part(), "--", sys.executable, "-c", "import nlk_net.bots"]
    try:
        trial = subprocess.run(
            command, env=environment(), capture_output=True, timeout=_TRIAL_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap does not work here: {error}"
    if trial.returncode == 0:
        return None
    said = harmless(trial.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return (
        f"bubblewrap does not work here: {said}. It must be version 0.7 or later, and be allowed "
        "to make user namespaces."
    )


def environment() -> dict[str, str]:
    """Return the whole environment in a sandbox, which has nothing of the organiser's."""
    return {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), "/usr/local/bin:/usr/bin:/bin"]),
        "HOME": SCRATCH,
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join(dict.fromkeys(map(os.path.dirname, _packages()))),
        # Each thread of these libraries takes memory, and other games need the other cores.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def in_sandbox(plan: Plan, entrant: Entrant, command: Sequence[str], program: str) -> list[str]:
    """Return the command that runs this one in the entrant's sandbox, where `program` is seen."""
    own = [entrant.own_folder] if entrant.own_folder else []
    files = entrant.own_files
    bound = [*_installation_of(program), *own]
    arguments = [*_common_part(), *_read_only(bound)]
    if entrant.command or (entrant.file and entrant.file.uses_compiled_search):
        arguments += _numba_cache()
    arguments += _hiding(_not_its_own(plan, entrant), [*_always_seen(), *bound])
    arguments += _read_only(files)
    start = entrant.folder or entrant.own_folder or os.path.dirname(files[0])
    if entrant.own_folder and not Path(start).is_relative_to(entrant.own_folder):
        start = entrant.own_folder
    if not entrant.own_folder:
        arguments += ["--dir", start]
    # The root and /dev are in memory, so they must not be left writable.
    arguments += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", start]
    return [*arguments, "--", *command]


@cache
def _common_part() -> tuple[str, ...]:
    arguments = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user"]
    arguments += ["--cap-drop", "ALL", "--die-with-parent", "--hostname", "nlk"]
    arguments += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    arguments += [*_in_memory("/dev/shm", _SMALL_MIB), *_in_memory(SCRATCH, SCRATCH_MIB)]
    return (*arguments, *_read_only(_always_seen()))


@cache
def _always_seen() -> tuple[str, ...]:
    settings = [str(path) for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
    python = [sys.prefix, sys.base_prefix, os.path.dirname(os.path.realpath(sys.executable))]
    libraries = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    if site.ENABLE_USER_SITE:
        libraries.append(site.getusersitepackages())
    return tuple(dict.fromkeys([*_SYSTEM, *settings, *python, *libraries, *_packages()]))


def _packages() -> list[str]:
    """Return the folders of nlk's packages. In a clone, nothing else of the clone is seen."""
    specs = (find_spec(name) for name in _PACKAGES)
    return [os.path.dirname(spec.origin) for spec in specs if spec and spec.origin]


def _installation_of(program: str) -> list[str]:
    """Return what a program needs, such as all of a Node.js that is unpacked in a home folder."""
    paths = []
    for path in map(Path, dict.fromkeys([program, os.path.realpath(program)])):
        prefix = path.parent.parent
        # A folder such as ~/.local or ~/.cargo holds much that is not the program's.
        is_private = Path.home().is_relative_to(prefix) or prefix.parent == Path.home()
        if not any(path.is_relative_to(seen) for seen in _always_seen()):
            is_whole = path.parent.name == "bin" and (prefix / "lib").is_dir() and not is_private
            paths.append(str(prefix if is_whole else path))
    return paths


def _numba_cache() -> list[str]:
    """Numba reads a cache only in a folder that it can write to, so its files get such a folder."""
    folder = Path(_packages()[0], _NUMBA_CACHE)
    if not folder.is_dir():
        return []
    return [*_in_memory(str(folder), _SMALL_MIB), *_read_only(map(str, folder.glob("*.nb[ic]")))]


def _not_its_own(plan: Plan, entrant: Entrant) -> set[str]:
    """Return the other entrants' folders and files, and all else that the plan hides."""
    paths = set(plan.limits.hidden)
    for other in plan.entrants:
        if other.own_folder:
            paths.add(other.own_folder)
        paths.update(other.own_files)
    if entrant.own_folder:  # Another run's results may have the same seed.
        paths.update(str(each.parent) for each in Path(entrant.own_folder).glob("*/results.jsonl"))
    own = [entrant.own_folder, *entrant.own_files]
    return {
        path for path in paths if not any(each and Path(each).is_relative_to(path) for each in own)
    }


def _hiding(paths: Iterable[str], seen: Sequence[str]) -> list[str]:
    arguments: list[str] = []
    hidden_folders: list[str] = []
    for path in sorted(paths):  # A folder comes before what is in it.
        if not _is_in_any(path, seen) or _is_in_any(path, hidden_folders):
            continue
        if os.path.isdir(path):
            arguments += ["--tmpfs", path, "--remount-ro", path]
            hidden_folders.append(path)
        elif os.path.exists(path):
            arguments += ["--ro-bind", os.devnull, path]
    return arguments


def _is_in_any(path: str, folders: Sequence[str]) -> bool:
    return path.startswith(tuple(folder.rstrip("/") + "/" for folder in folders))


def _read_only(paths: Iterable[str]) -> list[str]:
    return [word for path in paths for word in ("--ro-bind-try", path, path)]


def _in_memory(path: str, mib: int) -> list[str]:
    return ["--size", str(mib << 20), "--tmpfs", path]
