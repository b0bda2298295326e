(** * The theorems about the learners that update on gradients

    Written by [python -m boundlab.proving.coq]. Do not edit. *)

Require Import List.
From Boundlab Require Export Gradients.Model Functions.
Import ListNotations.

(** Exponentiated Gradient. *)
Definition eg_statement : Prop :=
  forall C (n T : nat) (eta : R) (tau : R) x y (prior : vector) (u : vector),
  In C [Scored Absolute; Scored Square; Scored Hellinger; Scored Entropic; Scored Log; Linear;
  Scored (Pinball tau); Portfolio] -> 0 < tau < 1 -> sloped_game C n T x y ->
  positive_prior n prior -> distribution n u ->
  let p := descent (exponentiated n prior eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in let loss := mixture_loss C n T p x y in
  let best := mixture_loss C n T (fun _ => u) x y in let regret := loss - best in
  let KL := divergence n u prior in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= KL / eta + eta / 8 * sum T (fun t => (highest n (fun i => g t i) - lowest n (fun i => g
  t i)) ^ 2).

(** Exponentiated Gradient, under square loss. *)
Definition eg_square_statement : Prop :=
  forall C (n T : nat) (eta : R) x y (prior : vector) (u : vector),
  In C [Scored Square] -> sloped_game C n T x y -> advice_within 0 1 n T x ->
  outcomes_within 0 1 T y -> positive_prior n prior -> distribution n u ->
  let p := descent (exponentiated n prior eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in let loss := mixture_loss C n T p x y in
  let best := mixture_loss C n T (fun _ => u) x y in let KL := divergence n u prior in
  INR n >= 1 -> INR T >= 1 -> eta > 0 -> eta < 2 ->
  loss <= best / (1 - eta / 2) + KL / eta.

(** Exponentiated Gradient, for portfolios. *)
Definition eg_portfolio_statement : Prop :=
  forall C (n T : nat) (eta : R) x y (prior : vector) (u : vector),
  In C [Portfolio] -> sloped_game C n T x y -> advice_within (1 / 2) 2 n T x ->
  positive_prior n prior -> distribution n u ->
  let p := descent (exponentiated n prior eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in let loss := mixture_loss C n T p x y in
  let best := mixture_loss C n T (fun _ => u) x y in let regret := loss - best in
  let KL := divergence n u prior in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= KL / eta + 9 * eta * INR T / 8.

(** Online Gradient Descent. *)
Definition ogd_statement : Prop :=
  forall C (n T : nat) (eta : R) (tau : R) x y (u : vector),
  In C [Scored Absolute; Scored Square; Scored Hellinger; Scored Entropic; Scored Log; Linear;
  Scored (Pinball tau); Portfolio] -> 0 < tau < 1 -> sloped_game C n T x y -> distribution n u ->
  let p := descent (projected n eta) C n x y in let g := fun t => gradient C n (p t) (x t) (y t) in
  let loss := mixture_loss C n T p x y in let best := mixture_loss C n T (fun _ => u) x y in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= (1 - 1 / INR n) / (2 * eta) + eta / 2 * sum T (fun t => sum n (fun i => (g t i - sum n
  (fun i => g t i) / INR n) ^ 2)).

(** Exponentiated Gradient with Fixed Share. *)
Definition fixed_share_eg_statement : Prop :=
  forall C (n T : nat) (eta : R) (alpha : R) (tau : R) x y (us : nat -> vector),
  In C [Scored Absolute; Scored Square; Scored Hellinger; Scored Entropic; Scored Log; Linear;
  Scored (Pinball tau); Portfolio] -> 0 < tau < 1 -> sloped_game C n T x y -> mixtures n T us ->
  let p := descent (tracking (FixedShare Mix alpha) n eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in let loss := mixture_loss C n T p x y in
  let best := mixture_loss C n T us x y in let regret := loss - best in
  let drift := total_moved n T us in
  INR n >= 1 -> INR T >= 1 -> eta > 0 -> alpha >= 0 -> alpha <= 1 -> (alpha = 0 -> drift = 0) ->
  (1 - alpha + alpha / INR n = 0 -> INR T - 1 - drift = 0) ->
  regret <= (ln (INR n) + drift * ln (INR n / alpha) + (INR T - 1 - drift) * ln (1 / (1 - alpha +
  alpha / INR n))) / eta + eta / 8 * sum T (fun t => (highest n (fun i => g t i) - lowest n (fun i
  => g t i)) ^ 2).

(** Exponentiated Gradient with Uniform Past. *)
Definition uniform_past_eg_statement : Prop :=
  forall C (n T k m : nat) (eta : R) (alpha : R) (tau : R) x y
  (N : nat) (e : nat -> nat) (pool : nat -> vector),
  In C [Scored Absolute; Scored Square; Scored Hellinger; Scored Entropic; Scored Log; Linear;
  Scored (Pinball tau); Portfolio] -> 0 < tau < 1 -> sloped_game C n T x y -> path N T k m e ->
  mixtures n N pool ->
  let p := descent (tracking (UniformPast Mix alpha) n eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in let loss := mixture_loss C n T p x y in
  let best := mixture_loss C n T (fun t => pool (e t)) x y in let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 -> alpha >= 0 -> alpha <= 1 -> (alpha = 0 -> INR k = 0) ->
  (1 - alpha = 0 -> INR T - 1 - INR k = 0) ->
  regret <= (INR m * ln (INR n) + INR k * ln (1 / alpha) + (INR T - 1 - INR k) * ln (1 / (1 -
  alpha)) + INR k * ln (INR T - 1)) / eta + eta / 8 * sum T (fun t => (highest n (fun i => g t i) -
  lowest n (fun i => g t i)) ^ 2).
