"""Every setting of a crawl. The flags, their help and the keys of the config file all come from here."""

import difflib
import os
import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import inspect

from addon.findings import is_secret, looks_random
from addon.protocol.limits import BODY
from addon.protocol.policy import HttpLogin, Policy, Writes
from dedup import Rules
from dedup.vocabulary import NAMES
from explorer.errors import UserError
from explorer.inputs import names

Texts = tuple[str, ...]

_PATH_METAVARS = ("FILE", "PEM", "PATH", "DIR")
AUDITED_TEXT = 8000  # characters of a page that show whether it is parked or not found
_COOKIE_HEADER = re.compile(r"^\s*cookie\s*:", re.IGNORECASE)

_TOKEN = re.compile(r"[\w+/=.:-]{20,}")


def _option(group: str, help: str, metavar: str = "", **details: Any) -> msgspec.Meta:
    """`details`: `ge` or `gt` for a bound, `short` for a short flag, `env` for an environment variable."""
    bounds = {name: details.pop(name) for name in ("ge", "gt") if name in details}
    return msgspec.Meta(description=help, extra={"group": group, "metavar": metavar, **details}, **bounds)


class Settings(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    urls: Texts = ()
    url_credentials: str = ""  # USER:PASSWORD from a start URL
    url_credentials_site: str = ""  # that URL's origin
    url_authorization: str = ""  # in older folders, the line of `header` that was made of them
    audit: bool = False  # the crawl is a link audit
    injects: bool = False  # on a fleet worker: each task brings the script of --inject

    output: Annotated[str, _option("Run", "Write the results here.", "DIR", short="-o")] = "gillnet-out"
    resume: Annotated[bool, _option("Run", "Continue the crawl that is in that folder.")] = False
    mode: Annotated[
        Literal["auto", "browser", "static"],
        _option("Run", "Use the browser always, never (static), or for pages with scripts (auto)."),
    ] = "auto"
    max_time: Annotated[float, _option("Run", "Stop after this long.", "SECONDS", ge=0)] = 0
    max_pages: Annotated[int, _option("Run", "Stop after this many pages.", "N", ge=0)] = 0
    depth: Annotated[int, _option("Run", "Go at most this many links from the start.", "N", ge=-1)] = -1
    outage_wait: Annotated[
        float, _option("Run", "Wait this long for a host that is down.", "SECONDS", ge=0)
    ] = 90
    tabs: Annotated[int, _option("Run", "Browser tabs; by default two for each core.", "N", ge=0)] = 0

    scope: Annotated[
        Texts,
        _option(
            "Scope",
            "What is in scope: a host, *.host, domain:NAME, path prefix or re:REGEX. Repeatable.",
            "ENTRY",
        ),
    ] = ()
    exclude: Annotated[Texts, _option("Scope", "Skip URLs with this keyword, glob or regex.", "PATTERN")] = ()

    writes: Annotated[
        Writes, _option("Safety", "Which requests that change data are sent. The rest are only logged.")
    ] = "safe"
    allow: Annotated[
        Texts, _option("Safety", "Send matching requests, even if they look harmful.", "PATTERN")
    ] = ()
    hold: Annotated[Texts, _option("Safety", "Log matching requests, but never send them.", "PATTERN")] = ()

    header: Annotated[
        Texts,
        _option(
            "Login",
            "Add this header to requests in scope.",
            "'NAME: VALUE'",
            short="-H",
            env="GILLNET_HEADER",
        ),
    ] = ()
    cookie: Annotated[
        Texts,
        _option("Login", "Start with these cookies, or a cookies.txt.", "'A=1; B=2'", env="GILLNET_COOKIE"),
    ] = ()
    basic_auth: Annotated[
        str,
        _option(
            "Login",
            "Log in by HTTP Basic, Digest, NTLM or Negotiate.",
            "USER:PASSWORD",
            env="GILLNET_BASIC_AUTH",
        ),
    ] = ""
    storage_state: Annotated[
        str, _option("Login", "Start from a Playwright storage state.", "FILE", env="GILLNET_STORAGE_STATE")
    ] = ""
    login_url: Annotated[
        str, _option("Login", "The login page; by default the start URL.", "URL", env="GILLNET_LOGIN_URL")
    ] = ""
    username: Annotated[
        str,
        _option("Login", "Log in as this user, by the site's login form.", "NAME", env="GILLNET_USERNAME"),
    ] = ""
    password: Annotated[
        str,
        _option("Login", "That user's password; or set GILLNET_PASSWORD.", "TEXT", env="GILLNET_PASSWORD"),
    ] = ""
    totp_secret: Annotated[
        str, _option("Login", "Make one-time codes from this key.", "KEY", env="GILLNET_TOTP_SECRET")
    ] = ""
    login_script: Annotated[
        str, _option("Login", "Log in with your own Playwright code.", "FILE.py", env="GILLNET_LOGIN_SCRIPT")
    ] = ""

    rate: Annotated[
        float, _option("Politeness", "Most requests a second to a host; 0 is no limit.", "N", ge=0)
    ] = 150
    concurrency: Annotated[int, _option("Politeness", "Requests in flight for each host.", "N", gt=0)] = 16
    delay: Annotated[float, _option("Politeness", "Pause between requests to a host.", "SECONDS", ge=0)] = 0
    bandwidth: Annotated[int, _option("Politeness", "Bytes a second from each host.", "BYTES", ge=0)] = 0
    user_agent: Annotated[
        Texts, _option("Politeness", "Send this User-Agent; of several, one is chosen.", "TEXT")
    ] = ()
    foreign_rate: Annotated[
        float, _option("Politeness", "The same as --rate, for hosts beyond the scope.", "N", ge=0)
    ] = 2
    obey_robots: Annotated[bool, _option("Politeness", "Keep out of what robots.txt disallows.")] = False

    proxy: Annotated[str, _option("Network", "Send all traffic through a proxy, such as Burp.", "URL")] = ""
    attach: Annotated[
        str, _option("Network", "Crawl through a mitmdump that runs the addon, into its folder.", "URL")
    ] = ""
    resolve: Annotated[
        Texts, _option("Network", "Reach this name at this address, whatever DNS says.", "HOST:ADDRESS")
    ] = ()
    insecure: Annotated[bool, _option("Network", "Accept any TLS certificate, and old TLS.", short="-k")] = (
        False
    )
    ca_file: Annotated[str, _option("Network", "Trust this certificate authority.", "PEM")] = ""
    client_cert: Annotated[str, _option("Network", "Present this certificate and key.", "PEM")] = ""
    browser: Annotated[
        str, _option("Network", "The Chromium or Chrome to use.", "PATH", env="GILLNET_BROWSER")
    ] = ""

    field: Annotated[Texts, _option("Reach", "Type this into form fields of this name.", "NAME=VALUE")] = ()
    probe_paths: Annotated[bool, _option("Reach", "Also try a short list of common paths.")] = False
    path_list: Annotated[str, _option("Reach", "Try the paths in this file.", "FILE")] = ""
    no_actions: Annotated[bool, _option("Reach", "Only follow links: press nothing, submit nothing.")] = False

    dedup: Annotated[
        Literal["exact", "smart", "strict"],
        _option("Dedup", "What counts as a repeat: exact merges the least, and strict the most."),
    ] = "smart"
    selector: Annotated[
        Texts, _option("Dedup", "Keep a request for each value of this parameter.", "NAME")
    ] = ()
    data: Annotated[
        Texts, _option("Dedup", "Merge requests that differ only in this parameter.", "NAME")
    ] = ()

    focus: Annotated[
        Texts, _option("Focus", "Follow only links with this keyword, glob or regex.", "PATTERN")
    ] = ()
    ignore_extension: Annotated[
        Texts, _option("Focus", "Do not follow links to files with this extension.", "EXT")
    ] = ()
    ignore_tag: Annotated[Texts, _option("Focus", "Do not follow the links of this HTML tag.", "TAG")] = ()
    strategy: Annotated[
        Literal["novelty", "breadth", "depth", "random"], _option("Focus", "Which link comes next.")
    ] = "novelty"
    seed: Annotated[int, _option("Focus", "The seed of --strategy random.", "N")] = 0

    keyword: Annotated[
        Texts, _option("Search", "Go first where links and pages have this word.", "WORD")
    ] = ()
    prune: Annotated[bool, _option("Search", "Drop a link if neither it nor its page has a keyword.")] = False
    find: Annotated[Texts, _option("Search", "Report each page that shows this text.", "PHRASE")] = ()
    stop_on_find: Annotated[bool, _option("Search", "Stop at the first page that --find matches.")] = False
    follow_external: Annotated[
        int, _option("Search", "Read pages up to this many links beyond the scope.", "N", ge=0)
    ] = 0

    no_foreign: Annotated[bool, _option("Links", "Check only the site's own links.")] = False
    allow_link: Annotated[Texts, _option("Links", "Of foreign links, check only these.", "PATTERN")] = ()
    block_link: Annotated[Texts, _option("Links", "Never check these foreign links.", "PATTERN")] = ()
    resolver: Annotated[str, _option("Links", "Ask this DNS server about foreign names.", "IP[:PORT]")] = ""
    rdap_bootstrap: Annotated[
        str, _option("Links", "The list of RDAP servers; by default IANA's.", "URL")
    ] = ""
    fail_on: Annotated[
        Texts, _option("Links", "Exit with status 3 if a link or domain gets this verdict.", "VERDICT")
    ] = ()

    store_pages: Annotated[bool, _option("Keep", "Store rendered DOMs and all response bodies.")] = False
    inject: Annotated[
        str, _option("Keep", "Run this script on each page, and store its value.", "FILE.js")
    ] = ""

    queue: Annotated[
        str, _option("Fleet", "The Redis server of a fleet of workers.", "redis://…", env="GILLNET_QUEUE")
    ] = ""

    @property
    def stored(self) -> "Settings":
        """What a folder may remember. The queue's address holds a password."""
        return msgspec.structs.replace(self, queue="")

    @property
    def tab_count(self) -> int:
        return self.tabs or min(2 * (os.cpu_count() or 2), 12)

    @property
    def renders_every_page(self) -> bool:
        return bool(self.store_pages or self.inject or self.injects)

    @property
    def signs_in(self) -> bool:
        return bool(self.password or self.login_script)

    @property
    def has_token(self) -> bool:
        return any(is_credential_header(name, value) for name, value in self.headers)

    @property
    def has_credentials(self) -> bool:
        return self.signs_in or self.has_token or bool(self.cookie or self.storage_state or self.http_login)

    @property
    def http_login(self) -> HttpLogin | None:
        name, _, password = (pair := self.basic_auth or self.url_credentials).partition(":")
        return (
            HttpLogin(name, password, "" if self.basic_auth else self.url_credentials_site) if pair else None
        )

    @property
    def reads_text(self) -> bool:
        return bool(self.keyword or self.find)

    @property
    def is_focused(self) -> bool:
        return self.reads_text or self.follow_external > 0

    @property
    def rules(self) -> Rules:
        return Rules(self.dedup, frozenset(names(self.selector)), frozenset(names(self.data)))

    @property
    def sampling(self) -> Rules:
        """The frontier's rules. Pages of one kind differ in their text, so a search reads them all."""
        exact = self.reads_text and self.dedup == "smart"
        return Rules("exact", self.rules.selectors) if exact else self.rules

    @property
    def field_values(self) -> dict[str, str]:
        return dict(split_pair(text, "=", "--field") for text in self.field)

    @property
    def headers(self) -> list[tuple[str, str]]:
        return [split_pair(text, ":", "--header") for text in self.header]

    @property
    def cookie_texts(self) -> list[str]:
        """Each is NAME=VALUE pairs, or names a file."""
        return [*self.cookie, *(value for name, value in self.headers if name.lower() == "cookie")]

    @property
    def cookie_pairs(self) -> list[tuple[str, str]]:
        lines = (_COOKIE_HEADER.sub("", text) for text in self.cookie_texts if "=" in text)
        pairs = [pair.strip() for line in lines for pair in line.split(";") if pair.strip()]
        if {"secure", "httponly"} & {pair.lower() for pair in pairs}:
            raise UserError("--cookie takes NAME=VALUE pairs, without attributes such as Path and Secure.")
        return [split_pair(pair, "=", "--cookie") if "=" in pair else ("", pair) for pair in pairs]

    def policy(self, origins: Texts, marker: str) -> Policy:
        policy = Policy(
            origins=origins,
            scope=self.scope,
            exclude=self.exclude,
            resolve=self.resolve,
            writes=self.writes,
            allow=self.allow,
            hold=self.hold,
            marker=marker,
            headers=tuple(header for header in self.headers if header[0].lower() != "cookie"),
            http_login=self.http_login,
            typed_cookies=tuple(name for name, _ in self.cookie_pairs),
            rate=self.rate,
            concurrency=self.concurrency,
            delay=self.delay,
            bandwidth=self.bandwidth,
            dedup=self.dedup,
            selectors=names(self.selector),
            data=names(self.data),
            store_pages=self.store_pages,
            # robots.txt may redirect to any host.
            external=self.follow_external > 0 or self.obey_robots or (self.audit and not self.no_foreign),
            external_rate=self.foreign_rate,
            page_cache=self.mode != "static",
            repeat_hints=self.is_focused or self.audit,
            page_text=BODY if self.reads_text else AUDITED_TEXT * self.audit,
        )
        from addon.scope import check_patterns  # --help need not wait for this import

        try:
            check_patterns(policy)
        except ValueError as error:
            raise UserError(str(error)) from None
        return policy


FIELDS = {field.name: field for field in inspect.type_info(Settings).fields}  # type: ignore[attr-defined]


def is_credential_header(name: str, value: str) -> bool:
    """By its name or its generated value. Others only name the tester, a language or a client."""
    is_generated = bool(_TOKEN.fullmatch(value)) and looks_random(value)
    return NAMES.says("auth_header", name) or is_secret(name, value) or is_generated


def path_settings() -> list[str]:
    """The names of those that hold a file or a folder."""
    details = {name: getattr(field.type, "extra", None) or {} for name, field in FIELDS.items()}
    return [name for name, extra in details.items() if extra.get("metavar", "").startswith(_PATH_METAVARS)]


def kind_of(name: str) -> inspect.Type:
    kind: inspect.Type = FIELDS[name].type
    return kind.type if isinstance(kind, inspect.Metadata) else kind


def refuse_unknown(name: str, complaint: str) -> None:
    if name not in FIELDS:
        nearest = difflib.get_close_matches(name, FIELDS, n=1, cutoff=0)[0]
        raise UserError(f"{complaint} Did you mean {nearest!r}?")


def settings_from(values: dict[str, Any]) -> Settings:
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        problem, _, name = str(error).replace("`", "").partition(" - at $.")
        name = name.partition("[")[0]
        if isinstance(kind := kind_of(name), inspect.LiteralType):
            problem = f"choose from {', '.join(map(str, kind.values))}"
        raise UserError(f"Bad value for --{name.replace('_', '-')}: {problem}.") from None


def split_pair(text: str, separator: str, flag: str) -> tuple[str, str]:
    name, found, value = text.strip().partition(separator)
    if not found or not name.strip() or "\n" in text.strip():
        # The text may be a secret, so it is not repeated.
        raise UserError(f"{flag} takes a name and a value on one line, with '{separator}' between them.")
    return name.strip(), value.strip()
