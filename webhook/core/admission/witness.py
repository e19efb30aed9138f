"""What a write adds to its object's FieldRecord: a takeover, or what a deploy declared and had withheld.

Any write may still be refused. So a takeover notes only what is stored already, and what a deploy declares counts once
its result is.
"""

from collections.abc import Iterator
from datetime import timedelta
from itertools import takewhile

from webhook.core import names
from webhook.core.admission import fights
from webhook.core.json.display import shorten, show_keys
from webhook.core.json.structs import replace
from webhook.core.json.values import MISSING, Object, Path, dig, dumps, map_at, same
from webhook.core.managedfields.elements import Locator
from webhook.core.managedfields.sets import difference, leaves
from webhook.core.paths import parse_expressions
from webhook.core.policy import Policy
from webhook.core.provenance.field_record import (
    ABSENT,
    LONGEST_NAME,
    Content,
    Contested,
    Keys,
    Pending,
    Withheld,
    keys_of,
    path_of,
    timestamp,
)
from webhook.core.provenance.history import Leaf, Placed, differences, is_a_persons, is_a_users, value_at
from webhook.core.provenance.losses import content_of
from webhook.core.provenance.origins import Provenance
from webhook.core.rules.builtin.fights import RULE as FIGHTS
from webhook.core.rules.confinement import ACCESS
from webhook.core.rules.decisions import Dispute, FirstSight, Outcome, Output, Reason, RecordChange, Reinstatement
from webhook.core.rules.field import Context
from webhook.core.rules.index import RuleIndex
from webhook.core.rules.match import Match

_COUNT: Keys = ("f:spec", "f:replicas")
# Helm deletes what a release no longer has after it has updated the rest, and may wait for hooks and pods in between.
_HAND_BACK_TIME = timedelta(minutes=15)
# So that repeated deploys do not rewrite the record each time.
_SLACK = timedelta(minutes=1)
_HANDED_BACK = {("", "Service"): [("spec", "selector"), ("spec", "ports")], ("batch", "CronJob"): [("spec", "suspend")]}
_MOST_SENDERS = 8
_STEPS_PER_PATH = 50


def note_takeover(context: Context, policy: Policy, outcome: Outcome) -> None:
    """Of a write that is no deployer's, and that stays as it is."""
    write, history = context.write, context.history
    changes = {_keys(leaf, context): leaf for leaf in _changed_leaves(context)}
    covered = set() if write.is_scale or not changes else _covered(context, policy.rules)
    around_covered = {start[:depth] for start in covered for depth in range(len(start))}

    def matters(leaf: Leaf, keys: Keys) -> bool:
        is_covered = keys in around_covered or any(keys[:depth] in covered for depth in range(len(keys) + 1))
        is_covered = is_covered or (write.is_a_service_accounts and _grants_access(leaf, keys))
        return write.is_scale or is_covered or keys in history.record.fields or _was_a_deployers(leaf, context)

    taken = [(leaf, keys) for keys, leaf in changes.items() if matters(leaf, keys)]
    if not ((taken or not changes.keys().isdisjoint(history.fights)) and history.is_stored):
        outcome.record_fault = history.record.fault
        return
    history.refresh()
    # A Scale shows nothing of the other fields.
    fields = history.record.fields.copy() if write.is_scale else _still_contested(context)
    noted = {}
    for leaf, keys in taken:
        if write.is_scale:
            keys = next((field.keys for field in fields.values() if field.scale), keys)
        noted[keys] = _taken(fields, leaf, keys, context)
    # A person's own value is not to be overwritten later.
    by_hand = {
        keys[:2] for keys, field in noted.items() if context.after.is_a_person(field.manager) or is_a_persons(field)
    }
    withheld = [each for each in history.record.withheld if tuple(f"f:{key}" for key in each.keys[:2]) not in by_hand]
    fought, rounds = fights.after_takeover(context, changes, audits=policy.audits(write.namespace))
    content = Content([*noted.values(), *_newest_first(fields)], withheld, fought, history.record.senders)
    # A fight has not ended unless that is stored.
    ended = {fight.keys for fight in fought if fight.won != history.fights[fight.keys].won}
    if _change(context, outcome, content, ended) and FIGHTS not in policy.disabled_rules:
        outcome.rounds += rounds


