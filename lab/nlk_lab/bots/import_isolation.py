"""Keeping apart the modules that bot files import from their own folders.

Two versions of a bot may each have a `helpers.py`, and may import it at any time. But a process has
only one `sys.modules` and one `sys.path`. So they hold the modules and the folder of the bot that
runs now, and are switched over before another bot runs.
"""

import sys
from pathlib import Path
from types import ModuleType
from typing import ClassVar


class ImportIsolation:
    """The imports of one bot."""

    _in_use: ClassVar["ImportIsolation | None"] = None

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._own_modules: dict[str, ModuleType] = {}
        self._other_names: set[str] = set()  # These modules are known to come from elsewhere.
        self._module_count = 0  # `sys.modules` had this size when the bot last began to run.

    def use(self) -> None:
        """Switch `sys.modules` and `sys.path` over to this bot."""
        previous = ImportIsolation._in_use
        if previous is self:
            return
        if previous:
            previous._withdraw()
        ImportIsolation._in_use = self
        if not self._other_names:
            self._other_names = set(sys.modules)
        # The folder comes last, so that a bot's file cannot shadow a module that nlk needs.
        sys.path.append(str(self._folder))
        sys.modules.update(self._own_modules)
        self._module_count = len(sys.modules)

    @classmethod
    def withdraw_all(cls) -> None:
        if cls._in_use:
            cls._in_use._withdraw()
        cls._in_use = None

    def _withdraw(self) -> None:
        if len(sys.modules) != self._module_count:
            self._classify_new_modules()
        for name in self._own_modules:
            sys.modules.pop(name, None)
        # Only the last entry is ours. An earlier one may have been there all along.
        for index in reversed(range(len(sys.path))):
            if sys.path[index] == str(self._folder):
                del sys.path[index]
                break

    def _classify_new_modules(self) -> None:
        # Sorting puts each package before its submodules.
        for name in sorted(sys.modules.keys() - self._other_names):
            if self._is_own(name):
                self._own_modules[name] = sys.modules[name]
            else:
                self._other_names.add(name)

    def _is_own(self, name: str) -> bool:
        if "." in name:
            package = name.partition(".")[0]
            return package in self._own_modules
        package_folder = self._folder / name
        file = getattr(sys.modules[name], "__file__", None)
        if not file:
            return package_folder.is_dir()  # It may be a package with no `__init__.py`.
        return Path(file).parent in (self._folder, package_folder)
