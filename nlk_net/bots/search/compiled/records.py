"""The dataclasses of `nlk_net.game.bitwise` as NumPy records, which compiled code can change."""

from dataclasses import fields
from functools import cache
from typing import Any

import numpy as np

from nlk_net.game.bitwise.phase_two import bout_rules
from nlk_net.game.rules import Rules

_NUMPY_TYPES: dict[object, str] = {int: "i8", bool: "?"}


@cache
def record_type(cls: Any) -> np.dtype[Any]:
    """Return the type of a record that has the fields of this dataclass."""
    layout: list[Any] = []
    for field in fields(cls):
        if field.type in _NUMPY_TYPES:
            layout.append((field.name, _NUMPY_TYPES[field.type]))
        else:
            numpy_type, length = field.type.__metadata__  # type: ignore[union-attr]
            layout.append((field.name, numpy_type, length))
    return np.dtype(layout, align=True)


def to_records(*instances: Any) -> Any:
    """Return an array that has a record for each of these instances of one dataclass."""
    records = np.zeros(len(instances), record_type(instances[0].__class__))
    for record, instance in zip(records, instances, strict=True):
        for name in record.dtype.names:
            value = getattr(instance, name)
            if isinstance(value, list):
                record[name][: len(value)] = value
            else:
                record[name] = value
    return records


@cache
def bout_rules_array(rules: Rules, trump: str) -> Any:
    """Return an array whose one record is `bout_rules(rules, trump)`."""
    return to_records(bout_rules(rules, trump))
