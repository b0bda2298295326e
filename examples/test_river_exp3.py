"""river 0.28.0's Exp3 fails this test: its weights overflow in a long game, and it crashes."""

from river import bandit

import boundlab


class Exp3:
    def __init__(self, n, gamma, seed):
        policy = bandit.Exp3(gamma, seed=seed)
        self.select, self.update = lambda: policy.pull(range(n)), policy.update


def test_exp3_keeps_its_bound():
    boundlab.assert_bound(Exp3, "exp3-gains", params={"gamma": 0.1}, gains=True)
