from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from scatlab import ScatlabError, plots
from scatlab.lab.report import league_plots, play_plots, rate_plots
from scatlab.pages import style

MODULES = [module.__name__ for module in (league_plots, play_plots, rate_plots)]
OF_RESULTS = [name for name in plots.__all__ if getattr(plots, name).__module__ in MODULES]
KINDS = dict.fromkeys(OF_RESULTS, "table") | {"sweep_curves": "grid", "heat_map": "grid", "cell_values": "grid"}
KINDS |= dict.fromkeys(("ratings", "head_to_head", "population"), "round robin")


@pytest.fixture
def ax():
    return Figure().subplots()


def rows(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def columns(ax):
    return [label.get_text() for label in ax.get_xticklabels()]


def colours(ax):
    return ax.collections[0].get_array().filled(np.nan)


@pytest.mark.parametrize("name", OF_RESULTS)
def test_a_plot_draws_on_the_axes_given_and_changes_no_setting(sample, ax, name):
    before = matplotlib.rcParams.copy()
    assert getattr(plots, name)(sample(KINDS[name]), ax) is ax
    ax.figure.draw_without_rendering()
    assert ax.has_data()
    assert ax.get_xlabel()
    assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_without_axes_a_pyplot_figure_opens(sample):
    import matplotlib.pyplot as plt

    ax = plots.win_rates(sample("table"))
    assert plt.gca() is ax
    plt.close(ax.figure)


def test_win_rates_are_ranked_with_their_intervals(sample, ax):
    summary = sample("table").summary.sort_values("win_rate", ascending=False)
    plots.win_rates(sample("table"), ax)
    assert rows(ax) == summary["agent"].tolist()
    assert np.array(ax.collections[0].get_segments())[:, :, 0] == pytest.approx(summary[["low", "high"]].to_numpy())


def test_repeated_and_long_labels_stay_apart(sample, ax):
    assert len(set(rows(plots.win_rates(sample("nine seats"), ax)))) == 9
    assert max(len(line) for label in rows(ax) for line in label.split("\n")) <= 24


def test_curves_and_maps_show_the_summary(sample, ax):
    subject = sample("grid").summary.query("role == 'subject'")
    edges = subject.assign(edge=subject.win_rate - subject.par).pivot(index="players", columns="knock", values="edge")
    assert colours(plots.heat_map(sample("grid"), ax)) == pytest.approx(100 * edges.to_numpy())
    curve = plots.sweep_curves(sample("grid"), Figure().subplots(), where={"players": 4}).lines[0]
    assert curve.get_xydata() == pytest.approx(subject.query("players == 4")[["knock", "win_rate"]].to_numpy())


def test_a_third_dimension_is_held_and_named(sample, ax):
    plots.heat_map(sample("cube"), ax, x="knock", y="min_gain")
    assert colours(ax).shape == (2, 21)
    assert ax.get_xlabel().startswith("knock (at lives=")


def test_the_matrix_is_row_against_column(sample, ax):
    results = sample("round robin")
    order = results.ratings()["agent"]
    matrix = results.head_to_head().pivot(index="agent", columns="opponent", values="win_rate").loc[order, order]
    assert colours(plots.head_to_head(results, ax)) == pytest.approx(100 * matrix.to_numpy(), nan_ok=True)


@pytest.mark.parametrize(("tie", "safe"), [("safe", ["safe", "tied"]), ("loses", ["safe"])])
def test_knock_safety_counts_knocks_that_cost_nothing_and_masks_thin_cells(sample, ax, tie, safe):
    results = sample("table")
    (cell,) = results.cells
    results = replace(results, cells=(replace(cell, rules=replace(cell.rules, knock_tie=tie)),))
    shown = colours(plots.knock_safety(results, ax, players=3, agent="tips", least=300))
    knocks = results.knocks.query("players == 3 and agent == 'tips'")
    for (row, column), value in np.ndenumerate(shown):
        turn = int(rows(ax)[row].rstrip("+"))
        score = int(columns(ax)[column])
        own = knocks[(knocks.turn.clip(upper=8) == turn) & (knocks.score == score)]
        made = own.knocks.sum()
        expected = 100 * own.knocks[own.outcome.isin(safe)].sum() / made if made >= 300 else np.nan
        assert value == pytest.approx(expected, nan_ok=True)
    assert 0 < np.isnan(shown).sum() < shown.size - 10


def test_a_square_is_blank_only_below_100_knocks_in_all_and_rough_if_cells_may_repeat_them(sample, ax):
    results = sample("table")
    copies = plots.knock_safety(replace(results, cells=results.cells * 9), Figure().subplots())
    assert colours(copies) == pytest.approx(colours(plots.knock_safety(results, ax, least=12)), nan_ok=True)
    firm = [text.get_text() for text in copies.texts if not text.get_text().startswith("~")]
    assert firm == [text.get_text() for text in plots.knock_safety(results, Figure().subplots()).texts]
    assert len(firm) < len(copies.texts)


def test_a_table_without_knocks_says_so(sample, ax):
    assert [text.get_text() for text in plots.knock_safety(sample("no knocks"), ax).texts] == ["Too few knocks to show"]


@pytest.mark.parametrize(
    ("plot", "frame", "value"), [("places", "places", "share"), ("lives_lost", "lives_lost", "per_game")]
)
def test_bars_are_as_wide_as_the_frames_say(sample, ax, plot, frame, value):
    getattr(plots, plot)(sample("table"), ax)
    widths = [np.ptp(bars.get_paths()[rows(ax).index("tips")].vertices[:, 0]) for bars in ax.collections]
    expected = getattr(sample("table"), frame).query("agent == 'tips'")[value]
    assert widths == pytest.approx(expected.tolist()[: len(widths)])
    assert sum(widths) == pytest.approx(expected.sum())


def test_the_seat_effect_shows_the_frame(sample, ax):
    line = plots.seat_effect(sample("table"), ax).lines[0]
    assert line.get_xydata() == pytest.approx(sample("table").seat_effect[["seat", "win_rate"]].to_numpy())


@pytest.mark.parametrize(
    ("plot", "name", "options", "message"),
    [
        ("ratings", "sweep", {}, "need a round robin"),
        ("ratings", "swept round robin", {}, "pick one, as in where={'players': 2}"),
        ("sweep_curves", "table", {}, "needs a sweep"),
        ("sweep_curves", "sweep", {"x": "knok"}, "Did you mean 'knock'"),
        ("heat_map", "sweep", {}, "needs two dimensions"),
        ("heat_map", "grid", {"x": "knock", "y": "knock"}, "must differ"),
        ("win_rates", "sweep", {"where": {"knock": 3}}, "no cell has knock=3"),
        ("win_rates", "sweep", {"where": 99}, "there is no cell 99"),
        ("knock_safety", "table", {"agent": "tip"}, "Did you mean 'tips'"),
        ("knock_safety", "table", {"players": 5}, "from 2 to 4"),
    ],
)
def test_a_plot_that_does_not_fit_is_refused(sample, ax, plot, name, options, message):
    with pytest.raises(ScatlabError, match=message):
        getattr(plots, plot)(sample(name), ax, **options)


def test_no_two_lines_differ_by_colour_alone():
    looks = [style.series(index) for index in range(36)]
    assert len({(look["marker"], look["linestyle"]) for look in looks}) == 36
