"""Builds self-contained pages: they hold their own style and pictures, run no script and load nothing.

A page is a template that extends `base.html`, filled with `chart`s and `table`s. Most pages use `results.html`.
In notes, captions and warnings, text between backticks is shown as code.
"""

import re
import warnings
from base64 import b64encode
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from scatlab.version import __version__

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

# The plotting area in inches, without its labels. Two such charts fit side by side, and one fits a phone.
SIZE = (4.0, 2.4)
_PIXELS_AN_INCH = 102
_PADDING = 0.06  # inches
_WIDEST_HALF_PAGE = 590  # pixels; a wider chart gets a row of the page to itself
_WIDEST_UNSCROLLED = 720  # pixels; shrinking a wider chart to fit a phone would make its labels too small
_MOST_COLUMNS_ON_A_PHONE = 3
# Without these entries, the same results give the same bytes.
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


class Section(NamedTuple):
    """A part of `results.html`: a heading, a note, and then charts above tables."""

    title: str
    charts: Sequence[Markup] = ()
    tables: Sequence[Markup] = ()
    note: str = ""


def _code_spans(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("scatlab.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["version"] = __version__
    environment.filters["code_spans"] = _code_spans
    return environment


def render(template: str | Path, **context: Any) -> str:
    """Fills a template: one in `templates/` by its name, or a page's own by its path.

    All text is escaped, except what `chart` and `table` made.
    """
    if isinstance(template, Path):
        return _environment().from_string(template.read_text(encoding="utf-8")).render(context)
    return _environment().get_template(template).render(context)


def chart(
    draw: Callable[["Axes"], object],
    *,
    alt: str,
    title: str = "",
    caption: str = "",
    size: tuple[float, float] = SIZE,
) -> Markup:
    """A figure for a page. `draw` is given a fresh Axes of `size` inches; labels and keys may lie outside it.

    `alt` tells a reader who cannot see the picture what it shows. Put charts in a `<div class="charts">`.
    """
    from matplotlib.figure import Figure

    from scatlab.pages import style

    svg = BytesIO()
    with style.page_look(), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = Figure(size, frameon=False)
        draw(style.dress(figure.add_axes((0, 0, 1, 1))))
        with_labels = figure.get_tightbbox().padded(_PADDING)
        figure.savefig(svg, format="svg", bbox_inches=with_labels, metadata=_NO_METADATA)
    width = round(with_labels.width * _PIXELS_AN_INCH)
    picture = render(
        "chart.html",
        alt=alt,
        title=title,
        caption=caption,
        data=b64encode(svg.getvalue()).decode(),
        width=width,
        height=round(with_labels.height * _PIXELS_AN_INCH),
        wide=width > _WIDEST_HALF_PAGE,
        scrolls=width > _WIDEST_UNSCROLLED,
    )
    return Markup(picture)


def table(
    frame: "pd.DataFrame | Sequence[Mapping[str, Any]]",
    *,
    caption: str,
    formats: Mapping[str, str] | None = None,
    text_columns: Collection[str] | None = None,
    marked: Collection[int] = (),
    folded: bool = False,
    note: str = "",
) -> Markup:
    """A table for a page, from a frame (without its index) or from rows by column. The first column heads the rows.

    `formats` maps columns to format specs, such as ".1%". Text columns align left (by default only the first).
    `marked` numbers the rows to stress. A `folded` table opens on a click. A missing value shows as a dash.
    On a phone, each row of a wide table becomes a block of labelled values, so that no column is cut off.
    """
    records: Any = frame if isinstance(frame, Sequence) else frame.to_dict("records")
    columns = list(frame[0] if isinstance(frame, Sequence) else frame.columns)
    if text_columns is None:
        text_columns = columns[:1]

    def text(value: Any, column: str) -> str:
        if value is None or value != value:
            return "–"
        return format(value, (formats or {}).get(column, ""))

    markup = render(
        "table.html",
        columns=columns,
        left=[column in text_columns for column in columns],
        rows=[[text(record[column], column) for column in columns] for record in records],
        stacks=len(columns) > _MOST_COLUMNS_ON_A_PHONE,
        caption=caption,
        marked=marked,
        folded=folded,
        note=note,
    )
    return Markup(markup)
