"""Calling a user's code in any of its four shapes, and blaming it for what it raises."""

import inspect
import random
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boundlab.advice import assign, option
from boundlab.core.learner import Fault
from boundlab.core.sequence import Sequence
from boundlab.core.setting import PREDICTIONS, Setting
from boundlab.core.trace import Trace, Trials
from boundlab.errors import BoundlabError
from boundlab.formulas.parameters import Parameters
from boundlab.isolation.heartbeat import HEARTBEAT
from boundlab.numerics.arrays import Array
from boundlab.usercode.bandits.pulling import METHODS, NoSuchArm, Pulls, is_bandit, scored_pulls
from boundlab.usercode.process import CommandTimeout
from boundlab.usercode.returns import Unreadable, number, numbers
from boundlab.usercode.scoring import MOST_SLACK, handed, scored, scored_weights, what_is_handed
from boundlab.usercode.signatures import (
    Call,
    Misuse,
    require_call,
    require_feedback,
    require_updated_in_place,
)
from boundlab.usercode.tolerance import FLOAT64_ROUNDING, rounding_in

if TYPE_CHECKING:
    from boundlab.usercode.learner import UserCode

_PACKAGE = Path(__file__).parent.parent
# A missing package, library or file, or too little memory, says nothing about the algorithm.
_ENVIRONMENT = (ImportError, OSError, MemoryError)

# Code that returns no more values than these, such as 0, 1/2 and 1, has chosen them.
_FEW_VALUES = 5
_SCALARS = (float, int, np.floating, np.integer, np.bool_)
_KEEPING = ContextVar("keeping_generators", default=False)


@dataclass(frozen=True, eq=False, repr=False)
class Rounded(Trace):
    """The trace of code that turned out to need a larger `tolerance` than it had."""

    tolerance: float = 0


class _Played(NamedTuple):
    shown: Array  # the predictions, or the weights
    outcomes: Array
    tolerance: float


class _Predicts:
    """Code with `predict(advice)` and `update(advice, outcome)`."""

    def __init__(self, learner: Any) -> None:
        self._learner, self._predict, self._update = learner, learner.predict, learner.update
        self._pulse = HEARTBEAT.get().pulse
        self._pulse.weighs = False

    def predict(self, advice: Array) -> float:
        self._pulse.calls += 1
        self.returned = made = self._predict(advice.copy())
        return float(made) if isinstance(made, _SCALARS) else number(made, "predict()")

    def update(self, advice: Array, outcome: float) -> None:
        self._pulse.calls += 1
        if (returned := self._update(advice.copy(), outcome)) is not None:
            require_updated_in_place(self._learner, returned)


class _Weighs:
    """Code with `weights`, a method or not, and `update(losses)`. An opponent sees the mean advice.

    What it is handed in a `script` is worked out at once, and used while the outcomes keep to it.
    Among sleeping experts, `weights` is told who is awake if it takes an argument.
    """

    def __init__(self, learner: Any, n: int, setting: Setting, script: Sequence | None) -> None:
        name = "probabilities" if _has(learner, "probabilities") else "weights"
        self._weights, self._update, self._setting = getattr(learner, name), learner.update, setting
        # Code that makes its own predictions may well normalise its weights only there.
        self._is_raw = name == "weights" and hasattr(learner, "predict")
        self._learner, is_method = learner, callable(self._weights)
        if not is_method:
            self._weights = partial(getattr, learner, name)
        self._n, self._pulse = n, HEARTBEAT.get().pulse
        self._pulse.weighs = True
        self._watched = script is None or script.thresholds is not None
        self._is_told = (
            setting.sleeping and is_method and inspect.signature(self._weights).parameters
        )
        self._expected: Iterator[tuple[Any, Any]] = repeat((None, None))
        if script is not None:
            rows = handed(setting, script.outcomes, script.advice)
            self._expected = zip(script.outcomes.tolist(), rows, strict=True)
        self._rows: list[bytes] = []  # bytes are the quickest copy to make, and to join

    @property
    def shown(self) -> Array:
        """The weights so far, a row for each trial."""
        return np.frombuffer(b"".join(self._rows)).reshape(-1, self._n)

    def predict(self, advice: Array) -> float:
        self._pulse.calls += 1
        self.returned = returned = (
            self._weights(~np.isnan(advice)) if self._is_told else self._weights()
        )
        weights = numbers(returned, self._n, "weights()", "expert")
        if self._is_raw and 0 < (total := np.nansum(weights)) < np.inf:
            weights = weights / total
        self._rows.append(weights.tobytes())
        if not self._watched:
            return 0.0
        if self._setting.sleeping:
            awake = ~np.isnan(advice)
            return float(weights[awake].dot(advice[awake]) / max(weights[awake].sum(), 1e-300))
        return float(weights.dot(advice))

    def update(self, advice: Array, outcome: Any) -> None:
        self._pulse.calls += 1
        expected, losses = next(self._expected)
        losses = losses if outcome == expected else handed(self._setting, outcome, advice)
        if (returned := self._update(losses)) is not None:
            require_updated_in_place(self._learner, returned)


