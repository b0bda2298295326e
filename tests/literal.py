"""Every built-in learner as a paper would write it, sharing no code with the package.

Votes with a rational beta are counted in fractions, and all else in mpmath, which cannot underflow.
Each learner is a generator: it yields its weights, and is sent the experts' losses.
"""

import math
import re
from fractions import Fraction
from itertools import combinations, count
from types import SimpleNamespace

import mpmath

mp = mpmath.mp.clone()
mp.dps = 80

VOTERS = ("majority-vote", "halving", "weighted-majority")
HEDGES = ("randomized-weighted-majority", "hedge", "anytime-hedge", "adahedge")
DESCENTS = ("eg", "ogd", "fixed-share-eg", "uniform-past-eg")


def play(name, advice, outcomes, *, params=None, loss=None, counts=None):
    """The learner's predictions and its losses, as lists of mpmath numbers.

    A float is its exact binary value, text is exact, and NaN is an absent expert. A parameter is a
    number or a formula in n, T, t and the other parameters. `counts` says how many experts each
    column stands for. A learner that draws an expert predicts the mean, and loses the expectation.
    """
    played = replay(name, advice, outcomes, params=params, loss=loss, counts=counts)
    return played.predictions, played.losses


def replay(name, advice, outcomes, *, params=None, loss=None, counts=None, prior=None):
    """`play` from a `prior`, with the `expert_losses`, `weights` and `final_weights` too."""
    params, counts = dict(params or {}), list(counts or [1] * len(advice[0]))
    if name in VOTERS:
        rule, loss = "vote", "zero-one"
    elif name == "follow-the-leader":
        rule, loss = "draw", loss or "zero-one"
    elif name in HEDGES:
        rule, loss = "draw", loss or "absolute"
    else:
        usual = "average" if name in DESCENTS else "vovk"
        rule, loss = params.get("prediction", usual), loss or "square"
    defaults = {"beta": "1/2", "gamma": 1, "update": "mix", "eta": MIXABLE.get((loss, rule), 1)}
    game = _Game({**defaults, **params, "n": sum(counts), "T": len(outcomes)}, counts)
    if prior:
        game.start = _normalised([mp.mpf(share) for share in prior])
    if loss == "pinball":
        loss = number(params["tau"])
    learner = LEARNERS[name](game)
    played = SimpleNamespace(predictions=[], losses=[], expert_losses=[], weights=[], gradients=[])
    weights_among = next(learner)
    for t, (row, outcome) in enumerate(zip(advice, outcomes, strict=True), 1):
        present = [i for i, x in enumerate(row) if x is not None and x == x]
        v, x, y = weights_among(present), [number(row[i]) for i in present], number(outcome)
        if rule == "vote":
            prediction = _vote(v, x)
        else:
            v = _normalised(v)
            vovk = rule == "vovk" and loss not in ("entropic", "log")
            prediction = _vovk(loss, game.value("eta", t), v, x) if vovk else mp.fdot(v, x)
        theirs = [loss_of(loss, y, each) for each in x]
        if rule == "draw":
            own = mp.fdot(v, theirs)
        elif loss in ("entropic", "log"):  # 1 - p may be too small even for 80 digits of p
            own = _entropic(y, prediction, mp.fdot(v, [1 - each for each in x]))
        else:
            own = loss_of(loss, y, prediction)
        charged = dict(zip(present, theirs, strict=True))
        played.predictions.append(prediction)
        played.losses.append(own)
        played.weights.append(dict(zip(present, _normalised([*map(number, v)]), strict=True)))
        played.expert_losses.append([charged.get(i, own) for i in range(len(row))])
        fed = played.expert_losses[-1]
        if own == mp.inf and len(present) < len(row):
            fed = [mp.mpf(0)] * len(row)
        if name in DESCENTS and rule != "draw":  # an absent expert advised the prediction
            advised, slope = dict(zip(present, x, strict=True)), _slope(loss, y, prediction)
            fed = [slope * advised.get(i, prediction) for i in range(len(row))]
        played.gradients.append(fed)
        weights_among = learner.send(fed)
    played.final_weights = _normalised(weights_among(range(len(counts))))
    return played


def number(value):
    if isinstance(value, str | Fraction):
        value = Fraction(value)
        return mp.mpf(value.numerator) / value.denominator
    return mp.mpf(value if hasattr(value, "_mpf_") or isinstance(value, int) else float(value))


