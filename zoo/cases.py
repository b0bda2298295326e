"""Each learner of the zoo, with the claim that its author would check."""

from dataclasses import dataclass, field
from typing import Any

import boundlab
from boundlab.bounds.catalogue import CATALOGUE
from boundlab.checking.request import Request
from zoo import bandits, faulty, valid


@dataclass(frozen=True)
class Case:
    learner: Any
    claim: str
    params: dict = field(default_factory=dict)
    loss: str | None = None
    gains: bool = False

    @property
    def name(self):
        settings = (f"{name}={value}" for name, value in self.params.items())
        return "-".join([self.learner.__name__, *(s for s in settings if "prediction" not in s)])

    @property
    def stated(self):
        """Under log loss the rate is stated too, or slow code would be asked for it."""
        return {"eta": 1, **self.params} if self.loss == "log" else self.params

    def problem(self, matching=False):
        asked = {"match": CATALOGUE[self.claim].learner} if matching else {"claim": self.claim}
        params = {**CATALOGUE[self.claim].params, **self.stated}
        assume = CATALOGUE[self.claim].assume
        request = Request(
            learner=self.learner,
            params=params,
            assume=assume,
            loss=self.loss,
            gains=self.gains,
            **asked,
        )
        return request.problems()[0]

    def check(self, **options):
        options = {"claim": self.claim, "params": self.stated, "loss": self.loss, **options}
        return boundlab.check(self.learner, gains=self.gains, **options)


def majority(learner, **params):
    return Case(learner, "weighted-majority", params)


def sampler(learner, **params):
    return Case(learner, "randomized-weighted-majority", params)


def hedge(learner, **params):
    return Case(learner, "hedge", params)


def average(learner, **params):
    return Case(learner, "static-expert", {"prediction": "average", **params})


def vovk(learner, **params):
    return Case(learner, "static-expert", {"prediction": "vovk", **params})


def bayes(learner, **params):
    return Case(learner, "static-expert", params, "log")


def share(learner, **params):
    return Case(learner, "fixed-share", params, "log")


def past(learner, **params):
    return Case(learner, "uniform-past", params, "log")


def others(learner, **params):
    return Case(learner, "fixed-share-others", {"prediction": "average", **params})


DETERMINISTIC = [
    majority(valid.WeightedMajority, beta=0.5),
    majority(valid.ConservativeMajority),
    majority(valid.MajorityWeights),
    majority(valid.majority_votes),
    Case(valid.Halving, "halving"),
    hedge(valid.Hedge),
    hedge(valid.PureHedge, eta=0.2),
    hedge(valid.Float32Hedge),
    Case(valid.TunedHedge, "hedge.tuned"),
    Case(valid.AnytimeHedge, "anytime-hedge"),
    bayes(valid.Bayes),
    bayes(valid.Float32Bayes),
    bayes(valid.float32_posterior_means),
    vovk(valid.AggregatingAlgorithm),
    average(valid.weighted_average),
    share(valid.FixedShare),
    share(valid.PureFixedShare, alpha=0.01),
    share(valid.fixed_share_forecasts),
    others(valid.ShareToOthers),
    past(valid.UniformPast, alpha=0.01),
]

RANDOMISED = [
    sampler(valid.Sampler, beta=0.5),
    sampler(valid.SeededSampler),
    sampler(valid.GlobalSampler, beta=0.9),
    sampler(valid.UnseededSampler, beta=0.5),
    sampler(valid.OneDrawSampler),
    hedge(valid.PointMassSampler, eta=0.2),
    hedge(valid.sampled_guesses),
    hedge(valid.guesses_by_elimination),
    hedge(valid.unseeded_guesses, eta=0.5),
]

FLOAT16 = [
    hedge(valid.Float16Hedge),
    vovk(valid.Float16Forecasts),
    average(valid.float16_average),
]

BANDITS = [
    Case(bandits.Exp3, "exp3"),
    Case(bandits.Float32Exp3, "exp3"),
    Case(bandits.PureExp3, "exp3"),
    Case(bandits.RememberingExp3, "exp3"),
    Case(bandits.Float32SelectingExp3, "exp3"),
    Case(bandits.TunedExp3, "exp3.tuned"),
    Case(bandits.AnytimeExp3, "anytime-exp3"),
    Case(bandits.LaggingAnytimeExp3, "anytime-exp3"),
    Case(bandits.Exp3IX, "exp3-ix"),
    Case(bandits.Exp3Gains, "exp3-gains", gains=True),
    Case(bandits.Float32Exp3Gains, "exp3-gains", gains=True),
    Case(bandits.Float32Exp3S, "exp3-s"),
    Case(bandits.TsallisInf, "tsallis-inf"),
]

