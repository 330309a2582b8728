"""From a level's name or a Python file to a bot."""

import codecs
import importlib
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from nlk_lab.bots.import_isolation import ImportIsolation
from nlk_net.bots.failure import authors_traceback, harmless_lines
from nlk_net.bots.instance import Bot, BotLike
from nlk_net.bots.levels import LEVEL_NAMES, SEARCHING, levels_for, strategy_for, uses_compiled_code
from nlk_net.bots.search import COMPILING, NO_EXPERT, installed_search
from nlk_net.text import Say

_MAX_MIB = 256


class BadBot(Exception):
    """The bot cannot be started. The message may take several lines."""


@dataclass(frozen=True)
class BotFile:
    """Read once, so that an edit cannot change a bot in the middle of a run."""

    source: str  # as typed
    path: str  # not a `Path`, which another system could not unpickle
    code: bytes

    def load(self) -> Bot:
        """A fresh copy, which shares no variable with any other. Raises `BadBot`."""
        if b"\0" in self.code:
            raise BadBot(harmless_lines(f"{self.source} {_why_not_text(self.code, self.source)}"))
        folder = Path(self.path).parent
        imports = ImportIsolation(folder)
        imports.use()
        importlib.invalidate_caches()
        name = _module_name(Path(self.path))
        module = sys.modules[name] = sys.modules["__bot__"] = ModuleType(name)
        module.__file__ = self.path
        sys.path.insert(0, str(folder))  # while it loads, as for a script
        try:
            exec(compile(self.code, self.path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            problem = f"{self.source} could not be loaded:\n\n{authors_traceback(error)}"
            raise BadBot(harmless_lines(problem)) from None
        finally:
            with suppress(ValueError):
                sys.path.remove(str(folder))
        return Bot(self.source, _find_choose(module, self.source), use_imports=imports.use)


def read_bot(source: str) -> BotFile:
    try:
        if Path(source).stat().st_size > _MAX_MIB << 20:
            problem = f"{source} is over {_MAX_MIB} MiB. Keep data in a file beside it."
            raise BadBot(harmless_lines(problem))
        return BotFile(source, str(Path(source).resolve()), Path(source).read_bytes())
    except OSError as error:
        raise BadBot(harmless_lines(f"Cannot read {source}: {error.strerror}.")) from None


def prepare_level(level: str, say: Say = str.format) -> None:
    """Before any clock runs. Raises `BadBot`."""
    search = installed_search()
    if level == "expert" and level not in levels_for(search):
        raise BadBot(say(NO_EXPERT))
    try:
        if uses_compiled_code(level, search):
            search.load(lambda: print(say(COMPILING), file=sys.stderr))
    except ImportError as error:
        raise BadBot(f"Numba fails: {error}") from None


def load_bot(source: str) -> Bot:
    """Raises `BadBot`."""
    if source in LEVEL_NAMES:
        prepare_level(source)
        return Bot(source, strategy_for(source, installed_search()), quick=source not in SEARCHING)
    return read_bot(source).load()


def _why_not_text(code: bytes, source: str) -> str:
    if code.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "is in UTF-16, as Windows PowerShell's `>` writes. Save it as UTF-8."
    return f'is no Python file. The arena runs a program as "cmd:{source}".'


def _module_name(path: Path) -> str:
    """The file's own, by which a process that the bot spawns can import it, unless it is taken."""
    if "." in path.stem or path.stem in sys.modules:
        return "__bot__"
    spec = find_spec(path.stem)
    return path.stem if spec and spec.origin and Path(spec.origin).resolve() == path else "__bot__"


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
    raise BadBot(harmless_lines(f"{source} {problem}"))
