"""Charts as inline SVG, in one style that reads on a phone, in print and without colour."""

import io
import math
import threading
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.ticker import FuncFormatter, MultipleLocator

from steelcast.arrays import Floats

INK = "#1c2733"
GREY = "#5b6775"
# Okabe and Ito's palette. Pair each colour with a dash or a marker.
COLOURS = ("#0b5c9c", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", GREY)
DASHES = ("-", "--", "-.", ":")

# Inches. At these widths a point of text is about a pixel on a phone and on paper.
_NARROW, _WIDE = 4.6, 9.4
_LEGEND_ROW = 0.24
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10,
    "text.color": INK,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.edgecolor": "#aab3bd",
    "axes.labelcolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 9),
    "grid.color": "#e4e8ec",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "ytick.major.size": 0,
    "lines.linewidth": 1.6,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0.2,
    "legend.columnspacing": 1.4,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# matplotlib's settings are global, and targets may be reported from several threads.
_DRAWING = threading.Lock()


@dataclass(frozen=True)
class Chart:
    """A picture, the words that stand in for it, and perhaps a version for wide screens."""

    description: str
    svg: Markup
    wide_svg: Markup | None = None


def chart(
    draw: Callable[[Axes], object], description: str, height: float = 2.8, *, wide: bool = False
) -> Chart:
    """Draw on styled axes, `height` inches high. Whatever has a label goes in the legend."""
    return Chart(
        description,
        _svg(draw, description, _NARROW, height),
        _svg(draw, description, _WIDE, height) if wide else None,
    )


def titled_figure(draw: Callable[[Axes], object], title: str) -> Figure:
    """The same drawing as a figure of its own, which a notebook shows."""
    with _DRAWING, matplotlib.rc_context(_STYLE):
        figure = _NotebookFigure(figsize=(_WIDE, 4.4))
        axes = figure.add_subplot()
        axes.set_title(title, loc="left", fontsize=10)
        _lay_out(figure, axes, draw)
    return figure


class _NotebookFigure(Figure):
    """Shown without pyplot, whose global state a library should leave alone."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


def _lay_out(figure: Figure, axes: Axes, draw: Callable[[Axes], object]) -> None:
    draw(axes)
    legend_share = _add_legend(figure, axes, figure.get_figwidth()) / figure.get_figheight()
    # Laid out once by hand: an engine left on the figure would draw everything twice.
    TightLayoutEngine(pad=0.5, rect=(0, legend_share, 1, 1)).execute(figure)


def _svg(draw: Callable[[Axes], object], name: str, width: float, height: float) -> Markup:
    # Ids must differ between the charts of a page, yet be the same on every run.
    style = {**_STYLE, "svg.hashsalt": f"{name} {width}"}
    text = io.StringIO()
    with _DRAWING, matplotlib.rc_context(style), warnings.catch_warnings():
        # The browser sets the text, in fonts that have these glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(width, height), dpi=72)
        FigureCanvasSVG(figure)
        _lay_out(figure, figure.add_subplot(), draw)
        figure.savefig(text, format="svg", metadata=_NO_METADATA)
    svg = text.getvalue()
    # matplotlib has escaped every string that it wrote.
    return Markup(svg[svg.index("<svg") :])


def _add_legend(figure: Figure, axes: Axes, width: float) -> float:
    """Put the legend along the bottom, and return the inches that it takes."""
    # An inch holds about 13 characters, and a key takes the room of 7.
    room, sizes = 13 * width, [len(label) + 7 for label in axes.get_legend_handles_labels()[1]]
    if not sizes:
        return 0
    columns = len(sizes) if sum(sizes) <= room else max(1, int(room / max(sizes)))
    figure.legend(loc="lower center", ncols=columns)
    return _LEGEND_ROW * math.ceil(len(sizes) / columns)


def at(months: Iterable[pd.Period]) -> Floats:
    """Positions of months on a `month_axis`."""
    return np.array([month.ordinal for month in months], dtype=float)


def month_axis(axes: Axes) -> None:
    """Label the x axis with as many months or years as fit. Call it after drawing."""
    first, last = axes.get_xlim()
    room = axes.figure.bbox.width / axes.figure.dpi
    steps = (1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000)
    step = next(step for step in steps if (last - first) / step <= room * (1.1 + 0.4 * (step > 6)))
    pattern = "%Y" if step >= 12 else "%b %Y"
    axes.xaxis.set_major_locator(MultipleLocator(step))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: pd.Period(ordinal=round(x), freq="M").strftime(pattern))
    )
