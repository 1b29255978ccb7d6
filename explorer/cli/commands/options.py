"""Makes flags from Settings, and Settings from flags, the config file and a resumed folder."""

import os
import tomllib
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any, TypeVar

import click
from click.core import ParameterSource
from msgspec import inspect

from explorer.errors import UserError
from explorer.inputs import read_text
from explorer.settings import FIELDS, kind_of, path_settings, refuse_unknown

F = TypeVar("F", bound=Callable[..., Any])

_TYPES = {inspect.BoolType: bool, inspect.IntType: int, inspect.FloatType: float}
_PATHS = path_settings()
# What --help shows of a command that has more settings than a screen takes.
_EVERYDAY = frozenset(
    {"output", "resume", "max_time", "scope", "exclude", "writes", "rate", "proxy", "no_foreign", "fail_on"}
    | {"header", "cookie", "username", "password"}
)
_MOST_SETTINGS_SHOWN = 15
_ASK_FOR_LOGIN = ("username", "login_url", "login_script")
_LOGIN_SECRETS = ("password", "totp_secret")
_ALL_FLAGS = "help_all"
PATH = click.Path(readable=False)  # for the shell's completion; whoever reads the file says what is wrong


class _Setting(click.Option):
    def __init__(self, *args: Any, group: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.group = group

    def value_from_envvar(self, ctx: click.Context) -> Any:
        """One value a line: click would split a header at its spaces."""
        text = self.resolve_envvar_value(ctx)
        return text.splitlines() if text and self.multiple else text


def _show_all_flags(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        ctx.meta[_ALL_FLAGS] = True
        click.echo(ctx.get_help())
        ctx.exit()


class GroupedCommand(click.Command):
    """With many settings, --help shows the everyday ones, and --help-all lists all of them by group."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._is_long = sum(isinstance(each, _Setting) for each in self.params) > _MOST_SETTINGS_SHOWN
        self.params.append(
            click.Option(
                ["--help-all"],
                is_flag=True,
                is_eager=True,
                expose_value=False,
                callback=_show_all_flags,
                hidden=not self._is_long,
                help="Show every flag, by topic.",
            )
        )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        is_grouped = self._is_long and ctx.meta.get(_ALL_FLAGS)
        sections: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for option in self.get_params(ctx):
            is_setting = isinstance(option, _Setting) or option.name == "config"
            if self._is_long and not is_grouped and is_setting and option.name not in _EVERYDAY:
                continue
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                sections[getattr(option, "group", "Options") if is_grouped else "Options"].append(row)
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows, col_max=28)


def _flag(field: inspect.Field) -> Callable[[F], F]:
    assert isinstance(field.type, inspect.Metadata) and field.type.extra and field.type.extra_json_schema
    details, kind = field.type.extra, field.type.type
    help = field.type.extra_json_schema["description"]
    if field.default not in (0, -1, "", ()):
        help += f" [default: {field.default}]"
    choices = isinstance(kind, inspect.LiteralType) and click.Choice(kind.values, case_sensitive=False)
    return click.option(
        *filter(None, (details.get("short"), f"--{field.name.replace('_', '-')}")),
        cls=_Setting,
        group=details["group"],
        help=help,
        metavar=details["metavar"] or None,
        envvar=details.get("env"),
        is_flag=isinstance(kind, inspect.BoolType) or None,  # False would make the value optional
        multiple=isinstance(kind, inspect.VarTupleType),
        type=PATH if field.name in _PATHS else choices or _TYPES.get(type(kind), str),
    )


def setting_flags(only: Collection[str] = (), without: Collection[str] = ()) -> Callable[[F], F]:
    """Adds --config, and a flag for each setting. Both lists take groups and names of settings."""

    def decorate(function: F) -> F:
        function = click.option(
            "--config", metavar="FILE", type=PATH, help="Read settings from a TOML file; flags win."
        )(function)
        for field in reversed(FIELDS.values()):
            if isinstance(field.type, inspect.Metadata) and field.type.extra:
                names = {field.name, field.type.extra["group"]}
                if (not only or names & set(only)) and not names & set(without):
                    function = _flag(field)(function)
        return function

    return decorate


def _read_config(path: str) -> dict[str, Any]:
    try:
        written = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    values = {}
    for key, value in written.items():
        name = key.lower().replace("-", "_")
        if isinstance(value, dict):
            raise UserError(f"{path} takes no sections or tables, such as {key!r}: put each key at the top.")
        if name in values:
            raise UserError(f"{path} sets {name} twice.")
        refuse_unknown(name, f"{path} has an unknown key, {key!r}.")
        kind = kind_of(name)
        if isinstance(value, str) and isinstance(kind, inspect.VarTupleType | inspect.LiteralType):
            value = [value] if isinstance(kind, inspect.VarTupleType) else value.strip().lower()
        if isinstance(value, str) and name in _PATHS:  # no shell has done it
            value = os.path.expanduser(value)
        values[name] = value
    return values


def given_settings() -> dict[str, Any]:
    """What the user chose for the running command: its config file, under its flags."""
    context = click.get_current_context()
    flags = {
        name: value
        for name, value in context.params.items()
        if name in FIELDS
        and context.get_parameter_source(name) is not ParameterSource.DEFAULT
        and value != ()
    }
    config = context.params.get("config")
    written = _read_config(config) if config else {}
    if not any((written | flags).get(name) for name in _ASK_FOR_LOGIN):
        # A secret that was exported for one site must not be typed into the next one's form.
        for name in _LOGIN_SECRETS:
            if context.get_parameter_source(name) is ParameterSource.ENVIRONMENT:
                flags.pop(name, None)
    return written | flags
