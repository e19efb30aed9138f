"""Trimming, cutting, joining and laying out strings. Lengths and positions count bytes, as in Go."""

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.functions.conversion import to_strings
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget, check_length
from webhook.core.gotemplate.printing import show, show_all
from webhook.core.gotemplate.text import SPACES, Builder, from_bytes, quote, to_bytes
from webhook.core.gotemplate.values import NilStrings, StringMap, Strings, Value

_SPACE_BYTES = b"\t\n\v\f\r \x85\xa0"


@function("hello")
def hello() -> str:
    return "Hello!"


@function("trim")
def trim(budget: Budget, text: str) -> str:
    return trim_all(budget, SPACES, text)


@function("trimAll", "trimall")
def trim_all(budget: Budget, characters: str, text: str) -> str:
    budget.spend(len(text) * len(characters) // 4096)
    trimmed = text.strip(characters)
    budget.spend((len(text) - len(trimmed)) // 16)
    return trimmed


@function("trimPrefix")
def trim_prefix(prefix: str, text: str) -> str:
    return text.removeprefix(prefix)


@function("trimSuffix")
def trim_suffix(suffix: str, text: str) -> str:
    return text.removesuffix(suffix)


@function("nospace", steps=7)
def without_spaces(text: str) -> str:
    """Sprig takes each byte for a character here, and so garbles text that is not ASCII."""
    data = to_bytes(text)
    kept = data.translate(None, _SPACE_BYTES)
    return text if len(kept) == len(data) else kept.decode("latin-1")


@function("initials", steps=10)
def initials(budget: Budget, text: str) -> str:
    budget.spend(len(text) // 2)
    words = to_bytes(text).translate(bytes.maketrans(b"\x85\xa0", b"  ")).split()
    return bytes(word[0] for word in words).decode("latin-1")


@function("contains", steps=3)
def contains(budget: Budget, part: str, text: str) -> bool:
    _pay_for_search(budget, part, text)
    return part in text


def _pay_for_search(budget: Budget, part: str, text: str) -> None:
    """Python compares up to a hundred characters at each place before it turns to a linear algorithm."""
    budget.spend(len(text) * min(len(part), 100) // 1024)


@function("hasPrefix", steps=3)
def has_prefix(prefix: str, text: str) -> bool:
    return text.startswith(prefix)


@function("hasSuffix", steps=3)
def has_suffix(suffix: str, text: str) -> bool:
    return text.endswith(suffix)


@function("trunc", steps=7)
def truncate(length: int, text: str) -> str:
    data = to_bytes(text)
    return from_bytes(data[length:] if length < 0 else data[:length])


@function("substr", steps=7)
def substring(start: int, end: int, text: str) -> str:
    data = to_bytes(text)
    if start < 0:
        start = 0
    elif not 0 <= end <= len(data):
        end = len(data)
    if not start <= end <= len(data):
        raise Fault("the bounds are out of range")
    return from_bytes(data[start:end])


@function("abbrev", steps=7)
def abbreviate(width: int, text: str) -> str:
    return abbreviate_both(0, width, text)


@function("abbrevboth", steps=7)
def abbreviate_both(start: int, width: int, text: str) -> str:
    data = to_bytes(text)
    if width < (7 if start > 0 else 4) or len(data) <= width:
        return text
    last_start = len(data) - (width - 3)
    if min(start, last_start) <= 4:
        return from_bytes(data[: width - 3]) + "..."
    if start < last_start:
        return f"...{from_bytes(data[start : start + width - 6])}..."
    return "..." + from_bytes(data[last_start:])


@function("repeat")
def repeat(count: int, text: str) -> str:
    if count < 0:
        raise Fault("the count is negative")
    check_length(count * len(text))
    return text * count


@function("replace", steps=7)
def replace(budget: Budget, old: str, new: str, text: str) -> str:
    _pay_for_search(budget, old, text)
    count = text.count(old)
    budget.spend(count // 8)
    check_length(len(text) + count * (len(new) - len(old)))
    return text.replace(old, new)


@function("indent", steps=10)
def indent(budget: Budget, width: int, text: str) -> str:
    margin = repeat(width, " ")
    return margin + replace(budget, "\n", "\n" + margin, text)


@function("nindent", steps=10)
def indent_on_new_line(budget: Budget, width: int, text: str) -> str:
    return "\n" + indent(budget, width, text)


@function("wrap", steps=10)
def wrap_words(budget: Budget, width: int, text: str) -> str:
    return _wrap(budget, to_bytes(text), width, "\n", cut_words=False)


@function("wrapWith", steps=10)
def wrap_with(budget: Budget, width: int, line_end: str, text: str) -> str:
    return _wrap(budget, to_bytes(text), width, line_end or "\n", cut_words=True)


def _wrap(budget: Budget, data: bytes, width: int, line_end: str, *, cut_words: bool) -> str:
    out, start, width = Builder(), 0, max(width, 1)
    while len(data) - start > width:
        budget.spend(8)
        if data.startswith(b" ", start):
            start += 1
            continue
        space = data.rfind(b" ", start, start + width + 1)
        if space < 0 and not cut_words and (space := data.find(b" ", start + width)) < 0:
            break
        end = space if space >= 0 else start + width
        out.add(from_bytes(data[start:end]) + line_end)
        start = end + (space >= 0)
    out.add(from_bytes(data[start:]))
    return out.text()


@function("plural")
def plural(one: str, many: str, count: int) -> str:
    return one if count == 1 else many


@function("quote", steps=12)
def double_quote(budget: Budget, *values: Value) -> str:
    return show_all(budget, (quote(budget, show(budget, value)) for value in values if value is not None), " ")


@function("squote", steps=10)
def single_quote(budget: Budget, *values: Value) -> str:
    return show_all(budget, (f"'{show(budget, value)}'" for value in values if value is not None), " ")


@function("cat", steps=10)
def concatenate(budget: Budget, *values: Value) -> str:
    return show_all(budget, (value for value in values if value is not None), " ")


@function("join", steps=12)
def join(budget: Budget, separator: str, values: Value) -> str:
    pieces = to_strings(budget, values)
    budget.spend(len(pieces) // 4)
    check_length(sum(map(len, pieces)) + len(separator) * (len(pieces) - 1))
    return separator.join(pieces)


@function("splitList", steps=12)
def split_list(budget: Budget, separator: str, text: str) -> Strings:
    return _split(budget, separator, -1, text)


@function("split", steps=16)
def split(budget: Budget, separator: str, text: str) -> StringMap:
    return split_at_most(budget, separator, -1, text)


@function("splitn", steps=16)
def split_at_most(budget: Budget, separator: str, limit: int, text: str) -> StringMap:
    pieces = _split(budget, separator, limit, text)
    budget.allocate_objects(2 * len(pieces))
    return StringMap({f"_{position}": piece for position, piece in enumerate(pieces)})


def _split(budget: Budget, separator: str, limit: int, text: str) -> Strings:
    _pay_for_search(budget, separator, text)
    count = text.count(separator) + 1 if separator else len(text)
    if limit >= 0:
        count = min(count, limit)
    if not count:
        return NilStrings() if limit == 0 else Strings()
    budget.allocate_objects(count)
    budget.keep(text)
    return Strings(text.split(separator, count - 1) if separator else [*text[: count - 1], text[count - 1 :]])
