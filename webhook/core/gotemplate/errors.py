"""The one error that callers see, and the one that the engine raises on the way to it."""


class TemplateError(Exception):
    """A template cannot be compiled or rendered. The message starts with `line:column`.

    Messages name types, functions and positions, never values from the data. The one exception is a message that a
    template computes and hands to `fail`. `redacted` is the message without it, for data that may be secret.
    """

    def __init__(self, message: str, redacted: str | None = None) -> None:
        super().__init__(message)
        self.redacted = message if redacted is None else redacted


class Fault(Exception):  # noqa: N818
    """A TemplateError in the making. `reason` holds nothing from the data; `computed` may."""

    def __init__(self, reason: str, offset: int | None = None, computed: str | None = None) -> None:
        self.reason = reason
        self.offset = offset
        self.computed = computed

    def locate(self, offset: int, function: str = "") -> None:
        """Records where it happened. The innermost place, which is the first to call, wins."""
        if self.offset is None:
            self.offset = offset
            if function:
                self.reason = f"{function}: {self.reason}"

    def as_error(self, source: str) -> TemplateError:
        offset = self.offset or 0
        line, column = source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)
        message = f"{line}:{column}: {self.reason}"
        if self.computed is None:
            return TemplateError(message)
        return TemplateError(f"{message}: {self.computed}", f"{message} (its message is withheld)")


class LimitFault(Fault):
    """A limit was reached. The functions that swallow errors in Sprig must let this one through."""


def excerpt(text: str) -> str:
    """A piece of the template's source, short and on one line, for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")
