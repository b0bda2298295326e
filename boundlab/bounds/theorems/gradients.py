"""Bounds for the learners that update on the gradient at their own prediction."""

from functools import partial

from boundlab.bounds.sources import BW02, HSSW98, HW98, KW97, SLIDES, Z03, after
from boundlab.bounds.theorem import GradientTheorem
from boundlab.bounds.tracking import BOUNDARIES

_SPREAD = "eta/8*sum((max_i(grad) - min_i(grad))^2)"

_CONVEXITY = (
    r"By convexity, the regret of a trial to $u$ is at most $\nabla_t \cdot (p_t - u)$, "
    "the regret on the gradient."
)
_AS_HEDGE = (
    _CONVEXITY,
    r"On the gradients the learner is Hedge, with mix losses within $\mathrm{KL}/\eta$ of $u$.",
)
_RISE = (
    r"A trial's mix loss exceeds the loss of $u$ by $1/\eta$ times the rise in the mean of "
    r"$\ln p_i$ under $u$."
)
_HOEFFDING = r"By Hoeffding's lemma, a gradient of spread $s$ leaves a gap of at most $\eta s^2/8$."
_in_its_range = partial(GradientTheorem, learner="eg", predictions=("average",), any_range=False)

THEOREMS = (
    GradientTheorem(
        name="eg",
        learner="eg",
        title="Exponentiated Gradient",
        statement=f"regret <= KL/eta + {_SPREAD}",
        source=after(KW97),
        proof=(*_AS_HEDGE, _HOEFFDING),
    ),
    _in_its_range(
        name="eg.square",
        title="Exponentiated Gradient, under square loss",
        statement="loss <= best/(1 - eta/2) + KL/eta",
        assume=("eta < 2",),
        losses=("square",),
        source=after(KW97),
        proof=(
            r"With errors $d$ for the learner and $d_u$ for $u$, the regret on the gradient is "
            r"$2d(d - d_u)$, and the spread is at most $2|d|$.",
            r"Bound that regret as for Hedge, and use $2dd_u \le cd^2 + d_u^2/c$ at "
            r"$c = 1 - \eta/2$.",
        ),
    ),
    _in_its_range(
        name="eg.portfolio",
        title="Exponentiated Gradient, for portfolios",
        statement="regret <= KL/eta + 9*eta*T/8",
        losses=("portfolio",),
        range=(0.5, 2),
        source=after(HSSW98),
        proof=(
            *_AS_HEDGE,
            _HOEFFDING,
            r"With price relatives from $1/2$ to $2$, the spread is at most $3$.",
        ),
    ),
    GradientTheorem(
        name="ogd",
        learner="ogd",
        title="Online Gradient Descent",
        statement="regret <= (1 - 1/n)/(2*eta) + eta/2*sum(sum_i((grad - sum_i(grad)/n)^2))",
        against="mixture",
        source=after(Z03),
        proof=(
            _CONVEXITY,
            r"The projection ignores the gradient's mean, and brings the weights no further from "
            r"$u$.",
            r"So the squared distances to $u$ telescope, from at most $1 - 1/n$.",
        ),
    ),
    GradientTheorem(
        name="fixed-share-eg",
        learner="fixed-share-eg",
        title="Exponentiated Gradient with Fixed Share",
        statement=(
            "regret <= (ln(n) + drift*ln(n/alpha) + (T - 1 - drift)*ln(1/(1 - alpha + alpha/n)))"
            f"/eta + {_SPREAD}"
        ),
        source=after(f"{HW98} and {SLIDES}"),
        proof=(
            _CONVEXITY,
            _RISE,
            r"Sharing takes at most $\ln(n/\alpha)$ from that mean for weight that the comparator "
            r"moves, and $\ln(1/(1 - \alpha + \alpha/n))$ for weight that it keeps.",
            _HOEFFDING,
        ),
    ),
    GradientTheorem(
        name="uniform-past-eg",
        learner="uniform-past-eg",
        title="Exponentiated Gradient with Uniform Past",
        statement=f"regret <= (m*ln(n) + {BOUNDARIES} + k*ln(T - 1))/eta + {_SPREAD}",
        against="mixture-pool",
        source=after(BW02),
        proof=(
            _CONVEXITY,
            _RISE,
            "Each mixture recalls the posterior of its last use, at the price of that posterior's "
            r"share. So its means telescope, from $-\ln n$ to at most $0$.",
            _HOEFFDING,
        ),
    ),
)
