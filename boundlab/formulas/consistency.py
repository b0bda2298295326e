"""The checks that need the whole formula: a letter must mean one thing wherever it stands."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, product

from boundlab.advice import assign, option
from boundlab.comparators.interval import Interval
from boundlab.errors import BoundlabError
from boundlab.formulas.notation import start
from boundlab.formulas.ranges import Span
from boundlab.formulas.shape import span
from boundlab.formulas.spelling import canonical_name, constant_name, expert_index, family
from boundlab.formulas.sums import TOTALS, flattened, in_totals, is_personal
from boundlab.formulas.symbols import SYMBOLS, about_the_learner, of_kind
from boundlab.formulas.tree import (
    INEQUALITIES,
    LOGARITHMS,
    NAMED_NUMBERS,
    ONE,
    PI,
    REGRET,
    Call,
    Name,
    Node,
    call,
    names_in,
    replace,
    walk,
)
from boundlab.formulas.vocabulary import Mention, Vocabulary

Spellings = Collection[tuple[str, str]]  # each as typed, with the name that it was read as

_EXPECTED, _LEAST = "E[]", "min_i"  # among spellings, these mark what stood round a name
_WRITE_M = "Write loss for the mistakes, best for m*, and m only for the size of the pool."
_LEARNERS_LOSS = frozenset((Name("h"), Name("r"), Call("avg", (Name("l"),))))
_USUAL_FACTORS = frozenset("abckmtxyzCKMN")  # letters that seldom name a function


def settle(vocabulary: Vocabulary, sides: list[Node], heads: Sequence[str]) -> list[Node]:
    """The sides of a chain with the relations `heads`, once every letter has one meaning."""
    checks = _Checks(vocabulary)
    sides = checks.settle_m(sides)
    checks.require_one_letter_per_count()
    checks.require_own_indices(sides)
    if vocabulary.notation.claim and heads:
        checks.require_n_experts(sides)
        checks.require_no_prior(sides)
        for number, head in enumerate(heads):
            if head in INEQUALITIES:
                smaller, larger = (number, number + 1) if "<" in head else (number + 1, number)
                checks.require_one_total(smaller, larger)
                checks.require_best_expert(sides[smaller], sides[larger])
                checks.require_one_expert(personal=any(map(is_personal, sides)))
                if checks.needs_every(sides[smaller], sides[larger], chained=len(heads) > 1):
                    sums = {total.name: summed for summed, total in TOTALS.items()}
                    del sums["loss"]
                    sides = [replace(side, sums) for side in sides]
    elif vocabulary.free and not vocabulary.notation.claim:
        checks.require_no_function_letter()
    checks.require_one_spelling()
    checks.require_scaled_weights(sides)
    return sides


def require_one_spelling(
    claim: Spellings, conditions: Iterable[Spellings], renamed: Collection[str], *, algebra: bool
) -> None:
    """An assumption about L^*, or a value for it, need not be about the m^* of the claim.

    A condition may always use a main name such as best, as boundlab's own advice does.
    """
    texts = [claim, *({(x, name) for x, name in each if x != name} for each in conditions)]
    for first, second in combinations(texts, 2):
        for (one, name), (other, same) in product(sorted(first), sorted(second)):
            if name == same and not {one, other} & {_EXPECTED, _LEAST}:
                if ((_EXPECTED, name) in first) != ((_EXPECTED, name) in second):
                    raise BoundlabError(_half_expected(name))
                if message := _two_spellings(one, other, name, renamed, algebra=algebra):
                    raise BoundlabError(message)


def _two_spellings(
    one: str, other: str, name: str, renamed: Collection[str], *, algebra: bool
) -> str | None:
    """The error, if two spellings may be different quantities though both read as `name`."""
    stated = one in renamed or other in renamed
    differ = name in of_kind("total") and not stated and family(one) != family(other)
    if one == other or not (differ or name in map(constant_name, (one, other))):
        return None
    own = other if one == name else one
    fix = "rename one: " + assign(own, f"{own[0]}_own")
    return (
        f"{one} and {other} would both be read as {name}. If they are the same, write {name} for "
        f"both. If not, {fix if algebra else 'give one of them another name and its own value'}."
    )


def _half_expected(name: str) -> str:
    return (
        f"{name} stands both inside and outside an expectation, but only its expected value is "
        f"known. If both mean that, write {name} for both."
    )


def _used(node: Node) -> frozenset[str]:
    return names_in(flattened(node)[0])


def _under_roots(node: Node, *, rooted: bool = False) -> Iterator[str]:
    """The names that stand under a square root, and in no logarithm."""
    if isinstance(node, Name) and rooted:
        yield node.name
    if isinstance(node, Call) and node.head not in LOGARITHMS:
        for arg in node.args:
            yield from _under_roots(arg, rooted=rooted or node.head == "sqrt")


def _clashing_indices(node: Node, taken: frozenset[str]) -> Iterator[str]:
    """The index of each finite sum that is also in its limits, in `taken` or an outer sum's."""
    match node:
        case Call("sum", (term, Name(index), *limits)):
            if index in taken or any(Name(index) in walk(limit) for limit in limits):
                yield index
            for part in (term, *limits):
                yield from _clashing_indices(part, taken | {index})
        case Call(_, args):
            for arg in args:
                yield from _clashing_indices(arg, taken)


