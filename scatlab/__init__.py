"""A simulation and strategy lab for the card game 31.

The names in `__all__` are the public API. They load on first use, so that `scatlab --help` needs no numba or pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from scatlab import plots as plots
    from scatlab.agents.user import batch_agent as batch_agent
    from scatlab.agents.views import Batch as Batch
    from scatlab.agents.views import View as View
    from scatlab.errors import ScatlabError as ScatlabError
    from scatlab.game.cards import Card as Card
    from scatlab.game.rules import Rules as Rules
    from scatlab.hint.advisor import Hint as Hint
    from scatlab.hint.assessment import Assessment as Assessment
    from scatlab.hint.assessment import assess as assess
    from scatlab.hint.calibration import Calibration as Calibration
    from scatlab.hint.calibration import calibrate as calibrate
    from scatlab.hint.reviews import review as review
    from scatlab.lab.comparison import Comparison as Comparison
    from scatlab.lab.comparison import compare as compare
    from scatlab.lab.experiments import experiment as experiment
    from scatlab.lab.experiments import sweep as sweep
    from scatlab.lab.playing import Stopped as Stopped
    from scatlab.lab.replays import load_records as load_records
    from scatlab.lab.replays import replay as replay
    from scatlab.lab.results import Results as Results
    from scatlab.lab.store import load as load
    from scatlab.lab.tournament import run as run

_HOMES = {
    "Assessment": "scatlab.hint.assessment",
    "Batch": "scatlab.agents.views",
    "Calibration": "scatlab.hint.calibration",
    "Card": "scatlab.game.cards",
    "Comparison": "scatlab.lab.comparison",
    "Hint": "scatlab.hint.advisor",
    "Results": "scatlab.lab.results",
    "Rules": "scatlab.game.rules",
    "ScatlabError": "scatlab.errors",
    "Stopped": "scatlab.lab.playing",
    "View": "scatlab.agents.views",
    "assess": "scatlab.hint.assessment",
    "batch_agent": "scatlab.agents.user",
    "calibrate": "scatlab.hint.calibration",
    "compare": "scatlab.lab.comparison",
    "experiment": "scatlab.lab.experiments",
    "load": "scatlab.lab.store",
    "load_records": "scatlab.lab.replays",
    "replay": "scatlab.lab.replays",
    "review": "scatlab.hint.reviews",
    "run": "scatlab.lab.tournament",
    "sweep": "scatlab.lab.experiments",
}
__all__ = [*_HOMES, "plots"]


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("scatlab.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'scatlab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
