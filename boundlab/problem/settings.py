"""Choosing the loss, the prediction rule, the update, and where the games lie."""

import math
from dataclasses import replace
from fractions import Fraction

from boundlab.advice import assign, option
from boundlab.bounds.theorem import Theorem
from boundlab.core.learner import Learner
from boundlab.core.losses import LINEAR, LOSSES, loss_named
from boundlab.core.setting import UNIT, Feedback, Setting
from boundlab.errors import BoundlabError
from boundlab.formulas.formula import Formula, FormulaLike
from boundlab.learners import LEARNERS
from boundlab.learners.builtin import BuiltIn
from boundlab.problem.bindings import Bindings, own_range
from boundlab.problem.question import Question, range_of

# The loss that a prediction rule settles by itself.
_LOSS_OF_RULE = {"vote": "zero-one", "draw": "absolute"}
_INSIDE = (0.001, 0.999)


def choose_setting(
    question: Question,
    bindings: Bindings,
    learner: Learner,
    model: BuiltIn | None,
    theorem: Theorem | None,
) -> Setting:
    """The defaults are those of `model`: the learner, or the built-in that it is meant to be."""
    for variable in model.variables[1:] if model and model is not learner else ():
        fix = f" Give all the experts one value: {assign(variable.name)}" * (variable.role == "own")
        raise BoundlabError(f"The rule reads {variable.name}, which your code is not handed.{fix}")
    if (feedback := feedback_of(question, learner, model)) == "bandit" and model:
        _require_bandit(model)
    prediction, update = bindings.choices.get("prediction"), bindings.choices.get("update", "mix")
    usual = (None, LINEAR.name, *(theorem.losses[:1] if theorem else ()))
    bare = question.loss in usual and not question.binary_outcomes
    ends = range_of(question.range) or (
        (theorem.range if theorem else own_range(model)) if bare else UNIT
    )
    rules = [
        x for x in (model.predictions if model else ()) if not theorem or x in theorem.predictions
    ]
    draws = (prediction or next(iter(rules), None)) == "draw"
    if question.loss is not None:
        loss = loss_named(question.loss).name
    elif (
        question.gains
        or feedback == "bandit"
        or (draws and (ends != UNIT or (model and model.variables)))
    ):
        loss = LINEAR.name
    elif model and model.code_scored_by and learner is not model:
        loss = model.code_scored_by
    elif model:
        loss = _default(model.scored_by or (LINEAR.name,), theorem.losses if theorem else ())
    else:
        loss = _implied_loss(prediction, learner)
    prediction = prediction or _default_prediction(loss, rules, learner, model)
    sleeping = question.sleeping or bool(theorem and theorem.sleeping)
    tau = quantile_of(bindings.formulas.get("tau")) if loss == "pinball" else None
    asked = Setting(
        loss, prediction, question.binary_outcomes, update, ends, question.gains, sleeping, tau
    )
    return checked_setting(replace(asked, feedback=feedback), model)


def _implied_loss(prediction: str | None, learner: Learner) -> str:
    if prediction not in _LOSS_OF_RULE:
        raise BoundlabError(
            f"Say which loss {learner.name} is scored by, with {option('loss')}: "
            f"{', '.join(LOSSES)}. Code that shows weights needs {assign('prediction')}, where "
            f"vote and draw imply one. A bandit needs {option('bandit', True)}."
        )
    return _LOSS_OF_RULE[prediction]


def _default_prediction(
    loss: str, rules: list[str], learner: Learner, model: BuiltIn | None
) -> str | None:
    """The only rule that suits the loss, or else the model's first choice among `rules`."""
    function = LOSSES[loss]
    if len(function.predictions) == 1:
        return function.predictions[0]
    if not model:
        return None
    rules = [x for x in rules if x in function.predictions] or rules
    if learner is not model and {"vovk", "average"} <= {*rules} and function.bounded:
        raise BoundlabError(
            f"Under {loss} loss the bound depends on how {learner.name} predicts. "
            f"Add {assign('prediction', 'average')} or {assign('prediction', 'vovk')}, "
            f"or give another {option('loss')}."
        )
    return _default(model.predictions, tuple(rules))


def feedback_of(question: Question, *learners: Learner | None) -> Feedback:
    """It is a bandit's if that was asked for, or if the learner or its reference is a bandit."""
    shown = (each.feedback for each in (*learners, question.match) if isinstance(each, Learner))
    return "bandit" if question.bandit or "bandit" in shown else "full"


def _require_bandit(model: BuiltIn) -> None:
    if model.feedback != "bandit":
        bandits = ", ".join(name for name, each in LEARNERS.items() if each.feedback == "bandit")
        raise BoundlabError(
            f"{model.name} sees every expert's loss, so neither it nor its theorems apply to a "
            f"bandit. The built-in bandits are {bandits}."
        )


def with_usual_games(
    question: Question, bindings: Bindings, learner: Learner
) -> tuple[Question, Bindings]:
    """What was left unsaid, for code that has no claim or built-in learner to say it.

    Code that shows weights is handed any losses. Code that predicts may have been written for log
    loss, so it gets only games on which that is finite.
    """
    said = "prediction" in bindings.choices and (question.loss or learner.shows == "weights")
    if said or feedback_of(question, learner) == "bandit":
        return question, bindings
    rule = "draw" if learner.shows == "weights" or question.gains else "average"
    if question.loss:
        rules = loss_named(question.loss).predictions
        rule = next(x for x in (rule, "average", *rules) if x in rules)
    elif bindings.choices.get("prediction", rule) not in _LOSS_OF_RULE:
        inside = {"range": _INSIDE, "binary_outcomes": True} if question.range is None else {}
        question = replace(question, loss="square", **inside)  # type: ignore[arg-type]
    played = filter(None, (learner, question.match))
    if all(each.shows == "predictions" for each in played) and not question.gains:
        return question, bindings
    return question, replace(bindings, choices={"prediction": rule} | bindings.choices)