class _Game:
    def __init__(self, params, counts):
        self.params, self.counts, self.n = params, counts, sum(counts)
        self.start = [mp.mpf(each) / self.n for each in counts]

    def value(self, name, t):
        """A parameter on trial t, as a fraction if it is written as one."""
        text = str(t if name == "t" else self.params[name])
        try:
            return Fraction(text)
        except ValueError:
            names = {"ln": mp.ln, "log": mp.ln, "exp": mp.exp, "sqrt": mp.sqrt, "e": mp.e}
            names |= {"min": min, "max": max, "log2": lambda x: mp.log(x, 2), "number": number}
            used = set(re.findall(r"\b[A-Za-z]\w*", text)) - names.keys()
            names |= {each: number(self.value(each, t)) for each in used}
            text = re.sub(r"\b\d+\.?\d*(e-?\d+)?", r"number('\g<0>')", text).replace("^", "**")
            return eval(text, {"__builtins__": {}}, names)

    def __call__(self, name, t):
        return number(self.value(name, t))


# Losses and prediction rules

MIXABLE = {
    ("square", "average"): "1/2",
    ("square", "vovk"): 2,
    ("hellinger", "vovk"): "sqrt(2)",
}


def loss_of(loss, y, p):
    """A number in place of a name is the quantile of the pinball loss."""
    if not isinstance(loss, str):
        return loss * (y - p) if y > p else (1 - loss) * (p - y)
    if loss in ("linear", "portfolio"):
        return p if loss == "linear" else -mp.ln(p)
    if loss in ("entropic", "log"):
        return _entropic(y, p, 1 - p)
    if loss == "hellinger":
        return 0 * y if y == p else 1 - mp.sqrt(y * p) - mp.sqrt((1 - y) * (1 - p))
    return (y - p) ** 2 if loss == "square" else abs(y - p)


def _slope(loss, y, p):
    if not isinstance(loss, str):
        return 1 - loss if p > y else -loss
    if loss in ("entropic", "log"):
        return (p - y) / (p * (1 - p))
    if loss == "hellinger":
        return (mp.sqrt((1 - y) / (1 - p)) - mp.sqrt(y / p)) / 2
    if loss == "portfolio":
        return -1 / p
    return 2 * (p - y) if loss == "square" else mp.sign(p - y)


def _entropic(y, yes, no):
    return mp.fsum(a * (mp.ln(a) - mp.ln(b)) for a, b in ((y, yes), (1 - y, no)) if a)


def _vovk(loss, eta, v, x):
    eta = number(eta)
    with mp.extradps(max(0, -int(mp.log10(eta)))):
        v = _normalised(v)
        c = 1 / (2 * mp.ln(2 / (1 + mp.exp(-eta)))) if loss == "absolute" else 1 / eta
        g0, g1 = (
            -c * mp.ln(mp.fdot(v, [mp.exp(-eta * loss_of(loss, mp.mpf(y), p)) for p in x]))
            for y in (0, 1)
        )
    p = ((1 - g1) ** 2 + 1 - (1 - g0) ** 2) / 2 if loss == "hellinger" else (1 + g0 - g1) / 2
    return min(max(p, mp.zero), mp.one)


def _vote(v, x):
    """A tie goes to 1. With an irrational beta, 70 equal digits count as a tie."""
    yes, no = (sum(w for w, said in zip(v, x, strict=True) if said == side) for side in (1, 0))
    exact = isinstance(yes + no, int | Fraction)
    return mp.mpf(yes >= no if exact else yes >= no * (1 - mp.mpf(10) ** -70))


def _normalised(weights):
    weights = [number(w) for w in weights]
    total = mp.fsum(weights)
    return [w / total for w in weights]


def _fixed(weights):
    """The weights of the experts present. If those have none, they share equally."""
    return lambda present: (
        [weights[i] for i in present] if any(weights[i] for i in present) else [1] * len(present)
    )


def _lowest(scores, weights):
    """The weights of the experts present that have the lowest score, and 0 for the others."""
    return lambda present: [
        weights[i] if scores[i] == min(scores[j] for j in present) else 0 for i in present
    ]


def _add(totals, losses):
    return [mp.fadd(a, b, exact=True) for a, b in zip(totals, losses, strict=True)]


# Learners that compete with one expert


def follow_the_leader(game):
    totals = [0] * len(game.counts)
    while True:
        ranks = [(total, i) for i, total in enumerate(totals)]
        totals = _add(totals, (yield _lowest(ranks, game.counts)))


def majority_vote(game):
    while True:
        yield _fixed(game.counts)


def halving(game):
    out = [False] * len(game.counts)
    while True:
        losses = yield _lowest(out, game.counts)
        out = [gone or loss == 1 for gone, loss in zip(out, losses, strict=True)]
        if all(out):
            out = [False] * len(out)


def weighted_majority(game):
    weights, beta = game.counts, game.value("beta", 1)
    while True:
        losses = yield _fixed(weights)
        weights = [w * beta ** int(loss) for w, loss in zip(weights, losses, strict=True)]


