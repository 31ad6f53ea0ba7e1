import json
from pathlib import Path

import draws

KNOCK = json.loads((Path(__file__).parent / "limits.json").read_text())["knock"]


def steady(view, gain=3):
    if view.drawn:
        return max(view.throws, key=view.score_without)
    if "knock" in view.actions and view.score >= KNOCK and view.random < 0.9:
        return "knock"
    return "take" if draws.best_gain(view) >= gain else "stock"
