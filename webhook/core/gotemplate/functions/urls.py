"""URLs as Go's net/url takes them apart and puts them together. Python's urlsplit accepts far more."""

import ipaddress
import re
from urllib.parse import quote, unquote_to_bytes

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.text import from_bytes, to_bytes
from webhook.core.gotemplate.values import Map, OwnMap, wrong_type

_PARTS = ("scheme", "userinfo", "host", "path", "query", "opaque", "fragment")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*+):")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_USERINFO = re.compile(r"[A-Za-z0-9._:~!$&'()*+,;=%@-]*+")
_HOST = re.compile(r"""(?:[A-Za-z0-9._~!$&'()*+,;=:\[\]<>"-]|[^\x00-\x7f]|%25|%[89A-Fa-f][0-9A-Fa-f])*+""")
_PORT = re.compile(r":[0-9]*+\Z")
_BRACKETED = re.compile(r"\[([^\[]*)\](?::[0-9]*+)?")

# What each part may hold unescaped, besides letters, digits and -_.~
_SAFE_IN_USERINFO = "$&+,;="
_SAFE_IN_HOST = "!$&'()*+,;=:[]<>\""
_SAFE_IN_PATH = "$&+,/:;=@"
_SAFE_IN_FRAGMENT = "$&+,/:;=?@!()*"


def _invalid(part: str) -> Fault:
    return Fault(f"the URL has an invalid {part}")


@function("urlParse", steps=60)
def parse_url(budget: Budget, text: str) -> OwnMap:
    budget.spend(len(text))
    budget.keep(text)
    url = OwnMap(dict.fromkeys((*_PARTS, "hostname"), ""))
    rest, _, fragment = text.partition("#")
    url["fragment"] = _unescape(fragment)
    if _CONTROL.search(rest):
        raise _invalid("control character")
    if scheme := _SCHEME.match(rest):
        url["scheme"], rest = scheme[1].lower(), rest[scheme.end() :]
    rest, _, url["query"] = rest.partition("?")
    if scheme and not rest.startswith("/"):
        url["opaque"] = rest
        return url
    if ":" in rest.partition("/")[0]:
        raise _invalid("scheme")
    if rest.startswith("//") and (scheme or not rest.startswith("///")):
        authority, slash, path = rest[2:].partition("/")
        userinfo, _, host = authority.rpartition("@")
        url["userinfo"], url["host"] = _normal_userinfo(userinfo), _parse_host(host)
        name = _PORT.sub("", url["host"])
        url["hostname"] = name[1:-1] if name.startswith("[") and name.endswith("]") else name
        rest = slash + path
    url["path"] = _unescape(rest)
    return url


def _parse_host(host: str) -> str:
    if not _HOST.fullmatch(host):
        raise _invalid("host")
    if "[" in host:
        bracketed = _BRACKETED.fullmatch(host)
        try:
            ipaddress.IPv6Address(_unescape(bracketed[1]) if bracketed else "")
        except ValueError:
            raise _invalid("IPv6 address") from None
    elif ":" in host and not _PORT.search(host):
        raise _invalid("port")
    return _unescape(host)


def _normal_userinfo(userinfo: str) -> str:
    if not _USERINFO.fullmatch(userinfo):
        raise _invalid("user name or password")
    return ":".join(_escape(_unescape(part), _SAFE_IN_USERINFO) for part in userinfo.split(":", 1))


@function("urlJoin", steps=60)
def join_url(budget: Budget, url: Map) -> str:
    parts = [url.get(name, "") for name in _PARTS]
    for part in parts:
        if type(part) is not str:
            raise wrong_type("a string for each part", part)
        budget.spend(len(part))
    scheme, userinfo, host, path, query, opaque, fragment = parts
    text: str = scheme and f"{scheme}:"
    userinfo = userinfo and _normal_userinfo(userinfo) + "@"
    if opaque:
        text += opaque
    else:
        if host or userinfo or (scheme and path):
            text += f"//{userinfo}{_escape(host, _SAFE_IN_HOST)}"
        if host and path and not path.startswith("/"):
            text += "/"
        if not text and ":" in path.partition("/")[0]:
            text = "./"  # or it would read as a scheme
        text += path if path == "*" else _escape(path, _SAFE_IN_PATH)
    return f"{text}{query and '?'}{query}{fragment and '#'}{_escape(fragment, _SAFE_IN_FRAGMENT)}"


def _escape(text: str, safe: str) -> str:
    return quote(to_bytes(text), safe)


def _unescape(text: str) -> str:
    if _BAD_ESCAPE.search(text):
        raise _invalid("% escape")
    return from_bytes(unquote_to_bytes(to_bytes(text)))
