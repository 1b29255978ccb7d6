"""Config files, environment variables and start lists, as users save them."""

import asyncio

import click
import pytest
from click.testing import CliRunner

from explorer.cli.commands.crawl import crawl_values
from explorer.cli.commands.options import setting_flags
from explorer.engine.start import settings_for_crawl
from explorer.errors import UserError


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    @click.command()
    @click.argument("urls", nargs=-1)
    @setting_flags()
    def command(**_):
        return asyncio.run(settings_for_crawl(crawl_values()))

    def parse(*arguments, config=None, **options):
        if config is not None:
            (tmp_path / "gillnet.toml").write_text(config, newline="")
            arguments += ("--config", "gillnet.toml")
        runner = CliRunner()
        return runner.invoke(
            command, arguments, standalone_mode=False, catch_exceptions=False, **options
        ).return_value

    return parse


def test_a_config_file_as_it_is_really_saved(settings):
    config = '\ufeffURLs = "site.test"\r\n\r\n Max-Time = 5 \r\nmode = " Static"\r\nkeyword = "art"\r\n'
    chosen = settings(config=config)
    assert (chosen.urls, chosen.max_time, chosen.mode, chosen.keyword) == (
        ("site.test",),
        5,
        "static",
        ("art",),
    )


def test_a_path_in_a_config_file_may_start_at_home(settings):
    assert (
        settings("site.test", config='output = "~/out"', env={"HOME": "/home/ann"}).output == "/home/ann/out"
    )


def test_parameter_names_may_be_listed_with_commas_as_for_the_filter(settings):
    chosen = settings("site.test", "--selector", "table, view", "--data", "q")
    assert (chosen.rules.selectors, chosen.rules.data) == ({"table", "view"}, {"q"})
    assert chosen.policy((), "").selectors == ("table", "view")


def test_a_value_may_start_with_a_dash_but_not_be_left_out(settings):
    assert settings("site.test", "--password", "-secret").password == "-secret"
    with pytest.raises(click.UsageError, match="requires an argument"):
        settings("site.test", "--exclude")


def test_flags_win_over_the_environment_and_that_over_the_file(settings):
    config = 'urls = ["a.test"]\nrate = 5\ndepth = 2\ncookie = "a=1"\nheader = "A: 1"\nobey_robots = true'
    env = {"GILLNET_COOKIE": "b=2; c=3", "GILLNET_HEADER": "B: 2"}
    chosen = settings("b.test", "--rate", "150", "-H", "C: 3", config=config, env=env)
    assert (chosen.urls, chosen.rate, chosen.depth, chosen.obey_robots) == (("b.test",), 150, 2, True)
    assert (chosen.cookie, chosen.header) == (("b=2; c=3",), ("C: 3",))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("max_page = 3", "unknown key, 'max_page'. Did you mean 'max_pages'"),
        ("[scope]\nexclude = 'x'", "no sections"),
        ("rate = 'fast'", "--rate"),
        ("scope = [1]", "--scope:"),
        ("mode = 'quick'", "--mode.*auto, browser, static"),
        ("rate = nan", "--rate"),
        ("max-time = 1\nmax_time = 2", "twice"),
        ("rate 5", "not valid TOML.*line 1"),
        ("stop_on_find = true", "needs --find"),
        ("prune = true", "needs --keyword"),
        ("inject = 'a.js'\nmode = 'static'", "needs a browser"),
    ],
)
def test_a_bad_config_file_names_the_cause(settings, config, message):
    with pytest.raises(UserError, match=message):
        settings("site.test", config=config)


def test_start_urls_come_from_files_and_standard_input(settings, tmp_path):
    (tmp_path / "list").write_bytes(b"\xef\xbb\xbfa.test\r\n\r\n# staging\r\n  http://b.test/#/x  \r\n")
    chosen = settings("list", "-", "d.test/" + "x" * 300, input=b"\xef\xbb\xbfc.test\r\na.test")
    assert chosen.urls == ("a.test", "http://b.test/#/x", "c.test", "d.test/" + "x" * 300)


@pytest.mark.parametrize(
    ("argument", "given", "message"),
    [
        ("urls.txt", b"", "Cannot read urls.txt"),
        ("./urls", b"", "Cannot read ./urls"),
        ("-", b"\n# none\n", "holds no URL"),
        ("-", b"a.test\nnot a URL", "Standard input must hold one URL a line: 'not a URL'"),
        ("--resume", b"", "gillnet-out holds no crawl"),
        ("-", "a.test".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_start_list_names_the_cause(settings, argument, given, message):
    with pytest.raises(UserError, match=message):
        settings(argument, input=given)
