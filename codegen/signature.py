"""Parses `name(Type argument=default, *, ...) -> results`."""

import keyword
import re

from codegen.argument_types import ARGUMENT_TYPES, RESULT_TYPES, cpp_default
from codegen.errors import DeclarationError, Location, unknown
from codegen.model import CATEGORIES, Argument, Result, Signature

_CPP_KEYWORDS = frozenset(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class compl concept const consteval constexpr constinit const_cast continue co_await
    co_return co_yield decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while
    xor xor_eq""".split()  # noqa: SIM905
)
_SIGNATURE = re.compile(r"(?P<name>[^\s(]+) ?\((?P<arguments>.*)\) ?-> ?(?P<results>.+)")
_ARGUMENT = re.compile(r"(?P<type>\S+) (?P<name>[^\s=]+)(?: ?= ?(?P<default>.+))?")
_LIST_ITEM = re.compile(r"""(?:\[[^\]]*\]|"[^"]*"|'[^']*'|[^,])+""")


def check_name(name: str, kind: str, location: Location) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise DeclarationError(location, f"{kind} '{name}' is not an ASCII identifier")
    for language, reserved in (("C++", name in _CPP_KEYWORDS), ("Python", keyword.iskeyword(name))):
        if reserved:
            raise DeclarationError(location, f"{kind} '{name}' is a {language} keyword")
    return name


def _items(text: str) -> list[str]:
    return [item.strip() for item in _LIST_ITEM.findall(text) if item.strip()]


def _parse_argument(text: str, keyword_only: bool, location: Location) -> Argument:
    match = _ARGUMENT.fullmatch(text)
    if not match:
        raise DeclarationError(
            location, f"argument '{text}' is not 'Type name' or 'Type name=value'"
        )
    declared_type, name, default = match.group("type", "name", "default")
    if declared_type not in ARGUMENT_TYPES:
        raise unknown(location, "type", declared_type, ARGUMENT_TYPES)
    check_name(name, "argument", location)
    if name in ("out", *CATEGORIES) or name.endswith(("_", "_out")):
        raise DeclarationError(location, f"argument name '{name}' is reserved for generated code")
    if default is not None and cpp_default(declared_type, default) is None:
        raise DeclarationError(location, f"{default} is not a default for {declared_type} {name}")
    return Argument(name, declared_type, default, keyword_only)


def _parse_results(text: str, location: Location) -> tuple[Result, ...]:
    results = []
    for item in _items(text.removeprefix("(").removesuffix(")")):
        declared_type, _, name = item.partition(" ")
        if declared_type not in RESULT_TYPES:
            raise unknown(location, "result type", declared_type, RESULT_TYPES)
        results.append(
            Result(declared_type, check_name(name, "result", location) if name else None)
        )
    names = [result.name or f"result{i}" for i, result in enumerate(results)]
    if len(set(names)) < len(names):
        raise DeclarationError(location, "a result's name is repeated")
    if len(results) != 1 and {result.type for result in results} != {"Tensor"}:
        raise DeclarationError(location, "an operator returns one value or several tensors")
    return tuple(results)


def parse_signature(text: str, location: Location) -> Signature:
    text = " ".join(text.split())
    match = _SIGNATURE.fullmatch(text)
    if not match:
        raise DeclarationError(location, f"'{text}' is not 'name(Type argument, ...) -> Tensor'")
    arguments: list[Argument] = []
    keyword_only = False
    for item in _items(match["arguments"]):
        if item == "*":
            keyword_only = True
            continue
        argument = _parse_argument(item, keyword_only, location)
        if any(argument.name == earlier.name for earlier in arguments):
            raise DeclarationError(location, f"argument '{argument.name}' is repeated")
        arguments.append(argument)

    name = check_name(match["name"], "operator", location)
    signature = Signature(name, tuple(arguments), _parse_results(match["results"], location), text)
    written = [argument.name for argument in arguments if argument.type == "Tensor!"]
    if written != (["self"] if signature.mutates else []) or signature.mutates != name.endswith(
        "_"
    ):
        raise DeclarationError(
            location, "a name ending in '_', 'Tensor! self' and '-> Tensor!' go together"
        )
    return signature
