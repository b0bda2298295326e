"""Bracketing the least valid constant: from below by a witness, and from above by a proof."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np

from boundlab._repr import shown_by
from boundlab.checking.check import with_timed_scheme
from boundlab.checking.open_claim import DIGITS, LARGEST, OpenClaim
from boundlab.checking.outcomes import with_request
from boundlab.checking.proofs import attempt, least_proved
from boundlab.checking.request import Request
from boundlab.errors import InternalError
from boundlab.judge.betting import Stakes
from boundlab.judge.finding import Finding
from boundlab.problem.definedness import require_defined_at_edges
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace, plain
from boundlab.results.result import ProofRecord, Result, exit_code_of
from boundlab.results.store import save
from boundlab.results.verdicts import concluded
from boundlab.search.runner import Runner
from boundlab.search.schedule import Batch
from boundlab.search.search import Search
from boundlab.search.shortfall import Shortfall, shortfall
from boundlab.search.stats import SearchStats
from boundlab.usercode.guard import guarded

Outcome = Literal["bracketed", "open", "growing", "refuted", "inconclusive"]

# Only a search that finds nothing spends its whole budget.
_MOST_SEARCHES, _MOST_SURVIVALS = 24, 4
# The constant seems unbounded if games a size smaller need less than this share of it.
_GROWTH, _LARGE = 0.8, {"n": 50, "T": 300}


@dataclass(frozen=True, kw_only=True)
class Sharpened:
    """What is known of the least constant for which a claim holds.

    It is true if some constant was proved or seems to work: if it is "bracketed" or "open".

    Attributes:
        verdict: "bracketed" if `upper` is proved, and "open" if not; "growing" if larger games need
            ever larger constants; "refuted" if no constant works; "inconclusive" if no game tested
            any.
        learner: The learner's name.
        claim: The formula as it was read.
        constant: The name of the free constant.
        positive: Whether only positive values were considered, as they are unless the claim is
            linear in the constant.
        lower: The greatest value that was refuted.
        upper: The least value that was proved.
        proof: What the proof of `upper` rests on, as in `Result.proof`.
        survived: The least value that a search did not refute.
        grows_with: The sizes, n or T, with which the constant grows.
        searches: How many values were searched.
        steps: The learner steps that were spent in all.
        check: The refutation at `lower` or, if there is none, the last search.

    Example:
        >>> found = boundlab.sharpen("hedge", "regret <= ln(n)/eta + C*eta*T", budget=1000)
        >>> found.lower < found.upper, found.check.verdict
        (True, 'refuted')
    """

    verdict: Outcome
    learner: str
    claim: str
    constant: str
    positive: bool
    lower: float | None
    upper: float | None
    proof: ProofRecord | None
    survived: float | None
    grows_with: list[str]
    searches: int
    steps: int
    check: Result

    @property
    def exit_code(self) -> int:
        return exit_code_of(self.verdict)

    def __bool__(self) -> bool:
        return self.verdict in ("bracketed", "open")

    __repr__ = shown_by("reporting.sharpen", "describe")


def sharpen(request: Request) -> Sharpened:
    with request.under_way():
        claim = OpenClaim.of(request)
        bracket = _Bracket(request, replace(claim, problem=with_timed_scheme(claim.problem)))
        found = (
            guarded(bracket.run, claim.problem, request.seed)
            if request.runs_users_code
            else bracket.run()
        )
        if isinstance(found, SearchStats):
            found = bracket.stalled(found)
        # These depend on the current folder, which the code may have changed in its process.
        source = claim.problem.learner.origin.source
        check = replace(with_request(found.check, request), source=source)
        return replace(
            found, check=save(request.store, check) if check.witness and request.store else check
        )


class _Bracket:
    def __init__(self, request: Request, claim: OpenClaim) -> None:
        require_defined_at_edges(ParameterSpace(claim.problem))
        self.request, self.claim, self.stakes = request, claim, Stakes()
        self.searches = self.steps = 0
        self.survivors: dict[Fraction, SearchStats] = {}
        self.lower: Fraction | None = None
        self.refutation = SearchStats()
        self.upper: Fraction | None = None
        self.proof: ProofRecord | None = None
        self.sought_a_proof = False

    @property
    def survived(self) -> Fraction | None:
        standing = (x for x in self.survivors if self.lower is None or x > self.lower)
        return min(standing, default=None)

    @cached_property
    def shortfall(self) -> Shortfall | None:
        """Where a lower bound breaks even the largest constant, so that none can be proved."""
        return shortfall(self.claim.at(Fraction(LARGEST)))

    def run(self) -> Sharpened:
        value: Fraction | None = Fraction(1)
        while value is not None:
            self.probe(value)
            value = self.next_value(value)
        return self.result()

    def stalled(self, stats: SearchStats) -> Sharpened:
        """The result if the code hung or ended its process, which no constant excuses."""
        if stats.interrupted:
            raise KeyboardInterrupt
        self.lower, self.refutation, self.searches, self.steps = (
            Fraction(LARGEST),
            stats,
            1,
            stats.steps,
        )
        return self.result(shrinks=False)

    def _search(self, problem: Problem, budget: int, **options: Any) -> SearchStats:
        seed = [self.request.seed, self.searches]
        stats = Search(problem, budget, seed, self.stakes, leaps=False, **options).run()
        if stats.interrupted:
            raise KeyboardInterrupt
        return stats

    def probe(self, value: Fraction) -> None:
        """Search at one value, and raise the lower end as far as the games found allow."""
        tried = attempt(self.claim.at(value))
        stats = self._search(
            self.claim.isolated(value),
            self.request.budget,
            hints=tried.hints,
            proved=bool(tried.proof),
            shrinks=False,
        )
        self.searches, self.steps = self.searches + 1, self.steps + stats.steps
        if stats.witness and stats.witness.fault:
            self.lower, self.refutation = Fraction(LARGEST), stats
            return
        if stats.randomised:  # a bet can be won only at the value that it was made for
            if stats.witness:
                self.lower, self.refutation = value, stats
        else:
            for finding in filter(None, (stats.witness, stats.closest)):
                self._raise_to(self.claim.refuted_by(finding), finding, stats)
            if stats.witness:
                self._raise_to(value, stats.witness, stats)
        if not stats.witness:
            self.survivors[value] = stats
        if self.survivors and self.lower is not None and not self.sought_a_proof:
            self._prove(self.lower)

    def _raise_to(self, value: Fraction | None, finding: Finding, stats: SearchStats) -> None:
        if value is not None and (self.lower is None or value > self.lower):
            rng = np.random.default_rng([self.request.seed, self.searches, 1])
            runner = Runner.of(self.claim.at(value), rng, self.stakes)
            if witness := runner.confirm(finding):
                self.lower = Fraction(LARGEST) if witness.fault else value
                self.refutation = replace(stats, witnesses=(witness,), closest=None, profile={})

    def _prove(self, lower: Fraction) -> None:
        claim, self.sought_a_proof = self.claim, True
        if self.shortfall:
            return
        if found := least_proved(claim.problem, claim.claim, claim.constant, float(lower)):
            self.upper, self.proof = found

    def next_value(self, last: Fraction) -> Fraction | None:
        """Up until a value survives, then down: by halves after a witness, else by eighths."""
        if self.searches >= _MOST_SEARCHES or len(self.survivors) >= _MOST_SURVIVALS:
            return None
        high = min((x for x in (self.survived, self.upper) if x is not None), default=None)
        if high is None:
            low = last if self.lower is None else self.lower
            step = max(abs(low), 1 if low <= 0 else 0) * 2 ** min(self.searches - 1, 10)
            return None if low >= LARGEST else min(plain(float(low + step), 2), Fraction(LARGEST))
        if self.lower is None:
            return high / 100 if high > 0 or not self.claim.signed else None
        step = (high - self.lower) / (8 if last in self.survivors else 2)
        value = plain(float(self.lower + step), DIGITS)
        if value <= self.lower:
            value = plain(float(self.lower + high) / 2, DIGITS)
        return value if self.lower < value < high else None

    def _grows_with(self, name: str) -> bool:
        """Whether only games that are large in n or T, and may be larger, need so much.

        It also grows with any size in which a trend would break a value that survived.
        """
        if any(stats.outlook and name in stats.outlook.grow for stats in self.survivors.values()):
            return True
        seen = [
            (ratio * float(value), {"n": n, "T": T})
            for value, stats in self.survivors.items()
            for ratio, n, T in stats.profile.values()
            if value > 0
        ]
        if not seen:
            return False
        most, size = max(seen, key=lambda entry: entry[0])
        smaller = size["T"] / 8 if name == "T" else math.sqrt(size["n"])
        less = max((ratio for ratio, other in seen if other[name] <= smaller), default=most)
        larger = {**size, name: size[name] * 10**6}
        point = ParameterSpace(self.claim.problem).draw(np.random.default_rng(0), larger)
        unlimited = point is not None and point[name] == larger[name]
        return unlimited and size[name] >= _LARGE[name] and 0 < less < _GROWTH * most

    def result(self, *, shrinks: bool = True) -> Sharpened:
        lower, upper, claim = self.lower, self.upper, self.claim
        if lower is not None and upper is not None and lower >= upper:
            raise InternalError(
                f"{claim.formula} was refuted at {claim.constant} = {float(lower)} and proved at "
                f"{float(upper)}. This is a bug in boundlab: please report it."
            )
        grows_with = [] if self.proof else [name for name in _LARGE if self._grows_with(name)]
        if not (self.proof or grows_with) and self.shortfall:
            grows_with = [*self.shortfall.grow]
        verdicts: dict[Outcome, object] = {
            "inconclusive": lower is None,
            "refuted": lower == LARGEST,
            "bracketed": self.proof,
            "growing": grows_with,
            "open": True,
        }
        check = self._check(shrinks)
        return Sharpened(
            verdict=next(verdict for verdict, fits in verdicts.items() if fits),
            learner=claim.problem.learner.name,
            claim=claim.formula.text,
            constant=claim.constant,
            positive=not claim.signed,
            lower=_number(lower),
            upper=_number(upper),
            proof=self.proof,
            survived=_number(self.survived),
            grows_with=grows_with,
            searches=self.searches,
            steps=self.steps,
            check=check,
        )

    def _check(self, shrinks: bool) -> Result:
        """Shrinking would lower the constant that a witness refutes, unless it refutes them all."""
        value, stats = self.lower, self.refutation
        if value is None:
            value = min(self.survivors, default=Fraction(1))
            stats = replace(
                self.survivors.get(value, stats),
                closest=None,
                profile={},
                outlook=None,
                uncertified=None,
            )
        elif shrinks and value == LARGEST and (witness := stats.witness):
            batch = Batch("witness", witness.point, witness.game.as_batch())
            shrunk = self._search(self.claim.at(value), 0, given=[batch])
            stats = replace(stats, witnesses=(shrunk.witness or witness,), closest=None, profile={})
        return concluded(self.claim.at(value), stats)


def _number(value: Fraction | None) -> float | None:
    return None if value is None else float(value)
