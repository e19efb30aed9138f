"""What an apiVersion or a kind can look like. One that matches nothing would otherwise pass in silence."""

import re

_TYPE_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9./-]*[A-Za-z0-9])?")


def is_type_name(text: str) -> bool:
    return _TYPE_NAME.fullmatch(text) is not None