def quantile_of(given: "FormulaLike | None") -> Fraction:
    tau = None if given is None else Formula.of(given, free=True)
    value = None if tau is None or tau.symbols else tau.exact({})
    if not (isinstance(value, Fraction) and 0 < value < 1):
        raise BoundlabError(
            f"The pinball loss needs its quantile, between 0 and 1, as in {assign('tau', 0.9)}."
        )
    return value


def checked_setting(setting: Setting, model: BuiltIn | None) -> Setting:
    """`setting`, if it makes sense for `model`, with the widest outcomes that it allows."""
    loss, prediction = setting.function, setting.prediction
    if model:
        for kind, chosen, allowed in (
            ("loss", loss.name, model.losses_taken),
            ("prediction", prediction, model.predictions),
            ("update", setting.update, model.updates),
        ):
            if chosen not in allowed:
                raise BoundlabError(
                    f"For {model.name} the {kind} is {' or '.join(allowed)}, not {chosen}."
                )
    if setting.bandit and (loss is not LINEAR or setting.sleeping):
        extra = option("sleeping", True) if setting.sleeping else option("loss", loss.name)
        raise BoundlabError(f"A bandit's game is a full table of losses. Leave out {extra}.")
    _require_suitable_prediction(setting)
    binary = loss.binary_outcomes or (loss.name, prediction) == ("absolute", "vovk")
    setting = replace(setting, binary_outcomes=binary or setting.binary_outcomes)
    _require_suitable_range(setting)
    if model and (obstacle := model.obstacle(setting)):
        raise BoundlabError(f"{model.name} {obstacle}.")
    if model and model.variables:
        _require_rules_inputs(setting := replace(setting, variables=model.variables), model)
    if model and setting.signed and not model.signed:
        raise BoundlabError(f"{model.name} needs losses from 0 up. Raise the {option('range')}.")
    return setting


def _require_rules_inputs(setting: Setting, rule: BuiltIn) -> None:
    """The games must be among those that the rule speaks of."""
    variable, (low, high) = rule.variables[0], map(float, setting.loss_ends)
    first, last = own_range(rule)
    if low < first or high > last or (any(variable.is_open) and setting.function.has_outcomes):
        raise BoundlabError(
            f"The input {variable.name} of {rule.name} lies in {variable}, and here it would run "
            f"from {low:g} to {high:g}. Change the rule's inputs, or the {option('range')}."
        )
    if setting.sleeping:
        raise BoundlabError(f"{rule.name} has no absent experts. Give it a hint for who is awake.")


def _default(choices: tuple[str, ...], preferred: tuple[str, ...]) -> str:
    return next((choice for choice in choices if choice in preferred), choices[0])


def _require_suitable_prediction(setting: Setting) -> None:
    loss, prediction = setting.function, setting.prediction
    if prediction == "vote" and loss.name != "zero-one":
        raise BoundlabError(f"A vote is scored by zero-one loss, not {loss.name}.")
    if prediction == "draw" and not loss.bounded:
        raise BoundlabError(
            f"Drawing an expert needs finite losses, and {loss.name} loss has no limit."
        )
    if prediction in ("average", "vovk") and loss.name == "zero-one":
        raise BoundlabError(
            f"The {prediction} rule predicts real numbers, which zero-one loss does not score. "
            f"Use {option('loss', 'absolute')}, or {assign('prediction', 'draw')}."
        )
    if prediction and prediction not in loss.predictions:
        fixes = " or ".join(assign("prediction", rule) for rule in loss.predictions)
        raise BoundlabError(f"The {prediction} rule does not suit {loss.name} loss. Use {fixes}.")
    scales = loss.name == "square" and math.isfinite(setting.range[1] - setting.range[0])
    if prediction == "vovk" and not (setting.is_unit or scales):
        raise BoundlabError(
            "Vovk's rule needs a range within [0, 1], or a finite one under square loss. "
            f"Use {assign('prediction', 'average')}."
        )


def _require_suitable_range(setting: Setting) -> None:
    loss, (low, high) = setting.function, setting.range
    if setting.binary_advice and setting.range != UNIT:
        raise BoundlabError(f"Under zero-one loss all is 0 or 1. Leave out {option('range')}.")
    if low < loss.domain[0] or high > loss.domain[1]:
        raise BoundlabError(
            f"{loss.name.capitalize()} loss is defined from {loss.domain[0]:g} to "
            f"{loss.domain[1]:g}, and {option('range', setting.range)} reaches outside that."
        )
    if setting.binary_outcomes and not loss.has_outcomes:
        raise BoundlabError(f"This game has no outcomes. Leave out {option('binary_outcomes')}.")
    if setting.gains and math.isinf(sum(setting.loss_ends)):
        raise BoundlabError(
            "A gain is LO + HI less the loss, so the losses need two finite ends. With "
            f"{option('range', (-math.inf, math.inf))}, a gain is minus the loss."
        )
