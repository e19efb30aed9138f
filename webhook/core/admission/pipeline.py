"""What becomes of one write: patch, evaluate, resolve, apply, record, repair ownership, make the JSONPatch."""

import math
from collections.abc import Iterable

from webhook.core import dependencies, names
from webhook.core.admission import ownership, records, witness
from webhook.core.admission.apply import Mutation
from webhook.core.admission.resolve import resolve
from webhook.core.json.budget import MAX_STEPS, Budget, OverBudgetError, Pause
from webhook.core.json.display import shorten
from webhook.core.json.draft import operations_between
from webhook.core.json.structs import replace
from webhook.core.json.values import Object, map_at, text_at
from webhook.core.lookups import Lookups, records_of
from webhook.core.managedfields.repair import Transfer, repaired_entries
from webhook.core.policy import Policy
from webhook.core.provenance.operators import recognise
from webhook.core.provenance.value_record import Record
from webhook.core.provenance.writer import Write
from webhook.core.rules import builtin
from webhook.core.rules.builtin import fights, metadata
from webhook.core.rules.decisions import Decision, Note, Outcome, Output, Round, Veto
from webhook.core.rules.evaluate import evaluate
from webhook.core.rules.field import Context

NO_DEPLOYER = "not a deployer's write"
# A team's rules must neither slow others' reviews, nor use up the budget of the policy's rules and patches.
_STEPS_WITH_TEAMS_RULES = MAX_STEPS // 4
_MOST_KEPT_ATTEMPTS = 20


def decide(write: Write, policy: Policy, lookups: Lookups | None = None, pause: Pause | None = None) -> Outcome:
    """Never denies, and never modifies `write`."""
    if exemption(write) == NO_DEPLOYER:
        write = recognise(write, policy.deployers, records_of(lookups), Budget(math.inf, pause))
    if why := exemption(write):
        outcome = Outcome("skipped", why, _subject(write), write.writer.manager, write.sent)
        if why == NO_DEPLOYER:
            _witness(write, policy, lookups, pause, outcome)
    elif write.writer.is_operator:
        outcome = _for_an_operator(write, policy.for_operators(), lookups, pause)
    else:
        outcome = _within_budget(write, policy, lookups, pause)
    outcome.shows_manager = bool(write.writer.manager) and not write.writer.is_untraced
    return outcome


def _for_an_operator(write: Write, policy: Policy, lookups: Lookups | None, pause: Pause | None) -> Outcome:
    """One that cannot go on until its write takes effect must not be stalled."""
    outcome, records = _within_budget(write, policy, lookups, pause), records_of(lookups)
    kept = [each for each in outcome.kept if not each.is_routine] if outcome.result == "patched" else []
    if not (kept and records and records.kept_attempts(text_at(write.live, "metadata", "uid")) >= _MOST_KEPT_ATTEMPTS):
        outcome.is_a_kept_attempt = bool(kept)
        return outcome
    outcome = _within_budget(replace(write, writer=replace(write.writer, insists=True)), policy, lookups, pause)
    operator = write.writer.manager or write.account
    outcome.rounds += [Round("yielded", outcome.place_of(d), ", ".join(d.owners), operator) for d in kept]
    return outcome


def _within_budget(write: Write, policy: Policy, lookups: Lookups | None, pause: Pause | None) -> Outcome:
    if policy.without_teams:
        try:
            return _decide(write, policy, lookups, Budget(_STEPS_WITH_TEAMS_RULES, pause))
        except OverBudgetError as error:
            outcome = _within_budget(write, policy.without_teams, lookups, pause)
            outcome.over_budget = outcome.over_budget or error.cause
            outcome.notes.insert(0, f"this namespace's RetainRules did not run: {error}")
            return outcome
    try:
        return _decide(write, policy, lookups, Budget(pause=pause))
    except OverBudgetError as error:
        cause, why = error.cause, str(error)
    outcome = _decide(write, policy.with_builtin_rules_only(), lookups, Budget(math.inf, pause))
    outcome.over_budget = cause
    outcome.notes.insert(0, f"only the built-in rules ran: {why}")
    return outcome


def _witness(write: Write, policy: Policy, lookups: Lookups | None, pause: Pause | None, outcome: Outcome) -> None:
    if write.live and records_of(lookups) and not (write.is_never_stored or write.is_the_control_planes_routine):
        try:
            context = Context(write, policy.deployers, policy.guards, lookups, Budget(pause=pause))
            witness.note_takeover(context, policy, outcome)
        except OverBudgetError as error:
            outcome.over_budget = error.cause


