"""Turns one lane of a view into the network's inputs.

They come from the public turns and the four cards in front of the seat, and do not depend on the order of its hand.
"""

from scatlab.engine.alongside import large_kernel
from scatlab.engine.layout import NOBODY, Record
from scatlab.hint.net.features.notes import new_notes, read_history
from scatlab.hint.net.features.rival import describe_heads_up, describe_rival, describe_wants
from scatlab.hint.net.features.table import describe_table
from scatlab.hint.net.features.throws import describe_kept, describe_thrown, list_draws, order_throws
from scatlab.hint.net.inputs import INPUT_COUNT, THROWS


@large_kernel
def describe(view: Record, lane: int, thought: Record, reads_rival: bool) -> None:
    """Fills the thought's `inputs`, `place` and `points`, and after a knock its `draws`.

    Taking the discard changes none of them. Unless it `reads_rival`, it saves time by leaving those inputs at 0.
    """
    notes = new_notes()
    inputs = thought.inputs
    knocker = view.knocker[lane]
    for index in range(INPUT_COUNT):
        inputs.flat[index] = 0
    read_history(view, lane, notes)
    describe_table(view, lane, notes, inputs)
    order_throws(view, lane, notes, thought)
    for throw in range(THROWS):
        describe_kept(view, lane, notes, thought, throw)
        describe_thrown(view, lane, notes, thought, throw)
    if knocker != NOBODY:
        list_draws(notes, thought)
    if not reads_rival:
        return
    describe_rival(view, lane, notes, inputs)
    if notes.next != knocker:
        describe_wants(view, lane, notes, thought)
    if knocker == NOBODY:
        describe_heads_up(view, lane, notes, thought)
