"""Quantities have many spellings: `0.5` and `500m`, `1Gi` and `1024Mi`."""

import re
from fractions import Fraction

from webhook.core.jsonvalue import MISSING, Json, Object, same
from webhook.core.schema import Shape
from webhook.core.schema.matching import match_items

_QUANTITY = re.compile(
    r"([+-]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30}))(?:[eE]([+-]?\d{1,2})|([KMGTPE]i|[numkMGTPE]))?", re.A
)
_FACTORS = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(("n", "u", "m", "", *"kMGTPE"), -3)},
    **{f"{prefix}i": Fraction(1024) ** power for power, prefix in enumerate("KMGTPE", 1)},
}
# For when there is no schema to tell. In a ConfigMap or a variable, "0.5" and "500m" are different texts.
_MAPS_OF_QUANTITIES = frozenset(
    {"limits", "requests", "hard", "capacity", "overhead", "podFixed", "minAllowed", "maxAllowed"}
    | {"min", "max", "default", "defaultRequest", "maxLimitRequestRatio"}
)
_QUANTITIES = frozenset(
    {("emptyDir", "sizeLimit"), ("resourceFieldRef", "divisor"), ("target", "averageValue"), ("target", "value")}
)


def spelt_like(obj: Object, model: Object, shape: Shape) -> Object:
    """`obj`, with the spelling of `model` wherever both have the same quantity."""
    result: Object = _respelt(obj, model, shape, ("", ""))
    return result


def _respelt(value: Json, model: Json, shape: Shape, names: tuple[str, str]) -> Json:
    if model is MISSING or same(value, model):
        return value
    if isinstance(value, dict) and isinstance(model, dict):
        return {
            name: _respelt(child, model.get(name, MISSING), shape.field(name), (names[1], name))
            for name, child in value.items()
        }
    if isinstance(value, list) and isinstance(model, list):
        pairs = match_items(value, model, shape)
        return [
            _respelt(item, model[pairs[index]], shape.item, names) if index in pairs else item
            for index, item in enumerate(value)
        ]
    is_quantity = shape.is_quantity or names[0] in _MAPS_OF_QUANTITIES or names in _QUANTITIES
    return model if is_quantity and (amount := _amount(value)) is not None and amount == _amount(model) else value


def _amount(value: Json) -> Fraction | None:
    match = _QUANTITY.fullmatch(str(value).strip()) if type(value) in (str, int, float) else None
    if match is None:
        return None
    number, exponent, suffix = match.groups(default="")
    return Fraction(number) * Fraction(10) ** int(exponent or 0) * _FACTORS[suffix]
