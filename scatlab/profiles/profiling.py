"""`scatlab.profile`: the habits of the people in a log, and the agent `player` fitted to them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scatlab.engine.layout import KNOCK, STOCK, Array
from scatlab.errors import ScatlabError, keeping_notes, note
from scatlab.files import STDIN, PathLike, expanded
from scatlab.folders import claimed_file
from scatlab.game.logs import Log, LogLike, plain_name
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.net.model import ModelLike, load_model
from scatlab.pages.commands import command
from scatlab.pages.content import Block, Page
from scatlab.pages.result import ReportedResult, json_rows
from scatlab.profiles import habits, page
from scatlab.profiles.file import Person, Players, typed_name
from scatlab.profiles.fitting import chances, fit_crowd, fit_person
from scatlab.profiles.habits import EVERYONE, Row
from scatlab.profiles.layout import KNOCKING, QUESTIONS
from scatlab.profiles.observing import Observed, observe

HELD_OUT = 5  # every fifth hand is kept out of a first fit, to test it on
_FEW_HANDS = 200
_TABLES = ("players", "habits", "knocks", "takes", "mistakes", "predictions")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Profile(ReportedResult):
    """What `profile` returns. Each table starts with `name`, and `low` and `high` bound a 95% interval."""

    log: str
    command: str
    hands: int
    file: Path | None  # of the fitted players, if they were written
    players: pd.DataFrame
    habits: pd.DataFrame
    knocks: pd.DataFrame
    takes: pd.DataFrame
    mistakes: pd.DataFrame
    predictions: pd.DataFrame

    def finding(self) -> str:
        """What the crowd should change, in one sentence."""
        return page.finding(self)

    def _details(self) -> Iterator[Block]:
        return page.details(self)

    def _page(self) -> Page:
        return page.page(self)

    def _json(self) -> dict[str, Any]:
        tables = {name: json_rows(getattr(self, name)) for name in _TABLES}
        return {"hands": self.hands, "out": self.file and str(self.file), **tables}


def _by_person(choices: Sequence[Array], people: int) -> Iterator[list[Array]]:
    for person in range(people):
        yield [asked[asked["person"] == person] for asked in choices]


def _held_out(choices: Sequence[Array], held_out: bool) -> list[Array]:
    return [asked[(asked["hand"] % HELD_OUT == 0) == held_out] for asked in choices]


def _predictions(choices: Sequence[Array], own: Array, crowd: Array) -> Iterator[Row]:
    """How often the likeliest answer of each fit, and the Hint's move, was the one chosen."""
    parts = []
    for question, asked in enumerate(choices):
        hinted = np.where(asked["hinted"] == KNOCK, KNOCK, STOCK) if question == KNOCKING else asked["hinted"]
        guesses = [chances(asked, question, weights).argmax(axis=1) for weights in (own, crowd)]
        parts.append(np.column_stack([asked["hand"], *(guess == asked["chosen"] for guess in (*guesses, hinted))]))
    for name, part in zip(("all", *QUESTIONS), (np.concatenate(parts), *parts), strict=True):
        hands, own_right, crowd_right, hint_right = part.T
        others = {"crowd": habits.share(crowd_right, hands)["share"], "hint": habits.share(hint_right, hands)["share"]}
        yield {"question": name, "choices": len(part), **habits.share(own_right, hands), **others}


def _summary(choices: Sequence[Array], prediction: Row) -> Row:
    return {
        **habits.cost(choices, choices),
        **habits.best_change(choices),
        "predicted": prediction["share"],
        "predicted_low": prediction["low"],
        "predicted_high": prediction["high"],
    }


def _rows(choices: Sequence[Array], tested: Array, tested_crowd: Array, facts: Row) -> dict[str, list[Row]]:
    """One player's rows of each table. `tested` are the weights that were fitted without the held-out hands."""
    predictions = list(_predictions(_held_out(choices, True), tested, tested_crowd))
    return {
        "players": [{"hands": facts["hands"], **_summary(choices, predictions[0]), "agent": facts["agent"]}],
        "habits": list(habits.habits(choices)),
        "knocks": list(habits.knocks(choices)),
        "takes": list(habits.takes(choices)),
        "mistakes": list(habits.mistakes(choices)),
        "predictions": predictions,
    }


