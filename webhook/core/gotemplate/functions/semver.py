"""Semantic versions and their methods, as github.com/Masterminds/semver 3.2 has them."""

import re

from webhook.core.gotemplate.errors import Fault, LimitFault
from webhook.core.gotemplate.functions.registry import METHODS, function
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.numeric import MAX_UINT
from webhook.core.gotemplate.values import DerivedVersion, Int, Uint64, Value, Version

MAX_LENGTH = 512

LABEL = r"[0-9A-Za-z-]++(?:\.[0-9A-Za-z-]++)*+"
_VERSION = re.compile(rf"v?([0-9]++)(?:\.([0-9]++))?(?:\.([0-9]++))?(?:-({LABEL}))?(?:\+({LABEL}))?")
_GIVEN_LABEL = re.compile(r"[0-9A-Za-z.-]*+")
_PADDED_NUMBER = re.compile(r"(?<![^.])0[0-9]++(?![^.])")


def pay_for_parsing(budget: Budget, text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise LimitFault(f"a version or constraint is over the limit of {MAX_LENGTH} characters")
    budget.spend(len(text))


@function("semver", steps=16)
def parse_version(budget: Budget, text: str) -> Version:
    pay_for_parsing(budget, text)
    match = _VERSION.fullmatch(text)
    if match:
        major, minor, patch, prerelease, metadata = match.groups("")
        numbers = int(major), int(minor or 0), int(patch or 0)
        if max(numbers) <= MAX_UINT and not _PADDED_NUMBER.search(prerelease):
            return Version(*numbers, prerelease, metadata, text)
    raise Fault("not a semantic version")


def numbers_of(version: Version) -> tuple[int, int, int]:
    return version.major, version.minor, version.patch


def prerelease_order(prerelease: str) -> list[tuple[bool, int | str]]:
    """A sort key: numbers come before words."""
    return [
        (False, int(part)) if part.isdigit() and int(part) <= MAX_UINT else (True, part)
        for part in prerelease.split(".")
    ]


def order(budget: Budget, left: Version, right: Version) -> int:
    """-1, 0 or 1. A prerelease comes before its release, and metadata does not count."""
    mine: Value = numbers_of(left), not left.prerelease
    theirs: Value = numbers_of(right), not right.prerelease
    if mine == theirs and left.prerelease:
        budget.spend(8 + 2 * len(left.prerelease + right.prerelease))
        mine, theirs = prerelease_order(left.prerelease), prerelease_order(right.prerelease)
    return int(mine > theirs) - int(mine < theirs)


# A receiver that is annotated as Value may also be a DerivedVersion.


@function("Major", table=METHODS)
def major(version: Value) -> Uint64:
    return Uint64(version.major)


@function("Minor", table=METHODS)
def minor(version: Value) -> Uint64:
    return Uint64(version.minor)


@function("Patch", table=METHODS)
def patch(version: Value) -> Uint64:
    return Uint64(version.patch)


@function("Prerelease", table=METHODS)
def prerelease(version: Value) -> str:
    return str(version.prerelease)


@function("Metadata", table=METHODS)
def metadata(version: Value) -> str:
    return str(version.metadata)


@function("String", steps=8, table=METHODS)
def string(version: Value) -> str:
    return str(version)


@function("Original", table=METHODS)
def original(version: Version) -> str:
    return version.original


@function("Compare", steps=10, table=METHODS)
def compare(budget: Budget, version: Version, other: Version) -> Int:
    return Int(order(budget, version, other))


@function("LessThan", steps=10, table=METHODS)
def less_than(budget: Budget, version: Version, other: Version) -> bool:
    return order(budget, version, other) < 0


@function("GreaterThan", steps=10, table=METHODS)
def greater_than(budget: Budget, version: Version, other: Version) -> bool:
    return order(budget, version, other) > 0


@function("Equal", steps=10, table=METHODS)
def equal(budget: Budget, version: Version, other: Version) -> bool:
    return order(budget, version, other) == 0


@function("IncMajor", steps=8, table=METHODS)
def next_major(version: Value) -> DerivedVersion:
    return DerivedVersion((version.major + 1) & MAX_UINT, 0, 0)


@function("IncMinor", steps=8, table=METHODS)
def next_minor(version: Value) -> DerivedVersion:
    return DerivedVersion(version.major, (version.minor + 1) & MAX_UINT, 0)


@function("IncPatch", steps=8, table=METHODS)
def next_patch(version: Value) -> DerivedVersion:
    """What follows a prerelease is its release."""
    return DerivedVersion(version.major, version.minor, (version.patch + (not version.prerelease)) & MAX_UINT)


@function("SetPrerelease", steps=12, table=METHODS)
def with_prerelease(budget: Budget, version: Value, label: str) -> DerivedVersion:
    pay_for_parsing(budget, label)
    if not _GIVEN_LABEL.fullmatch(label) or _PADDED_NUMBER.search(label):
        raise Fault("not a valid prerelease")
    return DerivedVersion(*numbers_of(version), label, version.metadata)


@function("SetMetadata", steps=12, table=METHODS)
def with_metadata(budget: Budget, version: Value, label: str) -> DerivedVersion:
    pay_for_parsing(budget, label)
    if not _GIVEN_LABEL.fullmatch(label):
        raise Fault("not valid metadata")
    return DerivedVersion(*numbers_of(version), version.prerelease, label)
