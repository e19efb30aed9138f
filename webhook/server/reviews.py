"""A review from bytes to bytes, or its refusal, with the log line and metrics. Knows no HTTP server."""

from collections.abc import Callable
from http import HTTPStatus
from time import monotonic

import gevent

from webhook.core.admission import wire
from webhook.core.admission.response import is_noteworthy, log_fields, respond
from webhook.core.admission.review import admit, is_never_stored
from webhook.core.errors import InvalidInputError, KubeRetainError
from webhook.core.json.values import Object, dumps, map_at, text_at
from webhook.core.policy import Policy
from webhook.core.rules.decisions import Outcome
from webhook.records.lookups import Recording
from webhook.records.store import Store
from webhook.server import limits, logs
from webhook.server.metrics import Metrics

_SHORTEST_LOOKUP_SECONDS = 0.1


class RefusedError(Exception):
    """A request that will not be reviewed. The cause never quotes the request."""

    def __init__(self, status: HTTPStatus, cause: str) -> None:
        super().__init__(cause)
        self.status = status

    def report(self, metrics: Metrics, peer: str) -> tuple[str, bytes]:
        """Logs and counts it, and returns the answer."""
        metrics.add("requests_refused_total", str(self.status.value))
        logs.log(logs.WARNING, "request refused", status=self.status.value, cause=str(self), peer=peer)
        return _failure(self.status, str(self))


def _failure(status: HTTPStatus, message: str) -> tuple[str, bytes]:
    """The status line and body: a Kubernetes Status, whose message the API server passes on to the writer."""
    body = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": status.value, "message": message}
    return f"{status.value} {status.phrase}", dumps(body)


def internal_error(error: Exception, **subject: str) -> tuple[str, bytes]:
    """Logs a bug, and returns the answer."""
    logs.log(logs.ERROR, "internal error", **subject, **logs.describe(error))
    where = f": kube-retain's log has the details of review {subject['uid'][:64]}" if subject else ""
    return _failure(HTTPStatus.INTERNAL_SERVER_ERROR, f"internal error{where}")


class StoreObserver:
    """Turns what the store tells into metrics and log lines."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics

    def count(self, counter: str, *labels: str) -> None:
        self._metrics.add(counter, *labels)

    def gauge(self, name: str, value: float, *labels: str) -> None:
        self._metrics.set(name, value, *labels)

    def info(self, message: str, /, **fields: str) -> None:
        logs.log(logs.INFO, message, **fields)

    def warn(self, message: str, error: Exception, /, **fields: str) -> None:
        why = {"cause": str(error)} if isinstance(error, KubeRetainError) else logs.describe(error)
        logs.log(logs.WARNING, message, **fields, **why)


class Reviewer:
    def __init__(self, policy: Callable[[], Policy], store: Store | None, metrics: Metrics) -> None:
        self._policy, self._store, self._metrics = policy, store, metrics
        self._lookups = store.lookups if store else lambda seconds, recording: None

    def answer(self, read: Callable[[], bytes], arrived: float, timeout: float, is_known: bool) -> tuple[str, bytes]:
        """The status line and body. Raises RefusedError for what is no review.

        It takes `read` and not the body, so that a large one is freed as soon as it is parsed. Only if the caller
        `is_known` to be the API server is anything recorded.
        """
        review: Object = {}

        def seconds() -> float:
            return max(min(limits.LOOKUP_SECONDS, (arrived + timeout - monotonic()) / 3), _SHORTEST_LOOKUP_SECONDS)

        def decide(recording: Recording) -> Outcome:
            # A costly review pauses for the worker's other ones. With no delay at all, gevent would poll no socket.
            return admit(review, policy, self._lookups(seconds(), recording), lambda: gevent.sleep(0.001))

        try:
            review, policy = wire.read_review(read()), self._policy()
            if self._store:
                policy = self._store.rules.add_to(policy, text_at(review, "request", "namespace"), seconds())
            outcome = decide("on" if is_known else "unknown-caller")
            if outcome.record_change and self._store and is_known:
                outcome = self._store.commit(outcome, decide, seconds, lambda: monotonic() < arrived + timeout / 2)
            if self._store and is_known and not is_never_stored(map_at(review, "request")):
                self._store.notice(map_at(review, "request"), outcome)
            answer = dumps(respond(outcome, policy))
            self._report(map_at(review, "request"), outcome, monotonic() - arrived)
        except InvalidInputError as error:
            raise RefusedError(HTTPStatus.BAD_REQUEST, str(error)) from None
        except Exception as error:
            self._metrics.reviewed("error", monotonic() - arrived)
            return internal_error(error, **_subject(map_at(review, "request")))
        return "200 OK", answer

    def _report(self, request: Object, outcome: Outcome, seconds: float) -> None:
        is_dry_run = request.get("dryRun") is True
        self._metrics.reviewed(outcome.result, seconds)
        self._metrics.decided(outcome, text_at(request, "kind", "kind"), is_never_stored=is_never_stored(request))
        # A dependency's look-up decides nothing, and for Secrets the chart forbids it by default.
        if outcome.over_budget or outcome.record_fault or any(k != "dependency" for k, _ in outcome.failed_lookups):
            level = logs.WARNING
        else:
            level = logs.INFO if is_noteworthy(outcome) else logs.DEBUG
        if logs.enabled(level):
            always = {"manager": outcome.manager, "result": outcome.result, "ms": round(seconds * 1000, 2)}
            if_any = {key: each for key, each in ({"dry_run": is_dry_run} | log_fields(outcome)).items() if each}
            logs.log(level, "review", **_subject(request), **always, **if_any)


def _subject(request: Object) -> Object:
    return {
        "uid": text_at(request, "uid"),
        "operation": text_at(request, "operation"),
        "kind": text_at(request, "kind", "kind"),
        "namespace": text_at(request, "namespace"),
        "name": text_at(request, "name"),
        "user": text_at(request, "userInfo", "username"),
    }