def _changed_leaves(context: Context) -> Iterator[Leaf]:
    write = context.write
    if write.is_scale:
        value, live = (dig(side, ("spec", "replicas")) or 0 for side in (write.sent, write.live))
        return iter([Leaf(("spec", "replicas"), ("spec", "replicas"), value, live)] if value != live else [])
    if not context.before.entries:
        return iter(())  # nothing shows whose anything was
    whole = Leaf((), (), content_of(write.sent), content_of(write.live))
    return differences(whole, context.before, context.after, context.budget)


def _keys(leaf: Leaf, context: Context) -> Keys:
    return (
        keys_of(context.after, leaf.path or ()) if leaf.live_path is None else keys_of(context.before, leaf.live_path)
    )


def _covered(context: Context, rules: RuleIndex) -> set[Keys]:
    """How the paths begin of the rules that will ask for a field's base or its holder."""
    write, obj = context.write, context.root()
    of_kind, starts = rules.of_kind(write.group, write.kind), []
    # Only the record will show that an unknown client is a person's, or what an operator had where they edit.
    is_by_hand = is_a_users(write.account) or context.after.is_a_person(write.writer.manager)
    for rule in of_kind.selecting(write, context.after, lambda: map_at(write.sent, "metadata", "labels")):
        for clause in rule.clauses:
            if clause.when == "unchanged" or write.is_a_service_accounts:
                paths = [*clause.expressions(write.group, write.kind), *Match(obj, rule).paths_from_hook(clause)]
                context.budget.spend(len(paths) * _STEPS_PER_PATH)
                starts += [path.leading_keys for path in paths]
                owners = rule.owners.managers if clause.every_field else clause.managers
                is_named = owners.match(write.writer.manager)
                starts += [()] if is_named or (clause.every_field and rule.owners.people and is_by_hand) else []
    # A pointer's number may be a position.
    return {tuple(f"f:{key}" for key in takewhile(lambda key: not key.isdigit(), start)) for start in starts}


def _grants_access(leaf: Leaf, keys: Keys) -> bool:
    """Such a key is kept only while its controller is there."""
    is_a_key = keys[-3:-1] in (("f:metadata", "f:labels"), ("f:metadata", "f:annotations"))
    return is_a_key and leaf.value is not MISSING and ACCESS.match(keys[-1][2:])


def _was_a_deployers(leaf: Leaf, context: Context) -> bool:
    if leaf.live_path is None:
        return False
    origin = context.before.at(leaf.live_path)
    # To have made an empty map is not to have declared what others put in it.
    return bool(origin.ownership.claims and origin.held_by("deployer"))


def _taken(fields: dict[Keys, Contested], leaf: Leaf, keys: Keys, context: Context) -> Contested:
    """It replaces the one that `fields` has for this place."""
    write, record, known = context.write, context.history.record, fields.pop(keys, None)
    field = record.settled(known, leaf.live) if known else Contested(show_keys(keys), keys)
    origin = None if leaf.live_path is None else context.before.at(leaf.live_path)
    owners = origin.ownership.owners if origin and origin.ownership.claims else []
    if origin and owners and origin.is_the_authors(leaf.live):
        # The API server drops many a `false` and `0`, and only the claim shows that the manifest has one.
        declared = record.fingerprints(False if leaf.live is MISSING else leaf.live)
        field = replace(field, declared=declared, declared_by="", pending=None)
    elif not (known or owners):
        # Scaling to 0 leaves a count with no owner, and so does scaling on from there. Its default is 1.
        was_scaled = write.is_scale and leaf.live != 1
        # An item that another has put back may lack what the manifest has in it.
        around = filter(None, (fields.get(keys[:depth]) for depth in range(len(keys))))
        field = replace(field, declared=None if was_scaled or any(map(context.history.is_known, around)) else ABSENT)
    elif not known and len(owners) == 1:
        # It may be a deployer that is known only by its account.
        field = replace(
            field, declared=record.fingerprints(leaf.live), declared_by=shorten(owners[0].manager, LONGEST_NAME)
        )

    takers = [] if leaf.path is None else context.after.at(leaf.path).held_by("controller", "person", "restore")
    field = replace(
        field,
        scale=field.scale or write.is_scale,
        manager=shorten(takers[0].manager if takers else write.writer.manager, LONGEST_NAME),
        account=shorten(write.account, 2 * LONGEST_NAME),
        is_service_account=write.is_a_service_accounts,
        time=timestamp(write.time),
        taken_at=write.resource_version,
    )
    return replace(field, by_hand=record.fingerprint(leaf.value) if write.is_scale and is_a_persons(field) else "")


