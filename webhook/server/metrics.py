"""Prometheus metrics. Each process counts in its own table in shared memory, and a scrape adds them up.

prometheus_client's multiprocess mode maps sparse files instead, and writing to one on a full disk is a SIGBUS.
"""

import mmap
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from webhook.core.json.budget import CAUSES
from webhook.core.json.display import printable
from webhook.core.rules.decisions import Outcome

Series = tuple[str, ...]
"""A metric's name without `kube_retain_`, and then the values of its labels."""

# Each one's help text and labels. A name that ends in _total is a counter's, and any other a gauge's.
_FAMILIES = {
    "reviews_total": ("Admission reviews, by what became of them.", "result"),
    "lookup_failures_total": ("Reads from the cluster that got no usable answer.", "lookup"),
    "fields_kept_total": ("Fields kept, or in audit mode found to keep.", "rule", "kind", "mode"),
    "overwritten_fields_total": ("Others' values that a deploy took and no rule covered.", "kind", "manager", "owner"),
    "record_writes_total": ("Changes to FieldRecords, by what became of them.", "result"),
    "record_faults_total": ("Reviews whose FieldRecord could not be used or kept whole.", "fault"),
    "handbacks_total": ("Attempts to set a withheld value whose reason has gone.", "result"),
    "fights_total": ("Fields that a controller took back from a deployer, by what came of it.", "kind", "result"),
    "events_total": ("Events raised on objects, by what became of them.", "result"),
    "unknown_caller_reviews_total": ("Reviews that could not record, as their caller may not be the API server.",),
    "watch_synced": ("0 while any worker's watch of this resource is not synced.", "resource"),
    "rules": ("The cluster's RetainRules and ClusterRetainRules. Every pod counts them all.", "kind", "ready"),
    "holds": ("The cluster's holds that are in force. Every pod counts them all.",),
    "over_budget_total": ("Reviews that ran out of their budget of work.", "cause"),
    "requests_refused_total": ("Requests refused without a review, by HTTP status.", "code"),
    "worker_restarts_total": ("Workers that died and were replaced.",),
    "policy_reloads_total": ("Changes to the policy that were accepted or refused.", "result"),
    "policy_last_reload_successful": ("0 while the policy on disk is not the one in use.",),
    "certificate_reloads_total": ("Changes to the certificate that were accepted or refused.", "result"),
    "certificate_last_reload_successful": ("0 while the certificate on disk is not the one in use.",),
    "certificate_expiry_timestamp_seconds": ("When the serving certificate ends.",),
}
# These have a series from the start, or `increase()` would miss their first event.
_FROM_THE_START = {
    "reviews_total": ("skipped", "unchanged", "patched", "audited", "error"),
    "lookup_failures_total": ("live-object", "autoscalers", "pointer", "dependency"),
    "record_writes_total": ("written", "deleted", "failed"),
    "record_faults_total": ("garbled", "full", "unreadable"),
    "handbacks_total": ("done", "failed"),
    "events_total": ("written", "failed", "dropped"),
    "over_budget_total": tuple(CAUSES),
    "policy_reloads_total": ("success", "failure"),
    "certificate_reloads_total": ("success", "failure"),
}
# Callers choose these labels. Past each number of series, one more label of a new series reads "other".
_MOST_SERIES = {
    "fields_kept_total": {"kind": 300, "rule": 400},
    "overwritten_fields_total": {"manager": 200, "kind": 300},
    "fights_total": {"kind": 100},
}
_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)
_BOUNDS = (*map(str, _BUCKETS), "+Inf")
_KIND = re.compile(r"[A-Za-z][A-Za-z0-9-]{0,62}")
_TEAMS_RULE = re.compile(r"^retainrule/.*")  # they share one label, or a team could use up the series
_LONGEST_LABEL = 100
# Over twice what the limits above allow. Untouched pages cost nothing.
_ROWS, _ROW_BYTES = 2048, 1024


class _Table:
    """Numbers by series. One process writes and any may read, so it needs no lock."""

    def __init__(self) -> None:
        self.rows: dict[Series, int] = {}
        self.values = memoryview(mmap.mmap(-1, 8 * _ROWS)).cast("d")
        self._names = mmap.mmap(-1, _ROWS * _ROW_BYTES)

    def read_new_rows(self) -> Iterator[Series]:
        while True:
            start = len(self.rows) * _ROW_BYTES
            name = self._names[start : start + _ROW_BYTES].partition(b"\0")[0]
            if not name.endswith(b"\n"):  # unused, or being written
                return
            series = tuple(name[:-1].decode().split("\t"))
            self.rows[series] = len(self.rows)
            yield series

    def append(self, series: Series) -> None:
        start = len(self.rows) * _ROW_BYTES
        self._names[start : start + _ROW_BYTES] = ("\t".join(series) + "\n").encode().ljust(_ROW_BYTES, b"\0")


