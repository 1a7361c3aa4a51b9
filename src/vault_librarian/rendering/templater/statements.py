"""Runs JavaScript statements, and steps over those that it cannot run."""

from collections.abc import Container, Iterator
from enum import Enum
from typing import Any, NamedTuple

from .expressions import Evaluator, Scope
from .syntax import Node
from .values import FAILURES, GAP, Budget, UnknownError, is_same, is_true, to_list

_LOOPS = ("for_statement", "for_in_statement", "while_statement")
_SETS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "update_expression": "argument",
    "augmented_assignment_expression": "left",
}


class _Jump(Enum):
    BREAK = "break_statement"
    CONTINUE = "continue_statement"


class _Return(NamedTuple):
    value: Any


_Outcome = _Jump | _Return | None


class Interpreter(Evaluator):
    """Runs a template's program. `layout` has the starts of the statements that write its text."""

    def __init__(self, budget: Budget, layout: Container[int]) -> None:
        super().__init__(budget)
        self.layout = layout
        self._loops = self._calls = 0  # that are under way

    def run(self, node: Node, scope: Scope) -> _Outcome:
        """Run a statement. A loop or function is given up whole, or its result would be wrong."""
        self.budget.spend()
        written = scope["tR"]
        try:
            return self._by_statement(node, scope)
        except FAILURES:
            if self._loops or self._calls:
                raise
        self.unknown.append(node)
        scope.maps[-1]["tR"] = written
        self._step_over(node, scope)
        return None

    def function(self, node: Node, scope: Scope) -> Any:
        names = node["parameters"].children if "parameters" in node.fields else [node["parameter"]]

        def call(*arguments: Any) -> Any:
            inner = scope.new_child({"": None})  # the empty name marks where `var` declares
            for name, value in zip(names, [*arguments, *[None] * len(names)], strict=False):
                self.assign(name, value, inner, is_new=True)
            self._calls += 1
            try:
                if node["body"].type != "statement_block":
                    return self.attempt(node["body"], inner)
                outcome = self.run(node["body"], inner)
            finally:
                self._calls -= 1
            return outcome.value if isinstance(outcome, _Return) else None

        return call

    def _by_statement(self, node: Node, scope: Scope) -> _Outcome:
        match node.type:
            case "program" | "statement_block" | "else_clause":
                return self._block(node.children, scope.new_child())
            case "expression_statement":
                self._evaluate(node.children[0], scope)
            case "lexical_declaration" | "variable_declaration":
                self._declare(node, scope)
            case "if_statement":
                is_met = is_true(self.value(node["condition"], scope))
                branch = node.fields.get("consequence" if is_met else "alternative")
                return self.run(branch, scope) if branch else None
            case "switch_statement":
                return self._switch(node, scope.new_child())
            case "try_statement":
                return self.run(node["body"], scope)
            case kind if kind in _LOOPS:
                return self._loop(node, scope.new_child())
            case "return_statement" if self._calls:
                return _Return(self.attempt(node.children[0], scope) if node.children else None)
            case "break_statement" | "continue_statement" if self._loops and not node.children:
                return _Jump(node.type)
            case kind if kind not in ("empty_statement", "function_declaration"):
                raise UnknownError
        return None

    def _block(self, statements: list[Node], scope: Scope) -> _Outcome:
        for one in statements:
            if one.type == "function_declaration":
                scope[one["name"].text] = self.function(one, scope)
        for one in statements:
            if (outcome := self.run(one, scope)) is not None:
                return outcome
        return None

    def _declare(self, node: Node, scope: Scope) -> None:
        home = scope
        while node.type == "variable_declaration" and "" not in home.maps[0]:
            home = home.parents
        for one in node.children:
            value = self.attempt(one["value"], scope) if "value" in one.fields else None
            self.assign(one["name"], value, home, is_new=True)

    def _switch(self, node: Node, scope: Scope) -> _Outcome:
        wanted, cases = self.value(node["value"], scope), node["body"].children
        named = (one for one in cases if one.type == "switch_case")
        found = next((x for x in named if is_same(self.value(x["value"], scope), wanted)), None)
        found = found or next((one for one in cases if one.type == "switch_default"), None)
        rest = cases[cases.index(found) :] if found else []
        statements = [x for one in rest for x in one.children if x is not one.fields.get("value")]
        self._loops += 1
        try:
            outcome = self._block(statements, scope)
        finally:
            self._loops -= 1
        return None if outcome is _Jump.BREAK else outcome

    def _loop(self, node: Node, scope: Scope) -> _Outcome:
        self._loops += 1
        try:
            for _ in self._rounds(node, scope):
                outcome = self.run(node["body"], scope)
                if outcome not in (None, _Jump.CONTINUE):
                    return None if outcome is _Jump.BREAK else outcome
        finally:
            self._loops -= 1
        return None

    def _rounds(self, node: Node, scope: Scope) -> Iterator[None]:
        if node.type == "for_in_statement":
            if node["operator"].text != "of":
                raise UnknownError
            for item in to_list(self.value(node["right"], scope)):
                self.assign(node["left"], item, scope, is_new=True)
                yield
            return
        if (first := node.fields.get("initializer")) and first.type != "empty_statement":
            (self.run if first.type.endswith("declaration") else self.value)(first, scope)
        while is_true(self.value(node["condition"], scope)):
            yield
            if step := node.fields.get("increment"):
                self.value(step, scope)

    def _step_over(self, node: Node, scope: Scope) -> None:
        """Write the template's text that a statement holds, and doubt the variables it sets."""
        self.budget.spend()
        if node.type == "expression_statement" and node.start in self.layout:
            self.attempt(node.children[0], scope)
            return
        target = node.fields.get(_SETS.get(node.type, ""))
        if target and target.type == "identifier" and target.text != "tR":
            old = scope.get(target.text)
            is_added_to = node.type.startswith("augmented") and isinstance(old, str)
            self.assign(target, f"{old}{GAP}" if is_added_to else GAP, scope)
        for child in node.children:
            self._step_over(child, scope)
