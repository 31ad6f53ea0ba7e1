"""What the Hint thinks that each move costs, for the players who are fitted with its help."""

from scatlab.engine.intrinsics import stack_record
from scatlab.engine.jit import entry, kernel
from scatlab.engine.layout import DRAWING, KNOCK, PAT, STOCK, TAKE, Array, Record
from scatlab.hint.net.layout import KEEP, KNOCK_NOW, MOVES, THOUGHT
from scatlab.hint.net.network import best_move, legal_moves, think
from scatlab.profiles.layout import ANSWERS
from scatlab.profiles.traits import describe

_LEAST_COST = 1e-6  # so that only the Hint's own move is free
_MOST_COST = 10.0
_new_thought = stack_record(THOUGHT)


@kernel
def price_moves(view: Record, lane: int, network: Record, costs: Array) -> None:
    thought = _new_thought()
    think(view, lane, network, thought)
    legal = legal_moves(view, lane)
    best = best_move(thought, legal)
    for answer in range(ANSWERS):
        costs[answer] = _MOST_COST
    for output in range(MOVES):
        if not legal >> output & 1:
            continue
        if view.phase != DRAWING:
            answer = thought.place[output]
        elif output > KEEP:
            answer = KNOCK if output == KNOCK_NOW else STOCK
        else:
            answer = PAT if output == KEEP and view.may_pat[lane] else TAKE
        cost = 0.0 if output == best else max(thought.outputs[best] - thought.outputs[output], _LEAST_COST)
        costs[answer] = min(costs[answer], cost)


@entry
def describe_first_lane(views: Array, networks: Array, question: int, traits: Array) -> None:
    price_moves(views[0], 0, networks[0], traits[0].costs)
    describe(views[0], 0, question, traits[0])
