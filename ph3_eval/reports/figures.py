"""Figures of heads and masks."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ph3_eval.heads.mask import Mask

# Okabe and Ito's colours, and a red-blue scale: both are safe for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX<>"  # not as many as the colours, so that each pair is distinct


def plain(text: str) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


def panels(count: int, width: float = 5.0, height: float = 4.0) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width * count, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False)[0])


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=90, metadata={"Software": None})
    return buffer.getvalue()


def heat_map(axes: Axes, values: ArrayLike, x: str, y: str, scale: str) -> None:
    """Rows of `values` from the bottom up, on a colour scale that is centred on zero."""
    grid = np.asarray(values, dtype=float)
    limit = float(np.abs(grid).max()) or 1.0
    image = axes.imshow(grid, cmap="RdBu_r", vmin=-limit, vmax=limit, origin="lower", aspect="auto")
    axes.figure.colorbar(image, ax=axes, label=scale)
    axes.set(xlabel=x, ylabel=y)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))


def line(axes: Axes, index: int, x: ArrayLike, y: ArrayLike, label: str) -> None:
    colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
    axes.plot(x, y, color=colour, marker=marker, markersize=4, label=plain(label))


def _draw_heads(axes: Axes, mask: Mask) -> None:
    scales_all = mask.k is None and not mask.dual_run
    scale = "Scale at full strength, less 1" if scales_all else f"Score towards {mask.target}"
    heat_map(axes, mask.scores or [[0]], "Head", "Layer", scale)
    if not scales_all:
        chosen = [head.head for head in mask.heads], [head.layer for head in mask.heads]
        axes.scatter(*chosen, marker="x", s=18, color="black", linewidths=1)
        axes.set_title(
            f"Head scores; {len(mask.heads)} {'used' if mask.dual_run else 'pruned'} (×)"
        )


def plot_mask(mask: Mask, title: str = "") -> Figure:
    """A generated mask's head scores, with the chosen heads crossed, and its candidates on dev."""
    figure, (*heads, curve) = panels(2 if mask.scores else 1)
    figure.suptitle(plain(title or repr(mask)))
    for axes in heads:
        _draw_heads(axes, mask)

    dev, recipe = mask.dev or [], mask.recipe or {}
    names = [point.setting or "" for point in dev]
    places = [i if point.k is None else point.k for i, point in enumerate(dev)]
    for index, rate in enumerate(("rm", "rc", "ro")):
        line(curve, index, places, [100 * getattr(point, rate) for point in dev], rate.upper())
    if recipe.get("chosen") in names:
        curve.set_xticks(places, [plain(name).replace(", ", "\n") for name in names])
        used: float = names.index(str(recipe["chosen"]))
    else:
        curve.set_xlabel("k, % of heads pruned")
        used = mask.k or 0
    curve.axvline(used, color="grey", linestyle=":", label="in use")
    curve.set(ylabel="% of answers", ylim=(-3, 103))
    curve.set_title(plain(f"On {recipe.get('dev_prompts_used', '?')} dev prompts"))
    curve.legend()
    return figure
