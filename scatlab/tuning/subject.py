"""The agent that is tuned, and which combinations of its parameters it will take."""

from collections.abc import Mapping
from itertools import islice, product

from scatlab.agents.base import Agent
from scatlab.errors import ScatlabError, note
from scatlab.lab.spec.agent_specs import AgentSpec
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.value_lists import Value, describe
from scatlab.registry import AgentLike, is_built_in, without_unused
from scatlab.tuning.parameters import Candidate, Range

_VALUES_CHECKED = 9
_MOST_CHOICES_CHECKED = 200


class Subject:
    def __init__(self, given: AgentLike, origins: Origins) -> None:
        self.as_given = AgentSpec(given, "agent", origins)
        self._given = given
        self._origins = origins
        self._specs: dict[str, AgentSpec] = {}
        self._refusals: dict[str, ScatlabError] = {}  # by combination

    def _resolved(self, parameters: Mapping[str, Value]) -> tuple[AgentSpec, Candidate]:
        if not isinstance(self._given, str):
            return self.as_given, dict(parameters)
        text, used = without_unused(self._given, parameters)
        if text == self._given:
            return self.as_given, used
        return self._specs.setdefault(text, AgentSpec(text, "agent", self._origins)), used

    def agent(self, parameters: Mapping[str, Value]) -> Agent:
        spec, used = self._resolved(parameters)
        return spec.agent(used)

    def usable(self, parameters: Mapping[str, Value]) -> Candidate | None:
        """Without the parameters of parts that are not chosen. None if the agent refuses the combination."""
        name = describe(parameters)
        if name in self._refusals:
            return None
        try:
            spec, used = self._resolved(parameters)
            spec.agent(used)
        except ScatlabError as error:
            self._refusals[name] = error
            return None
        return used

    def check(self, ranges: Mapping[str, Range]) -> None:
        """Refuses a parameter or a value that a built-in agent never takes, since that can only be a mistake."""
        if not (isinstance(self._given, str) and is_built_in(self._given)):
            return
        options = [span.listed[:: len(span.listed) - 1] if span.is_numeric else span.listed for span in ranges.values()]
        corners = [
            dict(zip(ranges, values, strict=True)) for values in islice(product(*options), _MOST_CHOICES_CHECKED)
        ]
        corners += [corners[0] | {key: value} for key, values in zip(ranges, options, strict=True) for value in values]
        for key, span in ranges.items():
            for value in span.spread(_VALUES_CHECKED):
                if not any(key in (self.usable(corner | {key: value}) or ()) for corner in corners):
                    self.agent(corners[0] | {key: value})  # which raises, unless the parameter is never used
                    self.as_given.agent({key: value})
        self._refusals.clear()

    def refused_everything(self) -> ScatlabError:
        first = next(iter(self._refusals.values()))
        return ScatlabError(f"the ranges: the agent refused every combination that was tried. The first: {first}")

    def note_refusals(self) -> None:
        for name, error in islice(self._refusals.items(), 1):
            reason = str(error).partition("\n")[0]
            note(
                f"The agent refused {len(self._refusals):,} of the combinations, which were left out. "
                f"For {name}: {reason}"
            )
