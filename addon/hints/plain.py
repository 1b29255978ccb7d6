"""Hints in headers, prose, style sheets and robots.txt."""

import re

from addon.hints.collector import Collector, Role
from addon.hints.response import Response
from addon.hints.vocabulary import DATA, says
from addon.protocol.page_model import Hint

_ABSOLUTE_URL = re.compile(r"""https?://[\w\[][^\s<>"'`\\|{}…，。、）]*""")
_DOTTED_PATH = re.compile(r"(?<!\S)(?:\.\.?/)++(?:[\w-]++/)++[\w-]++\.\w+")
_MOST_PATHS = 10
_WORD = re.compile(r"""[^\s<>"'`(),;]+""")
_CSS_REFERENCE = re.compile(
    r"""(?:url\(|URL\(|@import|image-set\()\s*+(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'()]++)\s*\))"""
)
_SOURCE_MAP = re.compile(r"[#@] sourceMappingURL=([^\s*]+)")
_REFRESH = re.compile(r"""\s*+[\d.]*+[;,\s]++(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_RELATION = re.compile(r"""rel\s*=\s*(?:"([^"]*)|([^;,\s]*))""", re.I)
_REPORT_URI = re.compile(r"report-uri\s+([^;,]+)", re.I)
_REPORT_ENDPOINT = re.compile(r"""(?:"|report=)((?:https?:)?/[^"\s;]*)""")
_ROBOTS_RULE = re.compile(r"^[ \t]*(allow|disallow|noindex|sitemap)[ \t]*:[ \t]*([^\s#]+)", re.I | re.M)


def looks_like_url(text: str) -> bool:
    return len(text) < 2048 and says("endpoint_string", text) and not says("noise_string", text)


def read_prose(text: str, source: str, found: Collector) -> None:
    """Absolute URLs, and paths that begin with dots: in running text, too much else has a slash."""
    for path in _DOTTED_PATH.findall(text)[:_MOST_PATHS] if "./" in text else ():
        if looks_like_url(rooted := "/" + path.lstrip("./")):
            # Text does not say what its paths are relative to.
            found.mention(path, source)
            found.mention(rooted, source)
    for url in _ABSOLUTE_URL.findall(text):
        url = url.rstrip(".,;:!?*")
        found.mention(url if "(" in url or "[" in url else re.split(r"[)\]]", url)[0], source)


def urls_in_comment(text: str) -> list[str]:
    """Developers' notes also name paths."""
    words = (word.rstrip(".:!?") for word in _WORD.findall(text))
    return [word for word in words if ("/" in word or "." in word) and looks_like_url(word)]


def read_css(css: str, found: Collector) -> None:
    for match in _CSS_REFERENCE.finditer(css):
        found.link(match[1] or match[2] or match[3] or "", "css", "resource")


def read_stylesheet(response: Response, found: Collector) -> None:
    read_css(response.text, found)
    read_source_map_comment(response.text, found)


def read_source_map_comment(text: str, found: Collector) -> None:
    for reference in _SOURCE_MAP.findall(text[-2048:]):
        found.link(reference, "sourcemap", "resource")


def read_robots(response: Response, found: Collector) -> None:
    for directive, value in _ROBOTS_RULE.findall(response.text.replace("\r", "\n")):
        if directive.lower() == "sitemap":
            found.link(value, "robots", "data")
        elif (prefix := value.partition("*")[0].rstrip("$?")) not in ("", "/"):
            found.link(prefix, "robots", guessed=True)  # often listed because it acts


def link_role(relations: str) -> Role | None:
    """What a link with this `rel` leads to; None when it names only a host."""
    names = set(relations.lower().split())
    if not names.isdisjoint(DATA["html"]["origin_relations"]):
        return None
    return "resource" if "stylesheet" in names or names.isdisjoint(DATA["html"]["page_relations"]) else "page"


def read_headers(response: Response, found: Collector) -> None:
    for name, value in response.headers:
        if name.lower() == "location":
            found.link(value, "redirect" if 300 <= response.status < 400 else "header")
        else:
            read_header(name.lower(), value, "header", found)


def read_header(name: str, value: str, source: str, found: Collector) -> None:
    """Read one header, or the <meta http-equiv> that stands for it."""
    if name in DATA["headers"]["links"]:
        if value[:1] != "{" and value != "false":
            found.link(value, source)
    elif name in DATA["headers"]["resources"]:
        found.link(value, source, "resource")
    elif name == "refresh":
        if match := _REFRESH.match(value):
            found.link(match[1], source)
    elif name == "link":
        for reference, parameters in _LINK.findall(value):
            relation = _RELATION.search(parameters)
            if role := link_role(relation[1] or relation[2] or "" if relation else ""):
                found.link(reference, source, role)
    elif "content-security-policy" in name:
        for reference in " ".join(_REPORT_URI.findall(value)).split():
            found.add(Hint(reference, source, "data"))
    elif name in DATA["headers"]["reports"]:
        for reference in _REPORT_ENDPOINT.findall(value.replace("\\/", "/")):
            found.add(Hint(reference, source, "data"))