def randomized_weighted_majority(game):
    weights = game.start
    for t in count(1):
        losses = yield _fixed(weights)
        weights = [w * game("beta", t) ** loss for w, loss in zip(weights, losses, strict=True)]


def _exponential(weights, eta, losses):
    return [w * mp.exp(-eta * loss) for w, loss in zip(weights, losses, strict=True)]


def hedge(game, rebuilds=True):
    """Also Static Expert: only the experts with the fewest infinite losses have weight."""
    totals = strikes = [0] * len(game.counts)
    for t in count(1):
        now, later = (1, game("eta", t)) if rebuilds else (game("eta", t), 1)
        losses = yield _lowest(strikes, _exponential(game.start, later, totals))
        strikes = _add(strikes, [int(loss == mp.inf) for loss in losses])
        totals = _add(totals, [0 if loss == mp.inf else now * loss for loss in losses])


def anytime_hedge(game):
    game.params["eta"] = "2*sqrt(ln(n)/t)"
    return hedge(game)


def adahedge(game):
    totals, gap, everyone = [0] * len(game.counts), 0, range(len(game.counts))
    while True:
        eta = mp.ln(game.n) / gap if gap > 1e-70 else mp.inf
        among = _lowest(totals, game.start)
        if eta < mp.inf:
            among = _fixed(_exponential(game.start, eta, totals))
        losses = yield among
        v, after = _normalised(among(everyone)), _add(totals, losses)
        if eta < mp.inf:
            mix = -mp.ln(mp.fsum(_exponential(v, eta, losses))) / eta
        else:
            mix = min(after) - min(totals)
        gap += mp.fdot(v, losses) - mix
        totals = after if gap > 1e-70 else [0] * len(totals)  # equal but for rounding


# Trackers


def _loss_update(weights, eta, losses):
    """If every expert with weight loses infinitely much, nothing is learnt."""
    posterior = _exponential(weights, eta, losses)
    return _normalised(posterior if any(posterior) else weights)


def _tracker(step, alpha="alpha"):
    """`step(game, t, posteriors, losses)` gives v_{t+1}. With nothing to share, Static Expert."""

    def learner(game):
        if game.n == 1 or (alpha and not any(game(alpha, t) for t in (1, 2, 3))):
            yield from hedge(game, rebuilds=False)
        weights, posteriors = game.start, [game.start]
        for t in count(1):
            losses = yield _fixed(weights)
            posteriors.append(_loss_update(weights, game("eta", t), losses))
            weights = step(game, t, posteriors, losses)

    return learner


def _to_others(given):
    def step(game, t, posteriors, losses):
        v, shares = posteriors[t], [given(game("alpha", t), loss) for loss in losses]
        gifts = [share * w for share, w in zip(shares, v, strict=True)]
        return [
            (1 - shares[i]) * v[i] + mp.fsum(gifts[:i] + gifts[i + 1 :]) / (game.n - 1)
            for i in range(game.n)
        ]

    return _tracker(step)


def project(w, floor):
    """The v >= floor on the simplex that is nearest to w in relative entropy."""
    order = sorted(range(len(w)), key=lambda i: w[i] / floor[i] if floor[i] else mp.inf)
    level = min(
        (1 - mp.fsum(floor[i] for i in order[:j])) / rest
        for j in range(len(w))
        if (rest := mp.fsum(w[i] for i in order[j:]))
    )
    return [max(b, level * each) for b, each in zip(floor, w, strict=True)]


def _mixing(scheme, alpha="alpha"):
    """`scheme(game, t)` maps each q that has a share to beta_{t+1,q}."""

    def step(game, t, posteriors, losses):
        terms = [[beta * w for w in posteriors[q]] for q, beta in scheme(game, t).items()]
        if game.params["update"] == "mix":
            return [mp.fsum(column) for column in zip(*terms, strict=True)]
        floor = [max(column) for column in zip(*terms, strict=True)]
        if game.params["update"] == "max":
            return _normalised(floor)
        return project(posteriors[t], floor)

    return _tracker(step, alpha)


def _start_vector(alpha, t):
    return {0: alpha, t: 1 - alpha}


def _decaying(alpha, gamma, t):
    shares = _normalised([mp.mpf(t - q) ** -gamma for q in range(t)])
    return {q: alpha * share for q, share in enumerate(shares)} | {t: 1 - alpha}


def _own(game, t):
    return dict(enumerate(_normalised([game.params["scheme"](t, q) for q in range(t + 1)])))


def _theta(projects):
    def learner(game):
        memory = game.start

        def step(game, t, posteriors, losses):
            nonlocal memory
            alpha, theta, v = game("alpha", t), game("theta", t), posteriors[t]
            floor = [alpha * z for z in memory]
            memory = [(1 - theta) * z + theta * w for z, w in zip(memory, v, strict=True)]
            if projects:
                return project(v, floor)
            return [(1 - alpha) * w + b for w, b in zip(v, floor, strict=True)]

        return _tracker(step)(game)

    return learner


