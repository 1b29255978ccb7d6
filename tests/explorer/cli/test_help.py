import re

from click.testing import CliRunner

from explorer.cli import gillnet


def help_of(*arguments):
    result = CliRunner().invoke(gillnet, arguments, terminal_width=78)
    assert result.exit_code == 0
    return result.output


def flags_in(text):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE))


def test_the_help_of_crawl_fits_a_screen():
    text = help_of("crawl", "--help")
    assert len(text.splitlines()) <= 30
    assert {"--output", "--cookie", "--writes", "--help-all"} <= flags_in(text)


def test_every_flag_of_every_command_is_listed_and_explained():
    for name in gillnet.list_commands(None):
        text = help_of(name, "--help")
        if "--help-all" in text:
            text = help_of(name, "--help-all")
        options = [
            each for each in gillnet.get_command(None, name).params if each.param_type_name == "option"
        ]
        assert all(each.help for each in options)
        assert flags_in(text) >= {each.opts[-1] for each in options if not each.hidden}
