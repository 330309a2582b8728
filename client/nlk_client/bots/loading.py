"""From a level's name or a Python file to a bot."""

import importlib
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from nlk_client.bots.bot import Bot, Written
from nlk_client.bots.failure import BadBot, own_traceback, tidy
from nlk_net.bots import LEVELS

# The modules that the latest bot file imported from beside itself, with their files. Two versions
# of a bot may each have a `helpers.py`, so the next bot must not find these already imported.
_siblings: dict[str, str | None] = {}


@dataclass(frozen=True)
class BotFile:
    """Read once, so that an edit cannot change a bot in the middle of a run."""

    source: str  # as typed
    path: Path
    code: bytes

    def load(self) -> Bot:
        """A fresh copy, which shares no variable with any other. Raises `BadBot`."""
        for name in _siblings:
            sys.modules.pop(name, None)
        _siblings.clear()
        folder, before = self.path.parent, set(sys.modules)
        module = sys.modules["__bot__"] = ModuleType("__bot__")
        module.__file__ = str(self.path)
        sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
        importlib.invalidate_caches()
        try:
            exec(compile(self.code, self.path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            problem = f"{self.source} could not be loaded:\n\n{own_traceback(error)}"
            raise BadBot(tidy(problem)) from None
        finally:
            # Last from now on: a file there must not shadow what nlk has yet to import.
            sys.path.sort(key=str(folder).__eq__)
            _note_siblings(folder, set(sys.modules) - before - {"__bot__"})
        return Bot(self.source, _find_choose(module, self.source))

    def imported_files(self) -> dict[str, bytes]:
        """What it imports from its own folder as it loads, by relative path."""
        self.load()
        paths = [Path(file) for file in _siblings.values() if file]
        return {path.relative_to(self.path.parent).as_posix(): path.read_bytes() for path in paths}


def read_bot(source: str) -> BotFile:
    try:
        return BotFile(source, Path(source).resolve(), Path(source).read_bytes())
    except OSError as error:
        raise BadBot(tidy(f"Cannot read {source}: {error.strerror}.")) from None


def load_bot(source: str) -> Bot:
    """Raises `BadBot`."""
    if source in LEVELS:
        return Bot(source, LEVELS[source], quick=source != "hard")
    return read_bot(source).load()


def _note_siblings(folder: Path, imported: set[str]) -> None:
    for name in imported:
        top, module = name.partition(".")[0], sys.modules[name]
        if top in imported and any((folder / f"{top}{end}").exists() for end in (".py", "")):
            file = getattr(module, "__file__", None)
            if file is None or Path(file).is_relative_to(folder):
                _siblings[name] = file


def _find_choose(module: ModuleType, source: str) -> Written:
    choose: Written | None = vars(module).get("choose")
    if callable(choose):
        return choose
    classes: set[type] = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and callable(getattr(value, "choose", None))
    }
    own = {cls for cls in classes if cls.__module__ == module.__name__} or classes
    # Not those that are only there to be inherited from.
    final = [cls for cls in own if not own.intersection(cls.__subclasses__())]
    if len(final) == 1:
        return final[0]
    if final:
        names = sorted(cls.__name__ for cls in final)
        problem = f"has several bots: {', '.join(names)}. Pick one with `choose = {names[0]}`."
    else:
        problem = "has no `def choose(turn)`, and no class with `def choose(self, turn)`."
    raise BadBot(tidy(f"{source} {problem}"))
