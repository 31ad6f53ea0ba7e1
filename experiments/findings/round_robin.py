"""Every built-in agent against every other."""

from findings.figures import row_of
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.registry import BUILT_IN

TABLES = {2: "two players", 4: "four players"}


def section(runner: StudyRunner) -> str:
    results = runner.play("round-robin", frame="ratings")
    ratings = results.ratings()
    runner.expect("every built-in agent plays", set(ratings["agent"]) == set(BUILT_IN))

    order = ratings.query("players == 4")["agent"].tolist()
    rows = []
    for agent in order:
        row = {"Agent": f"`{agent}`"}
        for players, name in TABLES.items():
            found = row_of(ratings, agent=agent, players=players)
            rating = f"{found.rating:+z.0f} ({found.low:+z.0f} to {found.high:+z.0f})"
            row[f"Rating, {name}"] = rating.replace("-", "−")
            row[f"Games won, {name}"] = f"{found.win_rate:.1%}"
        rows.append(row)

    with runner.picture("round-robin", (11, 4)) as figure:
        for ax, players in zip(figure.subplots(1, 2), TABLES, strict=True):
            plots.head_to_head(results, ax, where={"players": players}).set_title(f"{players} players")

    last = results.population().query("players == 4 and generation == generation.max() and share >= 0.01")
    survivors = ", ".join(f"{row.share:.0%} `{row.agent}`" for row in last.itertuples())
    return runner.write("round-robin", order=order, ratings=rows, survivors=survivors)
