"""Lists. Each `mustX` is the same as `x`: in a template, Go's panic and Go's error both end the render."""

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.functions.conversion import integer, to_strings
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import REFERENCE_SIZE, Budget
from webhook.core.gotemplate.printing import show
from webhook.core.gotemplate.values import Lists, NilList, Strings, Value, as_float, deep_equal, wrong_type


def _items(value: Value) -> list[Value]:
    if not isinstance(value, list):
        raise wrong_type("a list", value)
    return value


@function("list", "tuple")
def make_list(*values: Value) -> list[Value]:
    return list(values)


@function("append", "push", "mustAppend", "mustPush")
def append(items: Value, value: Value) -> list[Value]:
    return [*_items(items), value]


@function("prepend", "mustPrepend")
def prepend(items: Value, value: Value) -> list[Value]:
    return [value, *_items(items)]


@function("concat", steps=8)
def concatenate(budget: Budget, *lists: Value) -> Value:
    count = sum(len(_items(items)) for items in lists)
    budget.allocate(REFERENCE_SIZE * count)
    budget.spend(count // 8)
    return [item for items in lists for item in items] or NilList()


@function("first", "mustFirst", steps=3)
def first(items: Value) -> Value:
    return items[0] if _items(items) else None


@function("last", "mustLast", steps=3)
def last(items: Value) -> Value:
    return items[-1] if _items(items) else None


@function("rest", "mustRest")
def rest(items: Value) -> list[Value]:
    return _items(items)[1:] if _items(items) else NilList()


@function("initial", "mustInitial")
def initial(items: Value) -> list[Value]:
    return _items(items)[:-1] if _items(items) else NilList()


@function("reverse", "mustReverse")
def reverse(items: Value) -> list[Value]:
    return _items(items)[::-1]


@function("compact", "mustCompact", steps=7)
def compact(budget: Budget, items: Value) -> list[Value]:
    budget.spend(len(_items(items)) // 8)
    return list(filter(None, items))


@function("slice", "mustSlice", steps=10)
def slice_list(budget: Budget, items: Value, *bounds: Value) -> Value:
    if not _items(items):
        return None
    start = integer(budget, bounds[0]) if bounds else 0
    end = integer(budget, bounds[1]) if len(bounds) > 1 else len(items)
    if not 0 <= start <= end <= len(items):
        raise Fault("the bounds are out of range")
    budget.allocate(REFERENCE_SIZE * (end - start))
    budget.spend((end - start) // 8)
    return type(items)(items[start:end])


@function("chunk", "mustChunk", steps=10)
def chunk(budget: Budget, size: int, items: Value) -> Lists:
    if size < 1:
        raise Fault("the size must be at least 1")
    budget.allocate_objects(len(_items(items)))
    return Lists(items[start : start + size] for start in range(0, len(items), size))


@function("has", "mustHas")
def has(budget: Budget, value: Value, items: Value) -> bool:
    if items is None:
        return False
    if type(value) is str:  # a string equals only a string, in Python as in Go
        budget.spend(len(_items(items)) * (16 + len(value) // 32) // 128)
        return value in items
    budget.spend(4)
    return any(deep_equal(budget, value, item) for item in _items(items))


@function("without", "mustWithout", steps=7)
def without(budget: Budget, items: Value, *unwanted: Value) -> list[Value]:
    budget.spend(3 * len(_items(items)))
    others = list(unwanted)
    return [item for item in items if not has(budget, item, others)]


@function("uniq", "mustUniq", steps=7)
def unique(budget: Budget, items: Value) -> list[Value]:
    """Strings and numbers go through a set, so that a long list of them is not quadratic."""
    budget.spend(3 * len(_items(items)))
    kept: list[Value] = []
    scalars: set[tuple[type, Value]] = set()
    others: list[Value] = []
    for item in items:
        if isinstance(item, str | int | float):
            key = (float, as_float(item)) if type(item) is int else (type(item), item)
            if type(item) is str:
                budget.scan(item)
            if key in scalars and item == item:  # NaN equals nothing
                continue
            scalars.add(key)
        elif has(budget, item, others):
            continue
        else:
            others.append(item)
        kept.append(item)
    return kept


@function("sortAlpha", steps=12)
def sort_alphabetically(budget: Budget, items: Value) -> Strings:
    """A list that is already of strings, which is never the data's, is sorted in place, as in Go."""
    strings = to_strings(budget, items) if isinstance(items, list) else Strings([show(budget, items)])
    budget.spend(len(strings) + sum(map(len, strings)) // 64)
    strings.sort()
    return strings
