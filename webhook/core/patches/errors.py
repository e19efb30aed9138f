"""The error of a patch that loaded, but cannot be used on this object or with these variables."""


class PatchError(Exception):
    """`cause` holds paths and names only. `detail` may quote the data that a template was given."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause = cause