@dataclass
class AskedAgain:
    """A whole-sequence function as a player: it is called on every trial."""

    code: "UserCode"
    arguments: dict[str, Any]
    game: Sequence
    t: int = 0

    def predict(self, advice: Array) -> Any:
        HEARTBEAT.get().pulse.calls += 2
        seen = self.game.trials(slice(None if "T" in self.code.parameters else self.t + 1))
        made = self.code.function(seen.advice.copy(), seen.outcomes.copy(), **self.arguments)
        return numbers(made, seen.T, "It", "trial")[self.t]

    def update(self, advice: Array, outcome: Any) -> None:
        self.t += 1


class _Script:
    """The opponent of one game. It notes each outcome that it chooses in the game `noted`."""

    def __init__(self, game: Sequence, noted: Sequence) -> None:
        self.advice = iter(game.advice).__next__
        self._noted: Any = noted.outcomes.data  # a memoryview is quicker to set than an array
        thresholds = repeat(np.nan) if game.thresholds is None else game.thresholds.tolist()
        outcomes: list[float] = game.outcomes.astype(float).tolist()
        self._trials = zip(range(game.T), outcomes, thresholds, strict=False)
        # A fixed game needs no Python call: `next` takes the prediction as an unused default.
        fixed = game.thresholds is None
        self.outcome: Any = partial(next, iter(outcomes)) if fixed else self._answer

    def _answer(self, prediction: float) -> float:
        t, outcome, threshold = next(self._trials)
        if threshold == threshold:  # it is NaN where the outcome is fixed
            self._noted[t] = outcome = 1.0 if prediction < threshold else 0.0
        return outcome


def player_for(
    code: "UserCode",
    setting: Setting,
    n: int,
    arguments: dict[str, Any],
    script: Sequence | None = None,
) -> _Predicts | _Weighs:
    """A new learner from the factory. Its shape is told by what comes back."""
    learner = code.build(n, arguments)
    if callable(update := getattr(learner, "update", None)):
        predicts = callable(getattr(learner, "predict", None))
        prefers_weights = _needs_weights(setting) or Call.of(update).takes_only_feedback
        if predicts and not (prefers_weights and _has_weights(learner)):
            _require_predictions(code, setting)
            require_call(code.name, "predict", learner.predict, "advice")
            require_call(code.name, "update", update, "advice", "outcome")
            return _Predicts(learner)
        if _has_weights(learner):
            call = require_call(code.name, "update", update, what_is_handed(setting))
            require_feedback(code.name, call, 0, setting)
            if not setting.sleeping:
                _require_no_arguments(code, learner, "weights", "probabilities")
            _require_one_distribution(code, learner)
            if setting.prediction is None:
                raise Misuse(
                    f"{code.name} shows weights, so say how they become a prediction, as in "
                    f"{assign('prediction', 'draw')}. The choices are {', '.join(PREDICTIONS)}."
                )
            return _Weighs(learner, n, setting, script)
    raise Misuse(
        f"{code.name} returned a {type(learner).__name__}, which needs the methods "
        "predict(advice) and update(advice, outcome), or weights() and update(losses)."
        + f" If it is a bandit, add {option('bandit', True)}."
        * is_bandit(learner)
    )


def _has_weights(learner: Any) -> bool:
    """They may be called probabilities, unless that is a bandit's method."""
    full = _has(learner, "probabilities") and 1 in Call.of(learner.update).counts
    return full or _has(learner, "weights")


def _has(learner: Any, name: str) -> bool:
    """A property is not run here, since an error in it is a crash and no lack of it."""
    return hasattr(type(learner), name) or hasattr(learner, name)


def _require_no_arguments(code: "UserCode", learner: Any, *methods: str) -> None:
    for name in methods:
        if inspect.isfunction(getattr(type(learner), name, None)):  # a property is not run
            require_call(code.name, name, getattr(learner, name))


