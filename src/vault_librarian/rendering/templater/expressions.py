"""Works out JavaScript expressions."""

from collections import ChainMap
from typing import Any

from .library import Pattern, member
from .syntax import Node
from .values import (
    FAILURES,
    GAP,
    Budget,
    Instance,
    Module,
    UnknownError,
    is_true,
    joined,
    operate,
    to_list,
    to_number,
    to_text,
)

Scope = ChainMap[str, Any]

_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_ESCAPES = {"n": "\n", "r": "", "t": "\t", "\n": "", "0": "", "b": "", "f": "", "v": ""}
_TYPES = {str: "string", float: "number", bool: "boolean", type(None): "undefined"}
_CHAINS = ("call_expression", "member_expression", "subscript_expression")


class Evaluator:
    """Gives the values of expressions, and notes where it met one that it could not work out."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.unknown: list[Node] = []

    def function(self, node: Node, scope: Scope) -> Any:
        raise NotImplementedError

    def value(self, node: Node, scope: Scope) -> Any:
        """The whole value of an expression. Raises one of `FAILURES` if any of it is unknown."""
        if _has_gap(value := self._evaluate(node, scope)):
            raise UnknownError
        return value

    def attempt(self, node: Node, scope: Scope) -> Any:
        """The value of an expression, with a `GAP` for what is unknown."""
        try:
            return self._evaluate(node, scope)
        except FAILURES:
            self.unknown.append(node)
            return GAP

    def assign(self, target: Node, value: Any, scope: Scope, *, is_new: bool = False) -> None:
        """Set a variable, a member, or the variables of a pattern such as `[year, month]`."""
        match target.type:
            case "identifier" | "shorthand_property_identifier_pattern":
                if is_new and target.text == "tR":
                    raise UnknownError
                holders = (one for one in scope.maps if is_new or target.text in one)
                next(holders, scope.maps[-1])[target.text] = value
            case "assignment_pattern" | "object_assignment_pattern":
                value = self.attempt(target["right"], scope) if value is None else value
                self.assign(target["left"], value, scope, is_new=is_new)
            case "array_pattern" | "object_pattern":
                for at, part in enumerate(target.children):
                    name = part.fields.get("key") or part.fields.get("left") or part
                    key = float(at) if target.type == "array_pattern" else name.text
                    inner = GAP if _has_gap(value) else member(value, key)
                    self.assign(part.fields.get("value", part), inner, scope, is_new=is_new)
            case _:
                holder, key = self.value(target["object"], scope), self._key(target, scope)
                if type(holder) not in (list, dict):
                    raise UnknownError
                holder[int(key) if isinstance(holder, list) else to_text(key)] = value

    def _evaluate(self, node: Node, scope: Scope) -> Any:
        value = self._by_type(node, scope)
        self.budget.spend(value)
        return float(value) if type(value) is int else value

    def _by_type(self, node: Node, scope: Scope) -> Any:
        match node.type:
            case "identifier" | "shorthand_property_identifier":
                return scope[node.text]
            case "this":
                return scope["window"]
            case "number":
                return float(node.text)
            case "string" | "template_string":
                return joined(self._text_of(part, scope) for part in node.children)
            case "regex":
                return Pattern(node["pattern"].text, node.fields.get("flags", node).text)
            case "array":
                return self._items(node, scope, is_strict=False)
            case "object":
                return dict(self._pair(one, scope) for one in node.children)
            case "parenthesized_expression" | "await_expression" | "sequence_expression":
                return [self._evaluate(one, scope) for one in node.children][-1]
            case "arrow_function" | "function_expression":
                return self.function(node, scope)
            case "call_expression" | "member_expression" | "subscript_expression":
                return self._chain(node, scope)
            case "new_expression":
                return self._call(self.value(node["constructor"], scope), node, scope)
            case "ternary_expression":
                is_met = is_true(self.value(node["condition"], scope))
                return self._evaluate(node["consequence" if is_met else "alternative"], scope)
            case "unary_expression":
                return _unary(node["operator"].text, self.value(node["argument"], scope))
            case "binary_expression":
                return self._binary(node["operator"].text, node, scope)
            case "assignment_expression":
                return self._store(node["left"], self.attempt(node["right"], scope), scope)
            case "augmented_assignment_expression":
                value = self._binary(node["operator"].text[:-1], node, scope)
                return self._store(node["left"], value, scope)
            case "update_expression":
                old = to_number(self.value(target := node["argument"], scope))
                new = self._store(target, operate(node["operator"].text[0], old, 1.0), scope)
                return old if target.start == node.start else new
        return _CONSTANTS[node.type]

    def _store(self, target: Node, value: Any, scope: Scope) -> Any:
        if target.text == "tR":  # the note so far, which nothing unknown may wipe out
            value = scope["tR"] if value == GAP else to_text(value)
        self.assign(target, value, scope)
        return value

    def _binary(self, sign: str, node: Node, scope: Scope) -> Any:
        if sign in ("&&", "||", "??"):
            left = self.value(node["left"], scope)
            is_settled = left is not None if sign == "??" else is_true(left) == (sign == "||")
            return left if is_settled else self._evaluate(node["right"], scope)
        if sign != "+":
            return operate(sign, self.value(node["left"], scope), self.value(node["right"], scope))
        sides = [(one, self.attempt(one, scope)) for one in (node["left"], node["right"])]
        if any(isinstance(one, list) or (isinstance(one, str) and one != GAP) for _, one in sides):
            return joined(self._shown(*side) for side in sides)
        values = [one for _, one in sides]
        if any(isinstance(one, Instance) for one in values) and GAP not in values:
            raise UnknownError
        return GAP if GAP in values else operate("+", *values)

    def _shown(self, node: Node, value: Any) -> str:
        """A value as part of a text."""
        try:
            text = to_text(value)
        except FAILURES:
            text = GAP
        if GAP in text and node.text != "tR":
            self.unknown.append(node)
        return text

    def _text_of(self, part: Node, scope: Scope) -> str:
        if part.type == "template_substitution":
            return self._shown(part, self.attempt(part.children[0], scope))
        if part.type != "escape_sequence":
            return part.text
        letter, digits = part.text[1], part.text[2:].strip("{}")
        return chr(int(digits, 16)) if digits else _ESCAPES.get(letter, letter)

    def _items(self, node: Node, scope: Scope, *, is_strict: bool) -> list[Any]:
        items = []
        for one in node.children:
            if one.type == "spread_element":
                items += to_list(self.value(one.children[0], scope))
            else:
                items.append(self.value(one, scope) if is_strict else self.attempt(one, scope))
            self.budget.spend(items)
        return items

    def _pair(self, node: Node, scope: Scope) -> tuple[str, Any]:
        if node.type != "pair":
            return node.text, self.value(node, scope)
        key = node["key"].text or self.value(node["key"], scope)
        return key, self.attempt(node["value"], scope)

    def _key(self, node: Node, scope: Scope) -> Any:
        is_named = node.type == "member_expression"
        return node["property"].text if is_named else self.value(node["index"], scope)

    def _chain(self, node: Node, scope: Scope) -> Any:
        """A run of members and calls, which `?.` may cut short."""
        links = []
        while node.type in _CHAINS:
            links.append(node)
            node = node.fields.get("object") or node["function"]
        value = self.value(node, scope)
        for link in reversed(links):
            if value is None and "optional_chain" in link.fields:
                return None
            if _has_gap(value):
                raise UnknownError
            is_call = link.type == "call_expression"
            value = (
                self._call(value, link, scope) if is_call else member(value, self._key(link, scope))
            )
            value = float(value) if type(value) is int else value
            self.budget.spend(value)
        return value

    def _call(self, function: Any, node: Node, scope: Scope) -> Any:
        given = node.fields.get("arguments")
        arguments = self._items(given, scope, is_strict=True) if given else []
        # A module that is also a function, as `moment` is, has that under the empty name.
        return (function[""] if isinstance(function, Module) else function)(*arguments)


def _has_gap(value: Any) -> bool:
    return isinstance(value, str) and GAP in value


def _unary(sign: str, value: Any) -> Any:
    if sign == "typeof":
        return _TYPES.get(type(value), "function" if callable(value) else "object")
    return not is_true(value) if sign == "!" else operate(sign, 0.0, value)
