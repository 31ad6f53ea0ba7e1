"""The stages of a calibration: training, the check against the earlier model, the card, the levels and the pages."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from scatlab import values
from scatlab.agents.builtin.card import STARTING_CARD, card_agent
from scatlab.calibration.card.tuning import tune_card
from scatlab.calibration.keeping import (
    EARLIER,
    SHIPPED,
    STARTING,
    Checkpoint,
    Kept,
    comparison_text,
    load_checkpoint,
    replaces,
    save_checkpoint,
)
from scatlab.calibration.levels import note_levels_out_of_reach, set_levels, with_wins
from scatlab.calibration.matches import BASELINE, Matches, field_text
from scatlab.calibration.request import Request
from scatlab.calibration.train.equity_fit import first_equity
from scatlab.calibration.train.growing import random_network
from scatlab.calibration.train.training import Trainer
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError, note
from scatlab.game.rules import MIN_SEATS, parse_rules
from scatlab.hint.agents.hint import NetworkAgent
from scatlab.hint.net.model import LEVELS, LEVELS_FIELD, USUAL_PLAYERS, Level, Levels, Model, Run, load_model
from scatlab.hint.net.weights import Weights
from scatlab.registry import make_agent
from scatlab.stats import Z95, Estimate, paired_difference

CARD_PAGE = ".card.html"
REPORT_PAGE = ".report.html"
# Shares of the budget. The learning curve's is part of training's.
_TRAINING = 0.78
_CURVE = 0.02
_CARD = 0.08
_CHECK = 0.04
_LEVELS = 0.03
_REPORT = 0.06
_CURVE_POINTS = 20
_CHECKPOINT_SECONDS = 5.0
# Levels that were asked for get this many seconds of one core, whatever the budget. Only a slow field needs them all.
_ASKED_LEVELS_SECONDS = 90.0
# Streams of deals, apart from those of training.
_CURVE_DEALS, _CARD_DEALS, _CHECK_DEALS, _LEVEL_DEALS, _REPORT_DEALS = range(5)

Progress = Callable[[float, str], None]  # the share done, and what is going on


def _earlier_model(request: Request) -> Model | None:
    if not request.out.exists():
        return None
    model = load_model(request.out)
    # Setting only the levels under house rules leaves a model whose network is still for other rules.
    last_asked = [parse_rules(run["rules"]) for run in model.history[-1:] if run["rules"] is not None]
    if replace(request.rules, bus=False) not in [replace(rules, bus=False) for rules in (model.rules, *last_asked)]:
        raise ScatlabError(
            f"{request.out} holds a model for {model.rules}, not for {request.rules}: give its rules, or another file"
        )
    return model


def _new_run(request: Request, seed: int) -> Run:
    """The entry of this calibration in the model's history, before any training."""
    field = [agent.label for agent in request.field]
    against = field_text(field, request.players) if field else field_text([BASELINE], USUAL_PLAYERS)
    return {
        "command": request.command(seed),
        "seed": seed,
        "field": field,
        "rules": request.rules.changes(),
        "positions": 0,
        "curve": [],
        "curve_against": against,
    }


def _first_checkpoint(request: Request, start: Model | None) -> Checkpoint:
    seed = values.read_seed(request.seed)
    if start is None:
        start = Model(
            weights=Weights.of(random_network(seed)),
            equity=first_equity(),
            card=STARTING_CARD,
            levels=Levels({name: Level(0.0, target) for name, target in LEVELS.items()}),
            rules=request.rules,
            most_players=MIN_SEATS,
            history=[],
        )
    most_players = max(*request.sizes, start.most_players if start.caveat(request.rules) is None else 0)
    history = [*start.history, _new_run(request, seed)]
    return Checkpoint(replace(start, rules=request.rules, most_players=most_players, history=history), 0.0)


def _matches(request: Request, seed: int, deals: int) -> Matches:
    own_seed = int(np.random.default_rng([seed, deals, 31]).integers(values.MAX_SEED))
    return Matches(request.rules, own_seed, request.threads)


