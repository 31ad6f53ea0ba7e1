def patient(view, knock=24):
    if view.drawn:
        return max(view.throws, key=view.score_without)
    if "knock" in view.actions and view.score >= knock:
        return "knock"
    gain = max(view.score_without(card) for card in view.hand) - view.score
    return "take" if gain >= 3 and view.random < 0.9 else "stock"
