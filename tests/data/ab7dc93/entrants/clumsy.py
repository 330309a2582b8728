def choose(turn):
    if turn.view.phase == 2 and turn.random.random() < 0.01:
        return "resign"
    return turn.random.choice(turn.legal)
