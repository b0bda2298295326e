"""Every learner in every setting that it allows, and games and parameters to play it with."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from hypothesis import strategies as st

from boundlab.core.comparator import Candidates
from boundlab.core.quantity import Abbreviation, PlayedGame
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.parameters import Parameters, Scheme
from boundlab.formulas.summing import abbreviated
from boundlab.learners import LEARNERS as EVERY_LEARNER
from boundlab.problem.settings import checked_setting
from boundlab.quantities import QUANTITIES
from tests import literal

# The bandits draw at random, and have tests of their own.
LEARNERS = {name: each for name, each in EVERY_LEARNER.items() if each.feedback == "full"}


def settings_of(name):
    learner, found = LEARNERS[name], []
    for loss, rule, update in product(learner.scored_by, learner.predictions, learner.updates):
        try:
            found.append(checked_setting(Setting(loss, rule, False, update), learner))
        except BoundlabError:
            continue
    return found


def recent_and_start(t, q):
    return 0.5 * (q == t) + 0.375 * (q == t - 1) + 0.125 * (q == 0)


def halfway_back(t, q):
    """Forgets the start vector, so that nothing keeps a weight off zero."""
    return 0.75 * (q == t) + 0.25 * (q == (t + 1) // 2)


VALUES = {
    "eta": ["1/2", "2", "sqrt(2)", "40", "1e-9", "1/sqrt(t)"],
    "beta": ["1/2", "0.9", "1/sqrt(2)", "1e-30"],
    "alpha": ["0.3", "0.01", "0", "1", "1e-300", "1/(t + 2)"],
    "theta": ["0.2", "0", "1", "0.999"],
    "gamma": ["1", "0", "1/2", "3", "400"],
    "m": ["2", "1", "3"],
}


@dataclass
class Case:
    name: str
    setting: Setting
    params: dict
    game: Sequence
    scheme: object = None

    def parameters(self, game, in_balls=False):
        formulas = {name: Formula.of(text) for name, text in self.params.items()}
        scheme = self.scheme and Scheme(self.scheme)
        return Parameters(formulas, {"n": game.n, "T": game.T}, scheme, in_balls)

    def play(self, game=None, **options):
        game = game or self.game
        parameters = self.parameters(game, game.advice.dtype == object)
        return LEARNERS[self.name].run(self.setting, parameters, game, **options)

    def literally(self):
        setting, game = self.setting, self.game
        choices = {"prediction": setting.prediction, "update": setting.update}
        params = {**self.params, **choices, "scheme": self.scheme}
        return literal.replay(
            self.name,
            game.advice,
            game.outcomes,
            params=params,
            loss=setting.loss,
            counts=game.multiplicities,
        )


def random_game(rng, setting, T, n, *, batch=(), absences=False, counts=None):
    """Half of its real numbers are 0 or 1, which makes for ties and infinite losses."""

    def numbers(shape, binary):
        coins = rng.integers(2, size=shape).astype(float)
        return coins if binary else np.where(rng.random(shape) < 0.5, coins, rng.random(shape))

    advice = numbers((T, *batch, n), setting.binary_advice)
    if absences:
        luck = rng.random(advice.shape)
        advice[(luck < 0.3) & (luck < luck.max(axis=-1, keepdims=True))] = np.nan
    return Sequence(advice, numbers((T, *batch), setting.binary_outcomes), counts)


@st.composite
def cases(draw, name, **options):
    rng, settings = np.random.default_rng(draw(st.integers(0, 2**32))), settings_of(name)
    return random_case(rng, name, settings[rng.integers(len(settings))], **options)


def random_case(rng, name, setting, *, batch=(), absences=False, trials=(1, 2, 5, 9)):
    learner = LEARNERS[name]
    params = {key: str(rng.choice(VALUES[key])) for key in learner.parameters}
    if name == "variable-share" and params["alpha"] == "1":
        params["alpha"] = "0.999"
    if "beta" in learner.schedules and rng.random() < 0.3:
        params["beta"] = "1/(t + 1)"
    absences &= name != "ogd"  # it refuses them
    n, counts = int(rng.choice([1, 2, 3, 3, 4, 5])), None
    if learner.crowds and not absences and rng.random() < 0.3:
        counts = tuple([1, 2, 3, 10**45][i] for i in rng.integers(4, size=n))
    T = int(rng.choice(trials))
    game = random_game(rng, setting, T, n, batch=batch, absences=absences, counts=counts)
    scheme = [recent_and_start, halfway_back][rng.integers(2)] if learner.takes_scheme else None
    return Case(name, setting, params, game, scheme)


def assert_close(ours, theirs, tolerance=1e-12):
    ours, theirs = (np.array(values, dtype=float) for values in (ours, theirs))
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, equal_nan=False)


def statistic(name, learner, setting, parameters, game):
    """Its value on each prefix, once the learner has played the game."""
    run = PlayedGame(
        learner, setting, parameters, learner.play(setting, parameters, game), learner.rate
    )
    quantity, prefixes = QUANTITIES[name], np.arange(1, game.T + 1)[:, None, None]
    if isinstance(quantity, Abbreviation):
        quantity = abbreviated(quantity, learner.rate, parameters.formulas)
    return quantity.value(run, Candidates(prefixes, prefixes)).reshape(game.outcomes.shape)
