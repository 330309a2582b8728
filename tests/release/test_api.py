import inspect
import json
import subprocess
import sys
import typing

import pytest

from tests.support import api
from tests.support.processes import ROOT


def is_kept(old, new):
    """Whether a parameter is as it was. A default of `Rules` may have gained house rules."""
    if len(old) == len(new) == 3 and old[2].startswith("Rules("):
        return old[:2] == new[:2] and new[2].startswith(old[2].removesuffix(")"))
    return new[: len(old)] == old


def breaks(old, new):
    """Whether some call that fitted the old parameters would fail or change with the new."""
    now = {parameter[0]: parameter for parameter in new}
    positional = [[p[0] for p in each if p[1] != "KEYWORD_ONLY"] for each in (old, new)]
    return (
        positional[1][: len(positional[0])] != positional[0]
        or not all(is_kept(p, now.pop(p[0], [])) for p in old)
        or any(len(added) < 3 for added in now.values())
    )


@pytest.mark.parametrize(
    "release", sorted(ROOT.glob("tests/data/api-*.json")), ids=lambda p: p.stem
)
def test_every_released_name_is_there_and_takes_the_same_calls(release):
    then, now = json.loads(release.read_text()), api.describe()
    assert then.keys() - now.keys() == set()
    assert [name for name, old in then.items() if old is not None and breaks(old, now[name])] == []


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        (lambda a, b=1, c=2, *, d=3: 0, False),
        (lambda a, b=2: 0, True),
        (lambda a, c=2, b=1: 0, True),
        (lambda x, b=1: 0, True),
        (lambda a, b=1, *, c: 0, True),
        (lambda a, b: 0, True),
    ],
)
def test_a_break_is_told_from_growth(new, broken, monkeypatch):
    monkeypatch.setattr(api, "is_ours", bool)
    assert breaks(api.parameters("", lambda a, b=1: 0), api.parameters("", new)) == broken


def types_in(hint):
    yield hint
    for part in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from types_in(part)


def test_what_promised_functions_take_and_return_is_promised_too():
    promised = api.promised()
    classes = [value for value in promised.values() if inspect.isclass(value)]
    used = {
        part
        for name, value in promised.items()
        if api.is_ours(value) and (inspect.isroutine(value) or inspect.isclass(value))
        for typed in [
            value,
            *[value.__init__] * (inspect.isclass(value) and name not in api.MADE_BY_NLK),
        ]
        if name
        != "nlk_lab.rl.env"  # it returns PettingZoo's type, which takes no arguments at run time
        for hint in typing.get_type_hints(typed).values()
        for part in types_in(hint)
        if inspect.isclass(part) and api.is_ours(part)
    }
    assert len(used) > 20
    assert used - set(classes) == set()


@pytest.mark.parametrize("module", api.MODULES)
def test_dir_lists_the_promised_names(module):
    code = f"import {module} as m; assert set(m.__all__) <= set(dir(m)) and m.__all__"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
