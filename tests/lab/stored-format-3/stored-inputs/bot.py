import json
from pathlib import Path

KNOCK = json.loads(Path("limits.json").read_text())["knock"]


def steady(view, takes=False):
    if view.drawn:
        return max(view.throws, key=view.score_without)
    if "knock" in view.actions and view.score >= KNOCK:
        return "knock"
    return "take" if takes else "stock"
