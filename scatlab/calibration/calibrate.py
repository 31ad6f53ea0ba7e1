"""`scatlab.calibrate`: trains a Hint, tunes its strategy card and its levels, and keeps what is better."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scatlab import values
from scatlab.agents.builtin.card import STARTING_CARD, card_agent
from scatlab.calibration.card.tuning import tune_card
from scatlab.calibration.levels import find_slacks
from scatlab.calibration.matches import BASELINE, Gain, Trials
from scatlab.calibration.request import MAX_MINUTES, Checkpoint, Request, Verdict, read_field, read_sizes
from scatlab.calibration.train.backprop import random_network
from scatlab.calibration.train.equity_fit import first_standing
from scatlab.calibration.train.training import Trainer
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError
from scatlab.files import PathLike, expanded
from scatlab.folders import exclusively, make_folder, writing_in
from scatlab.game.rules import parse_rules
from scatlab.hint.net.hint_agent import NetworkAgent
from scatlab.hint.net.model import LEVELS, Model, load_model
from scatlab.registry import AgentLike, make_agent
from scatlab.threads import thread_count
from scatlab.values import read_seed

DEFAULT_MINUTES = 10
# Shares of the budget. The learning curve's is part of training's.
_TRAINING = 0.78
_CURVE = 0.02
_CARD = 0.08
_CHECK = 0.04
_LEVELS = 0.03
_REPORT = 0.06
_CURVE_POINTS = 20
_CHECKPOINT_SECONDS = 5.0
_CARD_PAGE = ".card.html"
_REPORT_PAGE = ".report.html"
_SURE = 2.0  # standard errors
# Streams of deals, apart from those of training.
_CURVE_DEALS, _CARD_DEALS, _CHECK_DEALS, _LEVEL_DEALS, _REPORT_DEALS = range(5)

Progress = Callable[[float, str], None]  # the share done, and what is going on


@dataclass(frozen=True)
class Calibration:
    """How a calibration went. `gain` is the new network's win rate less the earlier one's, on shared fresh deals."""

    model: Path
    seed: int
    positions: int
    network_replaced: bool
    card_replaced: bool
    gain: float | None
    gain_error: float | None  # one standard error
    card_page: Path
    report: Path | None


def _earlier_model(request: Request) -> Model | None:
    if not request.out.exists():
        return None
    model = load_model(request.out)
    if replace(model.rules, bus=False) != replace(request.rules, bus=False):
        raise ScatlabError(
            f"{request.out} holds a model for {model.rules}, not for {request.rules}: give its rules, or another file"
        )
    return model


def _check_pages_are_free(request: Request, report: bool) -> None:
    """A model's own pages follow it. Any other file of such a name is somebody's earlier result."""
    for page in map(request.beside, (_CARD_PAGE, _REPORT_PAGE) if report else (_CARD_PAGE,)):
        if page.is_dir() or (page.exists() and not request.out.exists()):
            raise ScatlabError(f"{page} already exists, and is in the way. Move it, or give the model another name.")


def _first_checkpoint(request: Request, earlier: Model | None) -> Checkpoint:
    seed = read_seed(request.seed)
    if request.from_scratch:
        slacks = dict.fromkeys(LEVELS, 0.0)
        start = Model(random_network(seed), first_standing(), STARTING_CARD, slacks, request.rules, 2, history=[])
    else:
        start = earlier or load_model()
    run = {"command": request.command(seed), "seed": seed, "field": [agent.label for agent in request.field]}
    most_players = max(*request.sizes, start.most_players if start.caveat(request.rules) is None else 0)
    history = [*start.history, {**run, "positions": 0, "curve": []}]
    return Checkpoint(replace(start, rules=request.rules, most_players=most_players, history=history), 0.0)


class _Calibrator:
    def __init__(self, request: Request, progress: Progress) -> None:
        self.request = request
        self.progress = progress
        self.earlier = _earlier_model(request)
        self.model, self.seconds, self.verdict = request.load_checkpoint() or _first_checkpoint(request, self.earlier)
        self.run = self.model.history[-1]
        self.budget = 60 * request.minutes

    def trials(self, deals: int) -> Trials:
        seed = int(np.random.default_rng([self.run["seed"], deals, 31]).integers(values.MAX_SEED))
        return Trials(self.request.rules, seed, self.request.threads)

    def core_seconds(self, share: float) -> float:
        return share * self.budget * self.request.threads

    def trained_share(self) -> float:
        wanted = self.request.positions
        return float(self.run["positions"] / wanted if wanted else self.seconds / (_TRAINING * self.budget))

    def add_curve_point(self, network: Array) -> None:
        trials = self.trials(_CURVE_DEALS)
        agents = [NetworkAgent("hint", network), *[make_agent(BASELINE)] * 3]
        wins = trials.wins(agents, trials.games_in(self.core_seconds(_CURVE) / _CURVE_POINTS, agents))
        self.run["curve"].append([self.run["positions"], int(wins.sum()), len(wins)])

    def keep(self, trainer: Trainer) -> None:
        self.model = replace(self.model, network=trainer.network(), standing=trainer.standing())
        self.request.save_checkpoint(Checkpoint(self.model, self.seconds))

    def train(self) -> None:
        request = self.request
        run = self.run
        with Trainer(self.model, request, seed=run["seed"], positions=run["positions"]) as trainer:
            trainer.warm_up()
            began = time.monotonic() - self.seconds
            saved_at = self.seconds
            try:
                while (share := self.trained_share()) < 1:
                    # Points are closer together early on, where the curve bends.
                    if share >= (len(run["curve"]) / _CURVE_POINTS) ** 2:
                        self.add_curve_point(trainer.network())
                    self.progress(_TRAINING * share, f"Training: {_curve_text(run['curve'])}")
                    trainer.step(share)
                    run["positions"] = trainer.positions
                    self.seconds = time.monotonic() - began
                    if self.seconds - saved_at > _CHECKPOINT_SECONDS:
                        saved_at = self.seconds
                        self.keep(trainer)
                self.add_curve_point(trainer.network())
            finally:
                if run["positions"]:
                    self.keep(trainer)

    def gain_over(self, rival: Model) -> Gain:
        """Against the field; or else against the rival itself, and against rule-based players."""
        old = NetworkAgent("earlier", rival.network)
        new = NetworkAgent("new", self.model.network)
        fields = self.request.field or (old, make_agent(BASELINE), card_agent(rival.card))
        tables = [[opponent] * (size - 1) for size in self.request.sizes for opponent in fields]
        results = []
        for number, opponents in enumerate(tables):
            self.progress(_TRAINING + _CHECK * number / len(tables), "Checking it on fresh deals")
            trials = self.trials(_CHECK_DEALS + 100 * (number + 1))
            games = trials.games_in(self.core_seconds(_CHECK) / (2 * len(tables)), [new, *opponents])
            results.append([trials.wins([agent, *opponents], games) for agent in (new, old)])
        return Gain.of(*np.concatenate(results, axis=1))

    def choose_network(self) -> tuple[Model, Gain | None]:
        """A stored model gives way only to a surely better one. The shipped one stays only if it is surely better."""
        rival = self.earlier or (None if self.request.from_scratch else load_model())
        if rival is None:
            return self.model, None
        gain = self.gain_over(rival)
        if self.earlier:
            wins = gain.mean > _SURE * gain.error
        else:
            wins = gain.mean >= -_SURE * gain.error or rival.caveat(self.request.rules) is not None
        return self.model if wins else rival, gain

    def store_the_best(self) -> Verdict:
        request = self.request
        start_card = (self.earlier or self.model).card
        model, gain = self.choose_network()
        card = tune_card(
            request.rules,
            request.field,
            seats=request.sizes,
            seed=self.trials(_CARD_DEALS).seed,
            seconds=_CARD * self.budget,
            start=start_card,
            threads=request.threads,
            progress=lambda share: self.progress(_TRAINING + _CHECK + _CARD * share, "Tuning the strategy card"),
        )
        network_replaced = model is self.model
        if model is not self.earlier:
            self.progress(_TRAINING + _CHECK + _CARD, "Setting the levels")
            slacks = find_slacks(model.network, self.trials(_LEVEL_DEALS), self.core_seconds(_LEVELS))
            model = replace(model, slacks=slacks, rules=request.rules)
        if model is not self.earlier or card != start_card:
            model = replace(model, card=card)
            model.save(request.out)
        verdict = Verdict(network_replaced, card != start_card, *(gain or (None, None)))
        request.save_checkpoint(Checkpoint(self.model, self.seconds, verdict))
        return verdict

    def finish(self, report: bool) -> Calibration:
        """Does whatever is left. The checkpoint goes last, so that a stop at any stage loses only that stage."""
        from scatlab.calibration.card.page import write_card_page

        request = self.request
        verdict = self.verdict
        if self.trained_share() < 1:
            self.train()
            verdict = None
        if verdict is None or self.earlier is None:
            verdict = self.store_the_best()
        write_card_page(load_model(request.out).card, request.rules, card_page := request.beside(_CARD_PAGE))
        page = self.write_report() if report else None
        request.checkpoint_path.unlink(missing_ok=True)
        return Calibration(request.out, self.run["seed"], self.run["positions"], *verdict, card_page, page)

    def write_report(self) -> Path:
        from scatlab.calibration.assess.assessment import assess

        assessment = assess(
            self.request.out,
            effort=self.core_seconds(_REPORT) / 60,
            seed=self.trials(_REPORT_DEALS).seed % 10**9,
            threads=self.request.threads,
            progress=lambda share, doing: self.progress(1 - _REPORT * (1 - share), doing),
        )
        assessment.report(path := self.request.beside(_REPORT_PAGE))
        return path


def _curve_text(curve: list[list[int]]) -> str:
    _, wins, games = curve[-1]
    return f"it wins {wins / games:.0%} against three {BASELINE}"


@contextmanager
def _claiming(model: Path) -> Iterator[None]:
    make_folder(model.parent)
    with exclusively(lock := model.with_name(f".{model.name}.lock"), model):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows keeps a file that is open
                lock.unlink()


def calibrate(
    out: PathLike,
    *,
    rules: object = None,
    minutes: float | str = DEFAULT_MINUTES,
    seed: int | str | None = None,
    field: AgentLike | Iterable[AgentLike] | None = None,
    players: int | str | Iterable[int | str] | None = None,
    from_scratch: bool = False,
    positions: int | str | None = None,
    threads: int | str | None = None,
    report: bool = True,
    progress: Progress | None = None,
) -> Calibration:
    """Calibrates a Hint and a strategy card for these rules, and writes them to the model file `out`.

    Training goes on from the model in `out`, or else from the shipped one, unless `from_scratch`. It plays against
    `field`, or else against itself and a mixed pool, at tables of the sizes in `players`. `positions` fixes the amount
    of training in place of the clock. After a stop or a crash, the same call finishes the work.
    """
    path = expanded(out)
    with writing_in(path.parent):
        if path.is_dir():
            raise ScatlabError(f"the model must be a file, and {path} is a folder")
    request = Request(
        out=path,
        rules=parse_rules(rules),
        field=read_field(field),
        sizes=read_sizes(players),
        minutes=values.number(minutes, "minutes", 0.01, MAX_MINUTES),
        positions=None if positions is None else values.whole(positions, "positions", 1, 10**12),
        from_scratch=from_scratch,
        threads=thread_count(threads),
        seed=None if seed is None else read_seed(seed),
    )
    with _claiming(path):
        _check_pages_are_free(request, report)
        return _Calibrator(request, progress or (lambda share, doing: None)).finish(report)
