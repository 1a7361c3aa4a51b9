"""Runs a Jinja template, and stops one that would run for too long or grow too large."""

import re
import time
from collections.abc import Callable, Mapping
from datetime import date
from functools import lru_cache, wraps
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from ..markdown.properties import write_value
from ..periods.moment import format_moment

MAX_SOURCE = 200_000
MAX_OUTPUT = 1_000_000
MAX_SECONDS = 2
MAX_ROUNDS = 10_000

_CHECK = "check limits"  # not an identifier, so that no template can replace it
# The filters and methods whose result can be as long as their subject times an argument.
_MULTIPLYING = ("expandtabs", "format", "format_map", "indent", "join", "replace", "wordwrap")
_MAX_STEP = 100 * MAX_OUTPUT  # on that product, which few results come near


def run_template(source: str, values: Mapping[str, Any]) -> str:
    """Render a template. It may add `MAX_OUTPUT` characters to the `text` that it is given."""
    if len(source) > MAX_SOURCE:
        raise SecurityError(f"it is over {MAX_SOURCE:,} characters long")
    template = _compile(source)
    max_size = MAX_OUTPUT + len(values.get("text", ""))
    deadline = time.thread_time() + MAX_SECONDS  # processor time: a busy machine fails no template

    def check(size: float) -> None:
        if size > max_size:
            raise SecurityError(f"it makes over {MAX_OUTPUT:,} characters")
        if time.thread_time() > deadline:
            raise SecurityError(f"it runs for over {MAX_SECONDS} s")

    parts, size = [], 0
    for part in template.generate({**values, _CHECK: check}):
        parts.append(part)
        check(size := size + len(part))
    return "".join(parts)


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja's sandbox, which also refuses arithmetic that could fill the memory."""

    intercepted_binops = frozenset(["*", "**", "%"])

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "%":
            _check_step("format", left, right)
        elif operator == "**" or _size(left) * _size(right) > MAX_OUTPUT:
            raise SecurityError(f"`{operator}` could make over {MAX_OUTPUT:,} characters")
        return super().call_binop(context, operator, left, right)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        method = getattr(function, "__wrapped__", function)
        if isinstance(subject := getattr(method, "__self__", None), str):
            _check_step(method.__name__, subject, *args, *kwargs.values())
        return super().call(context, function, *args, **kwargs)


class _Checkpoints(NodeTransformer):
    """Wraps values and arguments in filters that check the limits. Jinja has no hook for that."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _through("_value", node.iter)
        if isinstance(node, nodes.Call | nodes.Filter):
            node.args = [_through("_argument", argument) for argument in node.args]
            for keyword in node.kwargs:
                keyword.value = _through("_argument", keyword.value)
        is_read = isinstance(node, nodes.Name) and node.ctx == "load"
        if is_read or isinstance(node, nodes.Getattr | nodes.Getitem | nodes.Filter):
            return _through("_value", node)
        return node


class _AsWritten(jinja2.Undefined):
    """An unknown variable, which is left in the output as it was typed, as Obsidian does."""

    def __str__(self) -> str:
        return f"{{{{{self._undefined_name}}}}}"


@lru_cache(maxsize=32)
def _compile(source: str) -> jinja2.Template:
    sandbox = _Sandbox(
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=_AsWritten,
        comment_start_string="{##",  # `{#id}` is Markdown
        comment_end_string="##}",
        optimized=False,  # or constant expressions would run before any limit holds
    )
    sandbox.filters |= {"yaml": write_value, "moment": _moment}
    sandbox.filters |= {"_value": _check_value, "_argument": _check_argument}
    sandbox.filters |= {
        name: _checked(name, one) for name, one in sandbox.filters.items() if name in _MULTIPLYING
    }
    sandbox.globals["range"] = _range
    del sandbox.globals["lipsum"]
    tree = _Checkpoints().visit(sandbox.parse(source))
    return sandbox.from_string(tree.set_environment(sandbox))


def _through(name: str, node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


@jinja2.pass_context
def _check_value(context: Context, value: Any) -> Any:
    context[_CHECK](len(value) if isinstance(value, str | list | tuple) else 0)
    return value


@jinja2.pass_context
def _check_argument(context: Context, value: Any) -> Any:
    """Check the limits, taking a number as a size: it may be a width, as in `center`."""
    context[_CHECK](_size(value))
    return value


def _checked(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        _check_step(name, *args[hasattr(function, "jinja_pass_arg") :], *kwargs.values())
        return function(*args, **kwargs)

    return checked


def _check_step(name: str, subject: Any, *arguments: Any) -> None:
    """Refuse a single step that could fill the memory, before it is taken."""
    if name not in _MULTIPLYING or not isinstance(subject, str | list | tuple):
        return
    if name.startswith("format"):  # a `*` or an inner field takes its width from the arguments
        is_indirect = re.search(r"\*|:[^{}]*+\{", pattern := str(subject))
        widths = f"{pattern} {arguments if is_indirect else ''}"
        sizes = [len(str(arguments)), *map(float, re.findall(r"\d+", widths))]
        count = pattern.count("%") + pattern.count("{")
    else:
        sizes, count = list(map(_size, arguments)), len(subject)
    if count * max(sizes, default=0) > _MAX_STEP:
        raise SecurityError(f"`{name}` could make over {MAX_OUTPUT:,} characters")


@jinja2.pass_context
def _moment(context: Context, when: Any, pattern: str) -> str:
    if not isinstance(when, date):
        raise TypeError(f"`moment` formats a date, such as `day` or `now`, not {when!s:.60}")
    return format_moment(when, pattern, context["locale"])


def _range(*bounds: int) -> range:
    if len(rounds := range(*bounds)) > MAX_ROUNDS:
        raise SecurityError(f"it loops for over {MAX_ROUNDS:,} rounds")
    return rounds


def _size(value: Any) -> float:
    if isinstance(value, str | list | tuple):
        return len(value)
    return abs(value) if isinstance(value, int | float) else 0
