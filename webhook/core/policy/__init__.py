"""The policy: checked and compiled once, so that a review only has to read it."""

from webhook.core.policy.loading import load_policy, parse_policy
from webhook.core.policy.model import Policy

__all__ = ["Policy", "load_policy", "parse_policy"]