def subset_fixed_share(game):
    if game.n == 1 or not any(game("alpha", t) for t in (1, 2, 3)):
        yield from hedge(game, rebuilds=False)
    m = min(int(game("m", 1)), game.n)
    members = [i for subset in combinations(range(game.n), m) for i in subset]
    weights = [mp.one / (m * math.comb(game.n, m))] * len(members)
    for t in count(1):
        sums = [mp.zero] * game.n
        for i, w in zip(members, weights, strict=True):
            sums[i] += w
        losses = yield _fixed(sums)
        v, alpha = (
            _loss_update(weights, game("eta", t), [losses[i] for i in members]),
            game("alpha", t),
        )
        means = [mp.fsum(v[first : first + m]) / m for first in range(0, len(v), m)]
        weights = [(1 - alpha) * w + alpha * means[j // m] for j, w in enumerate(v)]


def online_gradient_descent(game):
    """Michelot's projection: shift the weights to sum to 1, drop the negative, and repeat."""
    weights = game.start
    for t in count(1):
        gradient = yield _fixed(weights)
        v = [w - game("eta", t) * g for w, g in zip(weights, gradient, strict=True)]
        kept = v
        while min(kept) < (level := (mp.fsum(kept) - 1) / len(kept)):
            kept = [x for x in kept if x >= level]
        weights = [max(x - level, mp.zero) for x in v]


LEARNERS = {
    "follow-the-leader": follow_the_leader,
    "majority-vote": majority_vote,
    "halving": halving,
    "weighted-majority": weighted_majority,
    "randomized-weighted-majority": randomized_weighted_majority,
    "hedge": hedge,
    "anytime-hedge": anytime_hedge,
    "adahedge": adahedge,
    "static-expert": hedge,
    "fixed-share": _mixing(lambda game, t: _start_vector(game("alpha", t), t)),
    "fixed-share-others": _to_others(lambda alpha, loss: alpha),
    "anytime-fixed-share": _mixing(lambda game, t: _start_vector(mp.one / (t + 1), t), None),
    "variable-share": _to_others(lambda alpha, loss: -mp.expm1(loss * mp.log1p(-alpha))),
    "subset-fixed-share": subset_fixed_share,
    "uniform-past": _mixing(lambda game, t: _decaying(game("alpha", t), 0, t)),
    "decaying-past": _mixing(lambda game, t: _decaying(game("alpha", t), game("gamma", t), t)),
    "share-theta": _theta(projects=False),
    "pods-theta": _theta(projects=True),
    "mixing-past": _mixing(_own, None),
    "eg": lambda game: hedge(game, rebuilds=False),
    "ogd": online_gradient_descent,
}
LEARNERS |= {f"{name}-eg": LEARNERS[name] for name in ("fixed-share", "uniform-past")}


def _normalised(weights):
    return [weight / sum(weights) for weight in weights]


def _exp3(totals, eta):
    return _normalised([math.exp(-eta * (total - min(totals))) for total in totals])


def _tsallis(totals, eta):
    """By bisection on the x that normalises."""
    low, high = min(totals) - 2 * math.sqrt(len(totals)) / eta, min(totals) - 2 / eta
    for _ in range(60):
        x = (low + high) / 2
        p = [4 / (eta * (total - x)) ** 2 for total in totals]
        low, high = (x, high) if sum(p) < 1 else (low, x)
    return p


BANDITS = ("exp3", "anytime-exp3", "exp3-gains", "exp3-s", "exp3-ix", "tsallis-inf")


def bandit(name, losses, arms, eta=None, gamma=None, alpha=0):
    """The probabilities on each trial, as the papers define them, after these draws."""
    n, rows = len(losses[0]), []
    totals, weights = [0.0] * n, [1.0] * n
    for t, (row, arm) in enumerate(zip(losses, arms, strict=True), 1):
        if name in ("exp3-gains", "exp3-s"):
            p = [(1 - gamma) * weight + gamma / n for weight in _normalised(weights)]
            shared = math.e * alpha / n * sum(weights)
            weights[arm] *= math.exp(gamma * (1 - row[arm]) / p[arm] / n)
            weights = [weight + shared for weight in weights]
        else:
            if name == "tsallis-inf":
                p = _tsallis(totals, 2 / math.sqrt(t))
            else:
                p = _exp3(totals, eta or math.sqrt(math.log(n) / (n * t)))
            totals[arm] += row[arm] / (p[arm] + (eta / 2 if name == "exp3-ix" else 0))
        rows.append(p)
    return rows