class _Checks:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.mentions = vocabulary, vocabulary.mentions
        self.notation, self.error = vocabulary.notation, vocabulary.source.error

    def _of(self, *names: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.name in names]

    def _pairs(self, mentions: Iterable[Mention]) -> Iterable[tuple[Mention, Mention]]:
        """The pairs of different ways in which one name was written."""
        ways = {(x.name, x.spelling, x.expected): x for x in mentions if not x.indexed}
        return ((a, b) for a, b in combinations(ways.values(), 2) if a.name == b.name)

    def settle_m(self, sides: list[Node]) -> list[Node]:
        """Read `m` alone on a claim's left side as the mistakes, and refuse it as both."""
        pools, claim, mistakes = self._of("m"), self.notation.claim, self.vocabulary.m_is_mistakes
        if claim and len(sides) > 1 and sides[0] == Name("m"):
            pools.pop(0).name = "loss"
            sides, mistakes = [Name("loss"), *sides[1:]], True
        if pools and mistakes:
            raise self.error(pools[0].token, f"m is both the mistakes and the pool. {_WRITE_M}")
        if pools and claim and not any(about_the_learner(_used(side)) for side in sides):
            raise self.error(pools[0].token, f"m could be the mistakes or the pool. {_WRITE_M}")
        return sides

    def require_one_letter_per_count(self) -> None:
        """Where K was renamed to n, an N beside it probably counts something else."""
        counts = of_kind("size", "count")
        for a, b in self._pairs(self._of(*counts)):
            letters, name = [a.spelling, b.spelling], a.name
            # The letter that got its meaning from boundlab, not from the user, comes first.
            letters.sort(key=lambda x: (x != name, x in self.vocabulary.renamed))
            given, other = letters
            both = f"{given} and {other} both mean {SYMBOLS[name].meaning}. Use one."
            if name == "n" and (given == "n" or not self.notation.algebra):
                options = option("params", {given: "T", other: "n"})
                raise self.error(
                    b.token, f"{both} If {given} counts rounds, write T, or add {options}."
                )
            # Setting m=k beside a k may be meant as a tie, which is refused with the other options.
            if not self.notation.algebra and not (
                given == name and canonical_name(other) in counts
            ):
                raise self.error(b.token, both)

    def require_own_indices(self, sides: list[Node]) -> None:
        """The t after the sum in \\sum_{t=1}^T 1 + t may have been meant to stand in it."""
        taken = frozenset(NAMED_NUMBERS).union(*map(names_in, sides))
        for index in (x for side in sides for x in _clashing_indices(side, taken)):
            raise self.error(
                next((x.token for x in reversed(self._of(index))), 0),
                f"{index} is both the index of a sum and something else. Give the index another "
                "letter. A sum covers the product after it: put brackets round more.",
            )

    def require_one_spelling(self) -> None:
        """Nobody writes both m^* and L^*, or both M and E[M], for one quantity."""
        renamed, algebra = self.vocabulary.renamed, self.notation.algebra
        for a, b in self._pairs(self.mentions):
            if a.expected != b.expected:
                raise self.error(b.token, _half_expected(a.name))
            if message := _two_spellings(a.spelling, b.spelling, a.name, renamed, algebra=algebra):
                raise self.error(b.token, message)
        self.vocabulary.spellings |= {(_EXPECTED, x.name) for x in self.mentions if x.expected}

    def require_scaled_weights(self, sides: list[Node]) -> None:
        """A w sums to 1 if the learner's loss is written with it alone, beside a comparator's."""
        if not (weights := self.vocabulary.raw_weights):
            return
        is_loss = not _LEARNERS_LOSS.isdisjoint(walk(sides[0]))
        compares = any(is_personal(side) or "best" in names_in(side) for side in sides)
        others = {name for typed, name in self.vocabulary.as_read if typed not in ("w", "p.l")}
        if not (is_loss and compares) or others & {*"phr", "loss"} or self._of("regret"):
            raise self.error(
                weights[0],
                "w could be the weights before or after they are scaled to sum to 1, and only the "
                f"latter are known. If they sum to 1, write p or add {assign('w', 'p')}.",
            )

    def require_one_expert(self, *, personal: bool) -> None:
        """A claim has one comparator, so the best expert cannot stand beside any expert i."""
        for x in self._of("best", "regret") if personal else ():
            starred = x.name == "best" != x.spelling and x.spelling not in self.vocabulary.renamed
            if x.optimised or (starred and not x.indexed):
                raise self.error(
                    x.token,
                    "This is the best expert's, and the rest of the claim speaks of any expert. If "
                    "both are one expert's, write best or regret. Otherwise put max_i(...) or "
                    "min_i(...) round the other part.",
                )
        free = [x for x in self.mentions if x.indexed and not x.optimised]
        for first in free[:1]:
            for x in self.mentions:
                if x.indexed and not x.optimised:
                    letters = x.name == first.name and x.spelling[0] != first.spelling[0]
                    other = letters or expert_index(x.spelling) != expert_index(first.spelling)
                else:
                    other = x.optimised or x.name == "best"
                if other:
                    raise self.error(
                        x.token,
                        f"{first.token} and {x.token} may belong to two experts, and a claim has "
                        "one comparator. If both are the best expert's, write best or regret.",
                    )

    def require_best_expert(self, smaller: Node, larger: Node) -> None:
        """A least loss over the experts is read as `best`, which is the comparator's.

        A mixture's may be less. An interval's is any expert's, which comes to the same only if the
        claim is hardest for the least loss.
        """
        totals, spellings = self._of("best", "regret"), self.vocabulary.spellings
        experts = [x for x in totals if x.indexed and x.token not in ("min_u", "max_u")]
        if experts and ("u", "l") in spellings:
            raise self.error(
                experts[0].token,
                "This is one expert's, and the rest of the claim speaks of a mixture. A claim has "
                "one comparator: write best or regret for the mixture's.",
            )
        least = [x for x in experts if x.optimised]
        if not least:
            return
        spellings.add((_LEAST, "best"))
        margin = replace(call("-", larger, smaller), dict(self.notation.values))
        interval = ("sum", "t2") in spellings or _used(margin) & Interval().symbols - {"prior"}
        if interval and (least != totals or self._direction(margin) != 1):
            raise self.error(
                least[0].token,
                "On an interval the comparator is any expert, and this claim would say something "
                "else of the best one. Write best or regret to state it of every expert.",
            )

    def _direction(self, margin: Node) -> int | None:
        """How the margin moves with the comparator's loss."""
        anywhere = {"best": Span()} if self.notation.signed else {}
        return span(replace(margin, {"regret": REGRET}), "best", ranges_of=anywhere).direction

    def require_no_function_letter(self) -> None:
        """A letter that is only ever followed by brackets may be a function, as in phi(x + y)."""
        for name in dict.fromkeys(x.name for x in self.mentions):
            tokens = [x.token for x in self._of(name)]
            brackets = {self.vocabulary.brackets_after.get(start(token)) for token in tokens}
            factor = None in brackets or (name in _USUAL_FACTORS and len(brackets) == 1)
            if not (factor or self.vocabulary.knows(name)):
                raise self.error(
                    tokens[0],
                    f"This has two readings. If {tokens[0]} is a factor, put * before the bracket. "
                    "If it is a function, write out its formula.",
                )

    def require_n_experts(self, sides: list[Node]) -> None:
        """In a bound of sqrt(n) where nothing else grows with the game, n may count rounds."""
        letters = [x.token for x in self._of("n") if x.spelling == "n"]
        names = frozenset().union(*map(names_in, sides))
        grows = names & ({"T", "B", "best"} | of_kind("count", "statistic"))
        grows |= {name for side in sides for name in flattened(in_totals(side))[1]}
        if letters and not grows and any("n" in _under_roots(side) for side in sides):
            raise self.error(
                letters[0],
                "n could count rounds or experts here. Write T for rounds, N for experts.",
            )

    def require_no_prior(self, sides: list[Node]) -> None:
        priors = [call(log, x) for log in LOGARITHMS for x in (PI, call("/", ONE, PI))]
        if any(part in priors for side in sides for part in walk(side)):
            raise self.error(
                self._of("pi")[0].token,
                "pi could be a prior weight or the number 3.14... Write prior for the comparator's "
                "weight, or the number as a decimal.",
            )

    def require_one_total(self, smaller: int, larger: int) -> None:
        """In R <= sqrt(T ln M) M is not the mistakes, and in M <= R^2 R is not the regret."""
        bounded, bound = (
            {x.spelling: x.token for x in self._of("loss", "regret") if x.side == side}
            for side in (smaller, larger)
        )
        for letter, other in (("M", "the number of experts"), ("R", "a range")):
            if bounded and letter in bound.keys() - bounded.keys() - self.vocabulary.renamed.keys():
                name = canonical_name(letter)
                fix = ", or ".join(
                    assign(letter, to) for to in (("n", "best") if letter == "M" else (1,))
                )
                raise self.error(
                    bound[letter],
                    f"{letter} has two readings. For the learner's {name} add "
                    f"{assign(letter, name)}. For something else, such as {other}, add {fix}.",
                )

    def needs_every(self, smaller: Node, larger: Node, *, chained: bool) -> bool:
        """Whether a claim about L_i says more than the same claim about the best expert.

        It does not if the bound grows with the loss. A step of a chain that leaves out the learner
        is decided for every loss anyway.
        """
        margin = replace(call("-", larger, smaller), dict(self.notation.values))
        names, indexed = _used(margin), [x for x in self.mentions if x.indexed]
        if indexed and (counts := (names & of_kind("count")) - Interval().symbols):
            raise self.error(
                indexed[-1].token,
                f"{indexed[-1].token} is about one expert, but {min(counts)} would make the "
                f"comparator a path. Write best for the path's loss, or rename {min(counts)}, as "
                f"with {assign(min(counts), 'n')}.",
            )
        free = [x for x in indexed if not x.optimised]
        if not free or is_personal(margin) or (chained and not about_the_learner(names)):
            return False
        direction = self._direction(margin)
        starred = any("*" in x.spelling for x in free)
        if (direction != 1 and (starred or chained)) or not all(
            x.indexed for x in self._of("regret")
        ):
            raise self.error(
                free[-1].token,
                f"{free[-1].token} could be about every expert, or about the best one. Write "
                "sum(l) and sum(r) for every expert, or best and regret for the best.",
            )
        return direction != 1
