"""From a level's name or a Python file to a bot."""

import importlib
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from nlk_client.bots.bot import Bot, BotLike
from nlk_client.bots.failure import BadBot, own_traceback, tidy
from nlk_client.bots.import_isolation import ImportIsolation
from nlk_client.i18n import tr
from nlk_net.bots.levels import LEVEL_NAMES, LEVELS, SEARCHING
from nlk_net.bots.search import fast


@dataclass(frozen=True)
class BotFile:
    """Read once, so that an edit cannot change a bot in the middle of a run."""

    source: str  # as typed
    path: str  # not a `Path`, which another system could not unpickle
    code: bytes

    def load(self) -> Bot:
        """A fresh copy, which shares no variable with any other. Raises `BadBot`."""
        folder = Path(self.path).parent
        imports = ImportIsolation(folder)
        imports.use()
        module = sys.modules["__bot__"] = ModuleType("__bot__")
        module.__file__ = self.path
        importlib.invalidate_caches()
        sys.path.insert(0, str(folder))  # while it loads, as for a script
        try:
            exec(compile(self.code, self.path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            problem = f"{self.source} could not be loaded:\n\n{own_traceback(error)}"
            raise BadBot(tidy(problem)) from None
        finally:
            with suppress(ValueError):
                sys.path.remove(str(folder))
        return Bot(self.source, _find_choose(module, self.source), imports=imports)


def read_bot(source: str) -> BotFile:
    try:
        return BotFile(source, str(Path(source).resolve()), Path(source).read_bytes())
    except OSError as error:
        raise BadBot(tidy(f"Cannot read {source}: {error.strerror}.")) from None


def prepare_level(level: str) -> None:
    """Before any clock runs. Raises `BadBot`."""
    try:
        if level == "expert":
            fast.load(lambda: print(tr(fast.COMPILING), file=sys.stderr))
    except ImportError as error:
        raise BadBot(tr(fast.MISSING) if not fast.INSTALLED else f"Numba fails: {error}") from None


def load_bot(source: str) -> Bot:
    """Raises `BadBot`."""
    if source in LEVEL_NAMES:
        prepare_level(source)
        return Bot(source, LEVELS[source], quick=source not in SEARCHING)
    return read_bot(source).load()


def _find_choose(module: ModuleType, source: str) -> BotLike:
    choose: BotLike | None = vars(module).get("choose")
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
