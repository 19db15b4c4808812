"""The operators that a formula may call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from codegen.model import Family, Formula, Operator


@dataclass(frozen=True)
class Library:
    built_in: Mapping[str, Sequence[Operator]]
    # The earlier formulas of a user's file. They hide functions of the same name.
    own: tuple[Operator, ...] = ()

    @staticmethod
    def of(families: Sequence[Family]) -> "Library":
        built_in: dict[str, list[Operator]] = {}
        for op in (op for family in families for op in family.operators):
            if isinstance(op.body, Formula):
                built_in.setdefault(op.name, []).append(op)
        return Library(built_in)

    @property
    def names(self) -> list[str]:
        public = [name for name, ops in self.built_in.items() if not ops[0].internal]
        return public + [op.name for op in self.own]

    def with_own(self, op: Operator) -> "Library":
        return replace(self, own=(*self.own, op))

    def overloads(self, name: str) -> list[tuple[Operator, "Library"]]:
        """Each operator of this name, with what its own formula may call."""
        own = [(op, self.own[:i]) for i, op in enumerate(self.own) if op.name == name]
        found = own or [(op, ()) for op in self.built_in.get(name, ())]
        return [(op, replace(self, own=earlier)) for op, earlier in found]
