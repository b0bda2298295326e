(** * The theorems about the voters and the Hedges

    Written by [python -m boundlab.proving.coq]. Do not edit. *)

Require Import List.
From Boundlab Require Export Experts.Model Functions.
Import ListNotations.

(** Follow the Leader. *)
Definition follow_the_leader_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (follow_the_leader n l) l in
  let best := least n l T in let regret := loss - best in
  let leader_changes := changes_of_leader n l T in
  INR n >= 1 -> INR T >= 1 ->
  regret <= leader_changes.

(** Follow the Leader, in mistakes. *)
Definition follow_the_leader_mistakes_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne] -> game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (follow_the_leader n l) l in
  let best := least n l T in
  INR n >= 1 -> INR T >= 1 ->
  loss <= INR n * best + INR n - 1.

(** Majority Vote. *)
Definition majority_vote_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne] -> game L n T x y ->
  let l := losses L x y in let loss := vote_loss L n T (majority_vote) x y in
  let best := least n l T in let mean_loss := mean_record n l T in
  INR n >= 1 -> INR T >= 1 ->
  loss <= 2 * mean_loss.

(** Halving, with restarts. *)
Definition halving_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne] -> game L n T x y ->
  let l := losses L x y in let loss := vote_loss L n T (halving n l) x y in
  let best := least n l T in
  INR n >= 1 -> INR T >= 1 ->
  loss <= best * (floor (log2 (INR n)) + 1) + floor (log2 (INR n)).

(** Halving, with a perfect expert. *)
Definition halving_perfect_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne] -> game L n T x y ->
  let l := losses L x y in let loss := vote_loss L n T (halving n l) x y in
  let best := least n l T in
  INR n >= 1 -> INR T >= 1 -> best = 0 ->
  loss <= floor (log2 (INR n)).

(** Weighted Majority. *)
Definition weighted_majority_statement : Prop :=
  forall L (n T : nat) (beta : R) x y,
  In L [ZeroOne] -> game L n T x y ->
  let l := losses L x y in let loss := vote_loss L n T (weighted_majority beta l) x y in
  let best := least n l T in
  INR n >= 1 -> INR T >= 1 -> beta > 0 -> beta < 1 ->
  loss <= (best * ln (1 / beta) + ln (INR n)) / ln (2 / (1 + beta)).

(** Weighted Majority, halving the weights. *)
Definition weighted_majority_half_statement : Prop :=
  forall L (n T : nat) (beta : R) x y,
  In L [ZeroOne] -> game L n T x y ->
  let l := losses L x y in let loss := vote_loss L n T (weighted_majority beta l) x y in
  let best := least n l T in
  INR n >= 1 -> INR T >= 1 -> beta > 0 -> beta < 1 -> beta = 1 / 2 ->
  loss <= (241 / 100) * (best + log2 (INR n)).

(** Weighted Majority, refined. *)
Definition weighted_majority_refined_statement : Prop :=
  forall L (n T : nat) (beta : R) x y,
  In L [ZeroOne] -> game L n T x y ->
  let l := losses L x y in let loss := vote_loss L n T (weighted_majority beta l) x y in
  let best := least n l T in
  INR n >= 1 -> INR T >= 1 -> beta > 0 -> beta < 1 -> loss >= 1 -> beta = 1 / 2 ->
  loss <= (best + log2 (INR n) - 1) / log2 (4 / 3) + 1.

(** Randomized Weighted Majority. *)
Definition randomized_weighted_majority_statement : Prop :=
  forall L (n T : nat) (beta : R) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (weighted_majority beta l) l in
  let best := least n l T in
  INR n >= 1 -> INR T >= 1 -> beta > 0 -> beta < 1 ->
  loss <= (best * ln (1 / beta) + ln (INR n)) / (1 - beta).

(** Randomized Weighted Majority, by the final weight. *)
Definition randomized_weighted_majority_final_weight_statement : Prop :=
  forall L (n T : nat) (beta : R) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (weighted_majority beta l) l in
  let best := least n l T in let weight_drop := drop_in_weight n beta l T in
  INR n >= 1 -> INR T >= 1 -> beta > 0 -> beta < 1 ->
  loss <= weight_drop / (1 - beta).

