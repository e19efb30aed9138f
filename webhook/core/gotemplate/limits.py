"""What one template may cost. Work is counted, not timed, so a render ends the same way on every machine."""

from webhook.core.gotemplate.errors import LimitFault

# The largest template in 43 public ClusterClasses has 5 KiB. A token takes a few microseconds to compile.
MAX_SOURCE = 256 * 1024
MAX_TOKENS = 10_000

# Each level takes two to four Python frames. All three together stay under the interpreter's 1,000.
MAX_SOURCE_DEPTH = 50
MAX_CALL_DEPTH = 200
MAX_VALUE_DEPTH = 100

# A step is about a third of a microsecond, so a runaway ends after some 60 ms. To price a function, call it in an
# endless range with its worst arguments and time that; `benchmarks.templates` does so for the costliest ones.
MAX_STEPS = 170_000
# Characters for one step, where C code runs over a string.
CHARACTERS_PER_STEP = 128

# One string, or the output. etcd takes objects of up to 1.5 MiB, which are 2 MiB in base64.
MAX_STRING = 2 * 1024 * 1024
# All strings, lists and dicts that a render makes, whether or not it still holds them.
MAX_MEMORY = 8 * 1024 * 1024
# Bytes for a small Python object, and for a reference to one.
OBJECT_SIZE = 64
REFERENCE_SIZE = 8


class Budget:
    """What is left to one render."""

    __slots__ = ("memory", "patterns", "steps")

    def __init__(self) -> None:
        self.steps = MAX_STEPS
        self.memory = MAX_MEMORY
        self.patterns: set[str] = set()  # the regular expressions whose compilation is paid for

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise LimitFault(f"the template does too much work: the limit is {MAX_STEPS:,} steps")

    def scan(self, text: str) -> None:
        """Pays for one pass over `text` at the speed of C."""
        if len(text) >= CHARACTERS_PER_STEP:
            self.spend(len(text) // CHARACTERS_PER_STEP * (1 if text.isascii() else 4))

    def allocate(self, size: int) -> None:
        self.memory -= size
        if self.memory < 0:
            raise LimitFault(f"the template builds too much data: the limit is {MAX_MEMORY >> 20} MiB")

    def allocate_objects(self, count: int) -> None:
        """Pays ahead for `count` small new values, such as the pieces of a split string."""
        self.allocate(count * OBJECT_SIZE)
        self.spend(count)

    def keep(self, text: str) -> None:
        """Pays for a new string. Python stores one that is not ASCII in up to four bytes a character."""
        check_length(len(text))
        self.allocate(len(text) if text.isascii() else 4 * len(text))


def check_length(length: int) -> None:
    """To be called before making a string that can be much longer than what it is made from."""
    if length > MAX_STRING:
        raise LimitFault(f"the text grows too long: the limit is {MAX_STRING >> 20} MiB")


def deeper(depth: int) -> int:
    """The depth of the values inside a list or dict that is itself at `depth`."""
    if depth >= MAX_VALUE_DEPTH:
        raise LimitFault(f"a value contains itself, or is nested deeper than the limit of {MAX_VALUE_DEPTH} levels")
    return depth + 1
