"""Compares two objects where a field set points."""

from webhook.core.fields.elements import Locator
from webhook.core.fields.sets import FieldSet, children, is_leaf
from webhook.core.jsonvalue import MISSING, Json, Object, same


def owns_a_change(fields: FieldSet | None, before: Object, after: Object, *, scalars_only: bool = False) -> bool:
    """Whether a leaf of `fields` has another value in `after`. Status is left out: a write does not carry it.

    A leaf on a map or list does not prove that its owner has the contents. `scalars_only` is for callers that must be
    sure.
    """
    locator = Locator()

    def changed(node: FieldSet, old: Json, new: Json) -> bool:
        if new is MISSING:
            return False
        if is_leaf(node):
            return not (scalars_only and isinstance(new, dict | list)) and not same(old, new)
        return old != new and any(
            changed(child, locator.child(old, key), locator.child(new, key)) for key, child in children(node)
        )

    top = {key: child for key, child in children(fields or {}) if key != "f:status"}
    return bool(top) and changed(top, before, after)


def any_leaf_present(fields: FieldSet, value: Json, locator: Locator) -> bool:
    if value is MISSING:
        return False
    return is_leaf(fields) or any(
        any_leaf_present(child, locator.child(value, key), locator) for key, child in children(fields)
    )
