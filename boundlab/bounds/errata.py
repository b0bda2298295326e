"""Claims that the notes or the slides make, or invite, and that are false.

Each `proof` says what goes wrong. No witness is stored: the search must find one afresh.
"""

from functools import partial

from boundlab.bounds.sources import NOTES, SLIDES
from boundlab.bounds.theorem import Theorem
from boundlab.bounds.tracking import PARTITION_BITS, POOL_BITS, TUNED_ALPHA

_erratum = partial(Theorem, false=True)
_of_a_vote = partial(_erratum, losses=("zero-one",), predictions=("vote",))
_of_a_tracker = partial(_erratum, losses=("log", "entropic"), predictions=("vovk", "average"))

_NO_REGRET = "regret <= sqrt(T*ln(n))"
# A failure on the first few trials would say nothing of how regret grows.
_IN_THE_LONG_RUN = ("T >= 100",)
_HALF = {"beta": "1/2"}

ERRATA = (
    _of_a_vote(
        name="erratum.natural-log",
        learner="weighted-majority",
        title="The 2.41 bound with a natural logarithm",
        statement="loss <= 2.41*(best + ln(n))",
        params=_HALF,
        source=f"{NOTES}, section 2.1, misread",
        proof=(r"The notes print base 2. On $\ln n$ the right coefficient is $3.476$.",),
    ),
    _of_a_vote(
        name="erratum.rounded-down",
        learner="weighted-majority",
        title="The constant 2.41 rounded down",
        statement="loss <= 2.4*(best + log2(n))",
        params=_HALF,
        source=f"{NOTES}, section 2.1, misread",
        proof=(
            r"The constant is $2.40942\ldots$, and enough experts come as near to it as one likes.",
        ),
    ),
    _of_a_vote(
        name="erratum.plus-a-logarithm",
        learner="weighted-majority",
        title="The best expert's mistakes plus a logarithm",
        statement="loss <= best + log2(n)",
        params=_HALF,
        source=f"{NOTES}, section 2.1",
        proof=("The summary drops the factor. No deterministic learner has one below 2.",),
    ),
    _erratum(
        name="erratum.leader-has-no-regret",
        learner="follow-the-leader",
        title="No regret for Follow the Leader",
        statement=_NO_REGRET,
        assume=_IN_THE_LONG_RUN,
        source=f"{NOTES}, section 2",
        proof=("If only the leader errs on each trial, the regret is linear in $T$.",),
    ),
    _of_a_vote(
        name="erratum.majority-has-no-regret",
        learner="majority-vote",
        title="No regret for Majority Vote",
        statement=_NO_REGRET,
        assume=_IN_THE_LONG_RUN,
        source=f"{NOTES}, section 2",
        proof=("The vote never learns, so it can side with the experts who err on every trial.",),
    ),
    _of_a_vote(
        name="erratum.fixed-beta-has-no-regret",
        learner="weighted-majority",
        title="No regret for Weighted Majority",
        statement=_NO_REGRET,
        assume=_IN_THE_LONG_RUN,
        params=_HALF,
        source=f"{NOTES}, section 2",
        proof=("Two experts who err in turn make a deterministic learner err on every trial.",),
    ),
    _erratum(
        name="erratum.randomized-fixed-beta",
        learner="randomized-weighted-majority",
        title="No regret for Randomized Weighted Majority at a fixed beta",
        statement=_NO_REGRET,
        assume=_IN_THE_LONG_RUN,
        params=_HALF,
        source=f"{NOTES}, section 2.2",
        proof=(
            r"Two experts who err in turn give regret $T/12$: $\beta$ must depend on $T$ or $t$.",
        ),
    ),
    _erratum(
        name="erratum.falling-beta",
        learner="randomized-weighted-majority",
        title="No regret with a falling beta",
        statement=_NO_REGRET,
        params={"beta": "1/(t + 1)"},
        source=f"{NOTES}, section 2.2",
        proof=(r"The advice is backwards. A low $\beta$ is the aggressive one, so it must rise.",),
    ),
    _erratum(
        name="erratum.average-at-vovks-rate",
        learner="static-expert",
        title="The weighted average at Vovk's rate",
        statement="regret <= ln(n)/2",
        params={"eta": "2"},
        losses=("square",),
        predictions=("average",),
        source=str(SLIDES),
        proof=(r"For square loss the average allows $\eta = 1/2$; $\eta = 2$ needs Vovk's rule.",),
    ),
    _of_a_tracker(
        name="erratum.partition-bits",
        learner="fixed-share",
        title="Fixed Share within the bits of a partition",
        statement=f"regret <= {PARTITION_BITS}",
        assume=("k >= 1",),
        params={"alpha": TUNED_ALPHA},
        source=str(SLIDES),
        proof=("The count leaves out the expert of the first section, so it is no bound.",),
    ),
    _of_a_tracker(
        name="erratum.pool-bits",
        learner="uniform-past",
        title="Uniform Past within the bits of a partition from a pool",
        statement=f"regret <= {POOL_BITS}",
        assume=("k >= 1",),
        params={"alpha": TUNED_ALPHA},
        source=str(SLIDES),
        proof=("Mixing pays twice for the boundaries, and the count leaves out the first expert.",),
    ),
)