VALID = DETERMINISTIC + RANDOMISED + FLOAT16 + BANDITS

FAULTY = {
    "wrong direction": [
        majority(faulty.PenalisesTheRight, beta=0.5),
        hedge(faulty.FlippedSign, eta=0.2),
        average(faulty.rewards_loss),
    ],
    "wrong parameter": [
        majority(faulty.one_minus_beta, beta=0.3),
        majority(faulty.one_minus_beta, beta=0.7),
        hedge(faulty.doubled_rate, eta=0.2),
        hedge(faulty.halved_rate, eta=0.2),
        hedge(faulty.ignores_eta),
        share(faulty.swapped_alpha, alpha=0.01),
        share(faulty.alpha_for_each_expert, alpha=0.01),
        sampler(faulty.beta_as_rate),
        average(faulty.rate_in_base_2),
        Case(faulty.TunedWithoutTheEight, "hedge.tuned"),
        sampler(faulty.timid_sampler, beta=0.5),
    ],
    "wrong rule": [
        hedge(faulty.LeaderForADraw, eta=0.2),
        vovk(faulty.AverageAtVovksRate, eta=2),
        Case(faulty.MultipliesByAChangingRate, "anytime-hedge"),
        vovk(faulty.RoundsTheOutcome, eta=2),
        vovk(faulty.AbsoluteLossUpdate, eta=2),
        hedge(faulty.WholeLossesOnly, eta=0.2),
        sampler(faulty.DrawsUniformly, beta=0.5),
        average(faulty.rounded_forecasts, eta=0.5),
        majority(faulty.NeedsAQuorum),
        share(faulty.ShareFades),
    ],
    "off by one": [
        majority(faulty.IgnoresTheLastExpert, beta=0.5),
        hedge(faulty.SparesTheFirstExpert, eta=0.2),
        majority(faulty.StaleMajority, beta=0.5),
        hedge(faulty.StaleHedge, eta=0.2),
        average(faulty.stale_average, eta=0.5),
        past(faulty.PastWithoutTheStart, alpha=0.01),
        bayes(faulty.SkipsEveryHundredthUpdate),
    ],
    "normalisation": [
        share(faulty.StartsAtOne, alpha=0.01),
        share(faulty.SharesBeforeNormalising, alpha=0.01),
        share(faulty.ShareNotDivided, alpha=0.01),
        average(faulty.divides_by_n),
    ],
    "underflow": [
        majority(faulty.TextbookMajority, beta=0.5),
        majority(faulty.RenormalisedMajority, beta=0.5),
        majority(faulty.LazyTextbookMajority, beta=0.5),
        bayes(faulty.TextbookBayes),
        hedge(faulty.TextbookHedge, eta=1),
        hedge(faulty.TextbookFloat32Hedge, eta=1),
        bayes(faulty.products_of_likelihoods),
    ],
    "floors": [
        majority(faulty.FlooredMajority, beta=0.5),
        majority(faulty.IntegerMajority, beta=0.5),
        bayes(faulty.FlooredBayes),
        hedge(faulty.ClippedExponents, eta=0.2),
        share(faulty.clipped_forecasts, alpha=0.01),
    ],
    "lost memory": [
        past(faulty.WindowedPast, alpha=0.01),
        past(faulty.WindowedPast, alpha=0.01, window=100),
        hedge(faulty.WindowedHedge, eta=0.2),
        past(faulty.share_for_past, alpha=0.01),
        vovk(faulty.Discounts, eta=2),
        average(faulty.restarts_in_chunks, eta=0.5),
    ],
    "crash or NaN": [
        hedge(faulty.OverflowingRewards, eta=0.2),
        hedge(faulty.VanishingTotal, eta=0.1),
        others(faulty.SharesWithNobody),
        average(faulty.ChecksItsRange, eta=0.5),
        hedge(faulty.FixedBuffer, eta=0.2),
        hedge(faulty.ByteSizedIndices, eta=0.2),
        average(faulty.unshifted_softmax, eta=0.5),
        hedge(faulty.ShortCounter),
    ],
    "lost detail": [
        hedge(faulty.HalfPrecisionTotals),
        hedge(faulty.IgnoresCloseCalls),
        vovk(faulty.ForecastsInPercent),
    ],
    "look-ahead": [
        average(faulty.updates_first),
        average(faulty.rolls_the_totals),
        average(faulty.scales_by_the_largest_loss, eta=0.4),
        hedge(faulty.samples_after_updating, eta=1),
    ],
}
