"""An update leaves its state as it was, so that a search can branch from any trial."""

import numpy as np
import pytest

from tests.learners.cases import LEARNERS, VALUES, Case, random_game, recent_and_start, settings_of


@pytest.mark.parametrize("name", LEARNERS)
def test_a_branch_from_any_trial_changes_nothing(name):
    learner = LEARNERS[name]
    params = {parameter: VALUES[parameter][0] for parameter in learner.parameters}
    for setting in {each.update: each for each in settings_of(name)}.values():
        game = random_game(np.random.default_rng(0), setting, 70, 3).scored_by(setting.function)
        case = Case(name, setting, params, game, recent_and_start if learner.takes_scheme else None)
        rule = learner.recipe(game, setting, case.parameters(game))
        update = rule.update
        plain, branched = rule.start(game), rule.start(game)
        for t, losses in enumerate(game.losses):
            update(branched, losses[::-1], t)
            old, plain, branched = branched, update(plain, losses, t), update(branched, losses, t)
            update(old, losses[::-1], t)
            expected = rule.weights(plain, t + 1).plain
            assert (rule.weights(branched, t + 1).plain == expected).all(), t