def _asked_levels(request: Request, targets: dict[str, float], network: Array, seed: int) -> Levels:
    field = request.field or [make_agent(LEVELS_FIELD)]
    matches = _matches(request, seed, _LEVEL_DEALS)
    levels = set_levels(network, targets, field, request.players, matches, _ASKED_LEVELS_SECONDS)
    note_levels_out_of_reach(levels)
    return levels


def set_levels_alone(request: Request, targets: dict[str, float]) -> Model:
    """Changes nothing else in the model, which is the starting one if the file is new."""
    model = _earlier_model(request) or load_model(request.start)
    if caveat := model.caveat(request.rules, request.players):
        note(caveat)
    seed = values.read_seed(request.seed)
    levels = _asked_levels(request, targets, model.network, seed)
    model = with_wins(model, replace(_matches(request, seed, _REPORT_DEALS), rules=model.rules), _ASKED_LEVELS_SECONDS)
    model = replace(model, levels=levels, history=[*model.history, _new_run(request, seed)])
    model.save(request.out)
    return model


class Calibrator:
    def __init__(self, request: Request, progress: Progress) -> None:
        self.request = request
        self.progress = progress
        self.earlier = _earlier_model(request)
        self.origin = None if request.from_scratch else self.earlier or load_model(request.start)
        checkpoint = load_checkpoint(request) or _first_checkpoint(request, self.origin)
        self.model = checkpoint.model
        self.stored = self.earlier or self.model  # what the file holds, once there is a verdict
        self.seconds = checkpoint.seconds
        self.verdict = checkpoint.verdict
        self.run = self.model.history[-1]
        self.budget = 60 * request.minutes

    def matches(self, deals: int) -> Matches:
        return _matches(self.request, self.run["seed"], deals)

    def core_seconds(self, share: float) -> float:
        return share * self.budget * self.request.threads

    def trained_share(self) -> float:
        wanted = self.request.positions
        return float(self.run["positions"] / wanted if wanted else self.seconds / (_TRAINING * self.budget))

    def add_curve_point(self, network: Array) -> None:
        request = self.request
        matches = self.matches(_CURVE_DEALS)
        hint = NetworkAgent("hint", network)
        field = request.field or [make_agent(BASELINE)]
        players = request.players if request.field else USUAL_PLAYERS
        games = matches.games_against(self.core_seconds(_CURVE) / _CURVE_POINTS, hint, field, players)
        wins = matches.wins_against(hint, field, players, games)
        self.run["curve"].append((self.run["positions"], int(wins.sum()), len(wins)))

    def training_text(self) -> str:
        _, wins, games = self.run["curve"][-1]
        return f"Training: it wins {wins / games:.0%} against {self.run['curve_against']}"

    def keep(self, trainer: Trainer) -> None:
        network = trainer.network()
        self.model = replace(self.model, weights=Weights.of(network), equity=network["equity"])
        save_checkpoint(self.request, Checkpoint(self.model, self.seconds))

    def train(self) -> None:
        request = self.request
        run = self.run
        trainer = Trainer(self.model, request, seed=run["seed"], positions=run["positions"], origin=self.origin)
        with closing(trainer):
            trainer.warm_up()
            began = time.monotonic() - self.seconds
            saved_at = self.seconds
            try:
                while (share := self.trained_share()) < 1:
                    # Points are closer together early on, where the curve bends.
                    if share >= (len(run["curve"]) / _CURVE_POINTS) ** 2:
                        self.add_curve_point(trainer.network())
                    self.progress(_TRAINING * share, self.training_text())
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

    def gain_over(self, rival: Model) -> Estimate:
        """Against the field; or else against the rival itself, and against rule-based players."""
        old = NetworkAgent("earlier", rival.network)
        new = NetworkAgent("new", self.model.network)
        fields = self.request.field or (old, make_agent(BASELINE), card_agent(rival.card))
        tables = [[opponent] * (size - 1) for size in self.request.sizes for opponent in fields]
        results = []
        for number, opponents in enumerate(tables):
            self.progress(_TRAINING + _CHECK * number / len(tables), "Checking it on fresh deals")
            matches = self.matches(_CHECK_DEALS + 100 * (number + 1))
            games = matches.games_in(self.core_seconds(_CHECK) / (2 * len(tables)), [new, *opponents])
            results.append([matches.wins([agent, *opponents], games) for agent in (new, old)])
        return paired_difference(*np.concatenate(results, axis=1))

    def choose_network(self) -> tuple[Model, Estimate | None]:
        rival = self.earlier or self.origin
        if rival is None:
            return self.model, None
        gain = self.gain_over(rival)
        other_rules = rival.caveat(self.request.rules) is not None
        return self.model if replaces(gain, self.compared_with(), other_rules) else rival, gain

    def compared_with(self) -> str:
        return EARLIER if self.earlier else STARTING if self.request.start else SHIPPED

    def tuned_card(self, start: dict[str, object]) -> dict[str, object]:
        request = self.request
        return tune_card(
            request.rules,
            request.field,
            seats=request.sizes,
            seed=self.matches(_CARD_DEALS).seed,
            seconds=_CARD * self.budget,
            start=start,
            threads=request.threads,
            progress=lambda share: self.progress(_TRAINING + _CHECK + _CARD * share, "Tuning the strategy card"),
        )

    def new_levels(self, network: Array) -> Levels:
        """Those asked for; or else the model's earlier ones, set again for this network."""
        request = self.request
        self.progress(_TRAINING + _CHECK + _CARD, "Setting the levels")
        if request.levels:
            return _asked_levels(request, request.levels, network, self.run["seed"])
        earlier = self.stored.levels
        field = request.field
        if earlier.field == (LEVELS_FIELD,):
            field = (make_agent(LEVELS_FIELD),)
        elif earlier.field != tuple(agent.label for agent in field):
            against = field_text(earlier.field, earlier.players)
            note(f"The levels were set against {against}, and are not measured again. --levels sets them anew.")
            unmeasured = {name: level._replace(games=0, wins=0) for name, level in earlier.by_name.items()}
            return earlier._replace(by_name=unmeasured)
        matches = self.matches(_LEVEL_DEALS)
        return set_levels(network, earlier.targets, field, earlier.players, matches, self.core_seconds(_LEVELS))

    def store_the_best(self) -> Kept:
        request = self.request
        start_card = self.stored.card
        model, gain = self.choose_network()
        network_replaced = model is self.model
        card = start_card if request.keep_card else self.tuned_card(start_card)
        if model is not self.earlier or request.levels:
            model = replace(model, levels=self.new_levels(model.network), rules=request.rules)
        if model is not self.earlier or card != start_card:
            seconds = self.core_seconds(_LEVELS / 10)
            self.stored = with_wins(replace(model, card=card), self.matches(_REPORT_DEALS), seconds)
            self.stored.save(request.out)
        mean, error = (gain.value, gain.margin / Z95) if gain else (None, None)
        verdict = Kept(network_replaced, card != start_card, mean, error, self.compared_with())
        save_checkpoint(request, Checkpoint(self.model, self.seconds, verdict))
        return verdict

    def finish(self, report: bool) -> Kept:
        """Does whatever is left. The checkpoint goes last, so that a stop at any stage loses only that stage."""
        from scatlab.calibration.card.page import write_card_page

        request = self.request
        verdict = self.verdict
        if self.trained_share() < 1:
            self.train()
            verdict = None
        if verdict is None or self.earlier is None:
            verdict = self.store_the_best()
        write_card_page(self.stored.card, request.rules, request.beside(CARD_PAGE))
        if report:
            self.write_report(verdict, request.beside(REPORT_PAGE))
        request.checkpoint.unlink(missing_ok=True)
        return verdict

    def write_report(self, verdict: Kept, path: Path) -> None:
        from scatlab.calibration.assess.assessment import assess_model

        assessment = assess_model(
            self.stored,
            self.request.out.name,
            {},
            self.request.field,
            minutes=float(f"{self.core_seconds(_REPORT) / 60:.2g}"),
            seed=self.matches(_REPORT_DEALS).seed % 10**9,
            threads=self.request.threads,
            progress=lambda share, doing: self.progress(1 - _REPORT * (1 - share), doing),
        )
        replace(assessment, comparison=comparison_text(verdict, self.run["field"])).report(path)
