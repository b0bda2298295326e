"""Bounds on the expected regret of the bandits, against losses that are fixed in advance."""

from functools import partial

from boundlab.bounds.sources import ACFS02, BC12, LS20, NEU15, ZS21, after
from boundlab.bounds.theorem import Theorem

_bandit = partial(Theorem, losses=("linear",), feedback="bandit")

_UNBIASED = (
    r"The estimate $\hat\ell_i$ is $\ell_i/p_i$ for the arm that was drawn, and otherwise 0."
)
_SECOND_ORDER = (
    r"As $e^{-x} \le 1 - x + x^2/2$ for $x \ge 0$, the loss exceeds the estimates' mix loss by at "
    r"most $\eta\ell^2/(2p)$."
)
_MIX_LOSSES = (
    r"The mix losses total at most $\sum_t \hat\ell_{t,i} + (\ln n)/\eta$, for any arm $i$."
)
_EXPECTATIONS = r"In expectation $\hat\ell_i$ is $\ell_i$, and $\ell^2/p$ is at most $n$."
_ON_GAINS = (
    r"The estimate $\hat g_i$ is $g_i/p_i$ for the arm that was drawn, and otherwise 0.",
    r"As $p_i \ge \gamma/n$, each exponent $x$ is at most 1, so $e^x \le 1 + x + (e-2)x^2$.",
)

THEOREMS = (
    _bandit(
        name="exp3",
        learner="exp3",
        title="Exp3",
        statement="regret <= ln(n)/eta + eta*n*T/2",
        source=after(LS20),
        proof=(_UNBIASED, _SECOND_ORDER, _MIX_LOSSES, _EXPECTATIONS),
    ),
    _bandit(
        name="exp3.tuned",
        learner="exp3",
        title="Exp3, tuned",
        statement="regret <= sqrt(2*n*T*ln(n))",
        assume=("n >= 2",),
        params={"eta": "sqrt(2*ln(n)/(n*T))"},
        source=after(LS20),
        proof=(r"This $\eta$ makes the two terms of the untuned bound equal.",),
    ),
    _bandit(
        name="anytime-exp3",
        learner="anytime-exp3",
        title="Anytime Exp3",
        statement="regret <= 2*sqrt(n*T*ln(n))",
        source=after(BC12),
        proof=(
            r"While the rate does not rise, the argument for Exp3 gives "
            r"$(\ln n)/\eta_T + \frac{n}{2}\sum_t \eta_t$.",
            r"Put $\eta_t = \sqrt{(\ln n)/(nt)}$, and use $\sum_t 1/\sqrt{t} \le 2\sqrt{T}$.",
        ),
    ),
    _bandit(
        name="exp3-gains",
        learner="exp3-gains",
        title="Exp3, on gains",
        statement="regret <= (e - 1)*gamma*(T - best) + n*ln(n)/gamma",
        assume=("gamma > 0", "gamma <= 1"),
        source=after(ACFS02),
        proof=(
            *_ON_GAINS,
            r"Compare the total weight with that of the best arm, and take expectations.",
        ),
    ),
    _bandit(
        name="exp3-s",
        learner="exp3-s",
        title="Exp3.S",
        statement="regret <= n*((k + 1)*ln(n/alpha) + e*alpha*T)/gamma + (e - 1)*gamma*T",
        assume=("gamma > 0", "gamma <= 1", "alpha > 0"),
        source=after(ACFS02),
        proof=(
            *_ON_GAINS,
            r"Each weight is at least $e\alpha/n$ of the total on the trial before.",
            r"Compare the total with the comparator's arm on each section, and take expectations.",
        ),
    ),
    _bandit(
        name="exp3-ix",
        learner="exp3-ix",
        title="Exp3-IX",
        statement="regret <= ln(n)/eta + eta*n*T",
        source=after(NEU15),
        proof=(
            r"The estimate $\hat\ell = \ell/(p + \eta/2)$ is too low in expectation.",
            r"The loss is $(p + \eta/2)\hat\ell$, which exceeds the estimates' mix loss by at most "
            r"$\eta\hat\ell$.",
            _MIX_LOSSES,
            r"In expectation, a trial's estimates total at most $n$.",
        ),
    ),
    _bandit(
        name="tsallis-inf",
        learner="tsallis-inf",
        title="Tsallis-INF",
        statement="regret <= 4*sqrt(n*T) + 1",
        source=after(ZS21),
        proof=(
            _UNBIASED,
            r"The learner follows the leader on the estimates, regularised by "
            r"$-\frac{4}{\eta_t}\sum_i \sqrt{p_i}$.",
            r"The penalty and the stability each cost about $2\sqrt{nT}$ at $\eta_t = 2/\sqrt{t}$.",
        ),
    ),
)
