"""A rule in Coq: the game, its assumptions and the play, written to be read beside the table."""

from collections.abc import Iterator, Sequence

from boundlab.proving.coq.script import coq_names
from boundlab.proving.coq.syntax import argument, filled, sentence, term
from boundlab.proving.rules.game import BEFORE, EXPERTS, HORIZON, KL, PRIOR, SHIFTS, TRIAL, Game
from boundlab.proving.rules.multiplicative import POSTERIOR
from boundlab.proving.scalar.expressions import PI, Expr

PLAY = "(play_distribution (weight t) Prior)"  # that the play on trial t is a distribution


class Model:
    """Writes expressions for the trial of index `t`, from 0, and for the expert `i`."""

    def __init__(self, game: Game) -> None:
        self.game = game
        variables = (*game.params, *game.own, *game.inputs, *game.hints, *game.shared, *game.starts)
        names = coq_names(x.name for x in variables)
        self._names = {x: names[x.name] for x in variables}
        # The comparator on trial t, and a proof that it is an expert.
        self.comparator = ("(path t)", "(Path t)") if game.against == "path" else ("i", "Hi")

    def term(self, expr: Expr, t: str = "t", i: str = "i", p: str = "") -> str:
        """`p` names the play, where that is not yet defined as `p t`."""
        return term(expr.tree, self._meanings(expr, t, i, p))

    def argument(self, expr: Expr, t: str = "t", i: str = "i") -> str:
        return argument(expr.tree, self._meanings(expr, t, i, ""))

    def function(self, binders: str, expr: Expr, i: str = "i") -> str:
        return f"(fun {binders} : nat => {self.term(expr, i=i)})"

    def _meanings(self, expr: Expr, t: str, i: str, p: str) -> dict[str, str]:
        return {x.name: self._variable(x, t, i, p) for x in expr.variables - {PI}}

    def _variable(self, x: Expr, t: str, i: str, p: str) -> str:
        game = self.game
        if x in game.meanings:
            head, operand = game.meanings[x]
            if head == "sum":
                return f"sum {t} (fun t => {self.term(operand, 't', self.comparator[0])})"
            if head in ("max_i", "min_i"):
                return f"{head} n (fun i => {self.term(operand, t, 'i', p)})"
            weights = "q" if head == "mixed" else p or f"(p {t})"
            return f"avg n {weights} (fun i => {self.term(operand, t, 'i', p)})"
        if x in game.starts:
            return f"{self._names[x]} (run {t} {i})"
        if x in self._names:
            return " ".join([self._names[x], *({"t": t, "i": i}[y] for y in self.indices(x))])
        return {
            EXPERTS: "real n",
            HORIZON: "real T",
            TRIAL: f"(real {t} + 1)",
            BEFORE: f"real {t}",
            PRIOR: f"prior {i}",
            SHIFTS: "real (shifts path (T - 1))",
            KL: "divergence n q prior",
            POSTERIOR: "v",
        }[x]

    def indices(self, expr: Expr) -> str:
        """Which of t and i the game's variables in an expression take."""
        game, present = self.game, expr.variables
        each_trial = present & {*game.inputs, *game.hints, *game.shared}
        each_expert = present & {*game.inputs, *game.hints, *game.own}
        return "t" * bool(each_trial) + "i" * bool(each_expert)

    def setting(self, assumed: Sequence[Expr]) -> Iterator[str]:
        """The variables and the hypotheses. The k-th of those that are `assumed` is `Range_k`."""
        game = self.game
        yield "Variables n T : nat."
        yield "Hypotheses (Experts : (0 < n)%nat) (Trials : (0 < T)%nat)."
        if game.uniform:
            yield "Definition prior (i : nat) := 1 / real n."
            yield "Definition Prior : is_prior n prior := uniform_prior Experts."
        else:
            yield "Variable prior : nat -> R.\nHypothesis Prior : is_prior n prior."
        for x, name in self._names.items():
            if x in game.tuning:
                yield sentence(f"Definition {name} : R :=", self.term(game.tuning[x]))
            elif x not in game.starts:
                yield f"Variable {name} : {'nat -> ' * len(self.indices(x))}R."
        for k, fact in enumerate(assumed, 1):
            indices = self.indices(fact)
            scope = [f"forall {' '.join(indices)},"] if indices else []
            scope += ["(i < n)%nat ->"] if "i" in indices else []
            yield sentence(f"Hypothesis Range_{k} :", *scope, self.term(fact))
        if game.against == "mixture":
            yield "Variable q : nat -> R.\nHypothesis Mixture : distribution n q."
        if game.against == "path":
            yield "Variable path : nat -> nat.\nHypothesis Path : forall t, (path t < n)%nat."

    def play(self) -> Iterator[str]:
        """The state after t trials, and the weights and the play on the next."""
        game = self.game
        fields = "; ".join(f"{self._names[x]} : R" for x in game.starts)
        yield f"Record state := {{ {fields} }}."
        starts = [self.term(x) for x in game.starts.values()]
        updates = [self.term(x, p="p") for x in game.updates.values()]
        lets = [f"let p := play n prior (fun i => {self.term(game.weight)}) in"]
        if game.rule.share is not None:
            lets += [f"let moved i := {updates[0]} in"]
            yield f"Definition share (v : R) := {self.term(game.read(game.rule.share))}."
            updates = ["share (prior i * moved i / avg n prior moved) / prior i"]
        lines = [
            "Fixpoint run (t : nat) : nat -> state :=\n  match t with",
            filled([f"| O => fun i => {self._state(starts)}"]),
            "  | S t =>",
            *(filled([x], " " * 6) for x in (*lets, f"fun i => {self._state(updates)}")),
            "  end.",
        ]
        yield "\n".join(lines)
        yield sentence("Definition weight (t i : nat) :=", self.term(game.weight))
        yield "Definition p (t : nat) := play n prior (weight t)."

    def _state(self, values: Sequence[str]) -> str:
        pairs = zip(self.game.starts, values, strict=True)
        fields = "; ".join(f"{self._names[x]} := {value}" for x, value in pairs)
        return f"{{| {fields} |}}" if values else "Build_state"
