"""Fits the minimax polynomials of the vector math and writes src/tensel/math/polynomials.h.

Run it by hand after changing a fit. It needs mpmath and clang-format.
"""

import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

HEADER = Path(__file__).resolve().parents[1] / "src/tensel/math/polynomials.h"
GRID_POINTS = 400

Real = Any  # An mpmath number.
Sample = tuple[Real, Real, Real]  # The polynomial's argument, its ideal value, the error's weight.


@dataclass(frozen=True)
class Fit:
    """A polynomial P, or a ratio P / Q with Q(0) = 1 if Q has a degree.

    `sample` weights it so that its error is that of the formula around it.
    """

    name: str
    formula: str
    low: float
    high: float
    terms: int
    sample: Callable[[Real], Sample]
    divisor_degree: int = 0


def rounded(value: Real, c_type: str) -> float:
    code = "f" if c_type == "float" else "d"
    return float(struct.unpack(code, struct.pack(code, float(value)))[0])


def beyond_linear(function: Callable[[Real], Real]) -> Callable[[Real], Sample]:
    """For function(x) = x + x^2 P(x)."""
    return lambda x: (x, (function(x) - x) / x**2, x**2 / function(x))


def odd(function: Callable[[Real], Real]) -> Callable[[Real], Sample]:
    """For function(x) = x + x^3 P(x^2)."""
    return lambda x: (x**2, (function(x) - x) / x**3, x**3 / function(x))


def log_ratio(s: Real) -> Sample:
    tail = 2 * (mp.atanh(s) - s) / s**3
    return s**2, tail, 1 / tail


def cosine(x: Real) -> Sample:
    return x**2, (mp.cos(x) - 1) / x**2, x**2 / mp.cos(x)


def erf_exponential(x: Real) -> Sample:
    return x, -mp.log(mp.erfc(x)) / x - 1, x * mp.erfc(x) / mp.erf(x)


def gelu(x: Real) -> Sample:
    return x, mp.log(2 * mp.ncdf(-x), 2) / x, x * mp.ncdf(-x) * mp.log(2)


def erf_algebraic(x: Real) -> Sample:
    u = mp.erf(x) / mp.sqrt(1 - mp.erf(x) ** 2)
    return x**2, u / x - 1, x / (u * (1 + u**2))


def gaussian_tail(rate: float, start: int, slope: float) -> Callable[[Real], Sample]:
    """Samples t from 0 to 1 stand for x from 0 to infinity, most densely where the ratio bends."""

    def sample(t: Real) -> Sample:
        x = 3 * t / (1 - t) / mp.sqrt(rate)
        divisor = start * mp.exp(-rate * x**2) / mp.erfc(mp.sqrt(rate) * x)
        return x, (divisor - start - slope * x) / x, x / divisor

    return sample


def erfinv(argument: Real, w: Real) -> Sample:
    x = mp.sqrt(-mp.expm1(-w))
    ratio = mp.erfinv(x) / x
    return argument, ratio - 1, 1 / ratio


def log_gamma(t: Real) -> Sample:
    return t, mp.loggamma(2 + t) / t, 1


def stirling(r: Real) -> Sample:
    x = 1 / r
    rest = mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2
    return r**2, rest / r, r / mp.loggamma(x)


def digamma_tail(r: Real) -> Sample:
    return r**2, (-mp.log(r) - r / 2 - mp.digamma(1 / r)) / r**2, r**2 / mp.digamma(1 / r)


def fits(c_type: str) -> list[Fit]:
    def pick(single: Any, double: Any) -> Any:
        return single if c_type == "float" else double

    erfc = gaussian_tail(1, 1, rounded(mp.sqrt(mp.pi), c_type))
    normal = gaussian_tail(0.5, 2, rounded(mp.sqrt(2 * mp.pi), c_type))
    # fmt: off
    shared = [
        Fit("Expm1", "expm1(x) = x + x^2 P(x)", -0.3467, 0.3467, pick(5, 10),
            beyond_linear(mp.expm1)),
        Fit("LogRatio", "log((1 + s) / (1 - s)) = 2s + s^3 P(s^2)", 0, 0.1716, pick(4, 8),
            log_ratio),
        Fit("Sin", "sin(x) = x + x^3 P(x^2)", 0, 0.793, pick(3, 6), odd(mp.sin)),
        Fit("Cos", "cos(x) = 1 + x^2 P(x^2)", 0, 0.793, pick(4, 7), cosine),
        Fit("Tan", "tan(x) = x + x^3 P(x^2)", 0, 0.793, pick(7, 15), odd(mp.tan)),
        Fit("Asin", "asin(x) = x + x^3 P(x^2)", 0, 0.5, pick(5, 12), odd(mp.asin)),
        Fit("Atan", "atan(x) = x + x^3 P(x^2)", 0, 1, pick(8, 20), odd(mp.atan)),
        Fit("Erfc", "erfc(x) = exp(-x^2) / (1 + sqrt(pi) x + x P(x) / Q(x))",
            0, pick(0.758, 0.902), pick(4, 10), erfc, pick(4, 10)),
        Fit("NormalTail", "cdf(-x) = exp(-x^2 / 2) / (2 + sqrt(2 pi) x + x P(x) / Q(x))",
            0, pick(0.773, 0.902), pick(4, 10), normal, pick(4, 10)),
        Fit("ErfinvCentral", "erfinv(x) = x + x P(w - 2), w = -log(1 - x^2)", 0, 6.25,
            pick(11, 25), lambda w: erfinv(w - 2, w)),
        Fit("ErfinvTail", "erfinv(x) = x + x P(sqrt(w) - 4)", 2.5, pick(4, 6.01), pick(9, 28),
            lambda root: erfinv(root - 4, root**2)),
    ]
    single = [
        Fit("Log1p", "log1p(x) = x + x^2 P(x)", -0.293, 0.4143, 8, beyond_linear(mp.log1p)),
        Fit("Erf", "erf(x) = u / sqrt(1 + u^2), u = x + x P(x^2)", 0, 4, 9, erf_algebraic),
        Fit("Gelu", "cdf(-x) = 2^(x P(x) - 1), absolutely", 0, 6, 7, gelu),
        Fit("Exp2", "2^x = P(x)", -0.5, 0.5, 6, lambda x: (x, 2**x, 2**-x)),
    ]
    double = [
        Fit("Erf", "erf(x) = -expm1(-x - x P(x))", 0, 6, 24, erf_exponential),
        Fit("Lgamma", "lgamma(2 + t) = t P(t)", -0.5, 0.5, 18, log_gamma),
        Fit("Stirling", "lgamma(x) = Stirling's formula + P(1 / x^2) / x", 0, 1 / 7.5, 6, stirling),
        Fit("Digamma", "digamma(2 + t) = P(t)", -0.5, 0.5, 20, lambda t: (t, mp.digamma(2 + t), 1)),
        Fit("DigammaTail", "digamma(x) = log(x) - 1 / 2x - P(1 / x^2) / x^2", 0, 1 / 7.5, 6,
            digamma_tail),
        Fit("Cot", "pi cot(pi x) = 1 / x + x P(x^2)", 0, 0.5, 15,
            lambda x: (x**2, (mp.pi * mp.cot(mp.pi * x) - 1 / x) / x, x)),
    ]
    # fmt: on
    return shared + (single if c_type == "float" else double)