def note_deploy(context: Context, outputs: list[Output], final: Object, outcome: Outcome) -> bool:
    """`final` is what will be stored. False if a value was kept on the strength of a note that does not fit."""
    write, history = context.write, context.history
    if any(isinstance(each, Reinstatement) for each in outputs):
        return True  # it rewrites managedFields, and declares nothing
    unseen = [each for each in outputs if isinstance(each, FirstSight)]
    reasons = [each for each in outputs if isinstance(each, Reason)]
    is_migrated = names.DECLARED in context.before.annotations
    record = history.record
    disputes, senders = [each for each in outputs if isinstance(each, Dispute)], _senders(context)
    given_up = {field.keys: field for field in _given_up(context)} if context.lister.records else {}
    has_news = unseen or reasons or is_migrated or disputes or senders or given_up
    if not ((has_news or record.resource_version) and history.is_stored):
        outcome.record_fault = record.fault
        return True

    fought = fights.after_deploy(context, disputes, final)
    if write.writer.is_untraced and write.writer.is_operator and not write.is_overwrite:
        # That it is the deployer's is only presumed, so it says nothing of what the manifest declares.
        return _change(context, outcome, Content([*record.fields.values()], [*record.withheld], fought, senders), set())
    fields, locator = _still_contested(context), Locator()
    needed = {field.keys: field for each in unseen for field in _unknown_at(each.live_path, context)}
    migrated = {field.keys: field for field in _migrated(context)} if is_migrated else {}
    for keys, new in (migrated | needed).items():
        known = fields.get(keys)
        if not (known and history.is_known(known)):
            fields[keys] = replace(known, declared=new.declared, declared_by="") if known else new
    for keys, field in fields.items():
        placed = Placed(field, *(path_of(keys, side, locator) for side in (write.sent, write.live)))
        result = value_at(final, path_of(keys, final, locator))
        fields[keys] = _deployed(placed, result, context)
        if not same(result, value_at(write.sent, placed.path)) and _is_a_telling_apply(final, context):
            fields[keys] = replace(fields[keys], kept_at=write.resource_version)
    fields = {keys: each for keys, each in fields.items() if each.declared is not None or each.pending or each.account}
    fields = given_up | fields

    first = [fields.pop(keys) for keys in needed if keys in fields]
    withheld = list(_withheld(context, reasons, final))
    content = Content([*first, *_newest_first(fields)], withheld, fought, senders)
    return _change(context, outcome, content, {*needed, *migrated})


def _senders(context: Context) -> dict[str, str]:
    """An overwrite that only removes shows no manager, and must still be able to remove what its manager owns."""
    write, senders = context.write, context.history.record.senders
    if not (write.writer.is_operator and write.is_overwrite) or write.writer.is_untraced:
        return senders
    if (maker := Provenance(write.live, context.deployers).maker) and maker.manager == write.writer.manager:
        return senders
    newest = {shorten(write.account, 2 * LONGEST_NAME): shorten(write.writer.manager, LONGEST_NAME)}
    return dict([*(senders | newest).items()][-_MOST_SENDERS:])


def _still_contested(context: Context) -> dict[Keys, Contested]:
    """Without those that a deployer has got back, and those that neither side has any more."""
    write, fields = context.write, {}
    for field, _, live_path in context.history.fields:
        live = value_at(write.live, live_path)
        if live is not MISSING and live_path is not None:
            is_over = context.before.at(live_path).is_the_authors(live)
        else:
            has_lost_its_item = path_of(field.keys[:-1], write.live, Locator()) is None
            is_over = has_lost_its_item or (field.declared in (ABSENT, None) and not field.pending)
        if _may_precede(field, context) or not is_over:
            fields[field.keys] = field
    return fields


def _may_precede(field: Contested, context: Context) -> bool:
    """The API server first tries a write on its cache, which may not have the takeover yet."""
    version = context.write.resource_version
    return (len(version), version) <= (len(field.taken_at), field.taken_at)


