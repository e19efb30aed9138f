"""Decides which live values an update keeps. Rules say what; `write.Field` does the keeping."""

from dataclasses import dataclass

from webhook.core.retention import builtin, metadata, user_rules
from webhook.core.retention.rules import Rules
from webhook.core.retention.write import Write

BUILTIN_RULES = frozenset({metadata.RULE, *builtin.rule_names()})


@dataclass(frozen=True, slots=True)
class Retention:
    disabled: frozenset[str]
    rules: Rules
    object_annotations: bool

    def apply(self, write: Write) -> None:
        """Runs each rule on the result of those before it.

        Labels come first, because selectors must see them. Annotations come last, because some go with data that
        another rule may keep.
        """
        keeps_metadata = write.is_overwrite and metadata.RULE not in self.disabled
        if keeps_metadata:
            metadata.keep_labels(write.root(metadata.RULE))
        user_rules.apply(write, self.rules, object_annotations=self.object_annotations)
        for name, rule in builtin.rules_for(write.group, write.kind):
            if name not in self.disabled:
                rule(write.root(name))
        if keeps_metadata:
            metadata.keep_the_rest(write.root(metadata.RULE))
