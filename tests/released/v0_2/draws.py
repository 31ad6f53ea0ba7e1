def best_gain(view):
    return max(view.score_without(card) for card in view.hand) - view.score
