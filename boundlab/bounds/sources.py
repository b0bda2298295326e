"""The works that the theorems come from.

A theorem, equation or section is cited by number only where the number was read in the work itself.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Work:
    """A paper, a book or a lecture. `date` is its year, or its kind if it bears no date."""

    authors: str
    date: str
    title: str
    venue: str = ""

    def __str__(self) -> str:
        """The full citation, as it stands in a theorem's `source`."""
        return f"{self.short}, {self.title}" + (f", {self.venue}" if self.venue else "")

    @property
    def short(self) -> str:
        return f"{self.authors} ({self.date})"


NOTES = Work("Bagnell", "lecture notes", "Weighted Majority and the Online Learning Approach")
SLIDES = Work(
    "Bousquet & Warmuth", "slides", "Tracking a Small Set of Experts by Mixing Past Posteriors"
)
AHK12 = Work(
    "Arora, Hazan & Kale",
    "2012",
    "The Multiplicative Weights Update Method: a Meta-Algorithm and Applications",
    "Theory of Computing 8",
)
AKCV16 = Work(
    "Adamskiy, Koolen, Chernov & Vovk",
    "2016",
    "A Closer Look at Adaptive Regret",
    "Journal of Machine Learning Research 17",
)
BC12 = Work(
    "Bubeck & Cesa-Bianchi",
    "2012",
    "Regret Analysis of Stochastic and Nonstochastic Multi-armed Bandit Problems",
    "Foundations and Trends in Machine Learning 5",
)
CMS07 = Work(
    "Cesa-Bianchi, Mansour & Stoltz",
    "2007",
    "Improved Second-Order Bounds for Prediction with Expert Advice",
    "Machine Learning 66",
)
FSSW97 = Work(
    "Freund, Schapire, Singer & Warmuth",
    "1997",
    "Using and Combining Predictors That Specialize",
    "Symposium on Theory of Computing",
)
BW02 = Work(
    "Bousquet & Warmuth",
    "2002",
    "Tracking a Small Set of Experts by Mixing Past Posteriors",
    "Journal of Machine Learning Research 3",
)
CBL06 = Work(
    "Cesa-Bianchi & Lugosi", "2006", "Prediction, Learning, and Games", "Cambridge University Press"
)
CZ10 = Work(
    "Chernov & Zhdanov",
    "2010",
    "Prediction with Expert Advice under Discounted Loss",
    "Algorithmic Learning Theory",
)
DEGK14 = Work(
    "de Rooij, van Erven, Grünwald & Koolen",
    "2014",
    "Follow the Leader If You Can, Hedge If You Must",
    "Journal of Machine Learning Research 15",
)
FS97 = Work(
    "Freund & Schapire",
    "1997",
    "A Decision-Theoretic Generalization of On-Line Learning and an Application to Boosting",
    "Journal of Computer and System Sciences 55",
)
HW98 = Work("Herbster & Warmuth", "1998", "Tracking the Best Expert", "Machine Learning 32")
KAW12 = Work(
    "Koolen, Adamskiy & Warmuth",
    "2012",
    "Putting Bayes to Sleep",
    "Advances in Neural Information Processing Systems 25",
)
HSSW98 = Work(
    "Helmbold, Schapire, Singer & Warmuth",
    "1998",
    "On-Line Portfolio Selection Using Multiplicative Updates",
    "Mathematical Finance 8",
)
KW97 = Work(
    "Kivinen & Warmuth",
    "1997",
    "Exponentiated Gradient versus Gradient Descent for Linear Predictors",
    "Information and Computation 132",
)
LW94 = Work(
    "Littlestone & Warmuth",
    "1994",
    "The Weighted Majority Algorithm",
    "Information and Computation 108",
)
RH21 = Work(
    "Robinson & Herbster",
    "2021",
    "Improved Regret Bounds for Tracking Experts with Memory",
    "Advances in Neural Information Processing Systems 34",
)
VOVK90 = Work(
    "Vovk",
    "1990",
    "Aggregating Strategies",
    "Third Annual Workshop on Computational Learning Theory",
)
Z03 = Work(
    "Zinkevich",
    "2003",
    "Online Convex Programming and Generalized Infinitesimal Gradient Ascent",
    "International Conference on Machine Learning",
)
ACFS02 = Work(
    "Auer, Cesa-Bianchi, Freund & Schapire",
    "2002",
    "The Nonstochastic Multiarmed Bandit Problem",
    "SIAM Journal on Computing 32",
)
LS20 = Work("Lattimore & Szepesvári", "2020", "Bandit Algorithms", "Cambridge University Press")
NEU15 = Work(
    "Neu",
    "2015",
    "Explore No More: Improved High-Probability Regret Bounds for Non-Stochastic Bandits",
    "Advances in Neural Information Processing Systems 28",
)
ZS21 = Work(
    "Zimmert & Seldin",
    "2021",
    "Tsallis-INF: An Optimal Algorithm for Stochastic and Adversarial Bandits",
    "Journal of Machine Learning Research 22",
)
WORKS = (
    *(NOTES, SLIDES, AHK12, AKCV16, BC12, BW02, CBL06, CMS07, CZ10, DEGK14, FS97, FSSW97, HW98),
    *(HSSW98, KAW12, KW97, LW94, RH21, VOVK90, Z03, ACFS02, LS20, NEU15, ZS21),
)
DERIVED = "Derived for boundlab"


def after(work: Work | str) -> str:
    """The source of a statement whose constants were derived here, along a known argument."""
    return f"{DERIVED}, after {work}"


def abridged(source: str) -> str:
    """The source with each work cited by its authors and date alone."""
    for work in WORKS:
        source = source.replace(str(work), work.short)
    return source
