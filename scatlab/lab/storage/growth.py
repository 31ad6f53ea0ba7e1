"""Which stored games an experiment can use. It may add cells and games, but must not leave any stored game out."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from pathlib import PurePath

from scatlab.errors import ScatlabError, in_the_way, shown
from scatlab.lab.play.cells import Cell, Counts, Key
from scatlab.lab.results import Results
from scatlab.lab.spec.table import counted

_AFTER_PATH = re.compile(r":(?![\\/])")  # not the colon of a drive


def _code_paths(cell: Cell, by_origin: bool) -> tuple[PurePath | None, ...]:
    """Where each agent's code lies. The same code in another folder may read other data, in ways that no hash sees."""
    texts = [origin.text or "" for origin in cell.origins] if by_origin else cell.labels
    return tuple(
        PurePath(_AFTER_PATH.split(text)[0]) if identity.startswith(("file-", "js-")) else None
        for text, identity in zip(texts, cell.identities, strict=True)
    )


def _table(cell: Cell, stored: Results) -> Hashable:
    """All that decides a cell's games beside the seed, as far as `stored` tells. Names and swept values do not."""
    knows_data = bool(stored.cells[0].origins)
    data = tuple(origin.data for origin in cell.origins) if knows_data else None
    return cell.identities, data, _code_paths(cell, knows_data), cell.rules, cell.start_lives


def _why_left_out(cell: Cell, wanted: Results) -> str:
    for other in wanted.cells:
        if (other.labels, other.swept) != (cell.labels, cell.swept):
            continue
        for label, was, now in zip(cell.labels, cell.identities, other.identities, strict=True):
            if was != now:
                return f"the code or model of agent {shown(label)} has changed"
        for label, old, new in zip(cell.labels, cell.origins, other.origins, strict=False):
            if old.data != new.data:
                return f"a file that agent {shown(label)} names has changed"
        if other.rules != cell.rules:
            return f"it was played with {cell.rules}, not {other.rules}"
        if other.start_lives != cell.start_lives:
            return f"its start_lives are {list(cell.start_lives)}, not {list(other.start_lives)}"
        return f"an agent of the table {counted(cell.labels, ' v ')} now comes from another file"
    return f"it has the table {counted(cell.labels, ' v ')} ({cell.rules}), which this one lacks"


def _difference(stored: Results, wanted: Results) -> str | None:
    # A gauntlet is a sweep of the subject, so one can grow into the other.
    if stored.kind != wanted.kind and {stored.kind, wanted.kind} != {"gauntlet", "sweep"}:
        return f"it is a {stored.kind}, not a {wanted.kind}"
    if stored.seed != wanted.seed:
        return f"its seed is {stored.seed}, not {wanted.seed}"
    if stored.keep != wanted.keep:
        return f"its keep is {list(stored.keep)}, not {list(wanted.keep)}"
    tables = {_table(cell, stored) for cell in wanted.cells}
    for cell in stored.cells:
        if cell.counts.games and _table(cell, stored) not in tables:
            return _why_left_out(cell, wanted)
    return None


def _refusal(wanted: Results, what: str) -> ScatlabError:
    return in_the_way(f"{wanted.folder} already holds {what}", "folder")


def sources(stored: Results, wanted: Results) -> dict[int, int]:
    """For each wanted cell that has stored games, the number of the stored cell. Refuses what would lose games."""
    if difference := _difference(stored, wanted):
        raise _refusal(wanted, f"a different experiment: {difference}")
    for cell in stored.cells:
        if cell.counts.games > cell.rounded(wanted.games):
            raise _refusal(wanted, f"{cell.counts.games:,} games of a cell, and games can be raised but not lowered")
    alike = defaultdict(list)
    for number, cell in enumerate(stored.cells):
        if cell.counts.games:
            alike[_table(cell, stored)].append(number)
    found = {}
    for number, cell in enumerate(wanted.cells):
        candidates = alike[_table(cell, stored)]
        namesakes = [source for source in candidates if stored.cells[source].labels == cell.labels]
        if candidates:
            found[number] = (namesakes or candidates)[0]
    return found


def renumbered(counts: Mapping[Key, Counts], sources: Mapping[int, int]) -> dict[Key, Counts]:
    return {
        Key(cell, recheck): counts[Key(source, recheck)]
        for cell, source in sources.items()
        for recheck in (False, True)
        if Key(source, recheck) in counts
    }
