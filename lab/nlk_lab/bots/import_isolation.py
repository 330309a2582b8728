"""The modules that a bot file imports from beside itself.

Two versions of a bot may each have a `helpers.py`, and may import it at any time. So only those of
the bot that runs now are in `sys.modules`, and only its folder is on `sys.path`.
"""

import sys
from pathlib import Path
from types import ModuleType
from typing import ClassVar


class ImportIsolation:
    _in_use: ClassVar["ImportIsolation | None"] = None

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._entry = str(folder)
        self._modules: dict[str, ModuleType] = {}
        self._others: set[str] = set()  # imported, and not from here
        self._count = 0

    def use(self) -> None:
        if ImportIsolation._in_use is self:
            return
        if ImportIsolation._in_use:
            ImportIsolation._in_use._put_away()
        ImportIsolation._in_use = self
        self._others = self._others or set(sys.modules)
        # At the end of the path, so that a bot's file cannot shadow a module that nlk needs.
        sys.path.append(self._entry)
        sys.modules.update(self._modules)
        self._count = len(sys.modules)

    def _put_away(self) -> None:
        self._notice_imports()
        for name in self._modules:
            sys.modules.pop(name, None)
        if self._entry in sys.path:
            del sys.path[-1 - sys.path[::-1].index(self._entry)]

    def _notice_imports(self) -> None:
        if len(sys.modules) != self._count:
            for name in sorted(sys.modules.keys() - self._others):
                if self._is_from_here(name):
                    self._modules[name] = sys.modules[name]
                else:
                    self._others.add(name)

    def _is_from_here(self, name: str) -> bool:
        if "." in name:
            return name.partition(".")[0] in self._modules
        place = self._folder / name
        if file := _file_of(sys.modules[name]):
            return Path(file).parent in (self._folder, place)
        return place.is_dir()  # a package with no `__init__.py`


def _file_of(module: ModuleType) -> str | None:
    return getattr(module, "__file__", None)