def _given_up(context: Context) -> Iterator[Contested]:
    """What an apply has stopped declaring, and stays because another manager has the same value."""
    write, before, after = context.write, context.before, context.after
    had, has = (
        next((e.fields for e in side.entries if (e.manager, e.operation) == (write.writer.manager, "Apply")), None)
        for side in (before, after)
    )
    if had == has or not context.history.declarations.statement.is_apply:
        return
    locator = Locator()
    for keys in leaves(difference(had, has) or {}):
        context.budget.spend(_STEPS_PER_PATH)
        path, live_path = (path_of(keys, side, locator) for side in (write.sent, write.live))
        if not (path and live_path) or isinstance(value_at(write.sent, path), dict):
            continue
        origin = after.at(path)
        if (holders := origin.held_by("controller", "person")) and not origin.held_by("deployer"):
            place, manager = keys_of(before, live_path), shorten(holders[0].manager, LONGEST_NAME)
            yield Contested(show_keys(place), place, ABSENT, manager=manager, time=timestamp(write.time))


def _unknown_at(live_path: Path, context: Context) -> Iterator[Contested]:
    """The fields that this place consists of, or the atomic value that it is in."""
    write, before = context.write, context.before
    while live_path and (before.ownership.at(live_path).enclosing or _is_in_a_plain_list(live_path, context)):
        live_path = live_path[:-1]
    live = value_at(write.live, live_path)
    path = path_of(keys_of(before, live_path), write.sent, Locator())
    leaves = [
        *differences(Leaf(None, live_path, MISSING, live), before, context.after, context.budget),
        *differences(Leaf(path, live_path, value_at(write.sent, path), live), before, context.after, context.budget),
    ]
    for leaf in leaves:
        origin = None if leaf.live_path is None or leaf.live is MISSING else before.at(leaf.live_path)
        if not (origin and origin.is_the_authors(leaf.live)):
            keys = _keys(leaf, context)
            manager = shorten(next(iter(origin.managers if origin else ()), ""), LONGEST_NAME)
            yield Contested(show_keys(keys), keys, manager=manager, time=timestamp(write.time))


def _is_in_a_plain_list(path: Path, context: Context) -> bool:
    lists = [path[:depth] for depth, step in enumerate(path) if isinstance(step, int)]
    return not all(context.before.ownership.at(each).is_granular for each in lists)


def _migrated(context: Context) -> Iterator[Contested]:
    """What `kube-retain.io/declared` covers. Its fingerprints are of no use here, so this deploy gives the base."""
    base = context.history.declarations.base
    for expression in parse_expressions(base.record):
        for live_path, address in base.places.along(expression.route).items():
            is_absent = address not in base.record[expression.text]
            is_whole = not context.before.ownership.at(live_path).enclosing
            for field in _unknown_at(live_path, context):
                yield replace(field, declared=ABSENT) if is_absent and is_whole else field


def ends_the_migration(context: Context) -> bool:
    """Whether `kube-retain.io/declared` can go. Not with a patch that leaves a field alone, and so shows no base."""
    write, history, locator = context.write, context.history, Locator()
    if names.DECLARED not in context.before.annotations or write.annotates or not history.is_stored:
        return False
    if history.declarations.statement.is_whole or history.declarations.statement.has_only_edits:
        return True
    return not any(
        same(*(value_at(side, path_of(field.keys, side, locator)) for side in (write.sent, write.live)))
        for field in _migrated(context)
        if field.declared is None
    )


