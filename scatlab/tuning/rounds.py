"""Plays the rounds of a tuning and stores them, so that a tuning that was stopped can go on where it was.

The search depends only on its seed and on the win rates so far. So to resume, it simply starts again, and is answered
from the stored rounds until those run out.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from scatlab.errors import notes_so_far
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.workers import Workers
from scatlab.lab.spec.table import Table
from scatlab.lab.spec.value_lists import Value
from scatlab.lab.stats.differences import paired
from scatlab.stats import MISS
from scatlab.tuning.file import TuningStore
from scatlab.tuning.result import Tuning
from scatlab.tuning.trials import SEARCH_STAGES, Round, Stage, Trial, round_seed

Parameters = Mapping[str, Value]
_SECONDS_BETWEEN_SAVES = 1.0


class Rounds:
    def __init__(
        self,
        stored: Tuning,
        table_for: Callable[[Parameters], Table],
        workers: Workers,
        store: TuningStore | None,
        progress: Callable[[float, float], None] | None,
    ) -> None:
        self._stored = stored
        self._table_for = table_for
        self._workers = workers
        self._store = store
        self._progress = progress
        self._played: list[Round] = []
        self._games_done = 0
        self._saved_at = time.monotonic()

    def play(self, stage: Stage, candidates: Sequence[Parameters], games: float, scanned: str = "") -> Round:
        """Shares the games among the candidates, who all get the same deals."""
        block = seating.block_size(self._stored.players)
        games_each = block * max(1, int(games / len(candidates) / block))
        seed = round_seed(self._stored.seed, len(self._played))
        trials = self._stored_trials(stage, candidates, games_each)
        self._played.append(Round(stage, tuple(trials), scanned))
        self._games_done += games_each * len(trials)

        missing = candidates[len(trials) :]
        tournaments = [Chunk.of(self._table_for(parameters), seed, games_each) for parameters in missing]
        first = None
        with closing(self._workers.counts(tournaments)) as results:
            for parameters, counts in zip(missing, results, strict=True):
                gain = None
                if first is None:
                    first = counts
                elif stage not in SEARCH_STAGES:
                    # The report picks out a scan's worst and best values, so its intervals must all hold at once.
                    gain = paired(counts, first, MISS / (len(candidates) - 1))
                if self._store:
                    self._store.samples[len(self._played) - 1, len(self._played[-1].trials)] = counts.samples
                self._add(Trial(parameters, counts.games, counts.wins, gain))
        return self._played[-1]

    def _stored_trials(self, stage: Stage, candidates: Sequence[Parameters], games_each: int) -> list[Trial]:
        """Those of the next round that were played before the tuning was stopped."""
        number = len(self._played)
        if number >= len(self._stored.rounds) or self._stored.rounds[number].stage != stage:
            return []
        trials = []
        for trial, parameters in zip(self._stored.rounds[number].trials, candidates, strict=False):
            if trial.parameters != parameters or trial.games != games_each:
                break  # another version of the optimiser's library may ask for other candidates
            trials.append(trial)
        # Pairing needs the first trial's games one by one, and those are not stored.
        return trials if stage in SEARCH_STAGES or len(trials) == len(candidates) else []

    def _add(self, trial: Trial) -> None:
        current = self._played[-1]
        self._played[-1] = current._replace(trials=(*current.trials, trial))
        self._games_done += trial.games
        if self._store and time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES:
            self._store.save(self.so_far())
            self._saved_at = time.monotonic()
        if self._progress:
            self._progress(self._games_done, max(self._games_done, self._stored.games))

    def so_far(self) -> Tuning:
        """Until the stored rounds have all been gone through again, they are the most that is known."""
        played = replace(self._stored, rounds=tuple(self._played))
        return max(played, self._stored, key=lambda tuning: tuning.games_played)

    def finish(self, agent: str) -> Tuning:
        caveats = notes_so_far(*self._stored.caveats)
        finished = replace(self._stored, rounds=tuple(self._played), agent=agent, caveats=caveats)
        if self._store:
            self._store.save(finished)
        if self._progress:
            self._progress(self._games_done, self._games_done)
        return finished
