"""Orders a formula's statements for the CPU's inner loop.

A processor overlaps only so long a chain of dependent instructions with the next vector's. So a
formula with several slow steps runs in stages, each over a few vectors, up to 1.5x as fast. A
slow arm of a `where` is skipped for vectors in which no lane takes it.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from codegen.formula import Value
from codegen.primitives import CHEAP_PRIMITIVES, PRIMITIVES

_COMMONEST = frozenset(
    {
        "add",
        "sub",
        "mul",
        "fma",
        "neg",
        "abs",
        "maximum",
        "minimum",
        "eq",
        "ne",
        "lt",
        "le",
        "gt",
        "ge",
    }
)
_LONG_LATENCY = frozenset({"div", "sqrt"})


@dataclass(frozen=True)
class Stage:
    statements: tuple[str, ...]
    inputs: tuple[int, ...]  # The tensors that it loads.
    takes: tuple[str, ...]  # Values that earlier stages left.
    leaves: tuple[Value, ...]


@dataclass(frozen=True)
class Schedule:
    invariants: tuple[str, ...]  # They depend on no tensor.
    stages: tuple[Stage, ...]

    @property
    def is_slow(self) -> bool:
        """Whether so few loads are under way at once that the loop must fetch ahead."""
        return any(_is_slow(statement) for stage in self.stages for statement in stage.statements)

    @property
    def is_trivial(self) -> bool:
        """Whether the loop's own instructions are most of its work."""
        steps = [primitive_of(statement) for stage in self.stages for statement in stage.statements]
        return len(steps) == 1 and steps[0] in _COMMONEST


def primitive_of(statement: str) -> str | None:
    """What gives the statement's value; None for a constant."""
    calls: list[str] = re.findall(r"m::(\w+)\(", statement)
    return calls[-1] if calls else None


def _names(statement: str) -> list[str]:
    """The value that a statement defines, then those that it uses."""
    return re.findall(r"\b[tx]\d+\b", statement)


def _is_slow(statement: str) -> bool:
    return not CHEAP_PRIMITIVES.issuperset(re.findall(r"m::(\w+)\(", statement))


def _needed(statements: Sequence[str], names: Iterable[str], without: str = "") -> list[str]:
    """The statements that lead to `names`, other than through the statement `without`."""
    wanted, needed = set(names), []
    for statement in reversed(statements):
        defined, *used = _names(statement)
        if defined in wanted and statement != without:
            wanted.update(used)
            needed.append(statement)
    return needed[::-1]


def _skip_slow_arms(statements: list[str], results: Sequence[Value]) -> list[str]:
    for choice in [statement for statement in statements if primitive_of(statement) == "where"]:
        name, mask, if_true, if_false = _names(choice)
        for slow, quick, test in ((if_true, if_false, "AllFalse"), (if_false, if_true, "AllTrue")):
            shared = _needed(statements, [*(r.cpp for r in results), mask, quick], without=choice)
            arm = [s for s in _needed(statements, [slow]) if s not in shared]
            # An arm with several slow steps gains more from stages.
            if sum(map(_is_slow, arm)) == 1 and choice in statements:
                steps = " ".join([*arm, choice.removeprefix("const auto ")])
                block = (
                    f"auto {name} = {quick}; if (!hn::{test}(m::Tag<L>(), {mask})) {{ {steps} }}"
                )
                statements = [block if s == choice else s for s in statements if s not in arm]
    return statements


def _split(statements: Sequence[str]) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    waits = False
    for statement in statements:
        is_slow = _is_slow(statement)
        if is_slow and waits:
            groups.append([])
        groups[-1].append(statement)
        waits |= is_slow or primitive_of(statement) in _LONG_LATENCY
    return groups


def schedule(roles: Sequence[str], statements: Sequence[str], results: Sequence[Value]) -> Schedule:
    tensors = {f"x{n}": n for n, role in enumerate(roles) if role != "number"}
    varying, invariants, body = set(tensors), [], []
    for statement in statements:
        defined, *used = _names(statement)
        if varying.isdisjoint(used):
            invariants.append(statement)
        else:
            varying.add(defined)
            body.append(statement)

    body = _skip_slow_arms(body, results)
    varying = {*tensors, *(_names(statement)[0] for statement in body)}
    stages: list[Stage] = []
    wanted_later: set[str] = set()
    for group in reversed(_split(body)):
        made = {_names(statement)[0]: statement for statement in group}
        uses = {name for statement in group for name in _names(statement)[1:]}
        uses |= set() if stages else {result.cpp for result in results}
        takes = sorted((uses & varying) - made.keys() - tensors.keys())
        leaves = [
            Value(name, PRIMITIVES[primitive_of(statement) or ""].gives_mask)
            for name, statement in made.items()
            if name in wanted_later
        ]
        loads = tuple(n for name, n in tensors.items() if name in uses)
        stages.insert(0, Stage(tuple(group), loads, tuple(takes), tuple(leaves)))
        wanted_later.update(takes)
    return Schedule(tuple(invariants), tuple(stages))
