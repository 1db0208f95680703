"""The look that all figures share."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
LINE_STYLES = ("-", "--", "-.", ":", "-", "--", "-.")


def panels(columns: int = 1, height: float = 3.8) -> Any:
    """A new figure's axes: one, or an array of them side by side."""
    width = 6.4 if columns == 1 else 4.9 * columns
    figure, axes = plt.subplots(1, columns, figsize=(width, height), layout="constrained")
    for ax in figure.axes:
        ax.set_prop_cycle(color=COLOURS, linestyle=LINE_STYLES)
        ax.spines[["top", "right"]].set_visible(False)
    return axes


def band(ax: Axes, x: ArrayLike, runs: ArrayLike, label: str, **line: Any) -> None:
    """Draw the mean of `runs` (one row a seed), shaded from the 10th to the 90th percentile."""
    rows = np.asarray(runs, dtype=float)
    (mean,) = ax.plot(x, rows.mean(axis=0), label=label, **line)
    low, high = np.percentile(rows, [10, 90], axis=0)
    ax.fill_between(x, low, high, color=mean.get_color(), alpha=0.18, linewidth=0)


def finish(ax: Axes, x_label: str, y_label: str, title: str) -> None:
    """Label the axes, and add a legend if anything has a label."""
    ax.set(xlabel=x_label, ylabel=y_label)
    ax.set_title(title, fontsize=11)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, fontsize=9)
    # Minor ticks are slow to draw, and a logarithmic axis of two decades can be read without them.
    for axis, limits in ((ax.xaxis, ax.get_xlim()), (ax.yaxis, ax.get_ylim())):
        if axis.get_scale() == "log" and max(limits) >= 100 * min(limits):
            axis.set_minor_locator(NullLocator())
