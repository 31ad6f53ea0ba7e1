import sys
from typing import Any

import click

from scatlab.cli.options import json_option, model_option, print_json, rule_option, tell
from scatlab.cli.start_up import collecting_seldom
from scatlab.errors import ScatlabError
from scatlab.game.cards import parse_card
from scatlab.game.rules import Rules
from scatlab.hint.advice.phrases import move_in_words


@click.command("export")
@click.argument("folder", metavar="DIR")
@model_option
@click.option("--overwrite", is_flag=True, help="Replace the files of an earlier export.")
@json_option
def export(folder: str, model: str | None, overwrite: bool, as_json: bool) -> None:
    """Write the Hint as DIR/hint.mjs: an ES module with type declarations, for browsers and Node."""
    from scatlab.hint.export.module import export_module
    from scatlab.hint.net.model import load_model

    module = export_module(load_model(model), folder, overwrite=overwrite)
    if as_json:
        print_json({"module": str(module)})
    else:
        click.echo(f"Wrote {module}. Ship the whole folder, and import {{ hint }} from that file.")


class _WithExport(click.Command):
    """A group cannot take a hand as its argument, so this hands `export` on by itself."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        for index, word in enumerate(args):
            if word == "export" and args[index - 1 : index] != ["--model"]:
                return export.make_context(f"{info_name} export", args[:index] + args[index + 1 :], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)


def _print_answer(answer: dict[str, Any], top: str | None) -> None:
    labels = [move_in_words(option["move"], parse_card(top) if top else None) for option in answer["options"]]
    width = max(map(len, labels))
    click.echo(f"{answer['reason']}\n\nChance of winning the game:")
    for label, option in zip(labels, answer["options"], strict=True):
        click.echo(f"  {label:{width}}  {option['value']:6.1%}")
    if answer["assumed"]:
        click.echo(f"\nAssumed: {'; '.join(answer['assumed'])}.")
    if "note" in answer:
        tell(answer["note"])


@click.command("hint", cls=_WithExport)
@click.argument("hand", nargs=-1)
@click.option("--top", metavar="CARD", help="The top discard, before your draw.")
@click.option("--drawn", metavar="CARD", help="The card you drew; the same as --top if you took that.")
@click.option("--players", metavar="N", help="How many are still in.  [default: 4]")
@click.option("--turn", metavar="N", help="Which of your turns in this hand it is, from 1.")
@click.option("--place", metavar="N", help="Your place in the order of play: 1 starts, and the dealer is last.")
@click.option("--lives", metavar="LIST", help="Your lives, then those of the players after you, such as 1,3,bus.")
@click.option("--knocked", is_flag=True, help="Someone has knocked.")
@click.option("--knocker", metavar="N", help="Who has knocked: 1 is the player just before you, 2 the one before.")
@click.option("--next-took", metavar="CARDS", help="Discards that the next player took and still holds.")
@click.option("--stream", is_flag=True, help="Answer a JSON position on each line of standard input.")
@rule_option
@model_option
@json_option
@collecting_seldom()
def command(
    hand: tuple[str, ...],
    knocked: bool,
    knocker: str | None,
    stream: bool,
    rules: Rules,
    model: str | None,
    as_json: bool,
    **said: Any,
) -> None:
    """Rank every move by its chance of winning the game, and say why.

    \b
    scatlab hint "AS KS 4H" --top 9S
    scatlab hint "AS KS 4H" --top 2D --drawn 3D --players 3 --turn 2
    scatlab hint --stream < positions.jsonl
    scatlab hint export DIR     (see scatlab hint export --help)
    """
    if stream and (hand or knocked or any(value is not None for value in (knocker, *said.values()))):
        raise ScatlabError("--stream reads whole positions from standard input, so it takes only --rule and --model")
    if not stream and not hand:
        raise ScatlabError('give your three cards and the top discard, like: scatlab hint "AS KS 4H" --top 9S')
    from scatlab.hint.advice.advisor import Advisor
    from scatlab.hint.advice.stream import answer_stream

    hint = Advisor(model)
    if stream:
        answer_stream(sys.stdin.buffer, sys.stdout.buffer, hint, rules.changes())
        return
    answer = hint.ask(" ".join(hand), knocked=knocked if knocker is None else knocker, rules=rules, **said)
    if as_json:
        print_json(answer)
    else:
        _print_answer(answer, said["top"])
