"""A simulation and strategy lab for the card game 31.

The names in `__all__` are the public API. They load on first use, so that `scatlab --help` needs no numba or pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from scatlab.agents.views import Batch as Batch
    from scatlab.agents.views import View as View
    from scatlab.agents.user import batch_agent as batch_agent
    from scatlab.errors import ScatlabError as ScatlabError
    from scatlab.game.cards import Card as Card
    from scatlab.game.rules import Rules as Rules

_HOMES = {
    "Batch": "scatlab.agents.views",
    "Card": "scatlab.game.cards",
    "Rules": "scatlab.game.rules",
    "ScatlabError": "scatlab.errors",
    "View": "scatlab.agents.views",
    "batch_agent": "scatlab.agents.user",
    "run": "scatlab.lab.tournament",
    "Results": "scatlab.lab.results",
    "Stopped": "scatlab.lab.playing",
    "load": "scatlab.lab.store",
    "experiment": "scatlab.lab.experiments",
    "sweep": "scatlab.lab.experiments",
    "compare": "scatlab.lab.comparison",
    "replay": "scatlab.lab.replays",
    "load_records": "scatlab.lab.replays",
    "Hint": "scatlab.hint.advisor",
    "review": "scatlab.hint.reviews",
    "assess": "scatlab.hint.assessment",
    "calibrate": "scatlab.hint.calibration",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scatlab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