def _agent(file: Path | None, name: str | None) -> str | None:
    if file is None:
        return None
    return f"player:file={file}" if name is None else f"player:file={file},name={typed_name(name)}"


def _study(
    observed: Observed, file: Path | None, progress: Callable[[float, str], None]
) -> tuple[Person, dict[str, Person], dict[str, Any]]:
    """The crowd, the people, and the tables: the crowd first, and then those with the most hands."""
    progress(0.5, "Fitting the crowd")
    tested_crowd, tested_priors = fit_crowd(_held_out(observed.choices, False))
    crowd, priors = fit_crowd(observed.choices)
    facts = {"hands": observed.hand_count, "agent": _agent(file, None)}
    rows = {EVERYONE: _rows(observed.choices, tested_crowd, tested_crowd, facts)}
    people = {}
    for number, choices in enumerate(_by_person(observed.choices, len(observed.names))):
        progress(0.6 + 0.4 * number / len(observed.names), f"Fitting player {number + 1:,} of {len(observed.names):,}")
        name = observed.names[number]
        people[name] = Person(observed.hands[number], fit_person(choices, priors))
        tested = fit_person(_held_out(choices, False), tested_priors)
        rows[name] = _rows(choices, tested, tested_crowd, {"hands": people[name].hands, "agent": _agent(file, name)})
    order = [EVERYONE, *sorted(people, key=lambda name: (-people[name].hands, name))]
    tables = {table: [{"name": name, **row} for name in order for row in rows[name][table]] for table in _TABLES}
    return Person(observed.hand_count, crowd), people, {name: pd.DataFrame(table) for name, table in tables.items()}


def _claimed(out: PathLike, log: Log, overwrite: bool) -> AbstractContextManager[Path]:
    if "," in str(out):
        raise ScatlabError(f"{out}: the agent player:file=… cannot name a file with a comma in it. Choose another.")
    if any(expanded(file).resolve() == expanded(out).resolve() for file in log.files):
        raise ScatlabError(f"{out} is the log itself. Choose another file for the fitted players.")
    return claimed_file(out, overwrite)


@keeping_notes()
def profile(
    log: LogLike,
    *,
    out: PathLike | None = None,
    without: str | Iterable[str] = (),
    skip_bad: bool = False,
    model: ModelLike = None,
    overwrite: bool = False,
    progress: Callable[[float, str], None] | None = None,
) -> Profile:
    """Sets each player in a log beside the Hint, and fits the agent `player` to them and to the whole crowd.

    The fitted players are written to `out`, if it is given. `without` names players to leave out, such as the game's
    own bots. `progress` is called with the share of the work done and what is going on.
    """
    source = Log(log, skip_bad=skip_bad)
    with nullcontext() if out is None else _claimed(out, source, overwrite) as file:
        left_out = [plain_name(name) for name in ([without] if isinstance(without, str) else without)]
        hint_model = load_model(model)
        tell = progress or (lambda share, doing: None)
        observed = observe(source, Advisor(hint_model), without=left_out, progress=tell)
        if EVERYONE in observed.names:
            raise ScatlabError(
                f"a player is called {EVERYONE}, which is the name of the crowd's rows. Rename the player."
            )
        if not observed.names:
            note(f"No record in {source} names its players in 'agents', so only the crowd is described.")
        if observed.hand_count < _FEW_HANDS:
            note(f"The log has under {_FEW_HANDS} hands, so the fitted players are only rough likenesses.")
        # The matrices are small. On a busy machine, sharing them among threads makes the fit many times slower.
        with threadpool_limits(1, "blas"):
            crowd, people, tables = _study(observed, file, tell)
        if file:
            needs_hint = any(person.needs_hint for person in (crowd, *people.values()))
            Players(crowd, people, hint_model if needs_hint else None).save(file)
    again = command("profile", source.given or STDIN, out=out, model=model, without=left_out, skip_bad=skip_bad)
    return Profile(log=str(source), command=again, hands=observed.hand_count, file=file, **tables)
