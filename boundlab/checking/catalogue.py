"""The whole catalogue as requests: theorems and rules should hold, and errata should fail."""

from typing import Any

from boundlab.bounds.catalogue import CATALOGUE
from boundlab.checking.request import Request
from boundlab.formulas.parameters import Scheme
from boundlab.learners import LEARNERS
from boundlab.learners.rules.files import built_in_rules
from boundlab.results.result import Result


def linear_past(t: int, q: int) -> float:
    """An example scheme: a tenth of the weight goes to the past, and most of it to the recent."""
    return 0.9 if q == t else 0.2 * (q + 1) / (t * (t + 1))


def catalogue_requests(**options: Any) -> list[Request]:
    """One request for each entry, in order. `options` are fields of `Request`, such as `seed`."""
    scheme = Scheme(linear_past, known=True)
    theorems = [
        Request(
            learner=theorem.learner,
            claim=name,
            params={"scheme": scheme} if LEARNERS[theorem.learner].takes_scheme else {},
            expect="refuted" if theorem.false else None,
            **options,
        )
        for name, theorem in CATALOGUE.items()
    ]
    return theorems + [Request(learner=name, claim=name, **options) for name in built_in_rules()]


def entry_of(result: Result) -> str | None:
    """The name of the theorem, or of the built-in rule, that a result is about."""
    return result.theorem or (result.learner if result.learner in built_in_rules() else None)
