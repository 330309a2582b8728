"""The layout of a command's help: its examples come first, and many options come in groups."""

from collections.abc import Mapping, Sequence
from typing import Any

import click


class Command(click.Command):
    """A command whose help has `examples`.

    `groups` maps each heading to its flags, with spaces between them. The options that it does
    not name are listed last.
    """

    def __init__(
        self,
        *arguments: Any,
        examples: Sequence[str],
        groups: Mapping[str, str] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(*arguments, **options)
        self.examples = examples
        self.groups = {heading: flags.split() for heading, flags in (groups or {}).items()}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples" if len(self.examples) > 1 else "Example"):
            for example in self.examples:
                # An example is not wrapped, so that it can be copied.
                formatter.write(f"{' ' * formatter.current_indent}{example}\n")

        rows = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                rows[parameter.opts[0]] = row
        width = max(len(flags) for flags, _ in rows.values())  # All groups share their columns.
        sections = {}
        for heading, flags in self.groups.items():
            sections[heading] = [rows.pop(flag) for flag in flags]
        sections["Other options" if self.groups else "Options"] = list(rows.values())
        for heading, section in sections.items():
            with formatter.section(heading):
                formatter.write_dl([(flags.ljust(width), text) for flags, text in section])