def errors(p: list[Real], q: list[Real], samples: list[Sample]) -> list[Real]:
    return [
        (mp.polyval(p[::-1], x) / mp.polyval(q[::-1], x) - y) * abs(weight)
        for x, y, weight in samples
    ]


def alternating_peaks(misses: list[Real], count: int) -> list[int]:
    runs = groupby(range(len(misses)), key=lambda i: misses[i] > 0)
    peaks = [max(run, key=lambda i: abs(misses[i])) for _, run in runs]
    while len(peaks) > count:
        peaks.pop(0 if abs(misses[peaks[0]]) < abs(misses[peaks[-1]]) else -1)
    return peaks


def remez(samples: list[Sample], fit: Fit) -> tuple[list[Real], list[Real]]:
    """P's and Q's coefficients, constant first, with the least weighted error over the samples."""
    unknowns = fit.terms + fit.divisor_degree + 1
    reference = [(2 * i + 1) * len(samples) // (2 * unknowns) for i in range(unknowns)]
    q = [1]
    while True:
        points = [samples[i] for i in reference]
        # The last Q stands in for the new one beside the error, which keeps the equations linear.
        for _ in range(8 if fit.divisor_degree else 1):
            rows = [
                [x**power for power in range(fit.terms)]
                + [-y * x ** (power + 1) for power in range(fit.divisor_degree)]
                + [(-1) ** i * mp.polyval(q[::-1], x) / abs(mp.mpf(weight))]
                for i, (x, y, weight) in enumerate(points)
            ]
            *found, level = mp.lu_solve(rows, [y for _, y, _ in points])
            p, q = found[: fit.terms], [1, *found[fit.terms :]]
        misses = errors(p, q, samples)
        if max(map(abs, misses)) < 1.01 * abs(level):
            return p, q
        reference = alternating_peaks(misses, unknowns)


def array(name: str, coefficients: list[float], c_type: str) -> str:
    literals = ", ".join(f"{c:.8e}F" if c_type == "float" else f"{c:.16e}" for c in coefficients)
    return f"static constexpr {c_type} k{name}[] = {{{literals}}};\n"


def declaration(fit: Fit, c_type: str) -> str:
    angles = [mp.pi * (i + 0.5) / GRID_POINTS for i in range(GRID_POINTS)]
    samples = [fit.sample(fit.low + (fit.high - fit.low) * mp.sin(a / 2) ** 2) for a in angles]
    p, q = ([rounded(c, c_type) for c in part] for part in remez(samples, fit))
    error = float(max(map(abs, errors(p, q, samples))))
    divisor = array(f"{fit.name}Divisor", q, c_type) if fit.divisor_degree else ""
    return f"/// {fit.formula}. Error {error:.1e}.\n{array(fit.name, p, c_type)}{divisor}"


def main() -> None:
    mp.dps = 70
    text = (
        "// Generated by tools/fit_polynomials.py. Do not edit.\n#pragma once\n\n"
        "namespace tensel::math {\n\n"
        "/// The coefficients of each polynomial P, and of its divisor Q, constant first.\n"
        "template <class T>\nstruct Polynomials;\n\n"
    )
    for c_type in ("float", "double"):
        members = "".join(declaration(fit, c_type) for fit in fits(c_type))
        text += f"template <>\nstruct Polynomials<{c_type}> {{\n{members}}};\n\n"
    HEADER.write_text(text + "}  // namespace tensel::math\n")
    subprocess.run(["clang-format-22", "-i", HEADER], check=True)


if __name__ == "__main__":
    main()
