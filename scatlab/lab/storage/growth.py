"""Which stored cell is which of an experiment's. It may add cells and games, but must not leave a stored game out."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping

from scatlab.errors import ScatlabError, in_the_way, shown
from scatlab.lab.play.cells import Cell, Counts, Key
from scatlab.lab.results import Results
from scatlab.lab.spec.table import counted


def _why_left_out(cell: Cell, wanted: Results) -> str:
    for other in wanted.cells:
        if (other.labels, other.swept) != (cell.labels, cell.swept):
            continue
        if other.rules != cell.rules:
            return f"it was played with {cell.rules}, not {other.rules}"
        if other.start_lives != cell.start_lives:
            return f"its start_lives are {list(cell.start_lives)}, not {list(other.start_lives)}"
        for label, was, now in zip(cell.labels, cell.identities, other.identities, strict=True):
            if was != now:
                return f"the code or model of agent {shown(label)} has changed"
    return f"it has the table {counted(cell.labels, ' v ')} ({cell.rules}), which this one lacks"


def _difference(stored: Results, wanted: Results) -> str | None:
    # A gauntlet is a sweep of the subject, so one can grow into the other.
    if stored.kind != wanted.kind and {stored.kind, wanted.kind} != {"gauntlet", "sweep"}:
        return f"it is a {stored.kind}, not a {wanted.kind}"
    if stored.seed != wanted.seed:
        return f"its seed is {stored.seed}, not {wanted.seed}"
    if stored.keep != wanted.keep:
        return f"its keep is {list(stored.keep)}, not {list(wanted.keep)}"
    return None


def refusal(wanted: Results, difference: str) -> ScatlabError:
    return in_the_way(f"{wanted.folder} already holds a different experiment: {difference}", "folder")


def _pair_up(stored: Results, wanted: Results, key: Callable[[Cell], Hashable], found: dict[int, int]) -> None:
    """Adds to `found` the cells that are still single and have the same key."""
    taken = set(found.values())
    waiting = defaultdict(list)
    for number, cell in enumerate(stored.cells):
        if cell.counts.games and number not in taken:
            waiting[key(cell), cell.rules, cell.start_lives].append(number)
    for number, cell in enumerate(wanted.cells):
        if number not in found and (alike := waiting[key(cell), cell.rules, cell.start_lives]):
            found[number] = alike.pop(0)


def sources(stored: Results, wanted: Results, *, trust_identities: bool) -> dict[int, int]:
    """For each wanted cell that has stored games, the number of the stored cell. Refuses what would lose games.

    Without `trust_identities`, agents that are written alike are paired, though their identities differ.
    """
    if difference := _difference(stored, wanted):
        raise refusal(wanted, difference)

    def written(cell: Cell) -> Hashable:
        texts = cell.texts if stored.cells[0].texts else cell.labels
        return tuple(text or label for text, label in zip(texts, cell.labels, strict=True))

    found: dict[int, int] = {}
    _pair_up(stored, wanted, lambda cell: (cell.identities, cell.labels, written(cell)), found)
    if not trust_identities:
        _pair_up(stored, wanted, written, found)
    _pair_up(stored, wanted, lambda cell: (cell.identities, written(cell)), found)
    _pair_up(stored, wanted, lambda cell: cell.identities, found)
    taken = set(found.values())
    for number, cell in enumerate(stored.cells):
        if cell.counts.games and number not in taken:
            raise refusal(wanted, _why_left_out(cell, wanted))
        if cell.counts.games > cell.rounded(wanted.games):
            raise refusal(
                wanted, f"it has {cell.counts.games:,} games of a cell, and games can be raised but not lowered"
            )
    return found


def renumbered(counts: Mapping[Key, Counts], sources: Mapping[int, int]) -> dict[Key, Counts]:
    return {
        Key(cell, recheck): counts[Key(source, recheck)]
        for cell, source in sources.items()
        for recheck in (False, True)
        if Key(source, recheck) in counts
    }
