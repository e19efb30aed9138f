"""Finds the pod template of any kind that has one in a usual place."""

from webhook.core.jsonvalue import dig
from webhook.core.retention.write import Field

_PLACES = (("spec", "template"), ("spec", "jobTemplate", "spec", "template"), ("template",))


def pod_template(obj: Field) -> Field | None:
    """The template, if both the live object and the write have it."""
    for place in _PLACES:
        if isinstance(dig(obj.live, place), dict) and isinstance(dig(obj.write.draft.object, place), dict):
            return obj.at(*place)
    return None