def _deployed(placed: Placed, final: object, context: Context) -> Contested:
    field, path, live_path = placed
    write, record, statement = context.write, context.history.record, context.history.declarations.statement
    value, live = value_at(write.sent, path), value_at(write.live, live_path)
    stated = MISSING if path is None else statement.as_stored(path)
    is_told = write.is_overwrite or (statement.is_whole and stated is not MISSING)
    # Called again after a later webhook, this one is sent its own result: an apply that seems to lack the kept value.
    if field.kept_at != write.resource_version and _is_a_telling_apply(write.sent, context):
        is_told = True
    if same(value, live) and not is_told:
        # Of what a patch leaves alone, only a new last-applied tells anything.
        if path is None or live_path is None or not statement.has_new_last_applied:
            return field
        said = context.after.last_applied.value_at(path)
        if same(said, context.before.last_applied.value_at(live_path)):
            return field
        stated = MISSING if said is MISSING else live
    elif stated is MISSING and path and field.keys[-1].startswith("k:") and not statement.is_whole:
        # A patch that only removes from another's item gains nothing of it, and yet has it.
        stated = {name: dig(value, (name,)) for name in context.after.ownership.at(path[:-1]).key_names}
    if field.pending and field.pending.result == record.fingerprint(value):
        return field  # the same deploy again, or this webhook's own result
    declared = record.fingerprints(stated)
    if same(final, live) and not _may_precede(field, context):
        return replace(field, declared=declared, declared_by="", pending=None)
    if declared == field.declared and not field.pending:
        return field
    return replace(field, pending=Pending(declared, record.fingerprint(final), write.resource_version))


def _is_a_telling_apply(obj: Object, context: Context) -> bool:
    """A patch of managedFields alone, as Flux makes, can pass for an apply, and says nothing of the manifest."""
    is_apply = context.history.declarations.statement.is_apply
    return is_apply and not same(content_of(obj), content_of(context.write.live))


def _withheld(context: Context, reasons: list[Reason], final: Object) -> Iterator[Withheld]:
    """Only counts, `suspend` and a Service's selector and ports, since these are stored in the clear."""
    write, history, count = context.write, context.history, context.before.scale_path
    earlier = {each.keys: each for each in history.record.withheld}
    now = timestamp(write.time)
    for keys in (*([count] if count else []), *_HANDED_BACK.get((write.group, write.kind), ())):
        value, kept, known = dig(write.sent, keys), dig(final, keys), earlier.get(keys)
        if same(value, kept):
            is_untouched = same(value, dig(write.live, keys)) and not history.declarations.statement.is_whole
            if known and is_untouched and (not known.until or now < known.until) and not _is_given_up(known, context):
                yield known
            continue
        found = [reason for reason in reasons if reason.live_path[: len(keys)] == keys]
        referrers = {dumps(each): each for reason in found for each in reason.referrers}
        accounts = [placed.field.account for placed in history.within(keys) if placed.field.is_service_account]
        if not (found and (referrers or accounts)) or (keys == count and value is None):
            continue
        # kapp compares with the answer that it got, and so never sends the value again.
        until = "" if write.writer.manager == "kapp" else timestamp(write.time + _HAND_BACK_TIME + _SLACK)
        if known and until and known.until >= timestamp(write.time + _HAND_BACK_TIME):
            until = known.until
        manager, account = write.writer.manager, next(iter(accounts), "")
        item = Withheld(keys, value, kept, keys == count, manager, until, tuple(referrers.values()), account)
        version = write.resource_version if _changes_anything(final, context) else ""
        yield replace(item, resource_version=version, applied=history.declarations.statement.is_apply)


def _is_given_up(withheld: Withheld, context: Context) -> bool:
    """A tool that undoes drift would have sent the value again, so its manifest now has the live one, or none.

    That is not so for this webhook's own result, for kapp's second write, or for a patch of managedFields alone.
    """
    write, statement = context.write, context.history.declarations.statement
    if not withheld.until or withheld.resource_version == write.resource_version or statement.has_only_edits:
        return False
    return write.writer.manager == withheld.manager and _changes_anything(write.sent, context)


def _changes_anything(obj: Object, context: Context) -> bool:
    statement = context.history.declarations.statement
    return statement.has_new_last_applied or not same(content_of(obj), content_of(context.write.live))


def _newest_first(fields: dict[Keys, Contested]) -> list[Contested]:
    return sorted(fields.values(), key=lambda field: field.time, reverse=True)


def _change(context: Context, outcome: Outcome, content: Content, needed: set[Keys]) -> bool:
    record, write = context.history.record, context.write
    if record.fault == "unreadable":
        outcome.record_fault = record.fault
        return not needed
    spec, left_out = record.spec_with(content)
    outcome.record_fault = "full" if left_out else record.fault
    if not (write.is_never_stored or record.holds(spec)):
        outcome.record_change = RecordChange(write.namespace, record.name, spec, record.resource_version, bool(needed))
    return needed.isdisjoint(field.keys for field in left_out)
