"""Orders a formula's steps for the CPU's inner loop.

A processor overlaps only so long a chain of dependent instructions with the next vector's. So a
formula with several slow steps runs in stages, each over a few vectors, up to 1.5x as fast. A
slow arm of a `where` is skipped for vectors in which no lane takes it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from codegen.formula import Step, Value
from codegen.primitives import CHEAP_PRIMITIVES, PRIMITIVES

_COMPARISONS = frozenset({"eq", "ne", "lt", "le", "gt", "ge"})
_COMMONEST = _COMPARISONS | {"add", "sub", "mul", "fma", "maximum", "minimum"}
_LONG_LATENCY = frozenset({"div", "sqrt"})


@dataclass(frozen=True, kw_only=True)
class _Shortcut(Step):
    """A `where` whose slow arm runs only if a lane takes it. Its operands include the arm's."""

    choice: Step
    arm: tuple[Step, ...]

    def __str__(self) -> str:
        mask, if_true, if_false = self.choice.operands
        skips_true = self.arm[-1].name == if_true
        quick, test = (if_false, "AllFalse") if skips_true else (if_true, "AllTrue")
        body = " ".join([*map(str, self.arm), f"{self.name} = {self.choice.expression};"])
        return f"auto {self.name} = {quick}; if (!hn::{test}(m::Tag<L>(), {mask})) {{ {body} }}"


@dataclass(frozen=True)
class Stage:
    steps: tuple[Step, ...]
    inputs: tuple[int, ...]  # The tensors that it loads.
    takes: tuple[str, ...]  # Values that earlier stages left.
    leaves: tuple[Value, ...]


@dataclass(frozen=True)
class Schedule:
    invariants: tuple[Step, ...]  # They depend on no tensor.
    stages: tuple[Stage, ...]
    is_short: bool  # Whether the loop's own instructions would be most of its work.

    @property
    def cost(self) -> int:
        """Formula::cost, up to the most that splitting the work any finer could repay."""
        steps = [step for stage in self.stages for step in stage.steps]
        return min(1 + len(steps) // 6 + 2 * sum(map(_is_slow, steps)), 8)

    @property
    def is_slow(self) -> bool:
        """Whether so few loads are under way at once that the loop must fetch ahead."""
        return any(_is_slow(step) for stage in self.stages for step in stage.steps)


def _is_slow(step: Step) -> bool:
    return isinstance(step, _Shortcut) or step.primitive not in CHEAP_PRIMITIVES


def _needed(steps: Sequence[Step], names: Iterable[str], without: Step | None = None) -> list[Step]:
    """The steps that lead to `names`, other than through `without`."""
    wanted, needed = set(names), []
    for step in reversed(steps):
        if step.name in wanted and step != without:
            wanted.update(step.operands)
            needed.append(step)
    return needed[::-1]


def _skip_slow_arms(steps: list[Step], results: Sequence[Value]) -> list[Step]:
    for choice in [step for step in steps if step.primitive == "where"]:
        mask, if_true, if_false = choice.operands
        for slow, quick in ((if_true, if_false), (if_false, if_true)):
            shared = _needed(steps, [*(r.cpp for r in results), mask, quick], without=choice)
            arm = tuple(step for step in _needed(steps, [slow]) if step not in shared)
            # An arm with several slow steps gains more from stages.
            if sum(map(_is_slow, arm)) == 1 and choice in steps:
                used = tuple(name for step in (*arm, choice) for name in step.operands)
                shortcut = _Shortcut(choice.name, "where", used, choice=choice, arm=arm)
                steps = [shortcut if step == choice else step for step in steps if step not in arm]
    return steps


def _split(steps: Sequence[Step]) -> list[list[Step]]:
    groups: list[list[Step]] = [[]]
    waits = False
    for step in steps:
        if _is_slow(step) and waits:
            groups.append([])
        groups[-1].append(step)
        waits |= _is_slow(step) or step.primitive in _LONG_LATENCY
    return groups


def schedule(roles: Sequence[str], steps: Sequence[Step], results: Sequence[Value]) -> Schedule:
    tensors = {f"x{n}": n for n, role in enumerate(roles) if role != "number"}
    varying, invariants, body = set(tensors), [], []
    for step in steps:
        if varying.isdisjoint(step.operands):
            invariants.append(step)
        else:
            varying.add(step.name)
            body.append(step)

    body = _skip_slow_arms(body, results)
    computed = {step.name for step in body}
    stages: list[Stage] = []
    wanted_later: set[str] = set()
    for group in reversed(_split(body)):
        uses = {name for step in group for name in step.operands}
        uses |= set() if stages else {result.cpp for result in results}
        takes = sorted((uses & computed) - {step.name for step in group})
        leaves = [
            Value(step.name, PRIMITIVES[step.primitive or ""].gives_mask)
            for step in group
            if step.name in wanted_later
        ]
        loads = tuple(n for name, n in tensors.items() if name in uses)
        stages.insert(0, Stage(tuple(group), loads, tuple(takes), tuple(leaves)))
        wanted_later.update(takes)
    is_one_step = len(results) == len(body) == 1 and "mask" not in roles
    is_short = is_one_step and body[0].primitive in _COMMONEST
    return Schedule(tuple(invariants), tuple(stages), is_short)
