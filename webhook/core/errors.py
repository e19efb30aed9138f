"""The errors whose text is meant for a user."""


class KubeRetainError(Exception):
    """A failure whose message names its cause. Commands print it and exit with 2."""


class InvalidInputError(KubeRetainError, ValueError):
    """Input that cannot be used. Each of `problems` is one line that starts with where the fault is."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems

    def within(self, source: str) -> "InvalidInputError":
        """The same problems, each prefixed with the file or key that holds them."""
        return type(self)(*(f"{source}: {problem}" for problem in self.problems))


class PolicyError(InvalidInputError):
    """A policy that cannot be loaded."""


class LookupFailedError(KubeRetainError):
    """The cluster gave no usable answer: unreachable, too slow, forbidden or throttled."""
