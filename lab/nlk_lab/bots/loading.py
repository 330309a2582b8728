"""Making a bot from a level's name or a Python file."""

import gc
import importlib
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from nlk_lab.bots.import_isolation import ImportIsolation
from nlk_net.bots.failure import authors_traceback
from nlk_net.bots.instance import Bot, BotLike
from nlk_net.bots.levels import LEVEL_NAMES, SEARCHING, levels_for, strategy_for, uses_compiled_code
from nlk_net.bots.search import COMPILING, NO_EXPERT, installed_search
from nlk_net.io.files import FileProblem, TooLarge, read_bytes
from nlk_net.text import Say, harmless_lines

MAX_MIB = 64  # The code travels to a contest's processes in one message.
_ANY_BOT_MODULE = "__bot__"
_COMPILED_SEARCH = re.compile(rb"\b(?:expert|analyse)\b")
_IMPORT = re.compile(rb"^[ \t]*(?:import|from) (.*)", re.MULTILINE)
_NOT_PYTHON = (
    "{source} is no Python file, or is in UTF-16, as Windows PowerShell's `>` writes. "
    'Save it as UTF-8. The arena runs a program as "cmd:{source}".'
)


class BadBot(Exception):
    """The bot cannot be started. The message may take several lines."""


@dataclass(frozen=True)
class BotFile:
    """A bot's Python file. It is read once, so that an edit cannot change a bot during a run."""

    source: str  # The path is kept here as the user typed it.
    path: str  # A `Path` could not be unpickled on another system.
    code: bytes  # `compile` decodes it, by the same rules as for any Python file.

    @cached_property
    def uses_compiled_search(self) -> bool:
        """Return whether its code, or a module that it imports from its folder, names one."""
        folder, unread, seen = Path(self.path).parent, [self.code], set[Path]()
        while unread:
            code = unread.pop()
            if _COMPILED_SEARCH.search(code):
                return True
            imported = b" ".join(_IMPORT.findall(code)).decode(errors="replace")
            for name in set(re.findall(r"\w+", imported)):
                paths = {folder / f"{name}.py", *(folder / name).glob("**/*.py")} - seen
                seen |= paths
                for path in paths:
                    with suppress(FileProblem):
                        unread.append(read_bytes(path, MAX_MIB))
        return False

    def load(self) -> Bot:
        """Return a fresh copy, which shares no variable with any other. Raises `BadBot`."""
        if self.code.startswith(b"PK\3\4"):
            problem = f"{self.source} is a zip archive. Unpack it, and give the bot's Python file."
            raise BadBot(harmless_lines(problem))
        if b"\0" in self.code:  # Python refuses this too, but without saying what to do.
            raise BadBot(harmless_lines(_NOT_PYTHON.format(source=self.source)))
        folder = Path(self.path).parent
        imports = ImportIsolation(folder)
        imports.use()
        importlib.invalidate_caches()
        module = ModuleType(_module_name(Path(self.path)))
        module.__file__ = self.path
        sys.modules[module.__name__] = module
        sys.modules[_ANY_BOT_MODULE] = module
        # While the file loads, its folder comes first on the path, as a script's does.
        sys.path.insert(0, str(folder))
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
    """Read a bot's file without running it. Raises `BadBot`."""
    path = Path(source)
    try:
        code = read_bytes(path, MAX_MIB)
    except TooLarge:
        problem = f"{source} is over {MAX_MIB} MiB. Keep data in a file beside it."
        raise BadBot(harmless_lines(problem)) from None
    except FileProblem as error:
        # A tournament's fingerprint of a missing bot is made from these words, so they must stay.
        raise BadBot(harmless_lines(f"Cannot read {source}: {error.detail}.")) from None
    return BotFile(source, str(path.resolve()), code)


def prepare_level(level: str, say: Say = str.format) -> None:
    """Compile the search that a level needs, before any clock runs. Raises `BadBot`."""
    search = installed_search()
    if level == "expert" and level not in levels_for(search):
        raise BadBot(say(NO_EXPERT))
    try:
        if uses_compiled_code(level, search):
            search.load(lambda: print(say(COMPILING), file=sys.stderr))
    except ImportError as error:
        raise BadBot(f"Numba fails: {error}") from None


def unload_bot() -> None:
    """Let go of the file that was loaded last, and free its memory. Nothing else may hold it."""
    ImportIsolation.withdraw_all()
    module = sys.modules.get(_ANY_BOT_MODULE)
    for name in [name for name, each in sys.modules.items() if module and each is module]:
        del sys.modules[name]
    del module
    gc.collect()


def load_bot(source: str) -> Bot:
    """Return the bot of a level or a Python file. Raises `BadBot`."""
    if source in LEVEL_NAMES:
        prepare_level(source)
        return Bot(source, strategy_for(source, installed_search()), quick=source not in SEARCHING)
    return read_bot(source).load()


def _module_name(path: Path) -> str:
    """Return the file's own name if it is free, so that a process the bot spawns can import it."""
    name = path.stem
    if "." in name or name in sys.modules:
        return _ANY_BOT_MODULE
    spec = find_spec(name)
    if spec and spec.origin and Path(spec.origin).resolve() == path:
        return name
    return _ANY_BOT_MODULE


def _find_choose(module: ModuleType, source: str) -> BotLike:
    """Return the module's `choose`, or else its only class with that method. Raises `BadBot`."""
    choose: BotLike | None = vars(module).get("choose")
    if callable(choose):
        return choose
    classes = _bot_classes(module)
    if len(classes) == 1:
        return classes[0]
    if classes:
        names = sorted(cls.__name__ for cls in classes)
        problem = f"has several bots: {', '.join(names)}. Pick one with `choose = {names[0]}`."
    else:
        problem = "has no `def choose(turn)`, and no class with `def choose(self, turn)`."
    raise BadBot(harmless_lines(f"{source} {problem}"))


def _bot_classes(module: ModuleType) -> list[type]:
    classes: set[type] = set()
    for value in vars(module).values():
        if isinstance(value, type) and callable(getattr(value, "choose", None)):
            classes.add(value)
    # An imported class counts only if the file defines none of its own.
    defined_here = {cls for cls in classes if cls.__module__ == module.__name__}
    if defined_here:
        classes = defined_here
    # A class from which another of them inherits is only a base.
    return [cls for cls in classes if classes.isdisjoint(cls.__subclasses__())]
