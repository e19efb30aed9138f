"""The error of a patch that loaded, but cannot be used on this object or with these variables."""


class PatchError(Exception):
    """`redacted` is the message without what a template computed for `fail`: it holds paths and names only."""

    def __init__(self, message: str, redacted: str | None = None) -> None:
        super().__init__(message)
        self.redacted = redacted or message
