import pytest
from typer.core import TyperGroup, TyperOption
from typer.main import get_command

from zhupi.cli.app import app


def single_valued(command, words=()):
    if isinstance(command, TyperGroup):
        for name, inner in command.commands.items():
            yield from single_valued(inner, (*words, name))
    for option in command.params:
        if isinstance(option, TyperOption) and not (option.is_flag or option.multiple):
            yield words, option.opts


def test_no_command_drops_the_first_of_two_values(refused):
    options = list(single_valued(get_command(app)))
    assert (("score", "gec"), ["--compare"]) in options
    for words, spellings in options:
        message = refused(*words, f"{spellings[0]}=1", spellings[-1], "2")
        assert f"{spellings[0]} takes one value, and is given 2 times" in message


@pytest.mark.parametrize("arguments", [["--overwrite", "--overwrite"], ["--tables", "--tables"]])
def test_a_repeated_switch_or_a_value_that_looks_like_an_option_is_no_second_value(refused, arguments):
    assert "takes one value" not in refused("m2", "missing.txt", *arguments)
