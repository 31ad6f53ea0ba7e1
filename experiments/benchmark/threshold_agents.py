"""A user's plain and compiled agents, for the benchmark to seat. Each plays just as `threshold:knock=25` does."""

import scatlab


def plain(view, knock=25):
    if view.drawn:
        return min(view.throws, key=lambda card: (-view.score_without(card), card))
    if "knock" in view.actions and view.score >= knock:
        return "knock"
    return "take" if max(view.score_without(card) for card in view.hand) > view.score else "stock"


@scatlab.compiled_agent
def compiled(row, knock=25):
    if row.drawing:
        if row.legal[row.KNOCK] and row.score >= knock:
            return row.KNOCK
        return row.TAKE if max(row.kept[0], row.kept[1], row.kept[2]) > row.score else row.STOCK
    best = 0
    best_worth = -1.0
    for place in range(4):
        worth = 128 * row.kept[place] - row.cards[place]
        if row.legal[place] and worth > best_worth:
            best = place
            best_worth = worth
    return best
