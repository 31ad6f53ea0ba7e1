"""Every built-in agent against every other."""

from findings.figures import row_of
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.registry import BUILT_IN


def section(runner: StudyRunner) -> str:
    results = runner.play("round-robin", frame="ratings")
    ratings = results.ratings()
    population = results.population()
    runner.expect("every built-in agent plays", set(ratings["agent"]) == set(BUILT_IN))
    order = ratings.query("players == 4")["agent"].tolist()
    rows = []
    for agent in order:
        rows.append({"Agent": f"`{agent}`"})
        for players, name in ((2, "Heads-up"), (4, "Tables of four")):
            row = row_of(ratings, agent=agent, players=players)
            rows[-1][f"{name}: rating"] = f"{row.rating:+z.0f} ({row.low:+z.0f} to {row.high:+z.0f})".replace("-", "−")
            rows[-1][f"{name}: games won"] = f"{row.win_rate:.1%}"
    with runner.picture("round-robin", (11, 4)) as figure:
        for ax, players in zip(figure.subplots(1, 2), (2, 4), strict=True):
            plots.head_to_head(results, ax, where={"players": players}).set_title(f"{players} players")
    last = population[(population["generation"] == population["generation"].max()) & (population["players"] == 4)]
    survivors = {row.agent: row.share for row in last.itertuples() if row.share >= 0.01}
    return runner.write("round-robin", order=order, ratings=rows, survivors=survivors)
