"""Stores what a review decided to record, before the review is answered."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from webhook.cluster import ApiError, Cluster
from webhook.cluster.transport import Deadline
from webhook.core.json.values import Object, map_at, text_at
from webhook.core.rules.decisions import Outcome, RecordChange
from webhook.records import FIELD_MANAGER, FIELD_RECORDS, Observer
from webhook.records.callers import Key, Registration, registration_source
from webhook.records.events import Events, events_of
from webhook.records.handback import HandBack
from webhook.records.lookups import Caches, Recording, ReviewLookups
from webhook.records.rules import Rules

_ATTEMPTS = 4
_CHORE_SECONDS = 0.5
_LONGEST_PAUSE = 8.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    namespace: str
    """Ours. It has the key, and the records of objects that have no namespace."""
    key_secret: str
    configuration: str
    """The MutatingWebhookConfiguration whose path is to hold the token; empty for none."""
    may_fetch: bool


class Store:
    """Made before the fork, as it makes no request until it is used or started."""

    def __init__(self, cluster: Cluster, settings: Settings, observer: Observer) -> None:
        self._cluster, self._settings, self._observer = cluster, settings, observer
        self.key = Key(cluster, settings.namespace, settings.key_secret)
        self._caches = Caches(cluster, settings.namespace, self.key, observer)
        self._events = Events(cluster, observer)
        self.rules = Rules(self._caches)

    def start(self, *, use_watches: bool) -> None:
        """In each worker. Without watches, look-ups are requests, nothing is handed back and no RetainRule counts."""
        self._repeat("cannot write an Event", self._events.flush)
        if use_watches:
            self._caches.start()
            self.rules.start()
            self._repeat("cannot tend the rules", self.rules.sweep)
            self._repeat("cannot read the key", self._refresh_key)
            self._repeat("cannot hand values back", HandBack(self._caches, self._events, self._write).sweep)
        if name := self._settings.configuration:
            watch = self._caches.watch(registration_source(name))
            watch.start()
            registration = Registration(self._cluster, name, self.key, watch, self._observer)
            self._repeat("cannot write the path of the registration", registration.sync)

    def lookups(self, seconds: float, recording: Recording) -> ReviewLookups:
        return ReviewLookups(self._caches, seconds, recording, may_fetch=self._settings.may_fetch)

    def commit(
        self,
        outcome: Outcome,
        admit: Callable[[Recording], Outcome],
        seconds: Callable[[], float],
        has_time: Callable[[], bool],
    ) -> Outcome:
        """Stores the outcome's change, and returns the outcome to answer with: `admit` decides again if need be.

        `seconds` says how long the next request may take.
        """
        for attempts_left in reversed(range(_ATTEMPTS)):
            if not (change := outcome.record_change):
                break
            try:
                if self._write(change, Deadline(seconds())):
                    break
                if not (attempts_left and has_time()):
                    raise ApiError("others keep changing it")
                self.lookups(seconds(), "off").field_record(change.namespace, change.name, fresh=True)
            except ApiError as error:
                self._observer.count("record_writes_total", "failed")
                self._observer.warn("record not stored", error, namespace=change.namespace, record=change.name)
                return admit("off") if change.is_needed else outcome
            outcome = admit("on")
        return outcome

    def notice(self, request: Object, outcome: Outcome) -> None:
        """Of a review that the API server sent, for a write that may be stored. It makes no request."""
        self._caches.sightings.note(request, outcome)
        for event in events_of(outcome, request):
            self._events.add(event)

    def _write(self, change: RecordChange, deadline: Deadline) -> bool:
        """False if the record is no longer the one that the change was derived from. Raises ApiError."""
        namespace, version = change.namespace or self._settings.namespace, change.resource_version
        path = FIELD_RECORDS.object_path(namespace, change.name)
        try:
            if change.spec is None:
                self._cluster.write("DELETE", path, {"preconditions": {"resourceVersion": version}}, deadline)
                self._caches.records.discard(namespace, change.name, version)
            else:
                method, path = ("PUT", path) if version else ("POST", FIELD_RECORDS.collection_path(namespace))
                record = self._record(change, deadline)
                self._caches.records.put(self._cluster.write(method, path, record, deadline, FIELD_MANAGER))
        except ApiError as error:
            if error.status == 409 or (error.status == 404 and text_at(error.answer, "details", "name") == change.name):
                return False
            if error.status == 404:
                self._cluster.discovery.forget(FIELD_RECORDS.api_version)
            raise
        self._observer.count("record_writes_total", "deleted" if change.spec is None else "written")
        return True

    def _record(self, change: RecordChange, deadline: Deadline) -> dict[str, object]:
        owner = map_at(change.spec, "object")
        if not owner.get("kind"):  # a Scale does not name its parent's
            version, plural = text_at(owner, "apiVersion"), text_at(owner, "resource")
            owner = owner | {"kind": self._cluster.discovery.with_plural(version, plural, deadline).kind}
        reference = {key: owner.get(key) for key in ("apiVersion", "kind", "name", "uid")}
        return {
            "apiVersion": FIELD_RECORDS.api_version,
            "kind": FIELD_RECORDS.kind,
            "metadata": {
                "name": change.name,
                "resourceVersion": change.resource_version,
                "ownerReferences": [reference],
            },
            "spec": map_at(change.spec) | {"object": owner},
        }

    def _refresh_key(self) -> None:
        """A server that has no use for a key makes no Secret."""
        if self._caches.records.is_synced or self._settings.configuration:
            self.key.refresh()

    def _repeat(self, failure: str, chore: Callable[[], None]) -> None:
        def run() -> None:
            reported, pause = None, _CHORE_SECONDS
            while True:
                try:
                    chore()
                    reported, pause = None, _CHORE_SECONDS
                except Exception as error:  # reviews go on, whatever becomes of a chore
                    if str(error) != reported:
                        self._observer.warn(failure, error)
                    reported, pause = str(error), min(2 * pause, _LONGEST_PAUSE)
                time.sleep(pause)

        threading.Thread(target=run, daemon=True).start()
