"""The times as a picture."""

from __future__ import annotations

from pathlib import Path

Figures = dict[tuple[str, int], dict[str, float]]
"""By system and size, then by measure."""

P50, P95, WRITE = "recall p50, ms", "recall p95, ms", "write p50, ms"
TITLES = {"coherent": "Coherent Memory", "chroma": "Chroma", "wavemind": "WaveMind", "mem0": "mem0"}
LONGEST_BAR = 8
"""In multiples of the shortest. A longer one runs off the edge, and keeps its label."""


def draw(figures: Figures, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    sizes = sorted({size for _, size in figures})
    picture = Figure(figsize=(9, 1.9 * len(sizes)), layout="constrained")
    for size, row in zip(sizes, picture.subplots(len(sizes), 3, sharey="row", squeeze=False), strict=True):
        names = [name for name, each in figures if each == size][::-1]
        for measure, axes in zip((P50, P95, WRITE), row, strict=True):
            values = [figures[name, size][measure] for name in names]
            edge = min(max(values), LONGEST_BAR * min(values))
            colours = ["#2b6cb0" if name == "coherent" else "#a0aec0" for name in names]
            bars = axes.barh([TITLES[name] for name in names], [min(v, edge) for v in values], color=colours)
            axes.bar_label(bars, [f"{v:,.0f} (cut)" if v > edge else f"{v:.1f}" for v in values], padding=3)
            axes.set(xlim=(0, 1.5 * edge), xticks=[])
            axes.set_title(f"{size:,} memories: {measure}", fontsize=10, loc="left")
            axes.spines[["top", "right", "bottom"]].set_visible(False)
    with rc_context({"svg.fonttype": "none"}):
        picture.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
