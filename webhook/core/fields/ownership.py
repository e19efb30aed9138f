"""Answers "who owns this?" for any place in an object."""

from webhook.core.fields.elements import KEY, Locator, MalformedFieldsError, parse
from webhook.core.fields.entries import Entry, entries_of
from webhook.core.fields.sets import FieldSet, is_leaf
from webhook.core.jsonvalue import MISSING, Json, Object, Path, dig

Claim = tuple[Entry, FieldSet]


class Ownership:
    """One place in an object, with every manager's field set at that place.

    The level below is indexed on first use, for all managers at once, so many questions about many managers cost
    their sum and not their product. Malformed nodes own nothing.
    """

    __slots__ = ("_below", "_path", "_places", "_value", "claims", "enclosing")

    def __init__(self, path: Path, value: Json, claims: list[Claim], enclosing: list[Claim]) -> None:
        self._path, self._value = path, value
        self.claims = claims
        """The managers that have this field, or something within it."""
        self.enclosing = enclosing
        """The managers of a value around this field that seems to be atomic."""
        self._below: dict[str | int, list[Claim]] | None = None
        self._places: dict[str | int, Ownership] = {}

    @classmethod
    def of(cls, obj: Object) -> "Ownership":
        return cls((), obj, [(entry, entry.fields) for entry in entries_of(obj) if entry.fields], [])

    def at(self, path: Path) -> "Ownership":
        place = self
        for step in path:
            place = place._places.get(step) or place._enter(step)
        return place

    @property
    def owners(self) -> list[Entry]:
        return [entry for entry, _ in self.claims or self.enclosing]

    @property
    def is_granular(self) -> bool:
        """Whether anyone owns a part on its own. If not, the value may be atomic: FieldsV1 does not say."""
        return self._is_known_granular or not all(is_leaf(fields) for _, fields in self.claims)

    @property
    def _is_known_granular(self) -> bool:
        """Metadata has the same schema in every kind. An emptied map or list stays a leaf of whoever created it."""
        return len(self._path) == 2 and self._path[0] == "metadata"

    @property
    def key_names(self) -> tuple[str, ...]:
        """The fields that identify this list's items; empty if it is not known to be keyed."""
        names: set[str] = set()
        for _, fields in self.claims:
            for key in fields:
                try:
                    if key.startswith("k:") and (element := parse(key)).rank == KEY:
                        names.update(element.names)
                except MalformedFieldsError:
                    continue
        return tuple(sorted(names))

    def _enter(self, step: str | int) -> "Ownership":
        if self._below is None:
            self._below = self._index()
        enclosing = [] if self._below or self._is_known_granular else self.claims or self.enclosing
        value, claims = dig(self._value, (step,), MISSING), self._below.get(step, [])
        place = self._places[step] = Ownership((*self._path, step), value, claims, enclosing)
        return place

    def _index(self) -> dict[str | int, list[Claim]]:
        below: dict[str | int, list[Claim]] = {}
        locator = Locator()
        for entry, fields in self.claims:
            for key, child in fields.items():
                if key == "." or not isinstance(child, dict):
                    continue
                try:
                    step = key[2:] if key.startswith("f:") else locator.position(self._value, key)
                except MalformedFieldsError:
                    continue
                if step is not None:
                    below.setdefault(step, []).append((entry, child))
        return below
