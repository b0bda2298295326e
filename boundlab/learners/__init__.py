"""The built-in learners. Each module is one family, and lists its members as LEARNERS.

Those that are rules are in rules/catalogue.toml.
"""

import re
from functools import cache
from pathlib import Path

from boundlab.core.discovery import collect
from boundlab.errors import BoundlabError, unknown
from boundlab.learners.builtin import BuiltIn
from boundlab.learners.rules.files import built_in_rules, names_rules, read_rule
from boundlab.learners.rules.rule import Rule

LEARNERS: dict[str, BuiltIn] = collect(
    __name__,
    "LEARNERS",
    first=("voting", "hedge", "fixed_share", "mixing_past", "gradients", "bandits"),
)

# Names from the literature. They cover variants, so they are suggested and never assumed.
_KNOWN_AS = {
    "wm wma": "weighted-majority",
    "rwm rwma wmr randomised-weighted-majority": "randomized-weighted-majority",
    "mw mwu multiplicative-weights-update": (
        "multiplicative-weights, hedge or randomized-weighted-majority"
    ),
    "ew exp-weights exponential-weights": "hedge",
    "ewa ewaf exponentially-weighted-average": "hedge, or static-expert with prediction=average",
    "aa aggregating-algorithm vovk bayes": "static-expert",
    "mpp mixing-past-posteriors": "uniform-past, decaying-past or mixing-past",
    "exponentiated-gradient": "eg",
    "gd online-gradient-descent projected-gradient-descent": "ogd",
    "ftl": "follow-the-leader",
}


@cache
def built_in(name: str) -> BuiltIn:
    """The learner with this name."""
    if name not in LEARNERS:
        if table := built_in_rules().get(name):
            return Rule(name, **table)
        spelt = re.sub(r"[\s_]", "-", name.lower())
        for names, ours in _KNOWN_AS.items():
            if spelt in names.split():
                raise BoundlabError(f"Unknown learner {name!r}. Did you mean {ours}?")
        raise unknown("learner", name, [*LEARNERS, *built_in_rules()])
    return LEARNERS[name]


def model_named(source: str | BuiltIn, root: Path | None = None) -> BuiltIn:
    """A learner that boundlab plays itself: a built-in name, FILE.toml:NAME, or a `Rule`."""
    if isinstance(source, BuiltIn):
        return source
    return read_rule(source, root) if names_rules(source) else built_in(source)


def is_model(source: object) -> bool:
    """Whether this stands for such a learner, and not for a user's code."""
    named = isinstance(source, str) and ":" not in source
    return named or names_rules(source) or isinstance(source, BuiltIn)
