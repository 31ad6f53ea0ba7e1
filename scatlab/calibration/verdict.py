"""Whether a newly trained network replaces the one before it, and how that is said."""

from collections.abc import Sequence
from typing import NamedTuple

from scatlab.stats import Estimate

EARLIER = "earlier"  # the model that was in the file
SHIPPED = "shipped"
STARTING = "starting"  # one that was named to start from, and stays in its own file


class Verdict(NamedTuple):
    """What was kept; see `Calibration`."""

    network_replaced: bool
    card_replaced: bool
    gain: float | None
    gain_error: float | None
    compared_with: str = EARLIER


def replaces(gain: Estimate, compared_with: str, other_rules: bool) -> bool:
    """A user's model gives way only to a surely better one. The shipped one gives way more easily: nothing is lost."""
    least_gain = gain.low if compared_with == EARLIER else gain.value
    return other_rules or compared_with == STARTING or least_gain > 0


def comparison_text(verdict: Verdict, field: Sequence[str]) -> str | None:
    """How the new network did against the one before it, and which of them is in the model."""
    if verdict.gain is None or verdict.gain_error is None:
        return None
    other = f"the {verdict.compared_with} one"
    gain = Estimate.around(verdict.gain, verdict.gain_error).points
    spec = ".1f" if gain.margin >= 0.2 else ".2f"
    if gain.low > 0:
        word, lead = "stronger than", f"is {gain.in_words(spec, 'points higher')}"
    elif gain.high < 0:
        word, lead = "weaker than", f"is {(-gain).in_words(spec, 'points lower')}"
    else:
        word, lead = "level with", f"differs by {gain.in_words('+' + spec, 'points')}"
    against = ", ".join(field) or "strong and simple opponents"
    found = f"The new Hint is {word} {other}: against {against} its win rate {lead}."
    if not verdict.network_replaced:
        return f"{found} The model keeps {other}. More --minutes may help."
    if verdict.gain > 0 or verdict.compared_with == STARTING:
        return f"{found} The model holds the new one."
    return f"{found} The model holds the new one, because its chances of winning were learnt under your rules."