class Metrics(Collector):
    """Made once, before the fork."""

    def __init__(self, workers: int) -> None:
        self._tables = [_Table() for _ in range(workers + 1)]
        self._own = self._tables[-1]  # the master's
        self._known: defaultdict[str, set[Series]] = defaultdict(set)
        for name, labels in _FROM_THE_START.items():
            for label in labels:
                self.add(name, label, amount=0)
        self.add("worker_restarts_total", amount=0)
        self.add("unknown_caller_reviews_total", amount=0)
        self.set("policy_last_reload_successful", 1)
        self.set("certificate_last_reload_successful", 1)

    def count_as(self, slot: int) -> None:
        """A worker carries on the table of the one that it replaces, so nothing is lost."""
        self._own = self._tables[slot]

    def add(self, *series: str, amount: float = 1) -> None:
        self._own.values[self._row(series)] += amount

    def set(self, gauge: str, value: float, *labels: str) -> None:
        """Where several processes set a gauge, a scrape shows the lowest value."""
        self._own.values[self._row((gauge, *labels))] = value

    def reviewed(self, result: str, seconds: float) -> None:
        self.add("reviews_total", result)
        self.add("duration_bucket", _BOUNDS[bisect_left(_BUCKETS, seconds)])
        self.add("duration_sum", amount=seconds)

    def decided(self, outcome: Outcome, kind: str, *, is_never_stored: bool) -> None:
        if outcome.over_budget:
            self.add("over_budget_total", outcome.over_budget)
        if outcome.record_fault:
            self.add("record_faults_total", outcome.record_fault)
        for lookup, _ in outcome.failed_lookups:
            self.add("lookup_failures_total", lookup)
        if is_never_stored:  # it keeps and takes nothing, and Argo CD's diff alone would look like a fight
            return
        kind = kind if _KIND.fullmatch(kind) else "other"
        mode = "audit" if outcome.result == "audited" else "enforce"
        counts: Counter[Series] = Counter(("fights_total", kind, each.result) for each in outcome.rounds)
        for decision in outcome.decisions:
            if decision.verdict == "kept":
                counts["fields_kept_total", _TEAMS_RULE.sub("retainrule", decision.rule), kind, mode] += 1
            elif decision.verdict == "overwritten":
                counts["overwritten_fields_total", kind, decision.owners[0], decision.loser] += 1
        for series, count in counts.items():
            self.add(*series, amount=count)

    def collect(self) -> Iterator[Metric]:
        self._catch_up()
        totals: defaultdict[Series, float] = defaultdict(float)
        for table in self._tables:
            for series, row in table.rows.items():
                value = table.values[row]
                is_set_twice = series[0] in ("watch_synced", "rules", "holds") and series in totals
                totals[series] = min(totals[series], value) if is_set_twice else totals[series] + value
        for name, (text, *labels) in _FAMILIES.items():
            family_type = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            family = family_type(f"kube_retain_{name}", text, labels=labels)
            for series in sorted(self._known[name]):
                family.add_metric(series[1:], totals[series])
            yield family
        yield HistogramMetricFamily(
            "kube_retain_review_duration_seconds",
            "Time from a review's first byte until its answer is ready.",
            buckets=list(zip(_BOUNDS, accumulate(totals["duration_bucket", le] for le in _BOUNDS), strict=True)),
            sum_value=totals["duration_sum",],
        )

    def _row(self, series: Series) -> int:
        if series not in self._own.rows:
            self._catch_up()  # the limits hold for the server as a whole
            series = self._bounded(series)
            if series not in self._own.rows:
                self._own.append(series)
                self._catch_up()
        return self._own.rows[series]

    def _catch_up(self) -> None:
        for table in self._tables:
            for series in table.read_new_rows():
                self._known[series[0]].add(series)

    def _bounded(self, series: Series) -> Series:
        name, *labels = (printable(text[:_LONGEST_LABEL])[:_LONGEST_LABEL] for text in series)
        for given_up, limit in _MOST_SERIES.get(name, {}).items():
            if (name, *labels) not in self._known[name] and len(self._known[name]) >= limit:
                labels[_FAMILIES[name].index(given_up) - 1] = "other"
        return (name, *labels)
