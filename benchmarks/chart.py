"""Draws each case's speed-up as a dot, in a row for its kind of work."""

import random
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

TICKS = (0.5, 1, 2, 4, 10, 20, 50)


def draw(rows: Mapping[str, Sequence[float]], caption: str, path: Path) -> None:
    figure = Figure(figsize=(8, 0.9 + 0.5 * len(rows)), layout="constrained")
    axes = figure.subplots()
    jitter = random.Random(0)
    for y, ratios in enumerate(rows.values()):
        shown = [min(max(ratio, TICKS[0]), TICKS[-1]) for ratio in ratios]
        heights = [y + jitter.uniform(-0.22, 0.22) for _ in ratios]
        axes.scatter(shown, heights, s=9 if len(ratios) < 200 else 2, color="#5b9bd5", linewidths=0)
        mean = statistics.geometric_mean(ratios)
        axes.plot([mean, mean], [y - 0.3, y + 0.3], color="#c00000", linewidth=2)
        axes.text(TICKS[-1] * 1.15, y, f"{mean:.1f}x", va="center", color="#c00000", weight="bold")
    axes.axvline(1, color="gray", linewidth=1)
    axes.set_xscale("log")
    axes.set_xlim(TICKS[0] * 0.95, TICKS[-1] * 1.6)
    axes.set_xticks(TICKS, [f"{tick}x" for tick in TICKS])
    axes.minorticks_off()
    axes.set_yticks(range(len(rows)), list(rows))
    axes.invert_yaxis()
    axes.set_xlabel(caption)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    figure.savefig(path, dpi=130)
