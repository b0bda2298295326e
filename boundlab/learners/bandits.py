"""Exp3 and its relatives, which draw an arm and see its loss alone.

Each divides what it saw by the probability of seeing it. Their theorems are in bounds/theorems.
"""

from boundlab.learners.builtin import BuiltIn
from boundlab.learners.hedge import exponential

_RATE = "sqrt(ln(n)/(n*t))"
LEARNERS = [
    BuiltIn(name, "is a bandit", exponential(_RATE), dict.fromkeys(own), ("absolute",), ("draw",))
    for name, own in {
        "exp3": ("eta",),
        "anytime-exp3": (),
        "exp3-gains": ("gamma",),
        "exp3-s": ("gamma", "alpha"),
        "exp3-ix": ("eta",),
        "tsallis-inf": (),
    }.items()
]
