"""Slash-separated paths, as text only. The `os` variants behave as they do on Linux."""

import posixpath

from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget


@function("base", "osBase")
def base(budget: Budget, path: str) -> str:
    budget.spend(len(path) // 32)
    return path.rstrip("/").rpartition("/")[2] or path[:1] or "."


@function("dir", "osDir", steps=10)
def directory(budget: Budget, path: str) -> str:
    return clean(budget, path[: path.rfind("/") + 1])


@function("clean", "osClean", steps=10)
def clean(budget: Budget, path: str) -> str:
    budget.spend(len(path) // 16)
    # Python keeps two leading slashes, and some versions stop at a NUL.
    cleaned = posixpath.normpath(path.replace("\0", "\ud800")).replace("\ud800", "\0")
    return cleaned[1:] if cleaned.startswith("//") else cleaned


@function("ext", "osExt")
def extension(path: str) -> str:
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return dot and dot + suffix


@function("isAbs", "osIsAbs", steps=3)
def is_absolute(path: str) -> bool:
    return path.startswith("/")
