"""Dicts. `set`, `unset` and the merges change their first argument in place, as in Go."""

from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import CHARACTERS_PER_STEP, OBJECT_SIZE, REFERENCE_SIZE, Budget, deeper
from webhook.core.gotemplate.printing import show
from webhook.core.gotemplate.values import (
    DataIsSharedError,
    Map,
    NilMap,
    OwnMap,
    StringMap,
    Strings,
    Value,
    pay_for_keys,
    sorted_keys,
    wrong_type,
)


def _store(budget: Budget, mapping: Map, key: str, value: Value) -> None:
    if type(mapping) is dict:
        raise DataIsSharedError
    if type(mapping) is NilMap:
        raise wrong_type("a dict to change", None)
    if type(mapping) is StringMap and type(value) is not str:
        raise wrong_type("a string for a dict of strings", value)
    budget.allocate(OBJECT_SIZE)
    mapping[key] = value


@function("dict", steps=8)
def make_dict(budget: Budget, *pairs: Value) -> OwnMap:
    mapping = OwnMap()
    for position in range(0, len(pairs), 2):
        key = show(budget, pairs[position])
        budget.scan(key)
        mapping[key] = pairs[position + 1] if position + 1 < len(pairs) else ""
    return mapping


@function("get", steps=3)
def get(mapping: Map, key: str) -> Value:
    return mapping.get(key, "")


@function("hasKey", steps=3)
def has_key(mapping: Map, key: str) -> bool:
    return key in mapping


@function("set")
def set_key(budget: Budget, mapping: Map, key: str, value: Value) -> Map:
    _store(budget, mapping, key, value)
    return mapping


@function("unset")
def unset_key(mapping: Map, key: str) -> Map:
    if key in mapping:
        if type(mapping) is dict:
            raise DataIsSharedError
        del mapping[key]
    return mapping


@function("dig", steps=7)
def dig(budget: Budget, key: Value, second: Value, third: Value, *more: Value) -> Value:
    """`dig KEY... DEFAULT DICT`."""
    arguments: list[Value] = [key, second, third, *more]
    path, default, value = arguments[:-2], arguments[-2], arguments[-1]
    for step in path:
        if type(step) is not str:
            raise wrong_type("a string as the key", step)
        budget.scan(step)
    for step in path:
        if type(value) not in (dict, OwnMap, NilMap):
            raise wrong_type("a dict", value)
        if step not in value:
            return default
        value = value[step]
    return value


@function("pluck", steps=7)
def pluck(budget: Budget, key: str, *mappings: Map) -> list[Value]:
    budget.spend(len(mappings) * len(key) // CHARACTERS_PER_STEP)
    return [mapping[key] for mapping in mappings if key in mapping]


@function("keys", steps=12)
def keys(budget: Budget, *mappings: Map) -> Strings:
    """Go gives each dict's keys in random order; here they are sorted."""
    budget.spend(4 * len(mappings))
    return Strings(key for mapping in mappings for key in sorted_keys(budget, mapping))


@function("values", steps=10)
def values(budget: Budget, mapping: Map) -> list[Value]:
    return [mapping[key] for key in sorted_keys(budget, mapping)]


@function("pick", steps=8)
def pick(mapping: Map, *wanted: str) -> OwnMap:
    return OwnMap({key: mapping[key] for key in wanted if key in mapping})


@function("omit", steps=8)
def omit(mapping: Map, *unwanted: str) -> OwnMap:
    kept = OwnMap(mapping)
    for key in unwanted:
        kept.pop(key, None)
    return kept


@function("merge", "mustMerge")
def merge(budget: Budget, target: Map, *sources: Map) -> Map:
    return _merge_all(budget, target, sources, overwrite=False)


@function("mergeOverwrite", "mustMergeOverwrite")
def merge_overwriting(budget: Budget, target: Map, *sources: Map) -> Map:
    return _merge_all(budget, target, sources, overwrite=True)


def _merge_all(budget: Budget, target: Map, sources: tuple[Map, ...], *, overwrite: bool) -> Map:
    for source in sources:
        if type(target) is NilMap and type(source) is not NilMap:
            target = OwnMap()
        _merge(budget, target, source, 0, overwrite=overwrite)
    return target


def _merge(budget: Budget, target: Map, source: Map, depth: int, *, overwrite: bool) -> None:
    """An empty value in the target, such as false or 0, counts as absent. A dict never replaces what is not empty."""
    budget.spend(6 + 2 * len(source))
    pay_for_keys(budget, source)
    depth = deeper(depth)
    for key, value in list(source.items()):
        present = target.get(key)
        if isinstance(value, dict):
            if isinstance(present, dict) and type(present) is not NilMap:
                _merge(budget, present, value, depth, overwrite=overwrite)
            if not present:
                _store(budget, target, key, value)
        elif overwrite or (not present and value is not None):
            _store(budget, target, key, value)


@function("deepCopy", "mustDeepCopy")
def deep_copy(budget: Budget, value: Value) -> Value:
    if value is None:
        raise wrong_type("something to copy", value)
    return _copy(budget, value, 0)


def _copy(budget: Budget, value: Value, depth: int) -> Value:
    if not isinstance(value, list | dict):
        return value
    budget.spend(8 + 2 * len(value))
    depth = deeper(depth)
    if isinstance(value, list):
        budget.allocate(OBJECT_SIZE + REFERENCE_SIZE * len(value))
        return type(value)([_copy(budget, item, depth) for item in value])
    budget.allocate(OBJECT_SIZE * (3 + len(value)))
    kind = OwnMap if type(value) is dict else type(value)
    return kind({key: _copy(budget, item, depth) for key, item in value.items()})
