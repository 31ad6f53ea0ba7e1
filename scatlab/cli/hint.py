import sys
from typing import Any

import click

from scatlab.cli.options import Command, json_option, model_option, print_json, rule_option, situation_options, tell
from scatlab.cli.process import collecting_seldom
from scatlab.errors import ScatlabError
from scatlab.game.cards import parse_card
from scatlab.game.rules import Rules
from scatlab.hint.advice.phrases import move_in_words


def level_option(command: Command) -> Command:
    """Passes `level: str`."""
    help_text = "The expert also estimates the other hands and looks ahead, so it is slower.  [default: best]"
    return click.option("--level", default="best", metavar="best|expert", help=help_text)(command)


@click.command("export")
@click.argument("folder", metavar="DIR")
@model_option
@click.option("--card", is_flag=True, help="Write only the strategy card, without the network.")
@click.option("--overwrite", is_flag=True, help="Replace the files of an earlier export.")
@json_option
def export(folder: str, model: str | None, card: bool, overwrite: bool, as_json: bool) -> None:
    """Write the Hint as JavaScript in DIR, to ship in a game.

    DIR/hint.js is the network in one script, and DIR/hint.mjs is the same as an ES module. DIR/card.js is the strategy
    card: a little weaker, but small enough to read and port, and it needs no log of the turns.
    DIR/phrases.en.json holds every word of the reasons, for translation. Open DIR/example.html to try them.
    """
    from scatlab.hint.export.module import CARD, EXAMPLE, SCRIPT, export_module
    from scatlab.hint.net.model import load_model

    module = export_module(load_model(model), folder, card=card, overwrite=overwrite)
    if as_json:
        print_json({"module": str(module)})
        return
    if not card:
        click.echo(f"Wrote {module.with_name(SCRIPT)}: the network in one script, which defines scatlab.hint.")
        click.echo(f"Wrote {module}: the same as an ES module. It needs the folder hint beside it.")
    click.echo(f"Wrote {module.with_name(CARD)}: the strategy card in one small script, which defines scatlab.card.")
    click.echo(f"Open {module.with_name(EXAMPLE)} in a browser to try it.")


class _WithExport(click.Command):
    """A click group cannot also take a hand as its argument, so this command finds the word `export` by itself."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        for index, word in enumerate(args):
            if word == "export" and args[index - 1 : index] not in (["--model"], ["--phrases"]):
                return export.make_context(f"{info_name} export", args[:index] + args[index + 1 :], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)


def _print_answer(answer: dict[str, Any], top: str | None) -> None:
    labels = [move_in_words(option["move"], parse_card(top) if top else None) for option in answer["options"]]
    width = max(map(len, labels))
    has_risks = answer["options"][0]["loses_life"] is not None
    click.echo(f"{answer['reason']}\n\n{'Move':{width}}  Wins the game{'  Loses a life' if has_risks else ''}")
    for label, option in zip(labels, answer["options"], strict=True):
        risk = f"{option['loses_life']:14.1%}" if has_risks else ""
        click.echo(f"{label:{width}}{option['value']:15.1%}{risk}")
    if answer["assumed"]:
        click.echo(f"\nAssumed: {'; '.join(answer['assumed'])}.")
    if "note" in answer:
        tell(answer["note"])


@click.command("hint", cls=_WithExport)
@click.argument("hand", nargs=-1)
@situation_options
@click.option("--stream", is_flag=True, help="Answer a JSON position on each line of standard input.")
@click.option("--phrases", metavar="FILE", help="Word the reasons with your translation of phrases.en.json.")
@level_option
@rule_option
@model_option
@json_option
@collecting_seldom()
def command(
    hand: tuple[str, ...],
    knocked: bool,
    knocker: str | None,
    stream: bool,
    phrases: str | None,
    level: str,
    rules: Rules,
    model: str | None,
    as_json: bool,
    **said: Any,
) -> None:
    """Rank every move by its chance of winning the game, and say why.

    HAND is your three cards, each as its rank and then its suit. Whatever you leave out is assumed, and listed.

    \b
    Examples:
      scatlab hint "AS KS 4H" --top 9S
      scatlab hint "AS KS 4H" --top 2D --drawn 3D --players 3 --turn 2
      scatlab hint --stream < positions.jsonl
      scatlab hint export DIR     (see scatlab hint export --help)
    """
    has_details = any(value is not None for value in (knocker, *said.values()))
    if stream and (hand or knocked or has_details):
        raise ScatlabError("--stream reads whole positions, so it takes only --rule, --model, --level and --phrases")
    if not stream and not hand:
        raise ScatlabError('give your three cards and the top discard, like: scatlab hint "AS KS 4H" --top 9S')
    from scatlab.hint.advice.advisor import Advisor
    from scatlab.hint.advice.stream import answer_stream

    hint = Advisor(model, level=level, phrases=phrases)
    if stream:
        answer_stream(sys.stdin.buffer, sys.stdout.buffer, hint, rules.changes())
        return
    answer = hint.ask(" ".join(hand), knocked=knocked if knocker is None else knocker, rules=rules, **said)
    if as_json:
        print_json(answer)
    else:
        _print_answer(answer, said["top"])
