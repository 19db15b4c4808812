"""The functions of src/tensel/math, which every formula is built from."""

from dataclasses import dataclass

from codegen.model import CATEGORIES


@dataclass(frozen=True)
class Primitive:
    arguments: str  # One letter each: "v" for a value, "m" for a mask.
    gives_mask: bool
    categories: frozenset[str]


def _group(
    names: str, arguments: str, categories: frozenset[str], gives_mask: bool = False
) -> dict[str, Primitive]:
    return dict.fromkeys(names.split(), Primitive(arguments, gives_mask, categories))


_FLOATING = frozenset({"floating"})
_INTEGRAL = CATEGORIES - _FLOATING

PRIMITIVES = {
    **_group("neg abs", "v", CATEGORIES),
    **_group(
        "add sub mul minimum maximum floor_div trunc_div remainder fmod pow", "vv", CATEGORIES
    ),
    **_group("fma", "vvv", CATEGORIES),
    **_group("where", "mvv", CATEGORIES),
    **_group("eq ne lt le gt ge", "vv", CATEGORIES, gives_mask=True),
    **_group("mask_not", "m", CATEGORIES, gives_mask=True),
    **_group("mask_and mask_or mask_xor", "mm", CATEGORIES, gives_mask=True),
    **_group("bit_not", "v", _INTEGRAL),
    **_group("bit_and bit_or bit_xor shift_left shift_right gcd", "vv", _INTEGRAL),
    **_group("signbit", "v", _FLOATING, gives_mask=True),
    **_group("div copysign atan2 hypot nextafter ldexp", "vv", _FLOATING),
    **_group(
        """sqrt floor ceil round trunc exp exp2 expm1 log log2 log10 log1p sin cos tan sinpi asin
        acos atan sinh cosh tanh asinh acosh atanh erf erfc erfinv lgamma digamma sigmoid normal_cdf
        gelu frexp_mantissa frexp_exponent""",
        "v",
        _FLOATING,
    ),
}

# About one instruction each.
CHEAP_PRIMITIVES = frozenset(
    {"add", "sub", "mul", "div", "fma", "neg", "abs", "minimum", "maximum", "where", "sqrt"}
    | {"floor", "ceil", "round", "trunc", "eq", "ne", "lt", "le", "gt", "ge", "copysign", "signbit"}
    | {name for name in PRIMITIVES if name.startswith(("mask_", "bit_", "shift_"))}
)
# They change no bit of a float but its sign.
SIGN_PRIMITIVES = frozenset({"neg", "abs", "copysign", "where"})
