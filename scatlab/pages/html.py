"""Results as HTML. A page holds its own style and pictures, runs no script and loads nothing."""

import re
import warnings
from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from scatlab.pages.content import Block, Chart, Page, TextTable
from scatlab.version import __version__

_PIXELS_AN_INCH = 102
_PADDING = 0.06  # inches
_WIDEST_HALF_PAGE = 590  # pixels; a wider chart gets a row of the page to itself
_WIDEST_UNSCROLLED = 720  # pixels; shrinking a wider chart to fit a phone would make its labels too small
_MOST_COLUMNS_ON_A_PHONE = 3
_MOST_ROWS_IN_A_NOTEBOOK = 60
# Without these entries, the same results give the same bytes.
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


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
    environment.filters.update(code_spans=_code_spans, chart=_chart, table=_table)
    return environment


def render(template: str | Path, **context: Any) -> str:
    """Fills a template: one in `templates/` by its name, or a page's own by its path. All text is escaped."""
    if isinstance(template, Path):
        return _environment().from_string(template.read_text(encoding="utf-8")).render(context)
    return _environment().get_template(template).render(context)


def _chart(chart: Chart) -> Markup:
    from matplotlib.figure import Figure

    from scatlab.pages import style

    svg = BytesIO()
    with style.page_look(), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = Figure(chart.size, frameon=False)
        chart.draw(style.dress(figure.add_axes((0, 0, 1, 1))))
        with_labels = figure.get_tightbbox().padded(_PADDING)
        figure.savefig(svg, format="svg", bbox_inches=with_labels, metadata=_NO_METADATA)
    width = round(with_labels.width * _PIXELS_AN_INCH)
    picture = render(
        "chart.html",
        alt=chart.alt,
        title=chart.title,
        caption=chart.caption,
        data=b64encode(svg.getvalue()).decode(),
        width=width,
        height=round(with_labels.height * _PIXELS_AN_INCH),
        wide=width > _WIDEST_HALF_PAGE,
        scrolls=width > _WIDEST_UNSCROLLED,
    )
    return Markup(picture)


def _table(table: TextTable) -> Markup:
    """On a phone, each row of a wide table becomes a block of labelled values, so that no column is cut off."""
    if not table.rows:
        return Markup()
    return Markup(render("table.html", table=table, stacks=len(table.headings) > _MOST_COLUMNS_ON_A_PHONE))


def page_html(finding: str, caveats: Sequence[str], page: Page) -> str:
    return render("results.html", finding=finding, caveats=caveats, **page._asdict())


def notebook_html(finding: str, caveats: Sequence[str], details: Iterable[Block]) -> str:
    blocks = [block if isinstance(block, str) else block.head(_MOST_ROWS_IN_A_NOTEBOOK) for block in details if block]
    return render("notebook.html", finding=finding, caveats=caveats, blocks=blocks)
