"""YAML values that know their lines."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import yaml

from codegen.errors import DeclarationError, Location, unknown
from codegen.model import Code


@dataclass(frozen=True)
class Node:
    node: yaml.Node
    file: str

    @property
    def location(self) -> Location:
        return Location(self.file, self.node.start_mark.line + 1)

    def error(self, cause: str) -> DeclarationError:
        return DeclarationError(self.location, cause)

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("expected text here")
        return str(self.node.value)

    def choice(self, kind: str, choices: Collection[str]) -> str:
        if self.text() not in choices:
            raise unknown(self.location, kind, self.text(), choices)
        return self.text()

    def flag(self) -> bool:
        values = yaml.SafeLoader.bool_values
        if self.text().lower() not in values:
            raise self.error(f"expected true or false, not '{self.text()}'")
        return bool(values[self.text().lower()])

    def items(self) -> list["Node"]:
        """A list's items. A lone value is a list of one."""
        if isinstance(self.node, yaml.SequenceNode):
            return [Node(item, self.file) for item in self.node.value]
        return [self]

    def pairs(self) -> list[tuple["Node", "Node"]]:
        """A mapping's keys and values, with those that `<<` merges in."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("expected 'key: value' pairs here")
        own: dict[str, tuple[Node, Node]] = {}
        for raw_key, raw_value in self.node.value:
            key = Node(raw_key, self.file)
            if key.text() in own:
                raise key.error(f"key '{key.text()}' is repeated")
            own[key.text()] = (key, Node(raw_value, self.file))
        for merged in own.pop("<<")[1].items() if "<<" in own else []:
            if (
                merged.node.start_mark.index
                <= self.node.start_mark.index
                < merged.node.end_mark.index
            ):
                raise self.error("a mapping cannot merge one that contains it")
            for key, value in merged.pairs():
                own.setdefault(key.text(), (key, value))
        return list(own.values())

    def fields(self, known: Collection[str], required: Collection[str] = ()) -> dict[str, "Node"]:
        """A key that starts with `x-` is ignored, which makes it a place for anchors."""
        pairs = (pair for pair in self.pairs() if not pair[0].text().startswith("x-"))
        fields = {key.choice("key", known): value for key, value in pairs}
        for name in required:
            if name not in fields:
                raise self.error(f"key '{name}' is missing")
        return fields

    def code(self) -> Code:
        """Assignments, one to a line, then an expression."""
        text = self.text().strip()
        keeps_lines = getattr(self.node, "style", None) == "|"
        location = self.location.below(int(keeps_lines))
        if not keeps_lines:
            # Folding keeps the breaks around a line that is indented further.
            text = re.sub(r"(\n[ \t].*)+\n?", lambda run: run[0].replace("\n", " "), text)
        try:
            statements = ast.parse(text).body
        except SyntaxError as error:
            below = (error.lineno or 1) - 1
            cause = f"cannot parse '{(error.text or text).strip()}': {error.msg}"
            if not keeps_lines and re.match(r"\w+ *=[^=]", text):
                cause += "; named values need a line each, after '|'"
            raise DeclarationError(location.below(below * keeps_lines), cause) from None
        except (ValueError, RecursionError, MemoryError) as error:
            raise DeclarationError(location, f"cannot parse the expression: {error}") from None
        if not statements or not isinstance(last := statements[-1], ast.Expr):
            raise DeclarationError(location, f"'{text}' must end with an expression")
        return Code(tuple(statements[:-1]), last.value, text, location, keeps_lines)


def read_yaml(path: Path) -> Node:
    start = Location(str(path), 1)
    try:
        root = yaml.compose(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        # Quoting the line makes a tab or a no-break space visible.
        text = b"".join(path.read_bytes().splitlines()[line : line + 1]).decode(errors="replace")
        raise DeclarationError(start.below(line), f"bad YAML: {error.problem}: {text!r}") from None
    except (yaml.YAMLError, OSError) as error:
        raise DeclarationError(start, f"cannot read the file as UTF-8 YAML: {error}") from None
    if root is None:
        raise DeclarationError(start, "the file is empty")
    return Node(root, str(path))