def _decide(write: Write, policy: Policy, lookups: Lookups | None, budget: Budget) -> Outcome:
    outcome = Outcome("unchanged", "", _subject(write), write.writer.manager, write.sent)
    as_sent, original, guards = write, write.sent, policy.guards
    if policy.patches:
        patched = policy.patches.admit(_request_for_templates(write), original, write.live or None, budget)
        write, guards = replace(write, sent=patched.object, size=None), guards.claiming(patched.claimed)
        outcome.applied_patches += patched.applied
        outcome.notes += patched.warnings

    context = Context(write, policy.deployers, guards, lookups, budget)
    outcome.live = context.before.ownership
    mutation = Mutation(context, outcome.decisions, outcome.notes)
    outputs = retain(context, mutation, policy) if write.live or write.is_creation else []
    outcome.failed_lookups += context.lister.failures
    _note_dependencies(write, mutation, policy, lookups, outcome)
    declared_keys = _record_keys(context, mutation, policy)
    final = original if policy.audits(write.namespace) else mutation.draft.object
    if write.live and not write.annotates and not witness.note_deploy(context, outputs, final, outcome):
        again = _decide(replace(as_sent, may_note=False), policy, lookups, budget)
        again.record_fault = outcome.record_fault
        return again
    if witness.ends_the_migration(context):
        records.set_own_annotation(mutation, names.DECLARED, "")

    draft, transfers = mutation.draft, ownership.transfers_for(outputs, context, mutation) + declared_keys
    if draft.object is not original or transfers:
        records.mark_as_reviewed(context, mutation)
        before, after = context.before.entries, context.after.entries
        if entries := repaired_entries(write.live, original, draft.object, before, after, transfers):
            draft.put(("metadata", "managedFields"), entries)
        ownership.renew_the_version(context, mutation)
        outcome.object, outcome.patch = draft.object, operations_between(original, draft.object)
    outcome.decisions += list(ownership.overwritten(context, draft.object, outcome.decisions))
    if outcome.patch:
        outcome.result = "audited" if policy.audits(write.namespace) else "patched"
    return outcome


def retain(context: Context, mutation: Mutation, policy: Policy) -> list[Output]:
    """Runs the rules in four stages, and returns what they had to say of ownership and the record.

    A stage judges what the earlier ones have kept: a node port needs the Service's final type, and a marker goes with a
    sidecar that nothing kept.
    """
    write, obj = context.write, context.root(metadata.RULE)
    keeps_metadata = (write.is_overwrite or write.writer.strips) and metadata.RULE not in policy.disabled_rules

    def labels() -> Object:
        return metadata.labels_to_be(obj) if keeps_metadata else map_at(write.sent, "metadata", "labels")

    ruled = evaluate(obj, policy.rules, labels, object_annotations=policy.object_annotations)
    outputs = run_stage(ruled, context, mutation)
    if write.live:
        outputs += run_stage(builtin.evaluate(context, policy.disabled_rules), context, mutation)
    if write.live and keeps_metadata:
        outputs += run_stage(metadata.keep(obj), context, mutation)
        if write.is_overwrite:
            records.complete_overwrite(context, mutation)
    if write.live and fights.RULE not in policy.disabled_rules:
        outputs += run_stage(fights.keep(context.root(fights.RULE), mutation.decisions), context, mutation)
    if found := [each for each in outputs if isinstance(each, Record)]:
        records.record_values(found, mutation)
    return outputs


def run_stage(outputs: Iterable[Output], context: Context, mutation: Mutation) -> list[Output]:
    """Resolves and applies what the rules return, and passes on what concerns later steps."""
    decisions, vetoes = [], []
    others: list[Output] = []
    for output in outputs:
        if isinstance(output, Decision):
            decisions.append(output)
        elif isinstance(output, Veto):
            vetoes.append(output.path)
        elif isinstance(output, Note):
            mutation.notes.append(output.text)
        else:
            others.append(output)
    context.vetoed.update(vetoes)
    if decisions:
        mutation.apply(resolve(decisions, context))
        context.object = mutation.draft.object
    return others


def exemption(write: Write) -> str:
    """Why this write is left alone; empty if it is not."""
    if text_at(write.sent, "metadata", "annotations", names.IGNORE) == "true":
        return f"annotated {names.IGNORE}"
    if text_at(write.live, "metadata", "deletionTimestamp"):
        return "being deleted"
    is_data = not write.group and write.kind in ("Secret", "ConfigMap")
    if is_data and (state := _state_of_a_tool(write.sent) or _state_of_a_tool(write.live)):
        return state
    if write.is_scale and write.writer.is_deployer:
        return "a subresource"
    return "" if write.writer.is_deployer else NO_DEPLOYER


def _state_of_a_tool(obj: Object) -> str:
    """A deploy tool that reads back something other than it wrote here has lost track of its releases."""
    is_helm_name = text_at(obj, "metadata", "name").startswith("sh.helm.release.v1.")
    if is_helm_name or obj.get("type") == "helm.sh/release.v1":
        return "a Helm release record"
    if obj.get("kind") != "ConfigMap" and text_at(obj, "metadata", "labels", "tfstate") == "true":
        return "Terraform state"
    return ""


def _subject(write: Write) -> str:
    return f"{shorten(write.kind)}/{shorten(write.name)}".rstrip("/")


def _request_for_templates(write: Write) -> Object:
    operation = "CREATE" if write.is_creation else "UPDATE"
    return {"operation": operation, "namespace": write.namespace, "name": write.name, "userInfo": write.user_info}


def _record_keys(context: Context, mutation: Mutation, policy: Policy) -> list[Transfer]:
    write = context.write
    if policy.record_managed_keys == "never":
        return []
    if write.is_creation or (write.live and write.is_overwrite):
        return records.record_keys(context, mutation, policy.deployers, always=policy.record_managed_keys == "always")
    if write.live:
        records.amend_keys(context, mutation)
    return []


def _note_dependencies(
    write: Write, mutation: Mutation, policy: Policy, lookups: Lookups | None, outcome: Outcome
) -> None:
    if policy.annotate_dependencies and (value := dependencies.annotation_value(mutation.draft.object)) is not None:
        records.set_own_annotation(mutation, names.DEPENDENCIES, value)
    if policy.warn_missing:
        missing = dependencies.find_missing(mutation.draft.object, write.namespace, lookups)
        outcome.notes += missing.warnings
        outcome.failed_lookups += [("dependency", cause) for cause in missing.failures]