def _require_one_distribution(code: "UserCode", learner: Any) -> None:
    """Stored weights that do not start by summing to 1 may be scaled by some other method."""
    stored = getattr(learner, "__dict__", {}).get("weights")
    if not isinstance(stored, list | np.ndarray) or abs(np.sum(stored) - 1) < MOST_SLACK:
        return
    if _has(learner, "predict") or _has(learner, "probabilities"):
        return
    methods = (name for name, _ in inspect.getmembers(type(learner), inspect.isfunction))
    if others := {name for name in methods if not name.startswith("_")} - {"update"}:
        raise Misuse(
            f"The weights of {code.name} start by summing to {np.sum(stored):g}. If it scales them "
            f"in {' or '.join(sorted(others))}, add a method probabilities() that returns what it "
            "plays. If not, they must sum to 1."
        )


def _needs_weights(setting: Setting) -> bool:
    return setting.gains or not setting.function.has_outcomes


def _require_predictions(code: "UserCode", setting: Setting) -> None:
    if _needs_weights(setting):
        raise Misuse(
            f"{code.name} predicts from advice, and in this game a learner only shows weights() "
            f"and is then handed the {what_is_handed(setting)}. For advice and outcomes, name "
            f"their loss, as in {option('loss', 'absolute')}"
            + (f", and leave out {option('gains', True)}." if setting.gains else ".")
        )


@contextmanager
def keeping_generators() -> Iterator[None]:
    """Restore the global generators afterwards. That is slow, so only the outermost block does."""
    if _KEEPING.get():
        yield
        return
    states, token = (random.getstate(), np.random.get_state()), _KEEPING.set(True)
    try:
        yield
    finally:
        _KEEPING.reset(token)
        random.setstate(states[0])
        np.random.set_state(states[1])


@contextmanager
def sandboxed(rng: np.random.Generator) -> Iterator[None]:
    """Seed the global generators for a while, and keep warnings from becoming crashes."""
    with keeping_generators(), warnings.catch_warnings(action="ignore"):
        random.seed(seed := int(rng.integers(2**31)))
        np.random.seed(seed)
        yield


def play(
    code: "UserCode",
    setting: Setting,
    parameters: Parameters,
    batch: Sequence,
    rng: np.random.Generator,
) -> Trace:
    """Play a batch, one game after another. Raises the first `Fault`.

    A whole-sequence function needs the outcomes first, so it is given those that are expected.
    """
    arguments, played = code.arguments(parameters), []
    HEARTBEAT.get().at(parameters.point)
    if setting.bandit:
        return _play_bandit(code, setting, arguments, batch.scored_by(setting.function), rng)
    with sandboxed(rng):
        for member in range(batch.size):
            try:
                game = batch.member(member)
                played.append(play_one(code, setting, game, code.supplied(game, rng) | arguments))
            except Fault as fault:
                fault.member = member
                fault.weighs = HEARTBEAT.get().pulse.weighs and not code.whole_sequence
                raise
    shown = np.stack([one.shown for one in played], axis=1)
    game = batch.realised(np.stack([one.outcomes for one in played], axis=1))
    tolerance = max(one.tolerance for one in played)
    if shown.ndim == game.outcomes.ndim:
        trace = scored(game, setting, shown, tolerance)
    else:
        trace = scored_weights(game, setting, parameters, shown, tolerance)
    return Rounded(**vars(trace), tolerance=tolerance) if tolerance > code.tolerance else trace


def _play_bandit(
    code: "UserCode",
    setting: Setting,
    arguments: dict[str, Any],
    batch: Sequence,
    rng: np.random.Generator,
) -> Trace:
    """Each game has a seed of its own, so that a fault which takes luck can be shown again."""
    games = []
    with sandboxed(rng):
        for member, fresh in enumerate(rng.integers(2**31, size=batch.size).tolist()):
            seed = fresh if batch.seed is None else batch.seed
            random.seed(seed)
            np.random.seed(seed)
            game = replace(batch.member(member), seed=seed)
            try:
                games.append(pull(code, setting, game, code.supplied(game, rng) | arguments))
            except Fault as fault:
                fault.member = member
                raise
    return scored_pulls(batch, games, code.tolerance)


