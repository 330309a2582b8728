"""The promised Python names, and how each may be called.

`python -m tests.support.api` prints them as JSON. Run under a release, it makes that release's
file in tests/data.
"""

import importlib
import inspect
import json

MODULES = [
    "nlk_net.game",
    "nlk_net.game.events",
    "nlk_net.bots",
    "nlk_net.protocol",
    "nlk_net.protocol.replies",
    "nlk_net.protocol.requests",
    "nlk_client",
    "nlk_lab.rl",
]
MADE_BY_NLK = ["nlk_client.Client"]  # its constructor is not for callers
# Members that only nlk's own modules use.
OURS_ALONE = ["say", "with_code", "next_commitment", "from_events", "steps"]
_THEIR_CLASSES = ("ClientError", "Replay")


def is_ours(value):
    return str(getattr(value, "__module__", "")).startswith("nlk_")


def promised():
    """Each promised object by its dotted name, with the public members of classes."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value = found[f"{module.__name__}.{name}"] = getattr(module, name)
            for base in filter(is_ours, value.__mro__ if inspect.isclass(value) else ()):
                members = {*vars(base), *inspect.get_annotations(base)}
                members -= {*OURS_ALONE} if name in _THEIR_CLASSES else set()
                for member in (member for member in members if not member.startswith("_")):
                    found[f"{module.__name__}.{name}.{member}"] = getattr(value, member, None)
    return found


def parameters(name, value):
    """Each as [name, kind], and then its default if it has one. None if it is not called."""
    if not (inspect.isroutine(value) or inspect.isclass(value)) or not is_ours(value):
        return None
    try:
        signature = inspect.signature(value)
    except ValueError:  # an exception with no constructor of its own
        return None
    described = [
        [p.name, p.kind.name, *([] if p.default is p.empty else [repr(p.default)])]
        for p in signature.parameters.values()
    ]
    return None if name in MADE_BY_NLK else described


def describe():
    return {name: parameters(name, value) for name, value in sorted(promised().items())}


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in describe().items()]
    print("{\n" + ",\n".join(lines) + "\n}")
