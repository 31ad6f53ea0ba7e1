"""Builds self-contained pages: they hold their own style and pictures, run no script and load nothing.

A page is a template in `templates/` that extends `base.html`, filled with `chart`s and `table`s.
"""

import re
import warnings
from base64 import b64encode
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from io import StringIO
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from scatlab.version import __version__

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The plotting area in inches, without its labels. Two such charts fit side by side, and one fits a phone.
SIZE = (4.0, 2.4)
_MARGIN = 5  # inches of room for labels; what they leave empty is cropped
_POINTS, _PIXELS = 72, 102  # to the inch
_WIDEST_UNSCROLLED = 590  # pixels; shrinking a wider chart to fit a phone would make its labels too small


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("scatlab.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["version"] = __version__
    return environment


def render(template: str, **context: Any) -> str:
    """Fills a template. All text is escaped, except what `chart` and `table` made."""
    return _environment().get_template(template).render(context)


def _svg(figure: "Figure") -> tuple[str, float, float]:
    """The picture cropped to its labels, and its width and height in inches.

    It is drawn once and cropped afterwards, by its viewBox: matplotlib's own layouts draw everything twice.
    """
    from matplotlib.backends.backend_svg import RendererSVG

    figure.set_dpi(_POINTS)
    (width, height) = figure.get_size_inches()
    text = StringIO()
    renderer: Any = RendererSVG(width * _POINTS, height * _POINTS, text)  # type: ignore[no-untyped-call]
    figure.draw(renderer)
    box = figure.get_tightbbox(renderer).padded(0.06)
    renderer.finalize()
    view = " ".join(f"{inches * _POINTS:.1f}" for inches in (box.x0, height - box.y1, box.width, box.height))
    body = _shrunk(text.getvalue().partition("</metadata>")[2])
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    fonts = 'font-family="DejaVu Sans,Verdana,sans-serif"'
    return f'<svg {namespaces} {fonts} viewBox="{view}">{body}', box.width, box.height


def _shrunk(body: str) -> str:
    """SVG in less than half the room: no digits past a hundredth of a point, no ids of groups, and each style once."""
    classes: dict[str, str] = {}

    def by_class(found: re.Match[str]) -> str:
        declarations = found["style"].replace("; font-family: 'DejaVu Sans'", "")
        declarations += f";clip-path:{found['clip']}" if found["clip"] else ""
        name = classes.setdefault(declarations, f"c{len(classes)}")
        return f' class="{name}"'

    def tag(found: re.Match[str]) -> str:
        text = re.sub(r"\s+", " ", found[0])
        if not text.startswith("<image"):  # whose scale needs its digits
            text = re.sub(r"(\.\d\d)\d+", r"\1", text)
        text = re.sub(r'(?<=^<g) id="[^"]*"| transform="rotate\(-?0 [^"]*"', "", text).replace(" L ", "L")
        return re.sub(r'(?: clip-path="(?P<clip>[^"]*)")? style="(?P<style>[^"]*)"', by_class, text)

    body = re.sub(r"<[^>]+>", tag, re.sub(r">\s*\n\s*<", "><", body.strip())).replace("<g/>", "")
    rules = "".join(f".{name}{{{declarations}}}" for declarations, name in classes.items())
    return body.replace("</style>", f"{rules}</style>", 1)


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

    from scatlab.report import style

    with style.page_look(), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        across = size[0] + 2 * _MARGIN
        up = size[1] + 2 * _MARGIN
        figure = Figure((across, up), frameon=False)
        draw(style.dress(figure.add_axes((_MARGIN / across, _MARGIN / up, size[0] / across, size[1] / up))))
        svg, width, height = _svg(figure)
    pixels = round(width * _PIXELS)
    picture = {"data": b64encode(svg.encode()).decode(), "width": pixels, "height": round(height * _PIXELS)}
    return Markup(
        render("chart.html", alt=alt, title=title, caption=caption, wide=pixels > _WIDEST_UNSCROLLED, **picture)
    )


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
    """
    records: Any = frame if isinstance(frame, Sequence) else frame.to_dict("records")
    columns = list(frame[0] if isinstance(frame, Sequence) else frame.columns)

    def text(value: Any, column: str) -> str:
        return "–" if value is None or value != value else format(value, (formats or {}).get(column, ""))

    rows = [[text(record[column], column) for column in columns] for record in records]
    left = [name in (columns[:1] if text_columns is None else text_columns) for name in columns]
    options = {"caption": caption, "marked": marked, "folded": folded, "note": note}
    return Markup(render("table.html", columns=columns, left=left, rows=rows, **options))
