"""The tools: methods of `Librarian`, with schemas small enough to send in every conversation."""

from functools import cache
from typing import Any

from mcp import types
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from ..errors import InputError, LibrarianError, NotFoundError
from ..librarian import Librarian
from ..model.caps import Cap
from ..notes.undo import latest_among
from ..operations import Parameter, describe
from ..vault.writer import Receipt
from .access import Access

_READING = ("load_context", "search", "read_note", "links", "review")
_WRITING = (
    "remember",
    "finish_task",
    "forget",
    "write_note",
    "edit_note",
    "move_note",
    "save_project",
    "summarize_week",
    "undo",
)
TOOLS = _READING + _WRITING
# These can take text out, or replace it. The other writes only add a line, a note or a mark.
_DESTRUCTIVE = ("forget", "edit_note", "move_note", "save_project", "summarize_week", "undo")
# Some clients drop the server's instructions, so these tools say when to call them.
_ADVICE = {
    "load_context": 'Call this first, unless memory is loaded already, and on "load context". ',
    "remember": "Save decisions, discoveries, preferences, tasks and a handoff as they happen. ",
}
# The largest result that each client passes on whole.
_CLIENT_CAPS = {
    "claude-code": Cap(500_000, "characters"),  # for a tool that asks, as load_context does
    "claude-ai": Cap(140_000, "characters"),
    "codex-mcp-client": Cap(36_000, "bytes"),  # of 40,000: code mode may print it as JSON
    "gemini-cli-mcp-client": Cap(39_000, "characters"),  # of 40,000, with its own wrapping
    "copilot-cli": Cap(20_000, "bytes"),  # of 20,480
    "opencode": Cap(50_000, "bytes"),  # of 51,200
    "visual studio code": Cap(8_000, "bytes"),
}
_PAGE_CAP = Cap(40_000, "bytes")
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object"}
_CUT = "\n[Cut here, at this client's limit. Ask for less at a time.]"


def list_tools(access: Access, params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=definitions(access.is_read_only))


def definitions(is_read_only: bool) -> list[types.Tool]:
    return [_definition(name) for name in _offered(is_read_only)]


def call_tool(access: Access, params: types.CallToolRequestParams) -> types.CallToolResult:
    if params.name not in TOOLS:  # which MCP makes an error of the protocol
        raise InputError(
            f"No such tool. The tools are: {', '.join(_offered(access.is_read_only))}."
        )
    text, is_error = run_tool(access, params.name, params.arguments or {})
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


def run_tool(access: Access, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    """A tool's reply, and whether it failed. A failure is a reply, so that the model reads it."""
    try:
        return _call(access, name, arguments), False
    except LibrarianError as error:
        return str(error), True


def result_cap(client: str | None, *, has_budget: bool) -> Cap | None:
    """The size limit on a reply: the client's own, and at most a page if there is no budget."""
    cap = _CLIENT_CAPS.get((client or "").lower().partition(" - ")[0])
    return cap if has_budget or (cap and cap.limit < _PAGE_CAP.limit) else _PAGE_CAP


def _offered(is_read_only: bool) -> tuple[str, ...]:
    return _READING if is_read_only else TOOLS


def _call(access: Access, name: str, arguments: dict[str, Any]) -> str:
    """A tool's reply, within the client's cap."""
    if name not in _offered(access.is_read_only):
        raise InputError(f"Memory is read-only here. The tools are: {', '.join(_READING)}.")
    cap = result_cap(access.client, has_budget=name == "load_context")
    with access.librarian(cap) as librarian:
        given = _validated(name, arguments)
        if name == "undo" and not given.get("id", "").strip():
            given["id"] = _own_latest(librarian, access.writes)
        text = str(result := getattr(librarian, name)(**given))
    if isinstance(result, Receipt) and result.id and access.writes is not None:
        access.writes.add(result.id)
    if cap and cap.size(text) > cap.limit:
        text = cap.fit(text, len(_CUT)) + _CUT
    return access.redact(text) if name in _WRITING else text  # a receipt can quote git


def _own_latest(librarian: Librarian, writes: set[str] | None) -> str:
    """The id of a connection's latest write. The vault's latest may be someone else's."""
    ask = "Give undo the `id` that the write returned."
    if writes is None:
        raise InputError(f"This server cannot tell your writes from others'. {ask}")
    if id := librarian.session.read(lambda index: latest_among(index, writes)):
        return id
    raise NotFoundError(f"This connection has no write left to take back. {ask}")


def _validated(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments, converted to their parameters' types. A null counts as not given."""
    model, given = _model(name), {key: one for key, one in arguments.items() if one is not None}
    for one in [one for one in describe(name).parameters if one.name in given]:
        if given[one.name] == "" and (one.choices or one.type is not str):
            del given[one.name]
        else:
            given[one.name] = one.parsed(given[one.name])
    try:
        values = vars(model.model_validate(given))
    except ValidationError as error:
        faults = "; ".join(f"{one['loc'][0]}: {one['msg']}" for one in error.errors())
        raise InputError(f"{faults}. {name} takes: {', '.join(model.model_fields)}.") from None
    return {key: values[key] for key in given}


@cache
def _model(name: str) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for one in describe(name).parameters:
        kind = {None: one.type, str: list[str], dict: list[dict[str, Any] | str]}[one.items]
        fields[one.name] = (kind, ... if one.is_required else None)
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    return create_model(name, __config__=config, **fields)


def _definition(name: str) -> types.Tool:
    operation = describe(name)
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {one.name: _schema(one) for one in operation.parameters},
    }
    if required := [one.name for one in operation.parameters if one.is_required]:
        schema["required"] = required
    meta: dict[str, Any] = {"anthropic/alwaysLoad": True} if name in _ADVICE else {}
    if name == "load_context":
        meta["anthropic/maxResultSizeChars"] = _CLIENT_CAPS["claude-code"].limit
    return types.Tool(
        name=name,
        description=_ADVICE.get(name, "") + operation.summary,
        input_schema=schema,
        annotations=types.ToolAnnotations(
            read_only_hint=name in _READING,
            destructive_hint=name in _DESTRUCTIVE if name in _WRITING else None,
            open_world_hint=False,
        ),
        _meta=meta or None,
    )


def _schema(parameter: Parameter) -> dict[str, Any]:
    schema: dict[str, Any] = {
        "type": _JSON_TYPES[parameter.type],
        "enum": list(parameter.choices),
        "items": parameter.items and {"type": _JSON_TYPES[parameter.items]},
        "default": parameter.default,
        "description": parameter.help,
    }
    if parameter.items and parameter.type is str:
        listed = {"type": "array", "items": schema.pop("items")}
        schema["anyOf"] = [{"type": schema.pop("type")}, listed]
    return {key: value for key, value in schema.items() if value}