(** Randomized Weighted Majority, tuned. *)
Definition randomized_weighted_majority_tuned_statement : Prop :=
  forall L (n T : nat) (beta : R) (B : R) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (weighted_majority beta l) l in
  let best := least n l T in let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> beta > 0 -> beta < 1 -> B > 0 -> INR n >= 2 -> best <= B ->
  beta = 1 / (1 + sqrt (2 * ln (INR n) / B)) ->
  regret <= sqrt (2 * B * ln (INR n)) + ln (INR n).

(** Hedge. *)
Definition hedge_statement : Prop :=
  forall L (n T : nat) (eta : R) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let rate := fun _ : nat => eta in
  let loss := draw_loss n T (hedge rate l) l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= ln (INR n) / eta + eta * INR T / 8.

(** Hedge, tuned. *)
Definition hedge_tuned_statement : Prop :=
  forall L (n T : nat) (eta : R) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let rate := fun _ : nat => eta in
  let loss := draw_loss n T (hedge rate l) l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 -> INR n >= 2 -> eta = sqrt (8 * ln (INR n) / INR T) ->
  regret <= sqrt (INR T * ln (INR n) / 2).

(** Hedge, by the best loss. *)
Definition hedge_small_loss_statement : Prop :=
  forall L (n T : nat) (eta : R) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let rate := fun _ : nat => eta in
  let loss := draw_loss n T (hedge rate l) l in let best := least n l T in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  loss <= (eta * best + ln (INR n)) / (1 - exp (- eta)).

(** Hedge, tuned to the best loss. *)
Definition hedge_small_loss_tuned_statement : Prop :=
  forall L (n T : nat) (eta : R) (B : R) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let rate := fun _ : nat => eta in
  let loss := draw_loss n T (hedge rate l) l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 -> B > 0 -> INR n >= 2 -> best <= B ->
  eta = ln (1 + sqrt (2 * ln (INR n) / B)) ->
  regret <= sqrt (2 * B * ln (INR n)) + ln (INR n).

(** Hedge, with a rate that never rises. *)
Definition hedge_rates_statement : Prop :=
  forall L (n T : nat) (rate : nat -> R) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> (forall t, (t < T)%nat -> rate t > 0) ->
  game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (hedge rate l) l in let best := least n l T in
  let regret := loss - best in let last_rate := rate (T - 1)%nat in let rate_sum := sum T rate in
  let rate_rises := rises_of rate T in
  INR n >= 1 -> INR T >= 1 -> rate_rises = 0 ->
  regret <= ln (INR n) / last_rate + rate_sum / 8.

(** Hedge, from any prior. *)
Definition hedge_prior_statement : Prop :=
  forall L (n T : nat) (eta : R) x y (prior : vector) (i : nat),
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y -> positive_prior n prior ->
  (i < n)%nat ->
  let l := losses L x y in let rate := fun _ : nat => eta in
  let loss := draw_loss n T (from_prior prior (hedge rate l)) l in let best := record l T i in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= ln (1 / prior i) / eta + eta * INR T / 8.

(** Hedge, against any mixture. *)
Definition hedge_kl_statement : Prop :=
  forall L (n T : nat) (eta : R) x y (prior : vector) (u : vector),
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y -> positive_prior n prior ->
  distribution n u ->
  let l := losses L x y in let rate := fun _ : nat => eta in
  let loss := draw_loss n T (from_prior prior (hedge rate l)) l in
  let best := dot n u (record l T) in let regret := loss - best in let KL := divergence n u prior in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= KL / eta + eta * INR T / 8.

(** Hedge, over any range. *)
Definition hedge_range_statement : Prop :=
  forall (n T : nat) (eta : R) (l : nat -> vector) (prior : vector) (i : nat),
  positive_prior n prior -> (i < n)%nat ->
  let rate := fun _ : nat => eta in let loss := draw_loss n T (from_prior prior (hedge rate l)) l in
  let best := record l T i in let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= ln (1 / prior i) / eta + eta / 8 * sum T (fun t => (highest n (fun i => l t i) - lowest
  n (fun i => l t i)) ^ 2).

