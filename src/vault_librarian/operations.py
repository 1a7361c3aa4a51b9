"""Describes the methods of `Librarian`, so that no front end has to repeat them by hand."""

import inspect
import json
import re
from functools import cache
from typing import Any, Literal, NamedTuple, get_args, get_origin

from .errors import InputError

_JSON = r'\s*(?:\{\s*["}]|\[\s*["{]|\[\]\s*$)'  # and not a [[link]], or a [ ] box


class Parameter(NamedTuple):
    """A method's parameter, with its help from the docstring's `Args`."""

    name: str
    type: type  # str, int, bool, list or dict
    choices: tuple[str, ...]
    default: Any
    is_required: bool
    help: str
    items: Any = None  # the type of a list's. A str that has them may be a list too

    def parsed(self, value: Any) -> Any:
        """A value that a caller may have sent as JSON in a string, or alone in place of a list."""
        if isinstance(value, str) and (self.items or self.type is dict):
            try:
                value = json.loads(value) if re.match(_JSON, value) else value
            except RecursionError:
                raise InputError(f"The JSON of {self.name} is nested too deeply.") from None
            except ValueError as error:
                raise InputError(f"{self.name} is not valid JSON: {error}.") from None
        if self.type is str and not self.items and isinstance(value, list) and len(value) == 1:
            return value[0]
        return [value] if self.items and not isinstance(value, list) else value


class Operation(NamedTuple):
    summary: str
    parameters: list[Parameter]


@cache
def describe(name: str, keyword_only: tuple[str, ...] = ()) -> Operation:
    """A method's summary and parameters. Keyword-only ones are left out unless they are named."""
    from . import librarian  # most parts of a start hook never need it

    method = getattr(librarian.Librarian, name)
    summary, _, arguments = (inspect.getdoc(method) or "").partition("\n\nArgs:\n")
    helps = dict(re.findall(r"(?m)^ +(\w+): (.+)", arguments))
    parameters = []
    for one in list(inspect.signature(method).parameters.values())[1:]:
        if one.kind is one.KEYWORD_ONLY and one.name not in keyword_only:
            continue
        hint = eval(one.annotation, vars(librarian))  # the return type may be imported lazily
        union = [hint] if get_origin(hint) in (None, Literal, list, dict) else get_args(hint)
        hint = union[0]  # which stands for the others
        item = next((get_args(one)[0] for one in union if get_origin(one) is list), None)
        choices = get_args(hint) if get_origin(hint) is Literal else ()
        kind = str if choices else get_origin(hint) or hint
        is_required = one.default is one.empty
        default = None if is_required else one.default
        facts = default, is_required, helps.get(one.name, ""), get_origin(item) or item
        parameters.append(Parameter(one.name, kind, choices, *facts))
    return Operation(summary, parameters)
