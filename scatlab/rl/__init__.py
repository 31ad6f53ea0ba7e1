"""31 for reinforcement learning: a PettingZoo environment, and many tables at once on the fast engine."""

from typing import Any

from scatlab.errors import ScatlabError
from scatlab.game.rules import RulesLike
from scatlab.rl.batched import BatchEnv, Step
from scatlab.rl.encoding import as_agent

__all__ = ["BatchEnv", "Step", "as_agent", "env"]


def env(*, players: int = 4, rules: RulesLike = None, render_mode: str | None = None, history: bool = False) -> Any:
    """A whole game as a PettingZoo AEC environment with action masks. It needs the extra `rl`.

    With `history`, each observation also holds the hand's whole public history.
    """
    try:
        from pettingzoo.utils import OrderEnforcingWrapper

        from scatlab.rl.aec import ThirtyOneEnv
    except ModuleNotFoundError as error:
        raise ScatlabError(f"this needs {error.name}: in scatlab's folder, run pip install '.[rl]'") from None
    return OrderEnforcingWrapper(ThirtyOneEnv(players, rules, render_mode, history))
