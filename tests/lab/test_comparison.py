import pytest

import scatlab
from experiments import stopping
from scatlab.lab.play import splitting, workers

LOW = "threshold:knock=17"
HIGH = "threshold:knock=25"


def test_the_stronger_agent_wins_from_either_side():
    first = scatlab.compare(HIGH, LOW, seed=1)
    second = scatlab.compare(LOW, HIGH, seed=1)
    assert (first.verdict, second.verdict) == ("A", "B")
    assert 0 < first.ci95[0] < first.difference == -second.difference < first.ci95[1]
    assert second.ci95 == (-first.ci95[1], -first.ci95[0])
    assert 4000 <= first.games < 5000
    assert second.finding().startswith(f"B ({HIGH}) beats A ({LOW}) by {100 * first.difference:.2f} points")


@pytest.mark.parametrize("players", [2, 4, 7, 9])
def test_win_rates_are_those_of_plain_runs_on_the_same_seed(players):
    rules = {"bus": True}
    result = scatlab.compare(
        HIGH, "tips", field="threshold", players=players, rules=rules, seed=5, games=2500, margin=0
    )
    for agent, rate in ((HIGH, result.win_rate_a), ("tips", result.win_rate_b)):
        run = scatlab.run([agent, *["threshold"] * (players - 1)], games=result.games, seed=5, rules=rules)
        assert (run.games_played, run.summary["win_rate"][0]) == (result.games, rate)
    assert result.difference == pytest.approx(result.win_rate_a - result.win_rate_b)


@pytest.mark.parametrize("agent", ["tips", "random"])
def test_an_agent_equals_itself_at_once(agent):
    result = scatlab.compare(agent, agent, seed=1)
    assert (result.verdict, result.difference, result.pairing_gain) == ("equal", 0, None)
    assert result.games < 5000
    assert -0.005 < result.ci95[0] < 0 < result.ci95[1] < 0.005


def test_it_is_undecided_when_the_games_run_out():
    result = scatlab.compare(HIGH, "threshold:knock=24", seed=1, games=500)
    assert (result.verdict, result.games) == ("undecided", 576)
    assert result.finding().startswith("Undecided")


def test_neither_threads_nor_the_size_of_chunks_change_the_result(monkeypatch):
    def result(count):
        return scatlab.compare(HIGH, "threshold:knock=27", field="threshold", seed=1, threads=count)

    expected = result(1)
    assert expected.games > 5000
    assert result(3) == expected
    monkeypatch.setattr(splitting, "_LONGEST_CHUNK_SECONDS", 0.0003)
    assert result(2) == expected


def test_a_fresh_seed_is_reported_and_repeats_the_result():
    result = scatlab.compare(HIGH, LOW)
    assert scatlab.compare(HIGH, LOW, seed=result.seed) == result


def test_ctrl_c_returns_what_is_known():
    def interrupt(done, most):
        if done > 3000:
            raise KeyboardInterrupt

    result = scatlab.compare(HIGH, "threshold:knock=24", seed=1, margin=0, progress=interrupt)
    unbroken = scatlab.compare(HIGH, "threshold:knock=24", seed=1, margin=0, games=result.games)
    assert result.as_dict() == unbroken.as_dict() | {"interrupted": True, "caveats": result.all_caveats()}
    assert "Stopped early" in result.all_caveats()[0]


def test_ctrl_c_before_any_game_is_passed_on(monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(workers, "play_chunk", interrupted)
    with pytest.raises(KeyboardInterrupt):
        scatlab.compare(HIGH, LOW)


@pytest.mark.slow
def test_real_games_seldom_make_a_winner_of_an_agent_against_itself_on_other_deals():
    found = stopping.play(HIGH, HIGH, 0, paired=False, runs=60, margin=0.05)
    assert found.false_winners(0).mean() <= 0.05
    assert found.missed.mean() <= 0.05


@pytest.mark.slow
def test_pairing_saves_games():
    paired, unpaired = (stopping.play(HIGH, "threshold:knock=27", 0.009, paired=way, runs=10) for way in (True, False))
    assert unpaired.games.mean() > 1.3 * paired.games.mean()


def test_it_shows_as_a_table_in_a_notebook():
    result = scatlab.compare(HIGH, LOW, seed=1)
    assert result.summary.loc[0, ["low", "high"]].tolist() == list(result.ci95)
    assert "games each on the same deals" in result._repr_html_()


@pytest.mark.parametrize("margin", [0.007, "0.007", "0.7%", " 0.7 % "])
def test_a_margin_is_a_share_or_a_percentage(margin):
    result = scatlab.compare("tips", "tips", seed=1, margin=margin)
    assert result.margin == 0.007
    assert "within a margin of 0.7 percentage points" in result.finding()


def test_a_margin_that_looks_like_a_percentage_is_pointed_out():
    with pytest.warns(UserWarning, match=r"50 percentage points apart.*write 0\.5%"):
        assert scatlab.compare(HIGH, LOW, seed=1, margin=0.5).margin == 0.5


@pytest.mark.parametrize(("players", "seated"), [(None, ("tips", "random")), (4, ("tips", "random", "tips"))])
def test_a_mixed_field_gives_the_games_of_the_same_gauntlet(tmp_path, players, seated):
    result = scatlab.compare(HIGH, LOW, field=["tips", "random"], players=players, seed=1, out=tmp_path)
    assert (result.field, result.opponents) == ("tips + random", seated)
    gauntlet = {"agents": [HIGH, LOW], "field": ["tips", "random"], "players": players}
    expected = scatlab.experiment(gauntlet, seed=1, games=result.games)
    stored = scatlab.load(tmp_path)
    assert [cell.tally for cell in stored.cells] == [cell.tally for cell in expected.cells]
    assert stored.summary.query("role == 'subject'")["win_rate"].tolist() == [result.win_rate_a, result.win_rate_b]
    assert (stored.finding(), stored.difference(0, 1)) == (result.finding(), (result.difference, *result.ci95))


def test_a_stored_comparison_is_replaced_only_on_request_and_by_one_that_finished(tmp_path):
    first = scatlab.compare(HIGH, LOW, games=96, out=tmp_path)
    with pytest.raises(scatlab.ScatlabError, match="--overwrite"):
        scatlab.compare(LOW, HIGH, games=96, out=tmp_path)
    with pytest.raises(scatlab.ScatlabError, match="are unchanged"):
        scatlab.compare(lambda view: 1 / 0, HIGH, games=96, out=tmp_path, overwrite=True)
    assert scatlab.load(tmp_path).finding() == first.finding()
