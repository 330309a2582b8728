"""What pyproject.toml declares, held against what the source imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support.processes import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PACKAGES = [
    ROOT / folder for folder in PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
]
EXTRAS_FOR_DEVELOPERS = ("test", "lint")


def normalised(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def declared_for_users():
    requirements = list(PYPROJECT["project"]["dependencies"])
    for extra, more in PYPROJECT["project"]["optional-dependencies"].items():
        if extra not in EXTRAS_FOR_DEVELOPERS:
            requirements += more
    return {normalised(re.match(r"[\w.-]+", requirement)[0]) for requirement in requirements}


def top_level_imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name.partition(".")[0]
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


def third_party_imports():
    """Return each third-party module that the source imports, with a file that does so."""
    ours = {package.name for package in PACKAGES}
    importers = {}
    for package in PACKAGES:
        for path in package.rglob("*.py"):
            for module in top_level_imports(path):
                if module not in ours and module not in sys.stdlib_module_names:
                    importers[module] = path.relative_to(ROOT).as_posix()
    return importers


def test_every_package_that_the_source_imports_is_declared():
    importers = third_party_imports()
    assert "trio" in importers
    declared = declared_for_users()
    providers = packages_distributions()
    undeclared = {}
    for module, importer in importers.items():
        # A module that is not installed on this system is taken to have its package's name.
        packages = providers.get(module, [module])
        if not any(normalised(package) in declared for package in packages):
            undeclared[module] = importer
    assert undeclared == {}
