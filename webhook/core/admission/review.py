"""Reads a write out of an AdmissionReview, and has it decided."""

from webhook.core import names
from webhook.core.admission.inquiry import question_in, reply
from webhook.core.admission.pipeline import NO_DEPLOYER, decide, exemption
from webhook.core.admission.wire import API_VERSION, KIND, TOO_DEEP, Measured, Unexamined
from webhook.core.errors import InvalidInputError, LookupFailedError
from webhook.core.json.budget import Pause
from webhook.core.json.draft import Draft, operations_between
from webhook.core.json.structs import Struct, replace
from webhook.core.json.values import Json, Object, dumps, map_at, text_at
from webhook.core.lookups import Lookups, records_of
from webhook.core.policy import Policy
from webhook.core.provenance.writer import Write, Writer, identify, is_kapps_manifest, is_overwrite
from webhook.core.rules.decisions import Outcome


class Request(Struct, frozen=True):
    uid: str
    operation: str
    group: str
    api_version: str
    kind: str
    namespace: str
    name: str
    object: Object
    old_object: Object
    """Empty, like `object`, where the review has none."""
    raw: Object
    size: int | None
    """That of the whole review as JSON, if it is known."""


def request_of(review: Json) -> Request:
    if text_at(review, "kind") != KIND:
        raise InvalidInputError(f"not an {KIND}: `kind` must be {KIND}")
    if review.get("apiVersion") != API_VERSION:
        raise InvalidInputError(f"not an {KIND} of a supported version: `apiVersion` must be {API_VERSION}")
    raw = map_at(review, "request")
    uid = text_at(raw, "uid")
    if not uid:
        raise InvalidInputError(f"not an {KIND} request: `request.uid` is missing")

    obj, declared = map_at(raw, "object"), map_at(raw, "kind")
    if kind := text_at(declared, "kind"):
        group, version = text_at(declared, "group"), text_at(declared, "version")
    else:
        kind, (group, _, version) = text_at(obj, "kind"), text_at(obj, "apiVersion").rpartition("/")
    return Request(
        uid,
        text_at(raw, "operation"),
        group,
        f"{group}/{version}" if group else version,
        kind,
        text_at(raw, "namespace") or text_at(obj, "metadata", "namespace"),
        text_at(raw, "name") or text_at(obj, "metadata", "name"),
        obj,
        map_at(raw, "oldObject"),
        raw,
        review.size if isinstance(review, Measured) else None,
    )


def is_never_stored(request: Object) -> bool:
    """The API server compares resourceVersions after admission, and takes "0" for none.

    A write that conflicts seems to undo all that others have done since its copy was read, and may pass for theirs.
    """
    sent, live = (text_at(request, side, "metadata", "resourceVersion") for side in ("object", "oldObject"))
    return request.get("dryRun") is True or (bool(live) and sent not in ("", "0", live))


def admit(
    review: Object, policy: Policy, lookups: Lookups | None, pause: Pause | None = None, *, annotates: bool = False
) -> Outcome:
    """Never denies, and never modifies `review`. Raises InvalidInputError if that is no AdmissionReview request."""
    request = request_of(review)
    try:
        outcome = (
            _unexamined(review.why)
            if isinstance(review, Unexamined)
            else _admit(request, policy, lookups, pause, annotates)
        )
    except RecursionError:
        outcome = _unexamined(TOO_DEEP)
    outcome.uid = request.uid
    return outcome


def _unexamined(why: str) -> Outcome:
    return Outcome("skipped", why, notes=[f"kept nothing in this object: {why}"])


def _admit(request: Request, policy: Policy, lookups: Lookups | None, pause: Pause | None, annotates: bool) -> Outcome:
    if request.operation not in ("CREATE", "UPDATE") or not request.object:
        return Outcome("skipped", "not a create or an update", object=request.object)
    subresource, resource = request.raw.get("subResource"), map_at(request.raw, "resource")
    if subresource and subresource != "scale":
        return Outcome("skipped", "a subresource", object=request.object)
    if _is_a_probe(request):
        return _answer_to_probe(request, policy, lookups)
    is_creation, old = request.operation == "CREATE", request.old_object if request.operation == "UPDATE" else {}
    writer = _writer(request, old, policy)
    write = Write(
        request.group,
        request.kind,
        request.namespace,
        request.name,
        request.object,
        old,
        writer,
        is_overwrite(request.object) or is_kapps_manifest(writer.manager, request.object, old),
        is_creation,
        map_at(request.raw, "userInfo"),
        request.size,
        api_version="/".join(filter(None, (text_at(resource, "group"), text_at(resource, "version")))),
        resource=text_at(resource, "resource"),
        is_scale=bool(subresource),
        is_dry_run=request.raw.get("dryRun") is True,
        is_never_stored=is_never_stored(request.raw),
        annotates=annotates,
    )
    if question := question_in(write):
        return reply(question, write, policy, lookups, pause)
    if is_creation or subresource or (old and policy.live_object == "auto") or not _is_worth_fetching(write):
        return decide(write, policy, lookups, pause)
    try:
        fetched = lookups and lookups.live_object(request.api_version, request.kind, request.namespace, request.name)
    except LookupFailedError as error:
        outcome = decide(write, policy, lookups, pause)
        outcome.failed_lookups.insert(0, ("live-object", str(error)))
        return outcome
    return decide(_against(fetched, write, request, policy) if fetched else write, policy, lookups, pause)


def _is_a_probe(request: Request) -> bool:
    return (
        request.raw.get("dryRun") is True
        and text_at(request.raw, "options", "fieldManager") == names.PROBE_MANAGER
        and names.PROBE in map_at(request.object, "metadata", "annotations")
    )


def _answer_to_probe(request: Request, policy: Policy, lookups: Lookups | None) -> Outcome:
    """For `status` and `hold`, whose users may be unable to read the registration or the policy."""
    try:
        records = records_of(lookups)
        stores = bool(records and records.may_record() and records.record_key(""))
    except LookupFailedError:
        stores = False
    answer = {"mode": policy.mode, "audits": policy.audits(request.namespace), "records": stores}
    draft = Draft(request.object)
    draft.put(("metadata", "annotations", names.PROBE), dumps(answer).decode())
    patch = operations_between(request.object, draft.object)
    return Outcome("patched", manager=names.PROBE_MANAGER, object=draft.object, patch=patch)


def _writer(request: Request, live: Object, policy: Policy) -> Writer:
    manager, user_info = text_at(request.raw, "options", "fieldManager"), map_at(request.raw, "userInfo")
    return identify(manager, user_info, request.object, live, policy.deployers)


def _is_worth_fetching(write: Write) -> bool:
    # Callers may be anonymous, and a made-up review must not become a way to read Secrets.
    if write.is_secret or not write.name:
        return False
    why = exemption(write)
    return not why or (why == NO_DEPLOYER and not (write.live or write.writer.sent_manager))


def _against(fetched: Object, write: Write, request: Request, policy: Policy) -> Write:
    if not write.live:
        return replace(write, live=fetched, size=None, writer=_writer(request, fetched, policy))
    # The write is conditional on the old object. Filling in a newer version would turn its retry into a 409.
    identity = {key: value for key in ("uid", "resourceVersion") if (value := text_at(write.live, "metadata", key))}
    return replace(write, size=None, live={**fetched, "metadata": map_at(fetched, "metadata") | identity})
