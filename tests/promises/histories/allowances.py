"""Every way in which a history may depart from the promises, and how often. Any other fails at once.

Each is counted. Its allowance is per 1,000 deploys: about twice what long runs find, and at least 1.
"""

from math import sqrt

ALLOWED = {
    # With no configuration, an edit of the author's was held back. tests/promises/README.md says why it cannot be seen.
    "swallowed by default: a count of 1 that the write does not tell from none": 1,
    "swallowed by default: the author changes a value in the first deploy with no base": 1,
    "swallowed by default: the author reverts a change that its write did not show": 1,
    "swallowed by default: the author reverts a change that was made in an outage": 1,
    "swallowed by default: the author states a value that a controller changes unseen in the same instant": 1,
    "swallowed by default: the author drops a key that only others own, and no last-applied or record has it": 1,
    # The same under a user's rule.
    "swallowed: the author changes a value in the first deploy with no base": 16,
    "swallowed: the author reverts a change that its write did not show": 2,
    "swallowed: the author reverts a change that was made in an outage": 1,
    "swallowed: the author states a value that a controller changes unseen in the same instant": 1,
    "swallowed: the author drops a key that only others own, and no last-applied or record has it": 1,
    "swallowed: the author replaces a nameless item with one that looks like an edit": 1,
    "swallowed: a deployer has declared this item too": 1,
    "swallowed: its item is kept": 1,
    "left: the author drops a field that was kept earlier, and its owner stays": 4,
    # The author changed nothing there, and the manual allows either outcome.
    "kept undecided: no write has shown what the manifest said": 100,
    "kept undecided: one of its holders may be gone": 70,
    "kept undecided: it may be an item that both sides have edited": 12,
    "kept undecided: the item may not be recognised": 12,
    "kept undecided: a controller took it back": 10,
    "kept undecided: last-applied is older than another tool's deploy": 6,
    "kept undecided: a patch shows only a part of the map": 8,
    "kept undecided: all that is left of the map is the deployer's own": 5,
    "kept undecided: the map around it is gone too": 5,
    "kept undecided: the request is on the object, but may not be in this manifest": 3,
    "kept undecided: a deployer has applied the live value too": 1,
    "kept undecided: a deployer has declared this item too": 3,
    "kept undecided: an earlier tool declared it": 3,
    "kept undecided: it may go with a field that an earlier manifest had": 2,
    "kept undecided: it may go with another weight": 2,
    "kept undecided: a count of 1 that the write does not tell from none": 2,
    "kept undecided: a record of keys may outweigh the object's maker": 1,
    "kept undecided: the mark is not the controller's alone": 1,
    "kept undecided: the count is not in dispute": 1,
    "kept undecided: the request is new": 1,
    "kept undecided: its item is kept": 1,
    # In the histories of fights.
    "left: an operator drops a key that another has overwritten": 1,
    # The API server's own doing.
    "refused: with no webhook too": 4,
    "refused: on the twin alone": 1,
    "written again: an apply after one that emptied a map": 2,
    "written again: an apply of a quantity that the API server respells": 2,
    "parted: the copy behind the chart was written in another second": 3,
    "told: what an attempt on the API server's stale cache kept": 10,  # more on a busy machine
}


def excesses(tally):
    """The exceptions that were made more often than allowed, each with its count and its limit."""
    limits = {what: _limit(rate * tally["judged: deploys"] / 1000) for what, rate in ALLOWED.items()}
    return {what: (tally[what], limit) for what, limit in limits.items() if tally[what] > limit}


def _limit(expected):
    """A short run may be unlucky."""
    return int(expected + 3 * sqrt(expected)) + 1
