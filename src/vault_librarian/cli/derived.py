"""Builds a command from a method of `Librarian`: each parameter is an option of the same name."""

import json
import re
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from ..errors import InputError
from ..operations import Parameter, describe
from .running import run
from .shared import Command, invocation
from .table import Derived, flag

_NOTHING = (None, ())
_FROM_INPUT = ("text", "summary", "entries")  # for which `-` reads standard input
_MAX_INPUT_BYTES = 16_000_000


def build(name: str, row: Derived) -> click.Command:
    operation, positional = describe(row.method, row.flags), row.positional
    parameters: list[click.Parameter] = [
        click.Argument([key], required=is_required, callback=_not_an_option)
        for key, is_required in positional.items()
    ]
    for one in operation.parameters:
        # An optional argument can be named too, as it is in the tool.
        if not positional.get(one.name) and one.name not in row.fixed:
            parameters.append(_option(one, is_also_argument=one.name in positional))
    parameters += [
        click.Option([f"--{view}"], is_flag=True, help=text) for view, text in row.views.items()
    ]
    return Command(
        name,
        params=parameters,
        callback=partial(_run, row),
        help=row.help or operation.summary,
        formats=row.formats,
        context_settings={"ignore_unknown_options": True},  # TEXT may start with a dash
    )


def _run(row: Derived, /, **values: Any) -> None:
    views = [view for view in row.views if values.pop(view)]
    given = {key.removesuffix("_"): value for key, value in values.items() if value not in _NOTHING}
    for one in describe(row.method, row.flags).parameters:
        value = given.get(one.name)
        if one.name in _FROM_INPUT and value in ("-", ("-",)):
            value = given[one.name] = _standard_input()
        if one.items and value:
            parts = [value] if isinstance(value, str) else value
            given[one.name] = [item for part in parts for item in one.parsed(part)]
        elif value is None and one.is_required and one.name not in row.fixed:
            raise click.UsageError(f"Missing argument '{one.name.upper()}'.")
    run(row, given, invocation(), *views[:1])


def _option(one: Parameter, *, is_also_argument: bool) -> click.Option:
    """The option for a parameter. If an argument has its name, its own ends in an underscore."""
    names = [flag(one.name), one.name + "_" * is_also_argument]
    if one.type is bool:
        return click.Option(names, is_flag=True, help=one.help)
    if one.items:
        metavar = "JSON" if one.items is dict else "TEXT"
        text = f"{one.help} Repeat it for several.".strip()
        return click.Option(names, multiple=True, metavar=metavar, help=text)
    if one.type is dict:
        return click.Option(
            names, multiple=True, callback=_properties, metavar="KEY=VALUE", help=one.help
        )
    choices = f"[{'|'.join(one.choices)}]" if one.choices else None  # the method knows synonyms
    default = f"Default: {one.default}." if one.default and not is_also_argument else ""
    text = f"{one.help} {default}".strip()
    return click.Option(names, type=one.type, metavar=choices, help=text)


def _not_an_option(context: click.Context, _: click.Parameter, value: str | None) -> str | None:
    """An argument's value. One that looks like an option is refused, since it is likely a typo."""
    if value and re.fullmatch(r"--[a-z][\w-]*(=.*)?", value) and "--" not in sys.argv:
        known = [name for one in context.command.params for name in one.opts]
        raise click.NoSuchOption(value, possibilities=known, ctx=context)
    return value


def _properties(context: click.Context, _: click.Parameter, pairs: Sequence[str]) -> dict[str, Any]:
    """Properties from JSON objects or `KEY=VALUE`, where numbers, flags and lists are YAML."""
    from ..markdown.properties import read_properties

    properties: dict[str, Any] = {}
    for value in pairs:
        key, equals, text = value.partition("=")
        if value.startswith("{"):
            try:
                properties |= json.loads(value)
            except (ValueError, RecursionError) as error:
                raise click.BadParameter(f"it is not valid JSON: {error}") from error
        elif not equals:
            raise click.BadParameter("write KEY=VALUE, or KEY= to remove a property")
        elif re.fullmatch(r"|null|true|false|-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?|\[(?!\[).*\]", text):
            properties[key] = read_properties(f"---\nvalue: {text}\n---").values.get("value", text)
        else:
            properties[key] = text
    return properties


def _standard_input() -> str:
    if len(sent := sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1)) > _MAX_INPUT_BYTES:
        raise InputError(f"Standard input is over the limit of {_MAX_INPUT_BYTES // 10**6} MB.")
    try:
        return sent.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("Standard input is not UTF-8 text.") from None
