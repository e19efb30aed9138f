"""Base64, base32 and checksums."""

import base64
import hashlib
import re
import zlib

from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.text import from_bytes, to_bytes

_BASE64_DIGITS = re.compile(rb"[A-Za-z0-9+/\r\n]*+")
_BASE32_DIGITS = re.compile(rb"[A-Z2-7]*+")
_LINE_ENDS = b"\r\n"


@function("b64enc", steps=7)
def encode_base64(text: str) -> str:
    return base64.b64encode(to_bytes(text)).decode()


@function("b64dec", steps=16)
def decode_base64(budget: Budget, text: str) -> str:
    """For bad input, Sprig returns the text of Go's error as if it were the result."""
    budget.spend(len(text) // 32)
    data = to_bytes(text)
    fault = _base64_fault(data)
    return from_bytes(base64.b64decode(data)) if fault is None else f"illegal base64 data at input byte {fault}"


def _base64_fault(data: bytes) -> int | None:
    end = _span(_BASE64_DIGITS, data)
    left_over = len(data[:end].translate(None, _LINE_ENDS)) % 4
    if end == len(data):
        return end - left_over if left_over else None
    if left_over < 2 or not data.startswith(b"=", end):
        return end
    rest = data[end + 1 :].lstrip(_LINE_ENDS)
    if left_over == 2:
        if not rest.startswith(b"="):
            return len(data) - len(rest) - bool(rest)
        rest = rest[1:].lstrip(_LINE_ENDS)
    return len(data) - len(rest) if rest else None


@function("b32enc", steps=16)
def encode_base32(budget: Budget, text: str) -> str:
    data = to_bytes(text)
    budget.spend(len(data))
    return base64.b32encode(data).decode()


@function("b32dec", steps=24)
def decode_base32(budget: Budget, text: str) -> str:
    data = to_bytes(text).translate(None, _LINE_ENDS)
    budget.spend(len(data))
    end = _span(_BASE32_DIGITS, data)
    fault = _base32_fault(data, end)
    if fault is not None:
        return f"illegal base32 data at input byte {fault}"
    return from_bytes(base64.b32decode(data[:end] + b"=" * (-end % 8)))


def _base32_fault(data: bytes, end: int) -> int | None:
    """`end` is where the digits stop."""
    left_over, rest = end % 8, data[end:]
    if not rest:
        return end - left_over if left_over else None
    if left_over < 2 or not rest.startswith(b"=") or len(rest) > 8:
        return end
    if left_over + len(rest) < 8:
        return len(data)
    padding = len(rest) - len(rest.lstrip(b"="))
    if left_over + padding < 8:
        return end + padding - 1
    return end if left_over in (3, 6) else None


def _span(digits: re.Pattern[bytes], data: bytes) -> int:
    match = digits.match(data)
    return match.end() if match else 0


@function("sha1sum", steps=10)
def sha1(text: str) -> str:
    return hashlib.sha1(to_bytes(text), usedforsecurity=False).hexdigest()


@function("sha256sum", steps=10)
def sha256(text: str) -> str:
    return hashlib.sha256(to_bytes(text)).hexdigest()


@function("sha512sum", steps=10)
def sha512(text: str) -> str:
    return hashlib.sha512(to_bytes(text)).hexdigest()


@function("adler32sum", steps=7)
def adler32(text: str) -> str:
    return str(zlib.adler32(to_bytes(text)))