def pull(code: "UserCode", setting: Setting, game: Sequence, arguments: dict[str, Any]) -> Pulls:
    """Play one game of a bandit. Invalid probabilities come before any crash that they caused."""
    heartbeat, pulls = HEARTBEAT.get(), Pulls(game)
    heartbeat.begin(game, at_once=False)
    try:
        if code.whole_sequence or not is_bandit(learner := code.build(game.n, arguments)):
            raise Misuse(
                f"{code.name} is checked as a bandit, so it needs the method update(arm, loss), "
                "with probabilities(), select() or both."
            )
        update = require_call(code.name, "update", learner.update, "arm", "loss")
        require_feedback(code.name, update, 1, setting)
        _require_no_arguments(code, learner, *METHODS)
        pulls.play(learner, setting)
    except Misuse:
        raise
    except BaseException as error:
        trial = pulls.finished + 1
        if isinstance(error, NoSuchArm):
            failure: BaseException = Fault("range", str(error), game, trial)
        else:
            failure = blame(error, code.name, game, trial)
        if isinstance(failure, Fault):
            failure = pulls.invalid(code.tolerance) or failure
            failure.arms = pulls.arms
        raise failure from error
    finally:
        heartbeat.end()
    return pulls


def play_one(
    code: "UserCode", setting: Setting, game: Sequence, arguments: dict[str, Any]
) -> _Played:
    heartbeat = HEARTBEAT.get()
    noted = heartbeat.begin(game, at_once=code.whole_sequence)
    try:
        if code.whole_sequence:
            _require_predictions(code, setting)
            return _call(code, game, arguments)
        return _trial_by_trial(code, setting, game, noted, arguments)
    finally:
        heartbeat.end()


def _trial_by_trial(
    code: "UserCode", setting: Setting, game: Sequence, noted: Sequence, arguments: dict[str, Any]
) -> _Played:
    trials, opponent = Trials(), _Script(game, noted)
    try:
        player = player_for(code, setting, game.n, arguments, game)
        trials.play(player, opponent, game.T)
    except Misuse:
        raise
    except BaseException as error:
        played = game.realised(noted.outcomes.copy())
        raise blame(error, code.name, played, trials.finished + 1) from error
    shown = player.shown if isinstance(player, _Weighs) else np.array(trials.predictions, float)
    return _Played(shown, noted.outcomes.copy(), code.tolerance_for(player.returned))


def _call(code: "UserCode", game: Sequence, arguments: dict[str, Any]) -> _Played:
    try:
        made = code.function(game.advice.copy(), game.outcomes.copy(), **arguments)
        predictions = numbers(made, game.T, "It", "trial").copy()  # the code may reuse its array
    except BaseException as error:
        raise blame(error, code.name, game.realised(game.outcomes), None) from error
    return _Played(predictions, game.outcomes, code.tolerance_for(made))


def rounding_of(
    code: "UserCode", setting: Setting, parameters: Parameters, game: Sequence
) -> float:
    """How coarse the numbers are that the code returns in a game. A vote is not rounded."""
    HEARTBEAT.get().at(parameters.point)
    with sandboxed(rng := np.random.default_rng(0)):
        shown = play_one(
            code, setting, game, code.supplied(game, rng) | code.arguments(parameters)
        ).shown
    return rounding_in(shown) if len(np.unique(shown)) > _FEW_VALUES else FLOAT64_ROUNDING


def blame(error: BaseException, name: str, game: Sequence, trial: int | None) -> BaseException:
    """What to raise for an error in the code `name`, with the part of the traceback that is its."""
    heartbeat = HEARTBEAT.get()
    heartbeat.pass_on_ctrl_c(error)
    if isinstance(error, Unreadable) and trial in (1, None):  # later on, it has changed its form
        return Misuse(f"{name} cannot be checked. {error}. Change that, or wrap it.")
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [f for f in report.stack if _PACKAGE not in Path(f.filename).parents]
    said, details = f"{type(error).__name__}: {report}", "".join(report.format())
    if isinstance(error, CommandTimeout):
        message = f"It gave {error}"
        if heartbeat.watched:  # it is treated as a hang in Python code is
            return replace(heartbeat.stall("hang", ""), message=message, details=details)
        return Fault("hang", message, game, trial, details)
    heartbeat.pulse.raised = True
    if isinstance(error, _ENVIRONMENT) or isinstance(error.__cause__, _ENVIRONMENT):
        return BoundlabError(
            f"{name} cannot run here: it raised {said}. That is a fault of the environment, and no "
            f"verdict on the code. Provide what it lacks, and check again.\n{details.rstrip()}"
        )
    fault = Fault("crash", f"It raised {said}", game, trial, details)
    lines = (f"{frame.filename}:{frame.lineno}" for frame in report.stack[-1:])
    fault.cause = " ".join([type(error).__name__, *lines])
    return fault