(** Hedge, in the local norm. *)
Definition hedge_local_norm_statement : Prop :=
  forall (n T : nat) (eta : R) (l : nat -> vector) (prior : vector) (i : nat),
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i >= 0) -> positive_prior n prior -> (i < n)%nat ->
  let rate := fun _ : nat => eta in
  let p := fun t => normalised n (from_prior prior (hedge rate l) t) in
  let loss := draw_loss n T (from_prior prior (hedge rate l)) l in let best := record l T i in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= ln (1 / prior i) / eta + eta / 2 * sum T (fun t => dot n (p t) (fun i => l t i ^ 2)).

(** Hedge, for losses of either sign. *)
Definition hedge_signed_statement : Prop :=
  forall (n T : nat) (eta : R) (l : nat -> vector) (prior : vector) (i : nat),
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i >= (-1)) -> positive_prior n prior ->
  (i < n)%nat ->
  let rate := fun _ : nat => eta in
  let p := fun t => normalised n (from_prior prior (hedge rate l) t) in
  let loss := draw_loss n T (from_prior prior (hedge rate l)) l in let best := record l T i in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 -> eta <= 1 ->
  regret <= ln (1 / prior i) / eta + eta * sum T (fun t => dot n (p t) (fun i => l t i ^ 2)).

(** Hedge, by its own variance. *)
Definition hedge_variance_statement : Prop :=
  forall L (n T : nat) (eta : R) x y (prior : vector) (i : nat),
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y -> positive_prior n prior ->
  (i < n)%nat ->
  let l := losses L x y in let rate := fun _ : nat => eta in
  let p := fun t => normalised n (from_prior prior (hedge rate l) t) in
  let loss := draw_loss n T (from_prior prior (hedge rate l)) l in let best := record l T i in
  let regret := loss - best in let variance := sum T (fun t => dot n (p t) (fun i => (l t i - dot n
  (p t) (fun i => l t i)) ^ 2)) in
  INR n >= 1 -> INR T >= 1 -> eta > 0 -> eta <= 1 ->
  regret <= ln (1 / prior i) / eta + (exp 1 - 2) * eta * variance.

(** Anytime Hedge. *)
Definition anytime_hedge_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let rate := anytime_rate n in
  let loss := draw_loss n T (hedge rate l) l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 ->
  regret <= sqrt (INR T * ln (INR n)).

(** Anytime Hedge, by its rates. *)
Definition anytime_hedge_rates_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let rate := anytime_rate n in
  let loss := draw_loss n T (hedge rate l) l in let best := least n l T in
  let regret := loss - best in let last_rate := rate (T - 1)%nat in let rate_sum := sum T rate in
  INR n >= 1 -> INR T >= 1 -> INR n >= 2 ->
  regret <= ln (INR n) / last_rate + rate_sum / 8.

(** AdaHedge. *)
Definition adahedge_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (adahedge n l) l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 ->
  regret <= 2 * sqrt (best * (INR T - best) / INR T * ln (INR n)) + 16 / 3 * ln (INR n) + 2.

(** AdaHedge, by its gap. *)
Definition adahedge_gap_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (adahedge n l) l in let best := least n l T in
  let regret := loss - best in let gap := total_gap n l T in
  INR n >= 1 -> INR T >= 1 ->
  regret <= 2 * gap.

(** AdaHedge, by the variance. *)
Definition adahedge_variance_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (adahedge n l) l in let best := least n l T in
  let regret := loss - best in let variance := total_variance n l T in
  INR n >= 1 -> INR T >= 1 ->
  regret <= 2 * sqrt (variance * ln (INR n)) + 4 / 3 * ln (INR n) + 2.

(** AdaHedge, in the worst case. *)
Definition adahedge_sqrt_statement : Prop :=
  forall L (n T : nat) x y,
  In L [ZeroOne; Absolute; Square; Hellinger] -> game L n T x y ->
  let l := losses L x y in let loss := draw_loss n T (adahedge n l) l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 ->
  regret <= sqrt (INR T * ln (INR n)) + 4 / 3 * ln (INR n) + 2.

(** The weighted average, under any convex loss. *)
Definition static_expert_convex_statement : Prop :=
  forall L (n T : nat) (eta : R) (tau : R) x y,
  In L [Square; Absolute; Hellinger; Pinball tau] -> 0 < tau < 1 -> game L n T x y ->
  let l := losses L x y in let rate := fun _ : nat => eta in
  let loss := average_loss L n T (hedge rate l) x y in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= ln (INR n) / eta + eta * INR T / 8.
