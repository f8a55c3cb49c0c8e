"""The one rule that zhupi adds to Typer's parser: an option that takes one value is given once."""

from collections import Counter
from typing import Any

from typer.core import TyperGroup, TyperOption

from zhupi.errors import InputError


class Commands(TyperGroup):
    """Commands that refuse a repeated option, of which Typer would keep the last value and say nothing."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """Returns the name, the command and its arguments. Raises `InputError` for a repeated option."""
        name, command, arguments = super().resolve_command(ctx, args)
        if command:
            context = command.context_class(command, parent=ctx, info_name=name)
            _, _, given = command.make_parser(context).parse_args(list(arguments))
            for option, times in Counter(given).items():
                if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                    raise InputError(
                        f"{option.opts[0]} takes one value, and is given {times} times; give it once"
                    )
        return name, command, arguments
